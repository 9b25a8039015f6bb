// The lanes that score one row together, as the team of `score_row`.
#pragma once

#include <cmath>

#include "kernels/warp/lanes.cuh"

namespace gcn::kernels {

/// Lanes take turns at the columns. The whole warp makes the same calls, so a team with no row of
/// its own repeats another's and stores nothing.
struct LaneScorer {
  static constexpr int kLanes = 4;

  const View& output;
  int row;
  bool stores;

  GCN_DEVICE bool leads() const { return stores && thread_index() % kLanes == 0; }

  template <class Term>
  GCN_DEVICE float sum(int count, const Term& term) const {
    return fold(count, 0, term, [](float a, float b) { return a + b; });
  }
  template <class Term>
  GCN_DEVICE float largest(int count, const Term& term) const {
    return fold(count, -INFINITY, term, [](float a, float b) { return greater(a, b); });
  }
  /// The output is a matrix of the plan's own.
  template <class GradientOf>
  GCN_DEVICE void store(int count, const GradientOf& gradient_of) const {
    if (!stores) return;
    GCN_NO_UNROLL
    for (int i = thread_index() % kLanes; i < round_up(count, kQuad); i += kLanes) {
      const float gradient = i < count ? gradient_of(i) : 0.0F;
      if (output.storage == Storage::kBf16) {
        store_global<std::uint16_t>(output.row<std::uint16_t>(row) + i, pack_bf16(gradient, 0));
      } else {
        store_global(output.row<float>(row) + i, gradient);
      }
    }
  }

 private:
  template <class Term, class Combine>
  GCN_DEVICE static float fold(int count, float result, const Term& term, const Combine& combine) {
    GCN_NO_UNROLL
    for (int i = thread_index() % kLanes; i < count; i += kLanes) result = combine(result, term(i));
    GCN_UNROLL
    for (int mask = 1; mask < kLanes; mask *= 2)
      result = combine(result, shuffle_xor(result, mask));
    return result;
  }
};

}  // namespace gcn::kernels
