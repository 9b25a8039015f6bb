#pragma once

#include <cstdint>

#include "gcn/device.hpp"

namespace gcn::kernels {

/// Blocks have this many threads unless their kernel says otherwise. Grids are one-dimensional.
inline constexpr int kThreads = 256;
inline constexpr int kWarpLanes = 32;
inline constexpr int kWarps = kThreads / kWarpLanes;
inline constexpr std::int64_t kMaxBlocks = 0x7fffffff;

struct LaunchConfig {
  std::int64_t blocks = 0;
  int shared_bytes = 0;
  Stream stream = nullptr;
  bool cooperative = false;  ///< All blocks must be on the device at once.
  int threads = kThreads;
};

}  // namespace gcn::kernels
