// All that the CUDA backend uses of the CUDA runtime, apart from launches. The tests link the
// backend against an emulation of this as well. Calls act on the current device, and throw
// DeviceError.
#pragma once

#include <functional>
#include <string>

#include "gcn/device.hpp"
#include "host/backend/memory.hpp"

namespace gcn::cuda::runtime {

/// The value of cudaStreamPerThread.
inline constexpr std::uintptr_t kPerThreadStream = 2;

struct Properties {
  std::string name;
  int processors = 0;
  int shared_bytes_per_block = 0;
  int shared_bytes_per_processor = 0;
  std::int64_t l2_bytes = 0;
  bool launches_cooperatively = false;
};

/// Empty if a kernel of this build loads on the device, which this may select. Never throws.
std::string why_unusable(int device);
Properties properties(int device);
/// Makes it the calling thread's current device.
void select(int device);

/// Releasing the blocks is ordered after the work on `stream`.
std::vector<Block> allocate(std::span<const std::size_t> sizes, Stream stream);
/// Whether a kernel on `stream` may use the address. Plain host memory never counts, even where
/// the GPU could page it in.
bool can_reach(const void* address, Stream stream);
std::int64_t free_bytes();
/// What was released on a stream, can be allocated again, and does not count as free yet.
std::int64_t pooled_bytes();
/// Copies wait for `stream`, and for themselves.
void upload(void* to, const void* from, std::size_t bytes, Stream stream);
void download(void* to, const void* from, std::size_t bytes, Stream stream);
void zero(void* address, std::size_t bytes, Stream stream);
void synchronize(Stream stream);

/// Records what `enqueue` puts on the stream that it is given, as a CUDA graph. The result
/// enqueues that graph. If another thread breaks the recording, `enqueue` is called again.
std::function<void(Stream)> capture(const std::function<void(Stream)>& enqueue);

}  // namespace gcn::cuda::runtime
