// after(source * weights) for many rows, where the weights are few beside the source.
//
// A block keeps kColumns columns of the weights in shared memory, rounded and in the order in which
// the lanes read them. Each warp then works on its own: it streams 32 rows at a time from global
// memory straight into the tensor cores' operands, with the next loads always in flight. No barrier
// holds the warps together, so one's epilogue overlaps another's product. Weights too deep to hold
// take turns in shared memory, and only then do the warps meet.
// Preconditions: the GPU has tf32; the stage has only a source, weights, an output, and an
// `after` that `is_common`; the three matrices have whole chunks.
#pragma once

#include <type_traits>

#include "kernels/block/context.hpp"
#include "kernels/block/epilogue.cuh"
#include "kernels/warp/product.cuh"

namespace gcn::kernels {

template <Math kMath, int kColumns>
class StreamedProduct {
 public:
  GCN_DEVICE StreamedProduct(const FusedStage& stage, const StreamedLayout& layout,
                             const Context& context)
      : stage_(stage),
        layout_(layout),
        context_(context),
        first_column_(block_index() % layout.column_blocks * kColumns),
        loads_(divide_up(stage.source.width, kLoadDepth)) {}

  /// The whole block calls.
  GCN_DEVICE void run() {
    const int held_loads = layout_.held_depth / kLoadDepth;
    const unsigned stride = layout_.row_blocks * kStreamedBlockRows;
    const unsigned rows = stage_.rows;
    const unsigned first = block_index() / layout_.column_blocks * kStreamedBlockRows;
    Loaded ring[kRing];
    GCN_UNROLL
    for (int slot = 0; slot < kRing; ++slot) fetch(first + warp_row(), slot, ring[slot]);

    GCN_NO_UNROLL
    for (unsigned block_row = first; block_row < rows; block_row += stride) {
      const unsigned row = block_row + warp_row();
      Product product;
      GCN_NO_UNROLL
      for (int first_load = 0; first_load < loads_; first_load += held_loads) {
        const int end = lesser(first_load + held_loads, loads_);
        if (block_row == first || loads_ > held_loads) hold_weights(first_load, end - first_load);
        GCN_NO_UNROLL
        for (int load = first_load; load < end && row < rows; load += kRing) {
          const bool is_last = load + kRing >= loads_;
          GCN_UNROLL
          for (int slot = 0; slot < kRing; ++slot) {
            Slice<kMath> slices[kLoadSteps][kLaneRows];
            slice(ring[slot], load + slot, slices);
            fetch(is_last ? row + stride : row, (is_last ? 0 : load + kRing) + slot, ring[slot]);
            if (load + slot < end) multiply(product, slices, load + slot - first_load);
          }
        }
      }
      if (row < rows) finish(product, static_cast<int>(row));
    }
  }

 private:
  static constexpr bool kIsBf16 = kMath == Math::kBf16;
  static constexpr int kLaneRows = kStreamedBlockRows / kWarps / 8;
  /// A lane loads 16 bytes of a row at a time, which are its slices for so many steps.
  static constexpr int kLoadSteps = kIsBf16 ? 2 : 1;
  static constexpr int kLoadDepth = kLoadSteps * kDepthStep;
  /// The loads in flight per row. They cover the time of about 128 multiplications.
  static constexpr int kRing = (kMath == Math::kSplit ? 1 : 2) * kMedium / kColumns;
  static_assert(kHeldDepthMultiple % (kRing * kLoadDepth) == 0);

  using Product = WarpProduct<kLaneRows, kColumns>;
  using Stored = std::conditional_t<kIsBf16, Bf16Quad, Quad>;
  using Loaded = Quad[kLaneRows];
  /// Split weights would take twice the room, so they are split when they are used.
  using Held = std::conditional_t<kMath == Math::kSplit, Quad, Slice<kMath>>;

  GCN_DEVICE static int warp_row() { return warp_index() * (kStreamedBlockRows / kWarps); }
  GCN_DEVICE static int depth_of(int load, int step) {
    return load * kLoadDepth + (group_member() * kLoadSteps + step) * kQuad;
  }
  GCN_DEVICE float* staging() const {
    return reinterpret_cast<float*>(context_.shared) + warp_index() * 8 * tile_pitch(kColumns);
  }
  GCN_DEVICE Held* held_step(int step) const {
    return reinterpret_cast<Held*>(context_.shared + staging_bytes(kColumns)) +
           step * Product::kFragments * kWarpLanes + lane_index();
  }

  GCN_DEVICE void hold_weights(int first_load, int loads) const {
    constexpr int kUnits = Product::kFragments / kQuad;
    const View& weights = stage_.weights;
    sync_block();
    GCN_UNROLL_BY(2)
    for (int item = warp_index(); item < loads * kLoadSteps * kUnits; item += kWarps) {
      const int step = item / kUnits;
      const int fragment = item % kUnits * kQuad;
      const int depth = depth_of(first_load + step / kLoadSteps, step % kLoadSteps);
      const int column = first_column_ + Product::supplied_column(fragment, lane_group());
      Quad rows[kQuad];
      GCN_UNROLL
      for (int i = 0; i < kQuad; ++i) {
        const bool exists = depth + i < stage_.source.width && column < weights.width;
        rows[i] = exists ? load_global(QuadColumn<Quad>(weights, column).at(depth + i)) : Quad{};
      }
      GCN_UNROLL
      for (int j = 0; j < kQuad; ++j) {
        held_step(step)[(fragment + j) * kWarpLanes] =
            to_hold({{rows[0].at[j], rows[1].at[j], rows[2].at[j], rows[3].at[j]}});
      }
    }
    sync_block();
  }

