// One item of a gather through Windows, for one slice of the columns: before(matrix * source).
//
// A group of eight lanes sums a row, with 16 bytes of the slice for each lane. A round starts its
// far loads, sums near entries while those travel, and then adds them. The order of additions is
// fixed by the layout. Shared memory holds two fetches of steps for each warp, a sum for each warp,
// a row of zeros for absent entries, and the window.
// Preconditions: kWindowThreads threads; the stage has no weights, loss or Adam.
#pragma once

#include "kernels/block/context.hpp"
#include "kernels/block/epilogue.cuh"
#include "kernels/warp/slice.cuh"
#include "kernels/warp/step_reader.cuh"

namespace gcn::kernels {

template <SourceForm kForm, bool kHasValues>
class WindowGather {
 public:
  GCN_DEVICE WindowGather(const FusedStage& stage, const Context& context)
      : stage_(stage),
        windows_(stage.gather.windows),
        context_(context),
        column_(
            (windows_.slice_by_slice ? block_index() / windows_.items : block_index() % slices()) *
                stage.block_columns +
            lane() * kLaneQuads * kQuad),
        source_(stage.source, column_) {}

  /// The whole block calls.
  GCN_DEVICE void run() const {
    const int item =
        windows_.slice_by_slice ? block_index() % windows_.items : block_index() / slices();
    const int first = load_global(&windows_.item_passes[item]);
    const int end = load_global(&windows_.item_passes[item + 1]);
    if (thread_index() < kLanes) window()[0] = {};
    GCN_NO_UNROLL
    for (int index = first; index < end; ++index) {
      const WindowPass pass = windows_.passes[index];
      sync_block();
      StepReader steps(
          &windows_.steps[(pass.first_step + warp_index() * pass.warp_steps) * kBundleRows],
          pass.warp_steps, reinterpret_cast<StepPart*>(context_.shared));
      fill_window(pass);
      wait_for_copies();
      sync_block();
      while (!steps.is_done() && sum_bundle(steps, index > first, index + 1 == end)) {
      }
      wait_for_copies();
    }
  }

 private:
  static constexpr int kLanes = kWarpLanes / kBundleRows;
  static constexpr int kLaneQuads = kForm == SourceForm::kBf16 ? 2 : 1;
  static_assert(kLanes * sizeof(Quad) == kWindowSliceBytes);

  using Sums = Quad[kLaneQuads];
  using Factors = float[kUnitEntries];
  using Chunks = Quad[kUnitEntries];  ///< The lane's 16 bytes of each row, in any precision.
  using Stored = std::conditional_t<kForm == SourceForm::kBf16, Bf16Quad, Quad>;

  GCN_DEVICE static int lane() { return thread_index() % kLanes; }
  /// Then the columns past the width must be zero, rather than anything.
  GCN_DEVICE static bool adds_on_tensor_cores() {
    return kForm == SourceForm::kBf16 && !kHasValues && has_tf32();
  }
  GCN_DEVICE int slices() const { return divide_up(stage_.source.width, stage_.block_columns); }
  GCN_DEVICE bool has_quad(int quad) const { return column_ + quad * kQuad < stage_.source.width; }
  GCN_DEVICE Quad* warp_sums(int warp) const {
    return reinterpret_cast<Quad*>(context_.shared + kStepBufferBytes) +
           2 * (warp * kLanes + lane());
  }
  GCN_DEVICE Quad* window() const {
    return reinterpret_cast<Quad*>(context_.shared + kWindowOffset) + lane();
  }

  GCN_DEVICE Quad load_chunk(int row) const {
    if constexpr (kForm == SourceForm::kRagged) {
      return stage_.source.storage == Storage::kBf16
                 ? load_numbers<std::uint16_t>(stage_.source, row, column_)
                 : load_numbers<float>(stage_.source, row, column_);
    }
    return load_global(reinterpret_cast<const Quad*>(source_.at(row)));
  }

  GCN_DEVICE Quad without_padding(Quad chunk) const {
    if (adds_on_tensor_cores() && !has_quad(1)) chunk.at[2] = chunk.at[3] = 0;
    return chunk;
  }

