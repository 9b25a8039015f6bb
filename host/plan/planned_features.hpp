// The first layer's input, in the forms and for the rows that passes ask for. Each is made once.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "host/data/features.hpp"
#include "host/plan/batch.hpp"

namespace gcn {

class PlannedFeatures {
 public:
  /// `features` must outlive the plan's set-up, and a batch must outlive this.
  PlannedFeatures(PlanBuilder& builder, const SparseAlgorithms& algorithms, PlannedGraph& graph,
                  const ScaledFeatures& features, Task task)
      : builder_(builder),
        algorithms_(algorithms),
        graph_(graph),
        features_(features),
        of_samples_(task == Task::kSample) {}

  bool is_sparse() const { return features_.is_sparse(); }

  View dense(const Batch& batch, RowSet rows) { return dense(batch, rows, false); }
  /// A support times the dense features, which the set-up program computes.
  View aggregated(const Batch& batch, RowSet rows, int support);
  SparseOperand sparse(RowSet rows, bool transposed, bool dropped);

 private:
  /// With `for_gathering`, times the adjacency's sender scale.
  View dense(const Batch& batch, RowSet rows, bool for_gathering);
  View samples_by_node(const Batch& batch);
  /// Only samples differ from batch to batch on the same rows.
  const Batch* key_of(const Batch& batch) const { return of_samples_ ? &batch : nullptr; }

  PlanBuilder& builder_;
  const SparseAlgorithms& algorithms_;
  PlannedGraph& graph_;
  const ScaledFeatures& features_;
  bool of_samples_;
  std::optional<Csr> whole_sparse_;
  std::map<std::tuple<RowSet, bool, bool>, PlannedMatrix> sparse_parts_;
  std::map<std::tuple<const Batch*, RowSet, bool>, View> dense_parts_;
  std::map<std::tuple<const Batch*, RowSet, int>, View> aggregated_parts_;
};

}  // namespace gcn
