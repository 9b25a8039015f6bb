// One item of the fused stage: after(before(gather(source)) * weights) for a tile of rows.
//
// The tile lies in shared memory, as FusedLayout says, from the gather to the store. Weights stream
// past it in panels, two at a time, and the product stays in registers until it replaces the tile.
// Rows that are not gathered pass through the tile kColumns at a time, so they may have any width.
// Preconditions: a gathered source that is multiplied fits the tile; `block_columns <= kColumns`.
#pragma once

#include "kernels/block/context.hpp"
#include "kernels/block/epilogue.cuh"
#include "kernels/block/gather.cuh"
#include "kernels/stage/loss.hpp"
#include "kernels/warp/pack.cuh"
#include "kernels/warp/product.cuh"

namespace gcn::kernels {

/// kColumns is the product's shape, or 0 to leave the code for products out.
template <int kColumns>
class FusedItem {
 public:
  GCN_DEVICE FusedItem(const FusedStage& stage, const TileEntries& entries, int column_block,
                       const Context& context)
      : stage_(stage),
        entries_(entries),
        context_(context),
        layout_(FusedLayout::of(stage, kColumns)),
        rows_(entries.tile.rows),
        first_row_(entries.tile.first_row),
        output_{column_block * stage.block_columns,
                lesser(stage.block_columns, stage.width() - column_block * stage.block_columns)} {}

  /// The whole block calls.
  GCN_DEVICE void run() const {
    if (only_scores(stage_)) {
      return score(stage_.source.row<float>(first_row_), stage_.source.stride);
    }
    start_row_facts();
    if (multiplies()) start_weight_panel(0);
    if (stage_.gather) {
      gather(multiplies() ? Columns{0, stage_.source.width} : output_);
    } else if (!multiplies()) {
      read(output_);
    }
    if constexpr (kColumns > 0) {
      if (multiplies()) multiply();
    }
    if (!ends_on_whole_rows()) return;
    sync_block();
    if (stage_.loss) return score(tile(), layout_.pitch);
    for (int row = thread_index() / kWarpLanes; kPacks && row < rows_; row += kWarps) {
      pack_row(stage_.output, place_of(row), tile() + row * layout_.pitch,
               facts().output_scales[row]);
    }
  }

 private:
  struct Columns {
    int first;
    int count;
  };

  /// Narrow rows are never packed.
  static constexpr bool kPacks = kColumns != kNarrow;

  GCN_DEVICE bool ends_on_whole_rows() const {
    return stage_.loss || (kPacks && stage_.output.storage == Storage::kPacked);
  }
  GCN_DEVICE bool multiplies() const { return kColumns > 0 && stage_.weights; }
  GCN_DEVICE RowFacts& facts() const { return *reinterpret_cast<RowFacts*>(context_.shared); }
  GCN_DEVICE float* tile() const { return reinterpret_cast<float*>(&facts() + 1); }
  GCN_DEVICE float* panel(int index) const {
    return tile() + kTileRows * layout_.pitch + index % 2 * layout_.panel_floats;
  }

  /// Everything but the ends arrives in the background, ready at the first wait for copies.
  GCN_DEVICE void start_row_facts() const {
    const int row = thread_index();
    if (row >= rows_) return;
    const auto fetch = [&](auto* place, auto source, auto otherwise) {
      if (source) {
        copy_async(place, &source[first_row_ + row]);
      } else {
        *place = otherwise;
      }
    };
    fetch(&facts().nodes[row], stage_.nodes, first_row_ + row);
    fetch(&facts().row_scales[row], stage_.gather.row_scale, 1.0F);
    fetch(&facts().output_scales[row], stage_.output_scale, 1.0F);
    if (stage_.gather) facts().ends[row] = entries_.row_start(row + 1);
  }

  GCN_DEVICE void start_weight_panel(int index) const {
    constexpr int kDepth = weight_panel_depth(kColumns);
    const int depth = lesser(kDepth, stage_.source.width - index * kDepth);
    if (depth <= 0) return;
    BlockCopy{stage_.weights, index * kDepth, output_.first,        depth,
              output_.count,  panel(index),   panel_pitch(kColumns)}
        .start(round_up(depth, kDepthStep), output_.count);
  }

  GCN_DEVICE void gather(Columns columns) const {
    const BlockGather sums(entries_, columns.count, facts().ends, tile(), layout_.pitch,
                           &quad_at(panel(1)));
    sync_block();
    sums.run<kPacks>(entries_.tile.is_hub ? stage_.gather.hub_pieces : stage_.source, columns.first,
                     context_.step);
    wait_for_copies();
    sync_block();
    if (multiplies() && divide_up(columns.count, kQuad) % 2 == 1 && thread_index() < rows_) {
      quad_at(tile() + thread_index() * layout_.pitch + round_up(columns.count, kQuad)) = {};
    }
    finish(stage_.before, stage_.source.width, columns, !multiplies(),
           [&](int row, const Quad&) { return scaled(sums.sum_of(row), facts().row_scales[row]); });
  }

