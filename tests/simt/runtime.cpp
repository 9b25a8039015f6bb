// The emulated devices, and the twin of host/cuda/runtime.cpp on them.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "gcn/error.hpp"
#include "host/backend/profiler.hpp"
#include "host/graph/sparse_algorithms.hpp"
#include "tests/simt/scheduler.hpp"

namespace gcn::simt {
namespace {

constexpr int kDefaultSharedBytes = 48 << 10;

using Queue = std::vector<std::function<void()>>;

thread_local int selected = -1;
thread_local Queue* capturing = nullptr;
std::atomic<std::int64_t> allocated_bytes = 0;
std::mutex allowances_mutex;
std::map<std::pair<int, const void*>, int> allowances;
// Held while a stream's work runs, so that a second thread that waits for it does wait.
std::recursive_mutex streams_mutex;
std::map<Stream, Queue> lazy_streams;
std::atomic<std::int64_t> calls_on_default_stream = 0;
thread_local std::vector<const char*> open_ranges;
thread_local std::vector<const char*> closed_ranges;

EmulatedGpu hopper(const char* name) {
  return {{name, 3, 227 << 10, 228 << 10, 64 << 10, true}, 1LL << 32, true};
}

std::vector<EmulatedGpu> make_gpus() {
  std::vector<EmulatedGpu> list = {
      hopper("emulated sm_90"),
      {{"emulated sm_75", 2, 64 << 10, 64 << 10, 1 << 20, true}, 1LL << 32},
      hopper("emulated sm_90, shared"),
      hopper("emulated sm_90, no cooperative launch"),
      hopper("emulated sm_90, 1 MiB")};
  list[kSharedHopper].is_shared = true;
  list[kNoCooperativeLaunch].properties.launches_cooperatively = false;
  list[kTinyMemory].memory_bytes = 1 << 20;
  return list;
}

void check_blocking_call() {
  if (capturing != nullptr) fail("a blocking call was made during a capture");
  current_gpu();
}

void check_stream(Stream stream) {
  if (stream == kDeviceStream) fail("kDeviceStream reached the runtime");
  if (stream == nullptr) ++calls_on_default_stream;
}

void finish(Stream stream) {
  const std::scoped_lock lock(streams_mutex);
  const auto lazy = lazy_streams.find(stream);
  if (lazy == lazy_streams.end()) return;
  for (const auto& work : std::exchange(lazy->second, {})) work();
}

/// Returns false if the stream is not lazy.
bool postpone(Stream stream, const std::function<void()>& work) {
  const std::scoped_lock lock(streams_mutex);
  const auto lazy = lazy_streams.find(stream);
  if (lazy != lazy_streams.end()) lazy->second.push_back(work);
  return lazy != lazy_streams.end();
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

const EmulatedGpu& current_gpu() {
  if (selected < 0) fail("this host thread has selected no device");
  return gpus()[selected];
}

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

void enqueue(Stream stream, std::function<void()> work) {
  check_stream(stream);
  if (capturing != nullptr) {
    if (stream != capturing) fail("work went to another stream during a capture");
    capturing->push_back(std::move(work));
  } else if (!postpone(stream, work)) {
    work();
  }
}

LazyStream::LazyStream() {
  const std::scoped_lock lock(streams_mutex);
  lazy_streams.try_emplace(this);
}

LazyStream::~LazyStream() {
  const std::scoped_lock lock(streams_mutex);
  finish(this);
  lazy_streams.erase(this);
}

std::int64_t default_stream_calls() { return calls_on_default_stream; }

std::vector<std::string> take_ranges() {
  const std::vector<const char*> names = std::exchange(closed_ranges, {});
  return {names.begin(), names.end()};
}

}  // namespace gcn::simt

namespace gcn::cuda::runtime {

std::string why_unusable(int device) {
  return device >= 0 && device < std::ssize(simt::gpus()) ? "" : "there is no such emulated GPU";
}

Properties properties(int device) { return simt::gpus()[device].properties; }

void select(int device) { simt::selected = device; }

// An allocation each, full of NaN, so that overruns and reads of unwritten memory show.
std::vector<Block> allocate(std::span<const std::size_t> sizes, Stream stream) {
  simt::check_blocking_call();
  simt::check_stream(stream);
  std::vector<Block> blocks;
  for (const std::size_t size : sizes) {
    const auto bytes = static_cast<std::int64_t>(size);
    if (bytes > free_bytes()) throw OutOfMemory("the emulated GPU is out of memory");
    simt::allocated_bytes += bytes;
    const Block storage = host_memory().allocate(size);
    std::memset(storage.get(), 0xff, size);
    blocks.emplace_back(storage.get(), [storage, bytes, stream](void*) {
      simt::allocated_bytes -= bytes;
      simt::postpone(stream, [storage] {});
    });
  }
  return blocks;
}

bool can_reach(const void* /*address*/, Stream /*stream*/) { return true; }

std::int64_t free_bytes() { return simt::current_gpu().memory_bytes - simt::allocated_bytes; }

std::int64_t pooled_bytes() { return 0; }

void upload(void* to, const void* from, std::size_t bytes, Stream stream) {
  synchronize(stream);
  host_memory().upload(to, from, bytes);
}

void download(void* to, const void* from, std::size_t bytes, Stream stream) {
  upload(to, from, bytes, stream);
}

void zero(void* address, std::size_t bytes, Stream stream) {
  simt::enqueue(stream, [=] { host_memory().zero(address, bytes); });
}

void synchronize(Stream stream) {
  simt::check_blocking_call();
  simt::check_stream(stream);
  simt::finish(stream);
}

std::function<void(Stream)> capture(const std::function<void(Stream)>& enqueue) {
  simt::Queue graph;
  simt::capturing = &graph;
  const std::shared_ptr<void> ends_capture(nullptr, [](void*) { simt::capturing = nullptr; });
  enqueue(&graph);
  return [graph](Stream stream) {
    for (const auto& work : graph) simt::enqueue(stream, work);
  };
}

}  // namespace gcn::cuda::runtime

void gcn::ProfilerRange::push(const char* name) { simt::open_ranges.push_back(name); }

void gcn::ProfilerRange::pop() {
  simt::closed_ranges.push_back(simt::open_ranges.back());
  simt::open_ranges.pop_back();
}

// Emulated device memory is host memory, so the host's build of the Thrust source stands in.
std::unique_ptr<gcn::SparseAlgorithms> gcn::on_cuda::sparse_algorithms(Memory& memory) {
  return on_host::sparse_algorithms(memory);
}
