// The small stages. Each needs kReductionBytes of shared memory at most, and adds in a fixed order.
#pragma once

#include "kernels/block/context.hpp"
#include "kernels/block/epilogue.cuh"
#include "kernels/stage/control.hpp"

namespace gcn::kernels {

/// Adds up each lane's quad over the warps. The whole block calls; the first warp gets the sums.
GCN_DEVICE Quad sum_over_warps(Quad mine, std::byte* shared) {
  Quad* quads = reinterpret_cast<Quad*>(shared);
  quads[thread_index()] = mine;
  sync_block();
  if (thread_index() < kWarpLanes) {
    GCN_UNROLL
    for (int warp = 1; warp < kWarps; ++warp)
      add_scaled(mine, quads[warp * kWarpLanes + thread_index()]);
  }
  return mine;
}

/// The whole block calls; the first warp gets the sum.
GCN_DEVICE Quad sum_over_block(Quad mine, std::byte* shared) {
  Quad sum = sum_over_warps(mine, shared);
  if (thread_index() >= kWarpLanes) return sum;
  GCN_UNROLL
  for (int mask = kWarpLanes / 2; mask > 0; mask /= 2) {
    GCN_UNROLL
    for (float& value : sum.at) value += shuffle_xor(value, mask);
  }
  return sum;
}

/// The planner gives no item more than a few thousand.
GCN_DEVICE float sum_my_terms(const Terms& terms, bool squares) {
  float sum = 0;
  GCN_UNROLL_BY(4)
  for (int i = thread_index(); i < static_cast<int>(terms.count); i += kThreads) {
    const float term = load_global(&terms.values[i]);
    sum += term * (squares ? term : 1.0F);
  }
  return sum;
}

/// A lane per quad, and the warps take turns at the slots. Precondition: `item_quads` is a warp.
GCN_DEVICE void run_item(const ReduceStage& stage, int item, const Context& context) {
  const std::int64_t quad = std::int64_t{item} * kWarpLanes + thread_index() % kWarpLanes;
  const bool exists = quad < stage.quads();
  const std::int64_t row = quad / stage.row_quads();
  const int column = kQuad * static_cast<int>(quad - row * stage.row_quads());
  Quad sum = {};
  GCN_UNROLL_BY(4)
  for (std::int64_t slot = thread_index() / kWarpLanes; exists && slot < stage.slots;
       slot += kWarps) {
    add_scaled(sum,
               load_global(&quad_at(stage.partials.row<float>(slot * stage.rows + row) + column)));
  }
  sum = sum_over_warps(sum, context.shared);
  if (!exists || thread_index() >= kWarpLanes) return;
  if (stage.adam) {
    apply_adam(stage.adam, row, column, sum);
  } else {
    store_quad(stage.output, row, column, sum);
  }
}

GCN_DEVICE void run_item(const TransposeStage& stage, int item, const Context& /*context*/) {
  static_assert(TransposeStage::kItemQuads == kThreads);
  const std::int64_t quad = std::int64_t{item} * kThreads + thread_index();
  if (quad < stage.quads()) stage.move_quad(quad);
}

GCN_DEVICE void run_item(const SumStage& stage, int item, const Context& context) {
  const Quad sum =
      sum_over_block({{sum_my_terms(stage.terms_of(item), stage.squares)}}, context.shared);
  if (thread_index() == 0) stage.sums[item] = sum.at[0];
}

GCN_DEVICE void run_item(const ControlStage& stage, int /*item*/, const Context& context) {
  Quad mine;
  GCN_UNROLL
  for (int i = 0; i < kQuad; ++i) mine.at[i] = sum_my_terms(stage.totals[i], false);
  const Quad totals = sum_over_block(mine, context.shared);
  if (thread_index() == 0) conclude_round(stage, totals, context.step.round);
}

}  // namespace gcn::kernels
