#include "host/data/features.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "host/data/edges.hpp"
#include "host/data/indices.hpp"

namespace gcn {
namespace {

// A sparse entry takes 24 bytes with its key and its transpose, and a dense one 4.
constexpr double kDensestSparse = 1.0 / 6;
constexpr double kMostlyZeros = 0.5;

/// Sums about the first value seen, so that a large mean does not swamp a small deviation.
class Moments {
 public:
  void add(double value, double times = 1) {
    if (count_ == 0) origin_ = value;
    count_ += times;
    sum_ += times * (value - origin_);
    squares_ += times * (value - origin_) * (value - origin_);
  }
  double count() const { return count_; }
  bool is_constant() const { return squares_ == 0; }
  float mean() const { return count_ == 0 ? 0 : static_cast<float>(origin_ + sum_ / count_); }
  /// 1 for a constant column, which then stays constant.
  float spread() const {
    const double variance = count_ == 0 ? 0 : (squares_ - sum_ * sum_ / count_) / count_;
    const auto deviation = static_cast<float>(std::sqrt(std::max(0.0, variance)));
    return std::isnormal(deviation) ? deviation : 1;
  }

 private:
  double origin_ = 0;
  double count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

ColumnScaling scaling_of(const std::vector<Moments>& columns, bool centers) {
  ColumnScaling scaling;
  for (const Moments& column : columns) {
    if (centers) scaling.center.push_back(column.mean());
    scaling.spread.push_back(column.spread());
  }
  return scaling;
}

SparseMatrix identity(std::int64_t size) {
  SparseMatrix matrix{size, size, std::vector<std::int64_t>(size + 1),
                      std::vector<std::int32_t>(size), std::vector<float>(size, 1)};
  std::iota(matrix.offsets.begin(), matrix.offsets.end(), 0);
  std::iota(matrix.indices.begin(), matrix.indices.end(), 0);
  return matrix;
}

SparseMatrix without_repeats(const SparseMatrix& matrix) {
  SparseMatrix result{matrix.rows, matrix.columns};
  result.indices.reserve(matrix.indices.size());
  result.values.reserve(matrix.values.size());
  std::vector<std::pair<std::int32_t, float>> row;
  for (std::int64_t node = 0; node < matrix.rows; ++node) {
    row.clear();
    for (auto entry = matrix.offsets[node]; entry < matrix.offsets[node + 1]; ++entry) {
      if (matrix.values[entry] != 0) row.emplace_back(matrix.indices[entry], matrix.values[entry]);
    }
    if (!std::ranges::is_sorted(row)) std::ranges::sort(row);
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (i > 0 && row[i].first == row[i - 1].first) {
        result.values.back() += row[i].second;
      } else {
        result.indices.push_back(row[i].first);
        result.values.push_back(row[i].second);
      }
    }
    result.offsets.push_back(std::ssize(result.indices));
  }
  return result;
}

SparseMatrix nonzeros_of(const Matrix& matrix) {
  SparseMatrix result{matrix.rows, matrix.columns};
  for (std::int64_t node = 0; node < matrix.rows; ++node) {
    const std::span<const float> row = matrix.row(node);
    for (std::int32_t column = 0; column < matrix.columns; ++column) {
      if (row[column] == 0) continue;
      result.indices.push_back(column);
      result.values.push_back(row[column]);
    }
    result.offsets.push_back(std::ssize(result.indices));
  }
  return result;
}

void divide_by_l1_norm(std::span<float> row) {
  double norm = 0;
  for (const float value : row) norm += std::abs(value);
  if (norm == 0) return;
  for (float& value : row) value = static_cast<float>(value / norm);
}

std::vector<std::int32_t> rows_to_fit(const Dataset& data, std::span<const std::int32_t> train) {
  if (data.task() == Task::kSample) return {train.begin(), train.end()};
  if (const auto* graphs = std::get_if<Graphs>(&data.examples)) return graphs_nodes(*graphs, train);
  return count_to(data.graph.nodes);
}

/// Only a first layer on nodes can take its input sparse.
bool takes_sparse(const Dataset& data, const Architecture& architecture) {
  return data.task() != Task::kSample && architecture.node_layers > 0;
}

}  // namespace

void standardize(const ColumnScaling& scaling, float* row) {
  for (std::size_t i = 0; i < scaling.center.size(); ++i) row[i] -= scaling.center[i];
  for (std::size_t i = 0; i < scaling.spread.size(); ++i) row[i] /= scaling.spread[i];
}

ColumnScaling fit_target_scaling(const Matrix& values, std::span<const std::int32_t> rows) {
  std::vector<Moments> columns(values.columns);
  for (const std::int32_t row : rows) {
    for (std::int64_t column = 0; column < values.columns; ++column) {
      if (const float value = values.row(row)[column]; !std::isnan(value))
        columns[column].add(value);
    }
  }
  return scaling_of(columns, true);
}

ScaledFeatures::ScaledFeatures(const Dataset& data)
    : rows_(data.graph.nodes),
      width_(data.input_width()),
      dense_(std::get_if<Matrix>(&data.features)) {
  if (const auto* samples = std::get_if<Samples>(&data.examples)) {
    dense_ = &samples->values;
    rows_ = dense_->rows;
    width_ = dense_->columns;
  } else if (dense_ == nullptr) {
    is_identity_ = std::holds_alternative<NoFeatures>(data.features);
    entries_ =
        is_identity_ ? identity(rows_) : without_repeats(std::get<SparseMatrix>(data.features));
  }
  density_ = density_from(0);
}

ScaledFeatures::ScaledFeatures(const Dataset& data, const Architecture& architecture,
                               std::span<const std::int32_t> train)
    : ScaledFeatures(data) {
  const std::int64_t categories = data.category_features;
  const bool mostly_zeros = (categories == 0 ? density_ : density_from(categories)) < kMostlyZeros;
  scale_ = is_identity_ ? Scale::kNone : architecture.options.scale;
  if (scale_ == Scale::kAuto) scale_ = mostly_zeros ? Scale::kNone : Scale::kStandard;
  if (scale_ == Scale::kStandard) {
    fit_columns(rows_to_fit(data, train), !mostly_zeros);
    // Categories stay 0 or 1, so that one which new data lacks adds nothing.
    std::fill_n(scaling_.center.begin(), mostly_zeros ? 0 : categories, 0.0F);
    std::fill_n(scaling_.spread.begin(), categories, 1.0F);
  }
  choose_form(takes_sparse(data, architecture));
}

ScaledFeatures::ScaledFeatures(const Dataset& data, const Architecture& architecture,
                               ColumnScaling scaling)
    : ScaledFeatures(data) {
  scale_ = architecture.options.scale;
  scaling_ = std::move(scaling);
  choose_form(takes_sparse(data, architecture));
}

double ScaledFeatures::density_from(std::int64_t first) const {
  std::int64_t nonzeros = 0;
  for (std::int64_t index = 0; dense_ != nullptr && index < rows_; ++index) {
    nonzeros += width_ - first - std::ranges::count(dense_->row(index).subspan(first), 0.0F);
  }
  for (std::size_t entry = 0; entry < entries_.values.size(); ++entry) {
    nonzeros += entries_.indices[entry] >= first && entries_.values[entry] != 0 ? 1 : 0;
  }
  return static_cast<double>(nonzeros) /
         static_cast<double>(std::max<std::int64_t>(1, rows_ * (width_ - first)));
}

void ScaledFeatures::write_row(std::int64_t index, float factor, float* out) const {
  const std::span<float> row(out, width_);
  if (dense_ != nullptr) {
    std::ranges::copy(dense_->row(index), out);
  } else {
    std::ranges::fill(row, 0.0F);
    for (auto entry = entries_.offsets[index]; entry < entries_.offsets[index + 1]; ++entry) {
      row[entries_.indices[entry]] = entries_.values[entry];
    }
  }
  if (scale_ == Scale::kRow) divide_by_l1_norm(row);
  standardize(scaling_, out);
  for (float& value : row) value *= factor;
}

void ScaledFeatures::fit_columns(std::span<const std::int32_t> rows, bool centers) {
  std::vector<Moments> columns(width_);
  for (const std::int32_t index : rows) {
    if (dense_ != nullptr) {
      const std::span<const float> row = dense_->row(index);
      for (std::int64_t column = 0; column < width_; ++column) columns[column].add(row[column]);
      continue;
    }
    for (auto entry = entries_.offsets[index]; entry < entries_.offsets[index + 1]; ++entry) {
      columns[entries_.indices[entry]].add(entries_.values[entry]);
    }
  }
  for (Moments& column : columns) column.add(0, static_cast<double>(rows.size()) - column.count());
  scaling_ = scaling_of(columns, centers);
  // Features that only mark a node, such as ones, would all be centred to zero.
  if (centers && std::ranges::all_of(columns, &Moments::is_constant)) {
    for (std::int64_t column = 0; column < width_; ++column) {
      const float value = std::exchange(scaling_.center[column], 0.0F);
      if (std::isnormal(value)) scaling_.spread[column] = std::abs(value);
    }
  }
}

void ScaledFeatures::choose_form(bool may_be_sparse) {
  is_sparse_ =
      is_identity_ || (may_be_sparse && density_ <= kDensestSparse && scaling_.center.empty());
  if (!is_sparse_) return;
  if (dense_ != nullptr) entries_ = nonzeros_of(*dense_);
  const std::span<float> values(entries_.values);
  for (std::int64_t node = 0; scale_ == Scale::kRow && node < rows_; ++node) {
    const std::int64_t first = entries_.offsets[node];
    divide_by_l1_norm(values.subspan(first, entries_.offsets[node + 1] - first));
  }
  for (std::size_t entry = 0; !scaling_.spread.empty() && entry < values.size(); ++entry) {
    values[entry] /= scaling_.spread[entries_.indices[entry]];
  }
}

}  // namespace gcn
