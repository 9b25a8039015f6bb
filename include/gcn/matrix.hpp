// Matrices in host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#pragma GCC visibility push(default)
namespace gcn {

/// Dense and row-major.
struct Matrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<float> values;

  static Matrix zeros(std::int64_t rows, std::int64_t columns) {
    return {rows, columns, std::vector<float>(static_cast<std::size_t>(rows * columns))};
  }
  std::span<float> row(std::int64_t index) {
    return {values.data() + index * columns, static_cast<std::size_t>(columns)};
  }
  std::span<const float> row(std::int64_t index) const {
    return {values.data() + index * columns, static_cast<std::size_t>(columns)};
  }
  bool operator==(const Matrix&) const = default;
};

/// Compressed sparse rows: row r holds entries `offsets[r]` up to `offsets[r + 1]`. A row's
/// indices may come in any order, and repeated ones add.
struct SparseMatrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<std::int64_t> offsets = {0};
  std::vector<std::int32_t> indices;
  std::vector<float> values;

  bool operator==(const SparseMatrix&) const = default;
};

}  // namespace gcn
#pragma GCC visibility pop
