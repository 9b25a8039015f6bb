// A stub of the CUDA runtime on the emulated GPUs. It has the functions that the library calls.
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <utility>

#include "host/cuda/probe_kernel.hpp"
#include "tests/simt/devices.hpp"
#include "tests/simt/memory.hpp"
#include "tests/simt/scheduler.hpp"
#include "tests/simt/streams.hpp"
#include "tests/simt/stubs/calls.hpp"

namespace simt = gcn::simt;

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.

struct CUstream_st : simt::LazyStream, simt::Counted {};
struct CUevent_st : simt::Counted {
  cudaStream_t stream = nullptr;
};
struct CUgraph_st : simt::Counted {
  simt::Queue work;
};
struct CUgraphExec_st : CUgraph_st {};
struct CUmemPoolHandle_st {};

namespace {

// The emulator sees an overrun, and counts bytes exactly, only if buffers are not packed together.
[[maybe_unused]] const int separates_allocations = setenv("GCN_SEPARATE_ALLOCATIONS", "1", 0);

thread_local cudaError_t last_error = cudaSuccess;

cudaError_t failed(cudaError_t status) { return last_error = status; }

/// Does `work` unless a failure is planted for the function.
template <class Work>
cudaError_t call(const char* function, const Work& work) {
  if (const int status = simt::planted_status(function)) {
    return failed(static_cast<cudaError_t>(status));
  }
  work();
  return cudaSuccess;
}

template <class Object>
cudaError_t destroy(Object* object) {
  if (object == nullptr) return failed(cudaErrorInvalidValue);
  delete object;
  return cudaSuccess;
}

cudaError_t allocate(const char* function, void** address, std::size_t bytes) {
  const cudaError_t status = call(function, [&] { *address = simt::allocate(bytes); });
  return status == cudaSuccess && *address == nullptr ? failed(cudaErrorMemoryAllocation) : status;
}

int attribute_of(const simt::EmulatedGpu& gpu, cudaDeviceAttr which) {
  switch (which) {
    case cudaDevAttrComputeCapabilityMajor:
      return gpu.has_tf32 ? 9 : 7;
    case cudaDevAttrComputeCapabilityMinor:
      return gpu.has_tf32 ? 0 : 5;
    case cudaDevAttrCooperativeLaunch:
      return gpu.properties.launches_cooperatively ? 1 : 0;
    case cudaDevAttrMemoryPoolsSupported:
      return 1;
    default:
      simt::fail("the stub lacks that attribute");
  }
}

}  // namespace

int simt::last_cuda_error() { return last_error; }

const void* gcn::cuda::probe_kernel() { return &last_error; }

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t /*status*/) { return "an error in the stub"; }

cudaError_t cudaGetDeviceCount(int* count) {
  return call(__func__, [&] { *count = static_cast<int>(simt::gpus().size()); });
}

cudaError_t cudaSetDevice(int device) {
  return call(__func__, [&] { simt::select_gpu(device); });
}

cudaError_t cudaGetDevice(int* device) {
  return call(__func__, [&] { *device = simt::selected_gpu(); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int device) {
  return call(__func__, [&] { *value = attribute_of(simt::gpus()[device], which); });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* all, int device) {
  return call(__func__, [&] {
    const auto& known = simt::gpus()[device].properties;
    *all = {};
    known.name.copy(all->name, sizeof(all->name) - 1);
    all->multiProcessorCount = known.processors;
    all->sharedMemPerBlockOptin = known.shared_bytes_per_block;
    all->sharedMemPerMultiprocessor = known.shared_bytes_per_processor;
    all->l2CacheSize = static_cast<int>(known.l2_bytes);
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  return call(__func__, [&] { *attributes = {}; });
}

cudaError_t cudaMalloc(void** address, std::size_t bytes) {
  return allocate(__func__, address, bytes);
}

cudaError_t cudaMallocAsync(void** address, std::size_t bytes, cudaStream_t stream) {
  simt::check_stream(stream);
  return allocate(__func__, address, bytes);
}

cudaError_t cudaFree(void* address) {
  simt::release(address, nullptr);
  return cudaSuccess;
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t stream) {
  simt::release(address, stream);
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return call(__func__, [&] {
    *free = std::max<std::int64_t>(0, simt::free_bytes());
    *total = simt::current_gpu().memory_bytes;
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int /*device*/) {
  static CUmemPoolHandle_st only_pool;
  return call(__func__, [&] { *pool = &only_pool; });
}

// The pool keeps nothing back.
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*which*/,
                                    void* value) {
  return call(__func__, [&] { *static_cast<std::uint64_t*>(value) = 0; });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* found, const void* address) {
  return call(__func__, [&] {
    *found = {};
    if (!simt::is_device_memory(address)) return;
    found->type = cudaMemoryTypeDevice;
    found->devicePointer = const_cast<void*>(address);
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const auto direction =
      kind == cudaMemcpyHostToDevice ? simt::Direction::kToDevice : simt::Direction::kToHost;
  return call(__func__, [&] { simt::copy(to, from, bytes, direction, stream); });
}

cudaError_t cudaMemsetAsync(void* address, int byte, std::size_t bytes, cudaStream_t stream) {
  return call(__func__, [&] { simt::fill(address, byte, bytes, stream); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  if (flags != cudaStreamNonBlocking) simt::fail("the stub has only non-blocking streams");
  return call(__func__, [&] { *stream = new CUstream_st; });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return destroy(stream); }

// A wait reports the failure of work that has ended, so that work runs even then.
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  simt::synchronize(stream);
  return call(__func__, [] {});
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  if (mode != cudaStreamCaptureModeThreadLocal) simt::fail("the stub lacks that mode of capture");
  return call(__func__, [&] { simt::begin_capture(stream); });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return call(__func__, [&] {
    *status =
        simt::is_capturing(stream) ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  });
}

// The capture ends even if the call fails.
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  *graph = nullptr;
  std::optional<simt::Queue> work = simt::end_capture(stream);
  if (!work) return failed(cudaErrorStreamCaptureInvalidated);
  return call(__func__, [&] { (*graph = new CUgraph_st)->work = std::move(*work); });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroy(graph); }

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* ready, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  return call(__func__, [&] { (*ready = new CUgraphExec_st)->work = graph->work; });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) { return destroy(ready); }

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
  return call(__func__, [&] {
    for (const auto& work : ready->work) simt::enqueue(stream, work);
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return call(__func__, [&] { *event = new CUevent_st; });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy(event); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call(__func__, [&] { event->stream = stream; });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  simt::synchronize(event->stream);
  return call(__func__, [] {});
}

// The times vary, so that each of several alternatives wins now and then.
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t /*start*/, cudaEvent_t /*end*/) {
  thread_local int timings = 0;
  return call(__func__, [&] { *milliseconds = static_cast<float>(1 + timings++ % 17); });
}

// NOLINTEND(readability-identifier-naming)
