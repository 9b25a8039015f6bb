// The matrix A of an operation: the normalised adjacency, or the edges with each call's values.
#pragma once

#include <optional>

#include "gcn/operations.hpp"
#include "host/plan/planned_graph.hpp"

namespace gcn {

class OperationGraph {
 public:
  /// The graph must have been validated.
  OperationGraph(PlanBuilder& builder, const SparseAlgorithms& algorithms, const Graph& graph,
                 const SpmmOptions& options, bool reorders);

  bool takes_values() const { return takes_values_; }
  std::int64_t entries() const { return planned_.entries(); }
  RowList rows() const { return {planned_.rows(kAllRows).count}; }

  /// A or its transpose, for the stages that `program` gets from now on. `values` is a column with
  /// a row per edge, and is read only if the operation takes values.
  SparseOperand operand(int program, bool transposed, const View& values);
  /// products[e] = at_targets[target of e] . at_sources[source of e]
  void plan_edge_products(int program, const View& at_targets, const View& at_sources,
                          const View& products);

 private:
  /// A matrix with an entry per edge, whose values are scratch.
  struct Listing {
    SparseOperand matrix;
    Ref<const std::int32_t> edges;  ///< Of the entries.
    Ref<float> values;
  };

  Listing list(bool transposed);

  PlanBuilder& builder_;
  const Graph& graph_;
  bool takes_values_;
  PlannedGraph planned_;
  std::optional<Listing> listings_[2];
};

}  // namespace gcn
