// Running one item of a stage on the calling thread.
#pragma once

#include <cstdint>

#include "kernels/stage/any_stage.hpp"

namespace gcn::cpu {

/// One thread's working memory.
struct Scratch {
  float* first = nullptr;    ///< kTileRows rows of `tile_pitch` of the widest matrix.
  float* second = nullptr;   ///< The same again.
  float* factors = nullptr;  ///< kMaxTileEntries.
};

/// Whole cache lines, and not a power of two that would put all rows in the same cache sets.
constexpr std::int64_t tile_pitch(std::int64_t width) {
  return round_up<std::int64_t>(width, 16) + (width > 64 ? 16 : 0);
}

/// Runs items [first, end), with the best vector instructions that this processor has.
void run_items(const Stage& stage, std::int64_t first, std::int64_t end, const Step& step,
               const Scratch& scratch);

}  // namespace gcn::cpu
