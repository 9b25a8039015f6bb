// Building and converting the matrices that files hold.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "gcn/dataset.hpp"

namespace gcn::io {

/// A matrix as a list of entries: `sources` are the rows, `targets` the columns.
struct Entries {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  Graph list;  ///< With no weights, every entry is 1.
};

/// Takes rows one by one, and holds them in the smaller of the two forms.
class FeatureRows {
 public:
  explicit FeatureRows(std::int64_t columns);
  void add(std::span<const float> row);
  Features finish() &&;

 private:
  Features rows_;
};

/// Sparse if most values are zero, else dense; NoFeatures if there is no column. Refuses values
/// that are not finite, and too many columns.
Features checked_features(Features features, std::string_view where);

/// 0 for NoFeatures.
std::int64_t row_count(const Features& features);
std::int64_t nonzero_count(const Features& features);

Matrix to_dense(Features features, std::string_view where);
SparseMatrix to_sparse(const Matrix& dense);
SparseMatrix to_sparse(const Entries& entries, std::string_view where);
Matrix transposed(const Matrix& matrix);
Entries to_entries(SparseMatrix matrix);

/// The entry in row i and column j becomes an edge from i to j.
Graph graph_from_adjacency(Entries entries, std::string_view where);

/// Refuses an index outside [0, bound).
void check_indices(std::span<const std::int32_t> indices, std::int64_t bound,
                   std::string_view where);

}  // namespace gcn::io
