// The per-entry work of preparing a graph. Entries stay in the memory where the work runs, a GPU's
// for a large graph; only arrays with one element per node travel to the host.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "gcn/graph.hpp"
#include "host/backend/memory.hpp"
#include "kernels/stage/windows.hpp"

namespace gcn {

/// Compressed sparse rows.
struct Csr {
  std::int64_t columns = 0;
  std::shared_ptr<const std::vector<std::int64_t>> host_offsets;
  Array<std::int64_t> offsets;
  Array<std::int32_t> indices;
  Array<float> values;  ///< If absent, all are 1.

  std::int64_t rows() const { return offsets.size() - 1; }
  std::int64_t entries() const { return indices.size(); }
};

inline Csr upload(Memory& memory, const SparseMatrix& matrix) {
  return {matrix.columns,
          std::make_shared<std::vector<std::int64_t>>(matrix.offsets),
          {memory, matrix.offsets},
          {memory, matrix.indices},
          {memory, matrix.values}};
}

inline constexpr std::int32_t kAbsent = -1;

struct NodeOrder {
  std::vector<std::int32_t> nodes;
  std::vector<std::int32_t> communities;  ///< Of each node. Along `nodes` they never fall.
  double local_share = 0;  ///< Of the entries, those that stay within a small community.
};

struct ColumnPlace {
  std::int32_t window;  ///< Or kAbsent.
  std::int32_t place;
};

/// A row's entries in one pass of a gather through windows: all that are in the pass's window, and
/// a run of those that are in none of the row's.
struct Segment {
  std::int32_t row = 0;
  std::int32_t partial_row = 0;
  std::int32_t window = 0;
  std::int32_t first_window = 0;
  std::int32_t windows = 0;
  std::int32_t first_far = 0;
  std::int32_t far_entries = 0;

  // Its bundle.
  std::int32_t pass = 0;
  std::int32_t step = 0;
  std::uint16_t first_group = 0;  ///< Among those of the block.
  std::uint16_t sharers = 0;
  std::uint16_t far_units = 0;
  std::uint16_t near_units = 0;
};

struct Segments {
  std::vector<Segment> list;
  std::vector<ColumnPlace> column_places;
};

/// Written once on Thrust, and compiled for the host and for CUDA. Both give the same bits.
class SparseAlgorithms {
 public:
  virtual ~SparseAlgorithms() = default;

  virtual Memory& memory() const = 0;
  /// A with its loops, not yet normalised: row t holds the sorted sources of t's messages.
  virtual Csr adjacency(const Graph& graph, const GraphOptions& options) const = 0;
  virtual std::vector<double> row_sums(const Csr& matrix) const = 0;
  /// Multiplies each entry by its row's and its column's factor. Empty factors are all 1.
  virtual Csr scaled(const Csr& matrix, std::span<const float> row_factors,
                     std::span<const float> column_factors) const = 0;
  virtual Csr transposed(const Csr& matrix) const = 0;
  /// factor * matrix + diagonal * I, for a matrix with values and sorted rows. The whole diagonal
  /// is stored.
  virtual Csr shifted(const Csr& matrix, float factor, float diagonal) const = 0;
  /// The given rows, with column c renumbered to `new_columns[c]`, or left out if that is kAbsent.
  virtual Csr selected(const Csr& matrix, std::span<const std::int32_t> rows,
                       std::span<const std::int32_t> new_columns, std::int64_t columns) const = 0;
  /// Per row: 1 if it has an entry in a marked column.
  virtual std::vector<std::uint8_t> rows_touching(
      const Csr& matrix, std::span<const std::uint8_t> marked_columns) const = 0;
  /// The dropout key of each entry of a feature matrix, whose rows (or, if it is transposed,
  /// whose columns) are these nodes.
  virtual Array<std::uint32_t> dropout_keys(const Csr& features,
                                            std::span<const std::int32_t> nodes,
                                            bool is_transposed) const = 0;
  /// The nodes by community, and within one by falling degree.
  virtual NodeOrder community_order(const Csr& adjacency) const = 0;
  /// Per segment: the entries in its window.
  virtual std::vector<std::int32_t> count_near_entries(const Csr& matrix,
                                                       const Segments& segments) const = 0;
  /// The `count` steps of these passes.
  virtual Array<StepPart> window_steps(const Csr& matrix, const Segments& segments,
                                       std::span<const WindowPass> passes,
                                       std::int64_t count) const = 0;
};

namespace on_host {
std::unique_ptr<SparseAlgorithms> sparse_algorithms(Memory& memory);
}
namespace on_cuda {
std::unique_ptr<SparseAlgorithms> sparse_algorithms(Memory& memory);
}

}  // namespace gcn
