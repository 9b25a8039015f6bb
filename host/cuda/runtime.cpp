#include "host/cuda/runtime.hpp"

#include <fmt/core.h>
#include <nvtx3/nvToolsExt.h>

#include "host/backend/profiler.hpp"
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

nvtxDomainHandle_t profiler_domain() {
  static auto* const domain = nvtxDomainCreateA("gcn_cuda");
  return domain;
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
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device);
  if (10 * major + minor < 75)
    return fmt::format("the GPU is sm_{}{}, older than sm_75", major, minor);
  return {};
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

// One allocation for all: each takes about as long as a small graph's epoch.
std::vector<Block> allocate(std::span<const std::size_t> sizes, Stream stream) {
  return allocate_together(sizes, [stream](std::size_t bytes) -> Block {
    const std::string doing = fmt::format("allocating {} MiB", bytes >> 20);
    void* address = nullptr;
    // cudaFree waits for the whole device, which a caller with a stream does not want.
    if (stream == nullptr || memory_pool() == nullptr) {
      check(cudaMalloc(&address, bytes), doing.c_str());
      return {address, cudaFree};
    }
    check(cudaMallocAsync(&address, bytes, native(stream)), doing.c_str());
    return {address, [stream](void* block) { cudaFreeAsync(block, native(stream)); }};
  });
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
  constexpr const char* kDoing = "capturing a CUDA graph";
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), kDoing);
  const std::shared_ptr<CUstream_st> stream_owner(stream, cudaStreamDestroy);

  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), kDoing);
  try {
    enqueue(stream);
  } catch (...) {
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    throw;
  }
  check(cudaStreamEndCapture(stream, &graph), kDoing);
  const std::shared_ptr<CUgraph_st> graph_owner(graph, cudaGraphDestroy);

  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiate(&ready, graph, 0), kDoing);
  return [owner = std::shared_ptr<CUgraphExec_st>(ready, cudaGraphExecDestroy)](Stream target) {
    check(cudaGraphLaunch(owner.get(), native(target)), "launching a CUDA graph");
  };
}

}  // namespace gcn::cuda::runtime

void gcn::ProfilerRange::push(const char* name) {
  const nvtxEventAttributes_t range{.version = NVTX_VERSION,
                                    .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                    .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                    .message = {.ascii = name}};
  nvtxDomainRangePushEx(cuda::runtime::profiler_domain(), &range);
}

void gcn::ProfilerRange::pop() { nvtxDomainRangePop(cuda::runtime::profiler_domain()); }
