// Lays a sparse matrix out as kernels/stage/windows.hpp describes.
#pragma once

#include <optional>
#include <vector>

#include "host/graph/sparse_algorithms.hpp"

namespace gcn {

/// The community of each row and column of a matrix. Neighbouring numbers may be merged.
struct Communities {
  std::vector<std::int32_t> of_rows;  ///< Never falling.
  std::vector<std::int32_t> of_columns;
  std::vector<std::int32_t> column_degrees;  ///< A guess at how often each column is named.
  double local_share = 0;
};

struct WindowSizes {
  int rows = 0;     ///< The most in a window.
  int entries = 0;  ///< Per row, that pay for another window.
  int items = 0;    ///< So many keep the device busy.
};

struct WindowLayout {
  std::vector<std::int32_t> item_passes = {0};
  std::vector<WindowPass> passes;
  std::vector<std::int32_t> members;
  Array<StepPart> steps;
  std::int32_t partial_rows = 0;
  std::int64_t near_entries = 0;
  std::int64_t filled_rows = 0;
};

/// Empty if windows would save too few loads, or one row would keep the device waiting.
std::optional<WindowLayout> lay_out_windows(const SparseAlgorithms& algorithms, const Csr& matrix,
                                            const Communities& communities,
                                            const WindowSizes& sizes);

}  // namespace gcn
