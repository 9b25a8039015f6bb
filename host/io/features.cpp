#include "host/io/features.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/io/reading.hpp"

namespace gcn::io {
namespace {

/// So many values settle whether rows are dense.
constexpr std::int64_t kValuesToJudge = 1 << 16;

void append_row(SparseMatrix& sparse, std::span<const float> row) {
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (row[column] == 0) continue;
    sparse.indices.push_back(static_cast<std::int32_t>(column));
    sparse.values.push_back(row[column]);
  }
  sparse.offsets.push_back(std::ssize(sparse.indices));
  ++sparse.rows;
}

bool mostly_zero(std::int64_t nonzeros, std::int64_t rows, std::int64_t columns) {
  return 2.0 * nonzeros < static_cast<double>(rows) * columns;
}

std::span<const float> stored_values(const Features& features) {
  if (const auto* dense = std::get_if<Matrix>(&features)) return dense->values;
  if (const auto* sparse = std::get_if<SparseMatrix>(&features)) return sparse->values;
  return {};
}

void check_finite(const Features& features, std::string_view where) {
  const auto values = stored_values(features);
  const auto bad = std::ranges::find_if_not(values, [](float x) { return std::isfinite(x); });
  if (bad == values.end()) return;
  const std::int64_t entry = bad - values.begin();
  const auto* sparse = std::get_if<SparseMatrix>(&features);
  const std::int64_t row =
      sparse ? std::ranges::upper_bound(sparse->offsets, entry) - sparse->offsets.begin() - 1
             : entry / std::get<Matrix>(features).columns;
  fail("{}: row {} (from 0) holds {}; features must be finite 32-bit numbers", where, row, *bad);
}

}  // namespace

FeatureRows::FeatureRows(std::int64_t columns) : rows_(SparseMatrix{.columns = columns}) {}

void FeatureRows::add(std::span<const float> row) {
  if (auto* dense = std::get_if<Matrix>(&rows_)) {
    dense->values.insert(dense->values.end(), row.begin(), row.end());
    ++dense->rows;
    return;
  }
  auto& sparse = std::get<SparseMatrix>(rows_);
  append_row(sparse, row);
  if (std::ssize(sparse.values) > kValuesToJudge &&
      !mostly_zero(std::ssize(sparse.values), sparse.rows, sparse.columns)) {
    rows_ = to_dense(std::move(rows_), "features");
  }
}

Features FeatureRows::finish() && { return std::move(rows_); }

Features checked_features(Features features, std::string_view where) {
  const auto* dense = std::get_if<Matrix>(&features);
  const auto* sparse = std::get_if<SparseMatrix>(&features);
  const std::int64_t columns = dense ? dense->columns : sparse ? sparse->columns : 0;
  if (columns == 0) return NoFeatures{};
  if (columns < 0 || columns > kMaxFeatures) {
    fail("{}: has {} feature columns; the limit is {}", where, columns, kMaxFeatures);
  }
  check_finite(features, where);
  if (!mostly_zero(nonzero_count(features), row_count(features), columns)) {
    return to_dense(std::move(features), where);
  }
  if (dense) return to_sparse(*dense);
  return features;
}

std::int64_t row_count(const Features& features) {
  if (const auto* dense = std::get_if<Matrix>(&features)) return dense->rows;
  if (const auto* sparse = std::get_if<SparseMatrix>(&features)) return sparse->rows;
  return 0;
}

std::int64_t nonzero_count(const Features& features) {
  const auto values = stored_values(features);
  return std::ssize(values) - std::ranges::count(values, 0.0F);
}

Matrix to_dense(Features features, std::string_view where) {
  if (auto* dense = std::get_if<Matrix>(&features)) return std::move(*dense);
  const auto& sparse = std::get<SparseMatrix>(features);
  if (sparse.columns < 0) fail("{}: declares {} columns", where, sparse.columns);
  check_dense_size(sparse.rows, sparse.columns, std::ssize(sparse.values), where);
  Matrix dense = Matrix::zeros(sparse.rows, sparse.columns);
  for (std::int64_t row = 0; row < sparse.rows; ++row) {
    for (std::int64_t entry = sparse.offsets[row]; entry < sparse.offsets[row + 1]; ++entry) {
      dense.row(row)[sparse.indices[entry]] += sparse.values[entry];
    }
  }
  return dense;
}

SparseMatrix to_sparse(const Matrix& dense) {
  SparseMatrix sparse{.columns = dense.columns};
  for (std::int64_t row = 0; row < dense.rows; ++row) append_row(sparse, dense.row(row));
  return sparse;
}

SparseMatrix to_sparse(const Entries& entries, std::string_view where) {
  const Graph& list = entries.list;
  const std::size_t count = list.sources.size();
  check_declared(entries.rows, count, "rows", where);
  SparseMatrix sparse{entries.rows, entries.columns, std::vector<std::int64_t>(entries.rows + 1),
                      std::vector<std::int32_t>(count), std::vector<float>(count, 1)};
  for (const std::int32_t row : list.sources) ++sparse.offsets[row];
  std::partial_sum(sparse.offsets.begin(), sparse.offsets.end(), sparse.offsets.begin());
  for (std::size_t entry = count; entry-- > 0;) {
    const std::int64_t place = --sparse.offsets[list.sources[entry]];
    sparse.indices[place] = list.targets[entry];
    if (!list.weights.empty()) sparse.values[place] = list.weights[entry];
  }
  return sparse;
}

Matrix transposed(const Matrix& matrix) {
  constexpr std::int64_t kBand = 16;  // So many rows fill a cache line of the result.
  Matrix turned = Matrix::zeros(matrix.columns, matrix.rows);
  for (std::int64_t first = 0; first < matrix.rows; first += kBand) {
    for (std::int64_t column = 0; column < matrix.columns; ++column) {
      for (std::int64_t row = first; row < std::min(first + kBand, matrix.rows); ++row) {
        turned.row(column)[row] = matrix.row(row)[column];
      }
    }
  }
  return turned;
}

Entries to_entries(SparseMatrix matrix) {
  std::vector<std::int32_t> rows(matrix.indices.size());
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    std::fill(rows.begin() + matrix.offsets[row], rows.begin() + matrix.offsets[row + 1], row);
  }
  return {matrix.rows,
          matrix.columns,
          {0, std::move(rows), std::move(matrix.indices), std::move(matrix.values)}};
}

Graph graph_from_adjacency(Entries entries, std::string_view where) {
  if (entries.rows != entries.columns) {
    fail("{}: an adjacency matrix must be square, and this is {} x {}", where, entries.rows,
         entries.columns);
  }
  check_declared(entries.rows, std::ssize(entries.list.sources), "nodes", where);
  entries.list.nodes = entries.rows;
  return std::move(entries.list);
}

void check_indices(std::span<const std::int32_t> indices, std::int64_t bound,
                   std::string_view where) {
  const auto bad = std::ranges::find_if(indices, [&](auto i) { return i < 0 || i >= bound; });
  if (bad != indices.end()) {
    fail("{}: item {} is {}, which is not at least 0 and under {}", where, bad - indices.begin(),
         *bad, bound);
  }
}

}  // namespace gcn::io