  GCN_DEVICE void fill_window(const WindowPass& pass) const {
    constexpr int kAtOnce = kWindowThreads / kLanes;
    constexpr int kBatch = kForm == SourceForm::kRagged ? 4 : 12;
    const auto each_member = [&](const auto& work) {
      GCN_NO_UNROLL
      for (int member = thread_index() / kLanes; member < pass.members; member += kAtOnce)
        work(window()[(1 + member) * kLanes]);
    };
    if (!has_quad(0)) {
      if (adds_on_tensor_cores()) each_member([](Quad& chunk) { chunk = {}; });
      return;
    }
    GCN_NO_UNROLL
    for (int first = thread_index() / kLanes; first < pass.members; first += kBatch * kAtOnce) {
      int rows[kBatch];
      GCN_UNROLL
      for (int i = 0; i < kBatch; ++i) {
        const int member = lesser(first + i * kAtOnce, pass.members - 1);
        rows[i] = load_global(&windows_.members[pass.first_member + member]);
      }
      GCN_UNROLL
      for (int i = 0; i < kBatch; ++i) {
        if (first + i * kAtOnce >= pass.members) continue;
        Quad* place = window() + (1 + first + i * kAtOnce) * kLanes;
        if constexpr (kForm == SourceForm::kRagged) {
          *place = load_chunk(rows[i]);
        } else {
          copy_async(place, reinterpret_cast<const Quad*>(source_.at(rows[i])));
        }
      }
    }
    if (!adds_on_tensor_cores() || has_quad(1)) return;
    wait_for_copies();
    each_member([&](Quad& chunk) { chunk = without_padding(chunk); });
  }

  GCN_DEVICE static void read_factors(StepReader& steps, Factors& factors) {
    if constexpr (kHasValues) {
      steps.read_unit(factors);
    } else {
      GCN_UNROLL
      for (float& factor : factors) factor = 1;
    }
  }

  GCN_DEVICE static void add_unit(Sums& sums, const Chunks& chunks, const Factors& factors) {
    GCN_UNROLL
    for (int i = 0; i < kUnitEntries; ++i) {
      if constexpr (kForm == SourceForm::kBf16) {
        const auto word = [&](int index) { return bits_as<std::uint32_t>(chunks[i].at[index]); };
        if (adds_on_tensor_cores()) {
          add_own_bf16(sums[0], sums[1], {word(0), word(1), word(2), word(3)});
          continue;
        }
        add_scaled(sums[0], widen({{word(0), word(1)}}), factors[i]);
        add_scaled(sums[1], widen({{word(2), word(3)}}), factors[i]);
      } else {
        add_scaled(sums[0], chunks[i], factors[i]);
      }
    }
  }

  GCN_DEVICE void add_near_units(StepReader& steps, int units, Sums& sums) const {
    const std::uint32_t lane_offset = lane() * sizeof(Quad);
    GCN_NO_UNROLL
    for (; units > 0; --units) {
      const StepPart places = *steps.next();
      Chunks chunks;
      GCN_UNROLL
      for (int i = 0; i < kUnitEntries; ++i) {
        const std::uint32_t offset =
            (places.words[i / 2] >> i % 2 * 16 & 0xffffU) * kWindowSliceBytes;
        chunks[i] = *reinterpret_cast<const Quad*>(context_.shared + kWindowOffset +
                                                   (offset | lane_offset));
      }
      Factors factors;
      read_factors(steps, factors);
      add_unit(sums, chunks, factors);
    }
  }

  GCN_DEVICE void add_entries(StepReader& steps, const BundleHeader& bundle, Sums& sums) const {
    int near_left = bundle.near_units;
    GCN_NO_UNROLL
    for (int round = 0; round < bundle.far_units; ++round) {
      int rows[kUnitEntries];
      steps.read_unit(rows);
      Chunks chunks;
      GCN_UNROLL
      for (int i = 0; i < kUnitEntries; ++i)
        chunks[i] = rows[i] > 0 && has_quad(0) ? load_chunk(rows[i] - 1) : Quad{};
      Factors factors;
      read_factors(steps, factors);
      const int units = lesser<int>(near_left, bundle.near_per_round);
      near_left -= units;
      add_near_units(steps, units, sums);
      GCN_UNROLL
      for (Quad& chunk : chunks) chunk = without_padding(chunk);
      add_unit(sums, chunks, factors);
    }
    add_near_units(steps, near_left, sums);
  }

