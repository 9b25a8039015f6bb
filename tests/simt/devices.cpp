// The emulated GPUs, and the limits that they hold launches to.
#include "tests/simt/devices.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "gcn/error.hpp"
#include "tests/simt/scheduler.hpp"

namespace gcn::simt {
namespace {

constexpr int kDefaultSharedBytes = 48 << 10;

thread_local int selected = -1;
std::mutex allowances_mutex;
std::map<std::pair<int, const void*>, int> allowances;

EmulatedGpu hopper(const char* name) {
  return {{name, 3, 227 << 10, 228 << 10, 64 << 10, true}, 1LL << 32, true};
}

std::vector<EmulatedGpu> make_gpus() {
  std::vector<EmulatedGpu> list = {
      hopper("emulated sm_90"),
      {{"emulated sm_75", 2, 64 << 10, 64 << 10, 1 << 20, true}, 1LL << 32},
      hopper("emulated sm_90, shared"),
      hopper("emulated sm_90, no cooperative launch"),
      hopper("emulated sm_90, 1 MiB"),
      {{"emulated T4", 40, 64 << 10, 64 << 10, 4 << 20, true}, 16LL << 30},
      {{"emulated RTX 3090", 82, 99 << 10, 100 << 10, 6 << 20, true}, 24LL << 30, true},
      {{"emulated H100", 132, 227 << 10, 228 << 10, 50 << 20, true}, 80LL << 30, true},
      hopper("emulated sm_90, built for sm_75")};
  list[kSharedHopper].is_shared = true;
  list[kNoCooperativeLaunch].properties.launches_cooperatively = false;
  list[kTinyMemory].memory_bytes = 1 << 20;
  list[kHopperOnTuringCode].has_tf32 = false;
  return list;
}

int allowance(const void* kernel) {
  const std::scoped_lock lock(allowances_mutex);
  const auto found = allowances.find({selected, kernel});
  return found == allowances.end() ? kDefaultSharedBytes : found->second;
}

}  // namespace

std::span<const EmulatedGpu> gpus() {
  static const std::vector<EmulatedGpu> list = make_gpus();
  return list;
}

int select_gpu(int device) { return std::exchange(selected, device); }

int selected_gpu() {
  if (selected < 0) fail("this host thread has selected no device");
  return selected;
}

const EmulatedGpu& current_gpu() { return gpus()[selected_gpu()]; }

// Registers allow two blocks of the kernel that asks.
int blocks_per_processor(int shared_bytes) {
  return std::min(2,
                  current_gpu().properties.shared_bytes_per_processor / std::max(1, shared_bytes));
}

void allow_shared_bytes(const void* kernel, int bytes) {
  if (bytes > current_gpu().properties.shared_bytes_per_block) {
    throw DeviceError("a kernel asks for more shared memory than the device has");
  }
  const std::scoped_lock lock(allowances_mutex);
  allowances[{selected, kernel}] = bytes;
}

bool launch(const kernels::LaunchConfig& config, const void* kernel, std::function<void()> thread) {
  const EmulatedGpu& gpu = current_gpu();
  if (config.blocks < 1 || config.blocks > kernels::kMaxBlocks) throw DeviceError("bad grid size");
  if (config.shared_bytes > allowance(kernel)) throw DeviceError("too much shared memory");
  if (config.cooperative &&
      (gpu.is_shared || !gpu.properties.launches_cooperatively ||
       config.blocks > gpu.properties.processors * blocks_per_processor(config.shared_bytes))) {
    return false;
  }
  enqueue(config.stream, [config, body = std::move(thread)] { run_grid(config, body); });
  return true;
}

}  // namespace gcn::simt
