// Tiny kernels that each exercise one instruction wrapper. They run on a GPU and on the emulator.
#pragma once

#include <cstdint>

namespace gcn::test {

enum class Probe : std::uint8_t {
  kShuffle,       ///< out[t] = in[t ^ 5]
  kCopies,        ///< out[0..256) = in reversed, three times over: copied in 4, 8 and 16 bytes
  kRound,         ///< out[t] = in[t] as tf32; out[256] = whether tf32 exists
  kMultiply,      ///< out (16 x 8) += in (16 x 8) * (in + 128) (8 x 8), all row-major
  kMultiplyBf16,  ///< out (16 x 8) += in (16 x 16) * (in + 256) (16 x 8), likewise
  kPack,  ///< out[2t], out[2t + 1] = the low and high half of in[2t] and in[2t + 1] packed as bf16
  kPickLane,  ///< out[t] = in[t] of lane 3t + 1 of the warp; out[256 + t], the same in groups of 8
  kWarpSync,  ///< out[t] = in[t ^ 31], through shared memory with no barrier of the block
  kDivide,    ///< out[i] = in[2i] / in[2i + 1], in whole numbers, for i below 512
  kCopyGroups,  ///< out[0..768) = in, copied in three groups and an empty one, each read on arrival
  kClamp,       ///< out[t] = in[t], or 0 if that is negative
  kStride,      ///< out[t] = how many GiB past `out` row t is, with rows 2 GiB apart
  kBarrier,     ///< Two blocks swap in[t] + block through `out` many times; see the kernel
};

inline constexpr int kProbeFloats = 1024;
inline constexpr int kBarrierSwaps = 50;

/// On the current device. Both arrays hold kProbeFloats. False if the launch found no room.
bool run_probe(Probe probe, const float* in, float* out);

}  // namespace gcn::test