  GCN_DEVICE void read(Columns columns) const {
    const BlockCopy copy{stage_.source, first_row_, columns.first, rows_,
                         columns.count, tile(),     layout_.pitch};
    const int padded = round_up(columns.count, kDepthStep);
    copy.start(rows_, padded);
    copy.finish(padded);
    if (multiplies() && !stage_.before) return;
    sync_block();
    finish(stage_.before, stage_.source.width, columns, !multiplies(),
           [](int, const Quad& held) { return held; });
  }

  GCN_DEVICE void multiply() const {
    constexpr int kDepth = weight_panel_depth(kColumns);
    const int width = stage_.source.width;
    WarpProduct<kColumns> product(rows_, output_.count);
    GCN_NO_UNROLL
    for (int k = 0; k < width; k += kDepth) {
      const int in_tile = stage_.gather ? k : k % kColumns;
      if (!stage_.gather && in_tile == 0) {
        if (k > 0) sync_block();
        read({k, lesser(kColumns, width - k)});
      }
      // After this barrier the panel has arrived, and nobody reads the other one any more.
      wait_for_copies();
      sync_block();
      start_weight_panel(k / kDepth + 1);
      product.add({tile() + in_tile, layout_.pitch, 1},
                  {panel(k / kDepth), 1, panel_pitch(kColumns)},
                  round_up(lesser(kDepth, width - k), kDepthStep), context_.allows_tf32);
    }
    sync_block();
    product.store(tile(), layout_.pitch);
    sync_block();
    finish(stage_.after, stage_.width(), output_, true, [](int, const Quad& held) { return held; });
  }

  GCN_DEVICE std::int64_t place_of(int row) const {
    return stage_.rows_by_node ? facts().nodes[row] : first_row_ + row;
  }

  /// All of a thread's gates, its first row's lowest. Loading them at once costs one round trip.
  GCN_DEVICE std::uint64_t read_gates(const QuadEpilogue& epilogue, const RowGroups& groups) const {
    static_assert(kTileRows / (kThreads * kQuad / kWide) * kQuad <= 64);
    std::uint64_t gates = 0;
    GCN_UNROLL
    for (int turn = 0; turn < 64 / kQuad; ++turn) {
      const int row = groups.first_row() + turn * groups.count;
      gates |= std::uint64_t{row < rows_ ? epilogue.read_gates(place_of(row)) : 0U} << turn * kQuad;
    }
    return gates;
  }

  /// Applies an epilogue to `value_of(row, quad in the tile)`, and sends the results on.
  template <class ValueOf>
  GCN_DEVICE void finish(const Epilogue& which, int width, Columns columns, bool is_last,
                         const ValueOf& value_of) const {
    const RowGroups groups(columns.count);
    if (groups.first_row() >= rows_) return;
    const int column = columns.first + groups.column();
    const QuadEpilogue epilogue(which, context_.step, width, column);
    std::uint64_t gates =
        which.read_gates && !has_slopes(which.activation) ? read_gates(epilogue, groups) : 0;
    GCN_NO_UNROLL
    for (int row = groups.group; row < rows_; row += groups.count, gates >>= kQuad) {
      Quad& held = quad_at(tile() + row * layout_.pitch + groups.column());
      const std::int64_t place = place_of(row);
      const Quad quad = epilogue.apply(value_of(row, held), place, facts().nodes[row], gates);
      if (!is_last || ends_on_whole_rows()) {
        held = quad;
        if (!is_last && stage_.kept) store_quad(stage_.kept, place, column, quad);
      } else if (stage_.adam) {
        apply_adam(stage_.adam, place, column, quad);
      } else {
        store_quad(stage_.output, place, column, scaled(quad, facts().output_scales[row]));
      }
    }
  }

  GCN_DEVICE void score(const float* logits, std::int64_t stride) const {
    const int row = thread_index();
    if (row < rows_)
      score_row(stage_, first_row_ + row, logits + row * stride,
                LoneScorer{stage_.output, first_row_ + row});
  }

  const FusedStage& stage_;
  const TileEntries& entries_;
  const Context& context_;
  FusedLayout layout_;
  int rows_;
  int first_row_;
  Columns output_;
};

/// All tiles of one block of columns come before those of the next, so that the blocks running at
/// any moment gather from one slice of the source.
template <int kColumns>
GCN_DEVICE void run_item(const FusedStage& stage, int item, const Context& context) {
  const TileEntries entries = TileEntries::of(stage.gather, stage.tile(item % stage.tiles));
  FusedItem<kColumns>(stage, entries, item / stage.tiles, context).run();
}

}  // namespace gcn::kernels
