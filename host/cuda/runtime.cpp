#include "host/cuda/runtime.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <thread>

#include "host/cuda/probe_kernel.hpp"
#include "kernels/instruction/check.hpp"

namespace gcn::cuda::runtime {
namespace {

using kernels::check;

cudaStream_t native(Stream stream) { return static_cast<cudaStream_t>(stream); }

int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "reading the GPU's properties");
  return value;
}

/// Null if the GPU has none.
cudaMemPool_t memory_pool() {
  constexpr const char* kDoing = "asking for the GPU's memory pool";
  int device = 0;
  check(cudaGetDevice(&device), kDoing);
  cudaMemPool_t pool = nullptr;
  if (attribute(cudaDevAttrMemoryPoolsSupported, device) != 0) {
    check(cudaDeviceGetMemPool(&pool, device), kDoing);
  }
  return pool;
}

void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, Stream stream) {
  if (bytes == 0) return;
  check(cudaMemcpyAsync(to, from, bytes, kind, native(stream)),
        kind == cudaMemcpyHostToDevice ? "copying to the GPU" : "copying from the GPU");
  synchronize(stream);
}

Block allocate_block(std::size_t bytes, Stream stream) {
  const std::string doing = fmt::format("allocating {} MiB", bytes >> 20);
  void* address = nullptr;
  // cudaFree waits for the whole device, which a caller with a stream does not want.
  if (stream == nullptr || memory_pool() == nullptr) {
    check(cudaMalloc(&address, bytes), doing.c_str());
    return {address, cudaFree};
  }
  check(cudaMallocAsync(&address, bytes, native(stream)), doing.c_str());
  return {address, [stream](void* block) { cudaFreeAsync(block, native(stream)); }};
}

/// A memory checker sees an overrun only where it leaves an allocation.
bool wants_separate_allocations() {
  const char* value = std::getenv("GCN_SEPARATE_ALLOCATIONS");
  return value != nullptr && std::string_view(value) == "1";
}

/// Empty if the device starts and can run this build's kernels.
std::string why_kernels_do_not_load(int device, int architecture) {
  cudaError_t status = cudaSetDevice(device);
  cudaFuncAttributes unused{};
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&unused, probe_kernel());
  if (status == cudaSuccess) return {};
  cudaGetLastError();
  if (status != cudaErrorNoKernelImageForDevice && status != cudaErrorInvalidDeviceFunction &&
      status != cudaErrorUnsupportedPtxVersion) {
    return fmt::format("the GPU did not start: {}", cudaGetErrorString(status));
  }
  return fmt::format(
      "this build has no code that the GPU and its driver can run ({}); build it with "
      "-DCMAKE_CUDA_ARCHITECTURES={}",
      cudaGetErrorString(status), architecture);
}

constexpr const char* kCapturing = "capturing a CUDA graph";

/// Null if the capture was invalidated.
std::shared_ptr<CUgraph_st> try_capture(const std::function<void(Stream)>& enqueue) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), kCapturing);
  const std::shared_ptr<CUstream_st> stream_owner(stream, cudaStreamDestroy);

  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), kCapturing);
  std::exception_ptr failure;
  try {
    enqueue(stream);
  } catch (...) {
    failure = std::current_exception();
  }
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &graph);
  if (status == cudaErrorStreamCaptureInvalidated) {
    cudaGetLastError();
    return nullptr;
  }
  check(status, kCapturing);
  std::shared_ptr<CUgraph_st> owner(graph, cudaGraphDestroy);
  if (failure) std::rethrow_exception(failure);
  return owner;
}

/// Any thread that waits for the whole device invalidates a capture, so it is tried again after
/// ever longer pauses, for about a second in all.
std::shared_ptr<CUgraph_st> capture_patiently(const std::function<void(Stream)>& enqueue) {
  using namespace std::chrono_literals;
  for (auto pause = 100us; pause < 100ms; pause += pause / 8) {
    if (auto graph = try_capture(enqueue)) return graph;
    std::this_thread::sleep_for(pause);
  }
  throw DeviceError(
      "every attempt to capture a CUDA graph was invalidated, as happens when another thread calls "
      "cudaDeviceSynchronize");
}

}  // namespace

