// One tile of the fused stage: after(before(gather(source)) * weights) for up to kTileRows rows.
//
// The tile lies in shared memory, as FusedLayout says, from the gather to the store. Weights stream
// past it in panels, two at a time, and the product stays in registers until it replaces the tile.
// Rows that need no work first pass through the tile kColumns at a time, so they may have any
// width.
// Preconditions: any other source that is multiplied fits the tile; `block_columns <= kColumns`;
// Adam follows no product.
#pragma once

#include "kernels/block/context.hpp"
#include "kernels/block/epilogue.cuh"
#include "kernels/block/gather.cuh"
#include "kernels/stage/loss.hpp"
#include "kernels/warp/product.cuh"
#include "kernels/warp/scorer.cuh"

namespace gcn::kernels {

/// kColumns is the product's shape, or 0 to leave the code for products out. A thread finishes
/// kBatchRows rows at a time. Without kIsGeneral the stage must be `is_common`.
template <int kColumns, bool kIsGeneral, int kBatchRows>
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
    const bool has_tile = !only_scores(stage_);
    if (has_tile) compute();
    if (!stage_.loss) return;
    sync_block();
    score(has_tile ? tile() : stage_.source.row<float>(first_row_),
          has_tile ? layout_.pitch : stage_.source.stride);
  }

 private:
  struct Columns {
    int first;
    int count;
  };

  static constexpr Takes kTakes = kIsGeneral ? Takes::kAny : Takes::kWholeQuads;
  /// The warps stand four down and two across.
  static constexpr int kWarpRows = kTileRows / 4;
  static constexpr int kWarpColumns = greater(kColumns, kNarrow) / 2;
  using Product = WarpProduct<kWarpRows / 8, kWarpColumns>;

  GCN_DEVICE bool multiplies() const { return kColumns > 0 && stage_.weights; }
  GCN_DEVICE RowFacts& facts() const { return *reinterpret_cast<RowFacts*>(context_.shared); }
  GCN_DEVICE float* tile() const { return reinterpret_cast<float*>(&facts() + 1); }
  GCN_DEVICE Quad* panel(int index) const {
    return &quad_at(tile() + kTileRows * layout_.pitch + index % 2 * layout_.panel_floats);
  }
  GCN_DEVICE static int warp_row() { return warp_index() % 4 * kWarpRows; }
  GCN_DEVICE static int warp_column() { return warp_index() / 4 * kWarpColumns; }
  GCN_DEVICE bool warp_multiplies() const {
    return warp_row() < rows_ && warp_column() < output_.count;
  }

  GCN_DEVICE void compute() const {
    start_row_facts();
    if constexpr (kColumns > 0) {
      if (multiplies()) start_weight_panel(0);
    }
    const int width = stage_.source.width;
    const auto columns_from = [&](int first) {
      return multiplies() ? Columns{first, lesser(kColumns, width - first)} : output_;
    };
    const Columns first_columns = columns_from(0);
    const BlockGather sums(entries_, first_columns.count, facts().ends, tile(), layout_.pitch,
                           *reinterpret_cast<GatherSpace*>(panel(1)));
    if (stage_.gather) {
      sums.run<kIsGeneral>(entries_.tile.is_hub ? stage_.gather.hub_pieces : stage_.source,
                           first_columns.first, context_.step);
    } else {
      start_source(first_columns);
    }
    if (!multiplies() || stage_.gather || stage_.before) {
      finish<false>(first_columns, [&](int row, const Quad& held) {
        return stage_.gather ? scaled(sums.sum_of(row), facts().row_scales[row]) : held;
      });
    }
    if (!multiplies()) return;

    Product product;
    GCN_NO_UNROLL
    for (int first = 0; kColumns > 0 && first < width; first += kColumns) {
      if (first > 0) {
        sync_block();
        start_source(columns_from(first));
      }
      if constexpr (kColumns > 0) multiply(product, columns_from(first));
    }
    sync_block();
    GCN_UNROLL
    for (int i = 0; i < kWarpRows / 8 && warp_multiplies(); ++i) {
      float* row = tile() + (warp_row() + 8 * i + lane_group()) * layout_.pitch + warp_column();
      product.for_each_quad(i, [&](int column, const Quad& quad) {
        if (warp_column() + column < output_.count) quad_at(row + column) = quad;
      });
    }
    finish<true>(output_, [](int, const Quad& held) { return held; });
  }

  /// Starts copying each row's node and scales to shared memory. Row ends are written at once.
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

  GCN_DEVICE void start_source(Columns columns) const {
    start_panel<kTileRows, kColumns == 0 ? kMedium : kColumns, kTakes>(
        stage_.source, {first_row_, columns.first, rows_, columns.count}, &quad_at(tile()),
        layout_.pitch / kQuad);
  }

  GCN_DEVICE void start_weight_panel(int depth) const {
    constexpr int kDepth = weight_panel_depth(kColumns);
    if (depth >= stage_.source.width) return;
    start_panel<kDepth, kColumns, kIsGeneral ? Takes::kAny : Takes::kItsOwnForm>(
        stage_.weights, {depth, output_.first, stage_.source.width - depth, output_.count},
        panel(depth / kDepth), panel_pitch(kColumns));
  }

  /// Adds the product of the tile, which holds these columns of the source.
  GCN_DEVICE void multiply(Product& product, Columns columns) const {
    constexpr int kDepth = weight_panel_depth(kColumns);
    const float* lefts = tile() + (warp_row() + lane_group()) * layout_.pitch;
    GCN_NO_UNROLL
    for (int done = 0; done < columns.count; done += kDepthStep) {
      const int depth = columns.first + done;
      if (done % kDepth == 0) {
        // After this barrier the panel has arrived, and nobody reads the other one any more.
        wait_for_copies();
        sync_block();
        start_weight_panel(depth + kDepth);
      }
      if (!warp_multiplies()) continue;
      const Quad* rights =
          panel(depth / kDepth) + done % kDepth * panel_pitch(kColumns) + warp_column() / kQuad;
      const auto left = [&](int k, int /*index*/) {
        Quad rows = {};
        GCN_UNROLL
        for (int i = 0; i < kWarpRows / 8; ++i)
          rows.at[i] = done + k < columns.count ? lefts[8 * i * layout_.pitch + done + k] : 0.0F;
        return rows;
      };
      product.add_float_panels(context_.allows_tf32, left, [&](int k, unsigned column) {
        return rights[k * panel_pitch(kColumns) + column / kQuad];
      });
    }
  }

  /// Waits until the block has filled the tile, applies an epilogue to `value_of(row, quad in the
  /// tile)`, and sends the results on.
  template <bool kIsAfter, class ValueOf>
  GCN_DEVICE void finish(Columns columns, const ValueOf& value_of) const {
    const Epilogue& which = kIsAfter ? stage_.after : stage_.before;
    const int width = kIsAfter ? stage_.weights.width : stage_.source.width;
    const bool is_last = kIsAfter || !multiplies();
    const RowGroups groups(columns.count);
    const int column = columns.first + groups.column();
    const QuadEpilogue<kIsGeneral> epilogue(which, Dropout(context_.step, which.dropout_layer),
                                            width, column);
    wait_for_copies();
    sync_block();
    GCN_NO_UNROLL
    for (int first = groups.first_row(); first < rows_; first += kBatchRows * groups.count) {
      QuadBatch<kBatchRows> batch{};
      const auto each_row = [&](const auto& work) {
        GCN_UNROLL
        for (int i = 0; i < kBatchRows; ++i) {
          const int row = first + i * groups.count;
          if (row < rows_) work(i, row, quad_at(tile() + row * layout_.pitch + groups.column()));
        }
      };
      GCN_UNROLL
      for (int& place : batch.places) place = kNoRow;
      each_row([&](int i, int row, const Quad&) {
        batch.node_keys[i] = node_key(facts().nodes[row]);
        batch.places[i] = stage_.rows_by_node ? facts().nodes[row] : first_row_ + row;
      });
      batch.gates = read_gates(which, width, column, batch.places);
      each_row([&](int i, int row, const Quad& held) { batch.quads[i] = value_of(row, held); });
      epilogue.apply(batch);

      if (!is_last || stage_.loss) {
        each_row([&](int i, int, Quad& held) { held = batch.quads[i]; });
      } else if (!kIsAfter && stage_.adam) {
        each_row([&](int i, int, const Quad&) {
          apply_adam(stage_.adam, batch.places[i], column, batch.quads[i]);
        });
      } else {
        each_row([&](int i, int row, const Quad&) {
          batch.quads[i] = scaled(batch.quads[i], facts().output_scales[row]);
        });
      }
      const View& target = is_last ? stage_.output : stage_.kept;
      if (target && !(is_last && stage_.loss))
        store_quads<kIsGeneral>(target, batch.places, column, batch.quads);
    }
  }

  GCN_DEVICE void score(const float* logits, std::int64_t stride) const {
    static_assert(kTileRows * LaneScorer::kLanes == kThreads);
    if (warp_index() * (kWarpLanes / LaneScorer::kLanes) >= rows_) return;
    const int own = thread_index() / LaneScorer::kLanes;
    const int row = lesser(own, rows_ - 1);
    score_row<kIsGeneral>(stage_, first_row_ + row, logits + row * stride,
                          LaneScorer{stage_.output, first_row_ + row, own == row});
  }

  const FusedStage& stage_;
  const TileEntries& entries_;
  const Context& context_;
  FusedLayout layout_;
  int rows_;
  int first_row_;
  Columns output_;
};

}  // namespace gcn::kernels
