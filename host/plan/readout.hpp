// From a row per node to a row per graph or sample, for one batch.
#pragma once

#include "host/plan/batch.hpp"
#include "host/plan/chain.hpp"

namespace gcn {

class PlannedReadout {
 public:
  PlannedReadout(PlanBuilder& builder, const SparseAlgorithms& algorithms, const Dataset& data,
                 const Batch& batch, Readout kind);

  void forward(Chain& chain);
  /// For the latest `forward`.
  void backward(Chain& chain);

 private:
  PlannedMatrix planned(const SparseMatrix& matrix) const;
  /// A row per node, whose one entry is its example and its weight there.
  SparseMatrix owners() const;

  PlanBuilder& builder_;
  const SparseAlgorithms& algorithms_;
  Readout kind_;
  RowList examples_;
  SparseMatrix members_;  ///< Each example's rows, and their weights. Flattening needs none.
  std::optional<PlannedMatrix> sums_;
  std::optional<PlannedMatrix> shares_;
  Maximum maximum_;
  Ref<const std::int32_t> owners_;

  RowList nodes_;
  int width_ = 0;
};

}  // namespace gcn