std::string why_unusable(int device) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  cudaGetLastError();
  if (status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary) {
    return fmt::format("there is no NVIDIA driver for CUDA {}", CUDART_VERSION / 1000);
  }
  if (status == cudaErrorNoDevice) return "there is no GPU";
  if (status != cudaSuccess)
    return fmt::format("CUDA did not start: {}", cudaGetErrorString(status));
  if (device < 0 || device >= count) return fmt::format("the GPUs are numbered 0 to {}", count - 1);
  int major = 0;
  int minor = 0;
  if (cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device) != cudaSuccess ||
      cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device) != cudaSuccess) {
    return fmt::format("the GPU did not answer: {}", cudaGetErrorString(cudaGetLastError()));
  }
  const int architecture = 10 * major + minor;
  if (architecture < 75) return fmt::format("the GPU is sm_{}, older than sm_75", architecture);
  return why_kernels_do_not_load(device, architecture);
}

Properties properties(int device) {
  cudaDeviceProp all{};
  check(cudaGetDeviceProperties(&all, device), "reading the GPU's properties");
  return {all.name,
          all.multiProcessorCount,
          static_cast<int>(all.sharedMemPerBlockOptin),
          static_cast<int>(all.sharedMemPerMultiprocessor),
          all.l2CacheSize,
          attribute(cudaDevAttrCooperativeLaunch, device) != 0};
}

void select(int device) { check(cudaSetDevice(device), "selecting the GPU"); }

std::vector<Block> allocate(std::span<const std::size_t> sizes, Stream stream) {
  if (!wants_separate_allocations()) {
    // Each allocation takes about as long as a small graph's epoch.
    return allocate_together(sizes,
                             [stream](std::size_t bytes) { return allocate_block(bytes, stream); });
  }
  std::vector<Block> blocks;
  for (const std::size_t bytes : sizes) {
    blocks.push_back(allocate_block(std::max<std::size_t>(bytes, 1), stream));
  }
  return blocks;
}

bool can_reach(const void* address, Stream stream) {
  constexpr const char* kDoing = "asking where a pointer points";
  cudaPointerAttributes found{};
  check(cudaPointerGetAttributes(&found, address), kDoing);
  if (found.type != cudaMemoryTypeUnregistered) return found.devicePointer == address;
  // What the caller's graph allocates for itself need not be mapped before the graph runs.
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(native(stream), &status), kDoing);
  return status != cudaStreamCaptureStatusNone;
}

std::int64_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the free memory");
  return static_cast<std::int64_t>(free);
}

std::int64_t pooled_bytes() {
  auto* const pool = memory_pool();
  if (pool == nullptr) return 0;
  const auto bytes = [pool](cudaMemPoolAttr which) {
    std::uint64_t value = 0;
    check(cudaMemPoolGetAttribute(pool, which, &value), "asking for the free memory");
    return static_cast<std::int64_t>(value);
  };
  return bytes(cudaMemPoolAttrReservedMemCurrent) - bytes(cudaMemPoolAttrUsedMemCurrent);
}

void upload(void* to, const void* from, std::size_t bytes, Stream stream) {
  copy(to, from, bytes, cudaMemcpyHostToDevice, stream);
}

void download(void* to, const void* from, std::size_t bytes, Stream stream) {
  copy(to, from, bytes, cudaMemcpyDeviceToHost, stream);
}

void zero(void* address, std::size_t bytes, Stream stream) {
  check(cudaMemsetAsync(address, 0, bytes, native(stream)), "clearing memory");
}

void synchronize(Stream stream) { check(cudaStreamSynchronize(native(stream)), "running kernels"); }

std::function<void(Stream)> capture(const std::function<void(Stream)>& enqueue) {
  const std::shared_ptr<CUgraph_st> graph = capture_patiently(enqueue);
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiate(&ready, graph.get(), 0), kCapturing);
  return [owner = std::shared_ptr<CUgraphExec_st>(ready, cudaGraphExecDestroy)](Stream target) {
    check(cudaGraphLaunch(owner.get(), native(target)), "launching a CUDA graph");
  };
}

}  // namespace gcn::cuda::runtime
