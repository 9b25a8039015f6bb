// The stages that a plan is made of. They say what to compute and know nothing of layers.
// Each divides into `items()` that are independent and may run in any order.
#pragma once

#include <cstdint>

#include "gcn/dataset.hpp"
#include "kernels/stage/run_state.hpp"
#include "kernels/stage/view.hpp"
#include "kernels/stage/windows.hpp"

namespace gcn {

inline constexpr int kTileRows = 64;
inline constexpr int kMaxTileEntries = 1 << 16;

/// Consecutive rows of a sparse matrix, and their entries.
struct Tile {
  std::int64_t first_entry = 0;
  std::int32_t entries = 0;
  std::int32_t first_row = 0;
  std::int32_t rows = 0;
  /// The tile is one very long row, which an earlier stage summed in pieces. Its entries then
  /// stand for the rows of `hub_pieces`.
  bool is_hub = false;
};

/// Multiplies the source by a sparse matrix: in tiles of compressed rows, or on a GPU in windows.
struct Gather {
  Ref<const Tile> tiles;
  Ref<const std::int64_t> offsets;
  Ref<const std::int32_t> indices;
  Ref<const float> values;  ///< If absent, all are 1.
  /// Each entry's dropout key. If present, the entries are input features and get dropped.
  Ref<const std::uint32_t> keys;
  Ref<const float> row_scale;  ///< Multiplies each sum.
  View hub_pieces;
  Windows windows;
  std::int64_t entries = 0;
  std::int32_t source_rows = 0;
  bool changes = false;  ///< An earlier stage writes the indices and values, for each model anew.

  GCN_SHARED_CODE explicit operator bool() const { return tiles || windows; }
};

/// Where a tile's entries are: in the matrix, or in a copy on chip.
struct TileEntries {
  Tile tile;
  const std::int64_t* offsets = nullptr;  ///< From the tile's first row on.
  const std::int32_t* indices = nullptr;  ///< From its first entry on; null for a hub.
  const float* values = nullptr;
  const std::uint32_t* keys = nullptr;

  GCN_SHARED_CODE static TileEntries of(const Gather& gather, const Tile& tile) {
    if (!gather || tile.is_hub) return {tile};
    return {tile, gather.offsets.data + tile.first_row, gather.indices.data + tile.first_entry,
            gather.values ? gather.values.data + tile.first_entry : nullptr,
            gather.keys ? gather.keys.data + tile.first_entry : nullptr};
  }
  /// Where a row starts among the tile's entries. A tile of one row needs no offsets, so it may
  /// be a piece of a row.
  GCN_SHARED_CODE int row_start(int row) const {
    if (row == 0) return 0;
    return row == tile.rows ? tile.entries : static_cast<int>(offsets[row] - tile.first_entry);
  }
};

/// own * rows + plus - minus, where either matrix may be absent: a step of a recurrence.
struct Blend {
  float own = 1;
  View plus;
  View minus;

  GCN_SHARED_CODE explicit operator bool() const { return own != 1 || plus || minus; }
};

/// Element-wise work, in this order.
struct Epilogue {
  Blend blend;
  View gain;
  View bias;
  /// Where gates are read it is not applied, and only says what they hold.
  Activation activation = Activation::kIdentity;
  std::int32_t dropout_layer = kNoDropout;
  /// Reading gates passes a gradient back through activation and dropout at once. For ReLU they
  /// record which outputs were positive, in at most a byte per quad; a backend chooses the bits.
  /// For the other activations they are slopes, a float per element.
  Ref<const std::uint8_t> read_gates;
  Ref<std::uint8_t> write_gates;

  GCN_SHARED_CODE bool goes_past_blend() const {
    return gain || bias || activation != Activation::kIdentity || dropout_layer != kNoDropout ||
           read_gates;
  }
  GCN_SHARED_CODE explicit operator bool() const { return blend || goes_past_blend(); }
};

/// Turns a row of logits into its loss and that loss's gradient.
struct Loss {
  TargetKind kind = TargetKind::kClass;
  Ref<const std::int32_t> classes;  ///< Per row, for kClass.
  View values;                      ///< Otherwise. NaN is left out.
  Ref<const float> class_weights;
  float loss_share = 0;  ///< Makes the sum over rows a mean.
  Ref<float> losses;     ///< Per row.
  Ref<float> hits;       ///< Per row: right predictions.

  GCN_SHARED_CODE explicit operator bool() const { return static_cast<bool>(losses); }
};

/// Applies a gradient. All four matrices have one shape.
struct Adam {
  View weights;
  View first_moments;
  View second_moments;
  View best_weights;
  Ref<const RunState> state;
  bool decays = false;

  GCN_SHARED_CODE explicit operator bool() const { return static_cast<bool>(weights); }
};

/// rows = after(before(gather(source)) * weights), where any part may be absent. The rows then
/// go through the loss, if any, and are scaled and stored; or they are a gradient for Adam.
/// An item is one tile of rows by one block of output columns.
struct FusedStage {
  std::int32_t rows = 0;
  std::int32_t tiles = 0;
  std::int32_t block_columns = 0;
  /// Each row's node, for dropout. If absent, a row's number is its node.
  Ref<const std::int32_t> nodes;
  /// Rows are written, and gates found, at their node rather than at their number.
  bool rows_by_node = false;
  /// A GPU streams the rows past weights that stay on chip, in place of tiles.
  bool streams = false;

