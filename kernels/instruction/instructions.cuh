// All that the kernels use of CUDA: the only inline PTX, built-in variables and launches. The
// emulator replaces this one file with a twin, and both must pass the same conformance tests.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "kernels/instruction/check.hpp"
#include "kernels/launch_config.hpp"
#include "kernels/stage/view.hpp"

#define GCN_DEVICE __device__ __forceinline__
/// For rare paths: inlined, they would take registers from the common one.
#define GCN_DEVICE_CALL inline __device__ __noinline__
#define GCN_KERNEL_OF(threads, blocks_per_processor) \
  __global__ __launch_bounds__(threads, blocks_per_processor)
#define GCN_KERNEL(blocks_per_processor) \
  GCN_KERNEL_OF(::gcn::kernels::kThreads, blocks_per_processor)
/// Lets a kernel refer to its argument without copying it to local memory.
#define GCN_GRID_CONSTANT __grid_constant__
#define GCN_UNROLL _Pragma("unroll")
#define GCN_PRAGMA(text) _Pragma(#text)
#define GCN_UNROLL_BY(count) GCN_PRAGMA(unroll count)
#define GCN_NO_UNROLL _Pragma("unroll 1")

namespace gcn::kernels {

GCN_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
GCN_DEVICE int block_index() { return static_cast<int>(blockIdx.x); }
GCN_DEVICE void sync_block() { __syncthreads(); }
GCN_DEVICE void sync_warp() { __syncwarp(); }

GCN_DEVICE std::byte* shared_memory() {
  extern __shared__ Quad quads[];
  return reinterpret_cast<std::byte*>(quads);
}

/// value / divisor in a few instructions, for a value from 0 to 2^20 and a divisor from 1 to 2^20.
GCN_DEVICE int divide_small(int value, int divisor) {
  return static_cast<int>(
      __fdividef(static_cast<float>(value) + 0.5F, static_cast<float>(divisor)));
}

/// first + index * stride, in global memory, as one widening multiply-add. Written in C++, it often
/// becomes three instructions.
GCN_DEVICE std::byte* stride_from(std::byte* first, std::uint32_t index, std::uint32_t stride) {
  std::byte* address;
  asm("mad.wide.u32 %0, %1, %2, %3;" : "=l"(address) : "r"(index), "r"(stride), "l"(first));
  return address;
}

/// The value of lane `lane ^ mask`. The whole warp calls.
GCN_DEVICE float shuffle_xor(float value, int mask) {
  return __shfl_xor_sync(0xffffffffU, value, mask);
}

/// The value of lane `source` of this lane's group of kLanes. The whole warp calls.
template <int kLanes = kWarpLanes, class T>
GCN_DEVICE T shuffle(T value, int source) {
  return __shfl_sync(0xffffffffU, value, source, kLanes);
}

/// One load of global memory, as wide as the type. Not through the read-only cache: in the
/// resident kernel, other blocks wrote these bytes during the same launch.
GCN_DEVICE Quad load_global(const Quad* address) {
  __builtin_assume(__isGlobal(address));
  const float4 loaded = *reinterpret_cast<const float4*>(address);
  return {{loaded.x, loaded.y, loaded.z, loaded.w}};
}
GCN_DEVICE Bf16Quad load_global(const Bf16Quad* address) {
  __builtin_assume(__isGlobal(address));
  const uint2 loaded = *reinterpret_cast<const uint2*>(address);
  return {{loaded.x, loaded.y}};
}

template <class T>
  requires(sizeof(T) <= 4)
GCN_DEVICE T load_global(const T* address) {
  __builtin_assume(__isGlobal(address));
  return *address;
}

/// One store to global memory, likewise.
template <class T>
GCN_DEVICE void store_global(T* address, const T& value) {
  __builtin_assume(__isGlobal(address));
  *address = value;
}

/// Starts copying a 4-, 8- or 16-byte value from global to shared memory (cp.async). The calling
/// thread may read it after `wait_for_copies`; others, after a barrier that follows.
template <class T>
GCN_DEVICE void copy_async(T* shared, const T* global) {
#if __CUDA_ARCH__ >= 800
  const auto to = static_cast<std::uint32_t>(__cvta_generic_to_shared(shared));
  const std::size_t from = __cvta_generic_to_global(global);
  if constexpr (sizeof(T) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(from), "n"(sizeof(T))
                 : "memory");
  }
#else
  *shared = *global;
#endif
}

GCN_DEVICE void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#else
  asm volatile("" ::: "memory");
#endif
}

/// Makes a group of the copies that this thread has started since the last call, even of none.
GCN_DEVICE void end_copy_group() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for all but the latest kPending groups.
template <int kPending>
GCN_DEVICE void wait_for_copy_groups() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
#endif
}

