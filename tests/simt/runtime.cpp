// The twin of host/cuda/runtime.cpp, for a build that has no CUDA headers to compile that with.
#include "gcn/error.hpp"
#include "tests/simt/devices.hpp"
#include "tests/simt/memory.hpp"
#include "tests/simt/scheduler.hpp"
#include "tests/simt/streams.hpp"

namespace gcn::cuda::runtime {

std::string why_unusable(int device) {
  return device >= 0 && device < std::ssize(simt::gpus()) ? "" : "there is no such emulated GPU";
}

Properties properties(int device) { return simt::gpus()[device].properties; }

void select(int device) { simt::select_gpu(device); }

// Each block is an allocation of its own, so that overruns show.
std::vector<Block> allocate(std::span<const std::size_t> sizes, Stream stream) {
  simt::check_stream(stream);
  std::vector<Block> blocks;
  for (const std::size_t bytes : sizes) {
    void* address = simt::allocate(bytes);
    if (address == nullptr) throw OutOfMemory("the emulated GPU is out of memory");
    blocks.emplace_back(address, [stream](void* block) { simt::release(block, stream); });
  }
  return blocks;
}

bool can_reach(const void* address, Stream /*stream*/) { return simt::is_device_memory(address); }

std::int64_t free_bytes() { return simt::free_bytes(); }

std::int64_t pooled_bytes() { return 0; }

void upload(void* to, const void* from, std::size_t bytes, Stream stream) {
  simt::copy(to, from, bytes, simt::Direction::kToDevice, stream);
  synchronize(stream);
}

void download(void* to, const void* from, std::size_t bytes, Stream stream) {
  simt::copy(to, from, bytes, simt::Direction::kToHost, stream);
  synchronize(stream);
}

void zero(void* address, std::size_t bytes, Stream stream) {
  simt::fill(address, 0, bytes, stream);
}

void synchronize(Stream stream) { simt::synchronize(stream); }

std::function<void(Stream)> capture(const std::function<void(Stream)>& enqueue) {
  simt::LazyStream recorder;
  simt::begin_capture(recorder.get());
  try {
    enqueue(recorder.get());
  } catch (...) {
    simt::end_capture(recorder.get());
    throw;
  }
  return [graph = simt::end_capture(recorder.get()).value()](Stream stream) {
    for (const auto& work : graph) simt::enqueue(stream, work);
  };
}

}  // namespace gcn::cuda::runtime