  GCN_DEVICE static Held to_hold(const Quad& weights) {
    if constexpr (kMath == Math::kSplit) {
      return weights;
    } else {
      return Held::of(weights);
    }
  }

  /// Rows past the last repeat it, and columns past the last are those at the start.
  GCN_DEVICE void fetch(unsigned first_row, int load, Loaded& loaded) const {
    const int depth = depth_of(load, 0);
    const QuadColumn<Stored> column(stage_.source, depth < stage_.source.width ? depth : 0);
    GCN_UNROLL
    for (int i = 0; i < kLaneRows; ++i) {
      const unsigned row = lesser<unsigned>(first_row + 8 * i + lane_group(), stage_.rows - 1);
      loaded[i] = load_global(reinterpret_cast<const Quad*>(column.at(row)));
    }
  }

  /// Columns past the last become zero.
  GCN_DEVICE void slice(const Loaded& loaded, int load,
                        Slice<kMath> (&slices)[kLoadSteps][kLaneRows]) const {
    GCN_UNROLL
    for (int step = 0; step < kLoadSteps; ++step) {
      const bool exists = depth_of(load, step) < stage_.source.width;
      GCN_UNROLL
      for (int i = 0; i < kLaneRows; ++i) {
        const auto word = [&](int index) { return exists ? loaded[i].at[index] : 0.0F; };
        if constexpr (kIsBf16) {
          slices[step][i] = {
              {bits_as<std::uint32_t>(word(2 * step)), bits_as<std::uint32_t>(word(2 * step + 1))}};
        } else {
          slices[step][i] = Slice<kMath>::of({{word(0), word(1), word(2), word(3)}});
        }
      }
    }
  }

  GCN_DEVICE void multiply(Product& product, const Slice<kMath> (&slices)[kLoadSteps][kLaneRows],
                           int held_load) const {
    GCN_UNROLL
    for (int step = 0; step < kLoadSteps; ++step) {
      const Held* held = held_step(held_load * kLoadSteps + step);
      GCN_UNROLL
      for (int fragment = 0; fragment < Product::kFragments; ++fragment) {
        const Held right = held[fragment * kWarpLanes];
        if constexpr (kMath == Math::kSplit) {
          product.add(slices[step], fragment, Slice<kMath>::of(right));
        } else {
          product.add(slices[step], fragment, right);
        }
      }
    }
  }

  /// Eight rows at a time go through shared memory, which gives each lane one column of quads.
  GCN_DEVICE void finish(const Product& product, int first_row) const {
    constexpr int kLanes = kColumns / kQuad;
    constexpr int kCount = 8 * kLanes / kWarpLanes;
    const int own_column = lane_index() % kLanes * kQuad;
    const bool has_column = first_column_ + own_column < stage_.weights.width;
    const int column = has_column ? first_column_ + own_column : 0;
    const int rows = stage_.rows - first_row;
    const auto row_of = [](int turn, int i) {
      return 8 * turn + lane_index() / kLanes * kCount + i;
    };
    const auto find_places = [&](int turn, int (&places)[kCount]) {
      GCN_UNROLL
      for (int i = 0; i < kCount; ++i)
        places[i] = has_column && row_of(turn, i) < rows ? first_row + row_of(turn, i) : kNoRow;
    };

    // Each lane fetches the facts of one row.
    const int own_row = first_row + lesser(lane_index(), rows - 1);
    const std::uint32_t key =
        node_key(stage_.nodes ? load_global(&stage_.nodes[own_row]) : own_row);
    const float scale = stage_.output_scale ? load_global(&stage_.output_scale[own_row]) : 1.0F;
    const int width = stage_.weights.width;
    const QuadEpilogue<false> epilogue(
        stage_.after, Dropout(context_.step, stage_.after.dropout_layer), width, column);
    QuadBatch<kCount> batch;
    std::uint32_t gates[kLaneRows] = {};
    GCN_UNROLL
    for (int turn = 0; turn < kLaneRows && stage_.after.read_gates; ++turn) {
      find_places(turn, batch.places);
      gates[turn] = read_gates(stage_.after, width, column, batch.places);
    }

    GCN_NO_UNROLL
    for (int turn = 0; turn < kLaneRows; ++turn) {
      sync_warp();
      GCN_UNROLL
      for (int i = 0; i < kLaneRows; ++i) {
        if (i != turn) continue;
        batch.gates = gates[i];
        product.for_each_quad(i, [&](int at, const Quad& quad) {
          quad_at(staging() + lane_group() * tile_pitch(kColumns) + at) = quad;
        });
      }
      sync_warp();
      GCN_UNROLL
      for (int i = 0; i < kCount; ++i) {
        batch.quads[i] = quad_at(staging() + row_of(0, i) * tile_pitch(kColumns) + own_column);
        batch.node_keys[i] = shuffle(key, row_of(turn, i));
      }
      find_places(turn, batch.places);
      epilogue.apply(batch);
      if (stage_.output_scale) {
        GCN_UNROLL
        for (int i = 0; i < kCount; ++i)
          batch.quads[i] = scaled(batch.quads[i], shuffle(scale, row_of(turn, i)));
      }
      store_quads<false>(stage_.output, batch.places, column, batch.quads);
    }
  }

  const FusedStage& stage_;
  const StreamedLayout& layout_;
  const Context& context_;
  int first_column_;
  int loads_;
};

}  // namespace gcn::kernels
