// Runs CUDA kernels on the CPU, with a fiber per thread.
//
// Each warp runs as far ahead of the others as barriers allow, which is what exposes a missing
// one. Shared memory is a heap allocation of the exact size, full of NaN. What would hang or be
// undefined on a GPU aborts with a message. Weak memory ordering and register limits are not seen.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/cuda/runtime.hpp"
#include "kernels/launch_config.hpp"

namespace gcn::simt {

struct EmulatedGpu {
  cuda::runtime::Properties properties;
  std::int64_t memory_bytes = 0;
  bool has_tf32 = false;
  bool is_shared = false;  ///< Claims cooperative launch, then finds no room for one.
};

/// The device numbers. All have few processors and a tiny cache, so that small graphs take the
/// paths of large ones.
enum : std::uint8_t { kHopper, kTuring, kSharedHopper, kNoCooperativeLaunch, kTinyMemory };
/// These have the real cards' processors, shared memory and cache.
enum : std::uint8_t { kT4 = kTinyMemory + 1, kRtx3090, kH100 };
/// A large GPU that runs a build for sm_75.
enum : std::uint8_t { kHopperOnTuringCode = kH100 + 1 };

std::span<const EmulatedGpu> gpus();
const EmulatedGpu& current_gpu();
int blocks_per_processor(int shared_bytes);

/// In which order blocks, warps and lanes take their turns.
enum class Order : std::uint8_t { kForward, kReverse, kShuffled };
/// With none, the default, launches go through all three in turn.
void fix_order(std::optional<Order> order);

void allow_shared_bytes(const void* kernel, int bytes);
/// Checks the launch against the device's limits, then runs or captures it.
bool launch(const kernels::LaunchConfig& config, const void* kernel, std::function<void()> thread);
/// `work` runs when the host waits for `stream`, or goes into the graph that it is capturing.
void enqueue(Stream stream, std::function<void()> work);

/// A non-blocking stream at its slowest: its work runs only when the host waits for it.
class LazyStream {
 public:
  LazyStream();
  LazyStream(const LazyStream&) = delete;
  LazyStream& operator=(const LazyStream&) = delete;
  ~LazyStream();

  Stream get() { return this; }
};

/// For tests of the emulator itself. While one exists, work runs at once and may use host memory.
class DirectLaunches {
 public:
  DirectLaunches();
  DirectLaunches(const DirectLaunches&) = delete;
  DirectLaunches& operator=(const DirectLaunches&) = delete;
  ~DirectLaunches();

  static bool are_on();
};

void require_device_memory(const void* address);

/// How many calls, from any thread, have named the default stream.
std::int64_t default_stream_calls();
/// The profiler ranges that this thread has closed since it last asked.
std::vector<std::string> take_ranges();

// For the running thread.
int thread_index();
int block_index();
std::byte* shared_memory();
void sync_block();
/// Lets other blocks run.
void yield();
void copy_later(void* shared, const void* global, std::size_t bytes);
void end_copy_group();
/// All but the latest `pending` groups.
void finish_copies(int pending);

using Lanes = std::array<void*, kernels::kWarpLanes>;
/// Waits for the whole warp to make the same call; `resolve` then gets every lane's `operands`.
void meet_warp(void (*resolve)(const Lanes&), void* operands);

}  // namespace gcn::simt