/// NaN passes, so that divergence shows in the loss.
GCN_DEVICE float at_least_zero(float value) {
#if __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, 0f00000000;" : "+f"(value));
  return value;
#else
  return value < 0 ? 0.0F : value;
#endif
}

/// Rounds both to nearest even. The first goes into the low half.
GCN_DEVICE std::uint32_t pack_bf16(float first, float second) {
#if __CUDA_ARCH__ >= 800
  std::uint32_t pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
  return pair;
#else
  return to_bf16_pair(first, second);
#endif
}

/// The lower (0) or upper (1) halves of two words, the first's as the lower half.
GCN_DEVICE std::uint32_t join_halves(std::uint32_t first, std::uint32_t second, int half) {
  return __byte_perm(first, second, half == 0 ? 0x5410 : 0x7632);
}

/// Whether the next three functions exist.
GCN_DEVICE bool has_tf32() {
#if __CUDA_ARCH__ >= 800
  return true;
#else
  return false;
#endif
}

/// Rounds to 10 bits of mantissa. Ties go to even from sm_90 on, where that is one instruction,
/// and away from zero before.
GCN_DEVICE float round_to_tf32(float value) {
  std::uint32_t bits = __float_as_uint(value);
#if __CUDA_ARCH__ >= 900
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
#elif __CUDA_ARCH__ >= 800
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
#endif
  return __uint_as_float(bits);
}

/// c += a * b for a 16 x 8 by 8 x 8 product (mma.m16n8k8), reading only the operands' tf32 bits.
/// The whole warp calls. With g = lane / 4 and t = lane % 4, a lane holds
///   a: (g, t), (g + 8, t), (g, t + 4), (g + 8, t + 4)      b: (t, g), (t + 4, g)
///   c: (g, 2t), (g, 2t + 1), (g + 8, 2t), (g + 8, 2t + 1)
GCN_DEVICE void multiply_tf32(float (&c)[4], const float (&a)[4], const float (&b)[2]) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])), "r"(__float_as_uint(a[2])),
        "r"(__float_as_uint(a[3])), "r"(__float_as_uint(b[0])), "r"(__float_as_uint(b[1])));
#endif
}

/// The same for 16 x 16 by 16 x 8 in bf16 (mma.m16n8k16). Where `multiply_tf32` has depth k in an
/// operand, this has the pair of depths 2k and 2k + 1.
GCN_DEVICE void multiply_bf16(float (&c)[4], const std::uint32_t (&a)[4],
                              const std::uint32_t (&b)[2]) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#endif
}

/// Adds 1 to a counter in global memory, after all writes that this thread has seen.
GCN_DEVICE void increment_releasing(std::uint32_t* counter) {
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(__cvta_generic_to_global(counter))
               : "memory");
}

/// Reads a counter; what was released to it is visible afterwards. Meant for spinning on.
GCN_DEVICE std::uint32_t poll_acquiring(const std::uint32_t* counter) {
  std::uint32_t value;
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];"
               : "=r"(value)
               : "l"(__cvta_generic_to_global(counter))
               : "memory");
  return value;
}

/// Loads a kernel now, so that no launch has to, and lets it use so much shared memory.
template <class Arguments>
void load_kernel(void (*kernel)(Arguments), int shared_bytes) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
        "loading a kernel");
}

/// What `has_tf32` is in this kernel. A newer GPU runs a build for sm_75 as that was compiled.
template <class Arguments>
bool was_compiled_with_tf32(void (*kernel)(Arguments)) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "asking how a kernel was compiled");
  return attributes.ptxVersion >= 80;
}

template <class Arguments>
int blocks_per_processor(void (*kernel)(Arguments), int shared_bytes) {
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, kThreads, shared_bytes),
        "asking for a kernel's occupancy");
  return blocks;
}

/// Returns false if the device has no room for a cooperative launch, as under a share of MPS.
template <class Arguments>
bool launch(const LaunchConfig& config, void (*kernel)(Arguments), Arguments arguments) {
  void* list[] = {&arguments};
  const auto* function = reinterpret_cast<const void*>(kernel);
  const dim3 grid(static_cast<unsigned>(config.blocks));
  auto* const stream = static_cast<cudaStream_t>(config.stream);
  const cudaError_t status =
      config.cooperative
          ? cudaLaunchCooperativeKernel(function, grid, config.threads, list, config.shared_bytes,
                                        stream)
          : cudaLaunchKernel(function, grid, config.threads, list, config.shared_bytes, stream);
  if (status == cudaErrorCooperativeLaunchTooLarge ||
      (config.cooperative && status == cudaErrorNotSupported)) {
    cudaGetLastError();
    return false;
  }
  check(status, "launching a kernel");
  return true;
}

}  // namespace gcn::kernels
