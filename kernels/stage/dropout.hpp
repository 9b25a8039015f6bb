// Dropout as a pure function of (seed, round, layer, the user's node, column), so that every
// backend drops the same elements in any order, and the backward pass can ask again.
#pragma once

#include <cstdint>

#include "kernels/stage/portable.hpp"

namespace gcn {

GCN_SHARED_CODE std::uint32_t fold_halves(std::uint32_t bits) { return bits ^ (bits >> 16); }

GCN_SHARED_CODE std::uint32_t spread_upwards(std::uint32_t bits) {
  bits *= 0x85ebca6bU;
  return (bits ^ (bits >> 13)) * 0xc2b2ae35U;
}

/// A bijection that spreads every input bit over the output (MurmurHash3's finalising constants).
GCN_SHARED_CODE std::uint32_t scramble(std::uint32_t bits) {
  return fold_halves(spread_upwards(fold_halves(bits)));
}

inline constexpr std::uint32_t kGoldenStep = 0x9e3779b9U;

GCN_SHARED_CODE std::uint32_t node_key(std::int32_t node) { return scramble(node + kGoldenStep); }

GCN_SHARED_CODE std::uint32_t element_key(std::uint32_t of_node, std::int32_t column) {
  return of_node + column * kGoldenStep;
}

/// Names one independent sequence of draws.
GCN_SHARED_CODE std::uint32_t stream_key(std::uint64_t seed, std::int32_t round, int layer) {
  const std::uint32_t of_seed = scramble(scramble((seed >> 32) + kGoldenStep) + seed);
  return scramble(scramble(of_seed + round * kGoldenStep) + layer);
}

struct DropoutRate {
  std::uint32_t threshold = 0;  ///< Draws below it are dropped.
  float scale = 1;

  static DropoutRate of(float share) {
    return {static_cast<std::uint32_t>(static_cast<double>(share) * 0x1p32), 1 / (1 - share)};
  }
};

/// What changes from one run of a stage to the next.
struct Step {
  std::uint64_t seed = 0;
  std::int32_t round = 0;  ///< The number of updates made so far.
  DropoutRate input;
  DropoutRate hidden;
};

/// Dropout is named by the layer whose input it thins; 0 is the features.
inline constexpr std::int32_t kNoDropout = -1;

class Dropout {
 public:
  GCN_SHARED_CODE Dropout(const Step& step, int layer)
      : stream_(fold_halves(stream_key(step.seed, step.round, layer))),
        rate_(layer == 0 ? step.input : step.hidden) {}

  GCN_SHARED_CODE float scale() const { return rate_.scale; }
  /// What the element is multiplied by: 0 or the scale.
  GCN_SHARED_CODE float factor(std::uint32_t of_element) const {
    // A comparison depends on the upper bits, so the last fold of a scramble is left out.
    return spread_upwards(fold_halves(of_element) ^ stream_) < rate_.threshold ? 0.0F : rate_.scale;
  }

 private:
  std::uint32_t stream_;
  DropoutRate rate_;
};

}  // namespace gcn