  View source;
  Gather gather;
  Epilogue before;
  View kept;  ///< Receives the rows that enter the product.
  View weights;
  Epilogue after;
  Loss loss;
  Ref<const float> output_scale;  ///< Per row.
  View output;
  Adam adam;

  GCN_SHARED_CODE int width() const { return weights ? weights.width : source.width; }
  GCN_SHARED_CODE std::int64_t items() const {
    return std::int64_t{tiles} * divide_up(width(), block_columns);
  }
  /// Nothing happens to the source's rows before the loss or the store.
  GCN_SHARED_CODE bool passes_source() const { return !gather && !before && !weights; }
  GCN_SHARED_CODE Tile tile(int index) const {
    if (gather) return gather.tiles[index];
    const int first = index * kTileRows;
    return {0, 0, first, lesser(kTileRows, rows - first), false};
  }
};

/// left^T * right, and the column sums of right, over each slot's run of rows. A ReduceStage adds
/// the slots up. An item is one slot's share of one block of the result.
struct WeightGradientStage {
  std::int32_t rows = 0;
  std::int32_t slot_rows = 0;
  std::int32_t block_rows = 0;
  std::int32_t block_columns = 0;
  View left;  ///< If absent, only the column sums are made.
  View right;
  View products;     ///< `left.width` rows per slot.
  View column_sums;  ///< One row per slot. May be absent.

  struct Item {
    int slot, first_source_row, source_rows, first_row, rows, first_column, columns;
  };

  GCN_SHARED_CODE int slots() const { return divide_up(rows, slot_rows); }
  GCN_SHARED_CODE int row_blocks() const { return greater(1, divide_up(left.width, block_rows)); }
  GCN_SHARED_CODE int blocks() const {
    return row_blocks() * divide_up(right.width, block_columns);
  }
  GCN_SHARED_CODE std::int64_t items() const { return std::int64_t{slots()} * blocks(); }
  /// Neighbouring items read the same source rows, which are then in cache.
  GCN_SHARED_CODE Item item(int index) const {
    const int slot = index / blocks();
    const int first_row = index % blocks() % row_blocks() * block_rows;
    const int first_column = index % blocks() / row_blocks() * block_columns;
    return {slot,
            slot * slot_rows,
            lesser(slot_rows, rows - slot * slot_rows),
            first_row,
            lesser(block_rows, left.width - first_row),
            first_column,
            lesser(block_columns, right.width - first_column)};
  }
};

/// Adds `slots` matrices of `rows` rows in a fixed order, then stores the sum or gives it to Adam.
struct ReduceStage {
  std::int32_t rows = 0;
  std::int32_t slots = 0;
  std::int32_t item_quads = 0;
  View partials;
  View output;
  Adam adam;

  GCN_SHARED_CODE int row_quads() const { return divide_up(partials.width, kQuad); }
  GCN_SHARED_CODE std::int64_t quads() const { return std::int64_t{rows} * row_quads(); }
  GCN_SHARED_CODE std::int64_t items() const {
    return divide_up<std::int64_t>(quads(), item_quads);
  }
};

/// output = source^T, where the source has `output.width` rows.
struct TransposeStage {
  static constexpr int kItemQuads = 256;
  View source;
  View output;

  GCN_SHARED_CODE std::int64_t quads() const {
    return std::int64_t{source.width} * divide_up(output.width, kQuad);
  }
  GCN_SHARED_CODE std::int64_t items() const {
    return divide_up<std::int64_t>(quads(), kItemQuads);
  }
  /// Neighbouring indices read neighbouring source columns.
  GCN_SHARED_CODE void move_quad(std::int64_t index) const {
    const int row = index % source.width;
    const int column = index / source.width * kQuad;
    Quad quad;
    for (int i = 0; i < kQuad; ++i) {
      quad.at[i] = column + i < output.width ? source.row<float>(column + i)[row] : 0.0F;
    }
    store_quad(output, row, column, quad);
  }
};

/// Numbers that are to be added up.
struct Terms {
  Ref<const float> values;
  std::int64_t count = 0;
};

/// Shortens a list of terms: each item adds up a run of them, or of their squares.
struct SumStage {
  static constexpr int kItemTerms = 4096;
  Terms terms;
  bool squares = false;
  Ref<float> sums;

  GCN_SHARED_CODE std::int64_t items() const {
    return divide_up<std::int64_t>(terms.count, kItemTerms);
  }
  GCN_SHARED_CODE Terms terms_of(std::int64_t item) const {
    const std::int64_t first = item * kItemTerms;
    return {{terms.values.data + first, terms.values.buffer},
            lesser<std::int64_t>(kItemTerms, terms.count - first)};
  }
};

/// Records the round's losses, decides whether the run goes on, and prepares Adam's step.
struct ControlStage {
  enum Total : std::uint8_t { kTrainLoss, kValidationLoss, kValidationHits, kSquaredWeights };
  Terms totals[kQuad];
  float hit_share = 0;  ///< Makes the validation hits an accuracy.
  bool ranks_by_hits = false;
  Ref<Epoch> history;
  std::int32_t history_size = 0;  ///< Later epochs go unrecorded; only timing runs have any.
  Ref<RunState> state;

  GCN_SHARED_CODE static std::int64_t items() { return 1; }
};

}  // namespace gcn
