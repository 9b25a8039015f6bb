// Features as the first layer sees them: scaled, and sparse or dense by what they hold rather
// than by the form that they came in.
#pragma once

#include <span>

#include "gcn/dataset.hpp"
#include "host/data/architecture.hpp"

namespace gcn {

/// Applies a scaling to a whole row in place.
void standardize(const ColumnScaling& scaling, float* row);

/// The mean and deviation of each column over some rows, leaving NaN out.
ColumnScaling fit_target_scaling(const Matrix& values, std::span<const std::int32_t> rows);

/// With Samples, a row is a sample and a column is a node.
class ScaledFeatures {
 public:
  /// Resolves Scale::kAuto, and fits the scaling to the nodes of the graphs, or to the samples,
  /// that are in `train`; for one graph, to all nodes. The data must outlive this.
  ScaledFeatures(const Dataset& data, const Architecture& architecture,
                 std::span<const std::int32_t> train);
  /// Applies a scaling that was fitted before.
  ScaledFeatures(const Dataset& data, const Architecture& architecture, ColumnScaling scaling);

  Scale scale() const { return scale_; }
  const ColumnScaling& scaling() const { return scaling_; }
  std::int64_t width() const { return width_; }

  bool is_sparse() const { return is_sparse_; }
  /// Scaled. Empty unless `is_sparse()`.
  const SparseMatrix& sparse() const { return is_sparse_ ? entries_ : kNoEntries; }
  /// Writes a scaled row, times `factor`. Only if not `is_sparse()`.
  void write_row(std::int64_t index, float factor, float* out) const;

 private:
  inline static const SparseMatrix kNoEntries;

  explicit ScaledFeatures(const Dataset& data);
  /// Of the values in the columns from `first` on.
  double density_from(std::int64_t first) const;
  void fit_columns(std::span<const std::int32_t> rows, bool centers);
  void choose_form(bool may_be_sparse);

  std::int64_t rows_;
  std::int64_t width_;
  const Matrix* dense_ = nullptr;
  SparseMatrix entries_;  ///< Sorted and without repeats; unused while `dense_` is set.
  bool is_identity_ = false;
  double density_ = 0;
  bool is_sparse_ = false;
  Scale scale_ = Scale::kNone;
  ColumnScaling scaling_;
};

}  // namespace gcn
