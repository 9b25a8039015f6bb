// Work on compressed rows that needs no sorting.
#pragma once

#include <thrust/scan.h>

#include "host/graph/thrust/system.hpp"
#include "kernels/stage/dropout.hpp"

namespace gcn::GCN_SYSTEM {

inline std::vector<double> sum_rows(Memory& memory, const Csr& matrix) {
  const Array<double> result(memory, matrix.rows());
  const Entries from(matrix);
  double* sums = result.data();
  for_each_index(memory, matrix.rows(), [=] GCN_HOST_DEVICE(std::int64_t row) {
    const std::int64_t end = from.offsets[row + 1];
    double sum = 0;
    if (from.values == nullptr) {
      sum = static_cast<double>(end - from.offsets[row]);
    } else {
      for (auto entry = from.offsets[row]; entry < end; ++entry) sum += from.values[entry];
    }
    sums[row] = sum;
  });
  return result.to_host();
}

inline Csr scale(Memory& memory, const Csr& matrix, std::span<const float> row_factors,
                 std::span<const float> column_factors) {
  const Array<float> row_array(memory, row_factors);
  const Array<float> column_array(memory, column_factors);
  const float* of_row = row_factors.empty() ? nullptr : row_array.data();
  const float* of_column = column_factors.empty() ? nullptr : column_array.data();
  Csr result = matrix;
  result.values = {memory, matrix.entries()};
  const Entries from(matrix);
  float* values = result.values.data();
  for_each_entry(memory, matrix, [=] GCN_HOST_DEVICE(std::int64_t row, std::int64_t entry) {
    // The factors meet first, which keeps a symmetric matrix symmetric to the bit.
    const double factor = (of_row == nullptr ? 1.0 : of_row[row]) *
                          (of_column == nullptr ? 1.0 : of_column[from.indices[entry]]);
    values[entry] =
        static_cast<float>(from.values == nullptr ? factor : factor * from.values[entry]);
  });
  return result;
}

inline Csr select(Memory& memory, const Csr& matrix, std::span<const std::int32_t> chosen_rows,
                  std::span<const std::int32_t> new_columns, std::int64_t columns) {
  const Array<std::int32_t> row_array(memory, chosen_rows);
  const Array<std::int32_t> column_array(memory, new_columns);
  const Array<std::int64_t> row_starts(memory, row_array.size() + 1);
  const std::int64_t count = row_array.size();
  const std::int32_t* rows = row_array.data();
  const std::int32_t* renumbered = column_array.data();
  const bool keeps_all = columns == matrix.columns;
  const Entries from(matrix);

  std::int64_t* offsets = row_starts.data();
  for_each_index(memory, count + 1, [=] GCN_HOST_DEVICE(std::int64_t i) {
    const std::int64_t begin = i == count ? 0 : from.offsets[rows[i]];
    const std::int64_t end = i == count ? 0 : from.offsets[rows[i] + 1];
    std::int64_t kept = end - begin;
    if (!keeps_all) {
      for (auto entry = begin; entry < end; ++entry) {
        kept -= renumbered[from.indices[entry]] == kAbsent ? 1 : 0;
      }
    }
    offsets[i] = kept;
  });
  thrust::exclusive_scan(Launcher(memory).policy(), offsets, row_starts.end(), offsets,
                         std::int64_t{0});

  Csr result{.columns = columns};
  set_offsets(result, row_starts);
  result.indices = {memory, result.host_offsets->back()};
  if (matrix.values) result.values = {memory, result.entries()};
  const Entries to(result);
  for_each_index(memory, count, [=] GCN_HOST_DEVICE(std::int64_t i) {
    std::int64_t next = to.offsets[i];
    for (auto entry = from.offsets[rows[i]]; next < to.offsets[i + 1]; ++entry) {
      const std::int32_t column = renumbered[from.indices[entry]];
      if (column == kAbsent) continue;
      if (to.values != nullptr) to.values[next] = from.values[entry];
      to.indices[next++] = column;
    }
  });
  return result;
}

inline std::vector<std::uint8_t> find_rows_touching(Memory& memory, const Csr& matrix,
                                                    std::span<const std::uint8_t> marked_columns) {
  const Array<std::uint8_t> mark_array(memory, marked_columns);
  const Array<std::uint8_t> result(memory, matrix.rows());
  const std::uint8_t* marks = mark_array.data();
  std::uint8_t* touches = result.data();
  const Entries from(matrix);
  for_each_index(memory, matrix.rows(), [=] GCN_HOST_DEVICE(std::int64_t row) {
    std::int64_t entry = from.offsets[row];
    while (entry < from.offsets[row + 1] && marks[from.indices[entry]] == 0) ++entry;
    touches[row] = entry < from.offsets[row + 1] ? 1 : 0;
  });
  return result.to_host();
}

inline Array<std::uint32_t> make_dropout_keys(Memory& memory, const Csr& features,
                                              std::span<const std::int32_t> node_list,
                                              bool is_transposed) {
  const Array<std::int32_t> node_array(memory, node_list);
  Array<std::uint32_t> result(memory, features.entries());
  const std::int32_t* nodes = node_array.data();
  const std::int32_t* indices = features.indices.data();
  std::uint32_t* keys = result.data();
  for_each_entry(memory, features, [=] GCN_HOST_DEVICE(std::int64_t row, std::int64_t entry) {
    const auto row_number = static_cast<std::int32_t>(row);
    keys[entry] = is_transposed ? element_key(node_key(nodes[indices[entry]]), row_number)
                                : element_key(node_key(nodes[row]), indices[entry]);
  });
  return result;
}

}  // namespace gcn::GCN_SYSTEM