  /// Leaves the whole sum with the first of the groups that shared the row.
  GCN_DEVICE void add_up_sharers(int sharers, Sums& sums) const {
    GCN_UNROLL
    for (int i = 0; i < kLaneQuads * kQuad; ++i) {
      float& value = sums[i / kQuad].at[i % kQuad];
      GCN_UNROLL
      for (int mask = kLanes; mask < kWarpLanes; mask *= 2) value += shuffle_xor(value, mask);
    }
    if (sharers == kBundleRows) return;
    GCN_UNROLL
    for (int quad = 0; quad < kLaneQuads; ++quad) {
      if (lane_index() < kLanes) warp_sums(warp_index())[quad] = sums[quad];
    }
    sync_block();
    GCN_NO_UNROLL
    for (int warp = 1; warp < kWindowWarps && thread_index() < kLanes; ++warp) {
      GCN_UNROLL
      for (int quad = 0; quad < kLaneQuads; ++quad) add_scaled(sums[quad], warp_sums(warp)[quad]);
    }
    sync_block();
  }

  /// Returns false at the end of the warp's steps. Whatever the end of a row needs is asked for
  /// first, so that it arrives during the sum.
  GCN_DEVICE bool sum_bundle(StepReader& steps, bool continues, bool finishes) const {
    const StepPart* step = steps.next();
    const auto own = bits_as<BundleHeader>(*step);
    const auto bundle = bits_as<BundleHeader>(step[-(lane_index() / kLanes)]);
    if (bundle.sharers == 0) return false;
    const int row = greater(own.row - 1, 0);
    const auto fact = [&](auto array, auto otherwise) {
      return array && finishes ? load_global(&array[row]) : otherwise;
    };
    const auto has_result = [&](int quad) { return own.row > 0 && has_quad(quad); };
    const auto partial_sum = [&](int quad) {
      return QuadColumn<Quad>(windows_.partial_sums, column_ + quad * kQuad).at(own.partial_row);
    };
    const int node = fact(stage_.nodes, row);
    const float row_scale = fact(stage_.gather.row_scale, 1.0F);
    const float output_scale = fact(stage_.output_scale, 1.0F);
    QuadBatch<1> results[kLaneQuads] = {};
    Sums earlier = {};
    GCN_UNROLL
    for (int quad = 0; quad < kLaneQuads; ++quad) {
      if (!has_result(quad)) continue;
      if (continues) earlier[quad] = load_global(partial_sum(quad));
      if (!finishes || !stage_.before.read_gates) continue;
      const int place[] = {stage_.rows_by_node ? node : row};
      results[quad].gates =
          read_gates(stage_.before, stage_.source.width, column_ + quad * kQuad, place);
    }

    Sums sums = {};
    add_entries(steps, bundle, sums);
    if (bundle.sharers > 1) add_up_sharers(bundle.sharers, sums);

    const auto finish = [&](int quad) {
      if (!has_result(quad)) return;
      add_scaled(sums[quad], earlier[quad]);
      if (!finishes) return store_global(partial_sum(quad), sums[quad]);
      const int column = column_ + quad * kQuad;
      QuadBatch<1>& result = results[quad];
      result.quads[0] = scaled(sums[quad], row_scale);
      result.places[0] = stage_.rows_by_node ? node : row;
      result.node_keys[0] = has_epilogue_ ? node_key(node) : 0;
      if (has_epilogue_)
        QuadEpilogue(stage_.before, dropout_, stage_.source.width, column).apply(result);
      result.quads[0] = scaled(result.quads[0], output_scale);
      store_quads(stage_.output, result.places, column, result.quads);
    };
    finish(0);
    if constexpr (kLaneQuads > 1) finish(1);
    return true;
  }

  const FusedStage& stage_;
  const Windows& windows_;
  const Context& context_;
  int column_;
  QuadColumn<Stored> source_;
  bool has_epilogue_ = static_cast<bool>(stage_.before);
  Dropout dropout_{context_.step, stage_.before.dropout_layer};
};

}  // namespace gcn::kernels
