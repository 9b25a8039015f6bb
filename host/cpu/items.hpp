// Running one item of a stage on the calling thread.
#pragma once

#include <cstdint>

#include "kernels/stage/any_stage.hpp"

namespace gcn::cpu {

/// Whole cache lines, and not a power of two that would put all rows in the same cache sets.
constexpr std::int64_t tile_pitch(std::int64_t width) {
  return round_up<std::int64_t>(width, 16) + (width > 64 ? 16 : 0);
}

/// The most rows and columns in an item of a weight gradient.
inline constexpr int kGradientBlock = 256;

/// One thread's working memory, for tiles up to some width.
struct Scratch {
  float* first = nullptr;   ///< A tile.
  float* second = nullptr;  ///< Another.
  float* row = nullptr;
  /// A tile's factors, or a block of a weight gradient.
  float* block = nullptr;

  static constexpr std::int64_t kBlockFloats =
      greater<std::int64_t>(kMaxTileEntries, kGradientBlock* tile_pitch(kGradientBlock));

  static std::int64_t floats_for(std::int64_t width) {
    return (2 * kTileRows + 1) * tile_pitch(width) + kBlockFloats;
  }
  static Scratch in(float* floats, std::int64_t width) {
    const std::int64_t tile = kTileRows * tile_pitch(width);
    return {floats, floats + tile, floats + 2 * tile, floats + 2 * tile + tile_pitch(width)};
  }
};

/// Runs items [first, end), with the best vector instructions that this processor has.
void run_items(const Stage& stage, std::int64_t first, std::int64_t end, const Step& step,
               const Scratch& scratch);

}  // namespace gcn::cpu
