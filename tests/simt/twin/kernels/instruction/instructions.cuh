// The twin of kernels/instruction/instructions.cuh, which documents each function. Emulated builds
// find this one first on their include path.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/stage/view.hpp"
#include "tests/simt/emulator.hpp"

#define GCN_DEVICE inline
#define GCN_DEVICE_CALL inline
#define GCN_KERNEL_OF(threads, blocks_per_processor)
#define GCN_KERNEL(blocks_per_processor)
#define GCN_GRID_CONSTANT
#define GCN_UNROLL
#define GCN_UNROLL_BY(count)
#define GCN_NO_UNROLL

namespace gcn::simt {

void resolve_nothing(const Lanes& lanes);
void resolve_shuffle(const Lanes& lanes);
void resolve_multiply_tf32(const Lanes& lanes);
void resolve_multiply_bf16(const Lanes& lanes);
void require(bool holds, const char* otherwise);
void require_alignment(const void* address, std::size_t bytes);

struct ShuffleOperands {
  std::uint32_t value;
  int source;
  std::uint32_t result;
};

struct MultiplyOperands {
  float* c;
  const void* a;
  const void* b;
};

}  // namespace gcn::simt

namespace gcn::kernels {

using simt::block_index;
using simt::end_copy_group;
using simt::shared_memory;
using simt::sync_block;
using simt::thread_index;

inline int divide_small(int value, int divisor) {
  simt::require(value >= 0 && value <= 1 << 20 && divisor >= 1 && divisor <= 1 << 20,
                "a division is not small");
  return value / divisor;
}

inline std::byte* stride_from(std::byte* first, std::uint32_t index, std::uint32_t stride) {
  return first + std::uint64_t{index} * stride;
}

inline void sync_warp() { simt::meet_warp(simt::resolve_nothing, nullptr); }

template <int kLanes = kWarpLanes, class T>
T shuffle(T value, int source) {
  const int first = thread_index() % kWarpLanes / kLanes * kLanes;
  simt::ShuffleOperands operands{bits_as<std::uint32_t>(value), first + source % kLanes, 0};
  simt::meet_warp(simt::resolve_shuffle, &operands);
  return bits_as<T>(operands.result);
}

inline float shuffle_xor(float value, int mask) { return shuffle(value, thread_index() ^ mask); }

template <class T>
T load_global(const T* address) {
  simt::require_alignment(address, sizeof(T));
  simt::require_device_memory(address);
  return *address;
}

template <class T>
void store_global(T* address, const T& value) {
  simt::require_alignment(address, sizeof(T));
  simt::require_device_memory(address);
  *address = value;
}

template <class T>
void copy_async(T* shared, const T* global) {
  simt::require_alignment(shared, sizeof(T));
  simt::require_alignment(global, sizeof(T));
  simt::require_device_memory(global);
  simt::copy_later(shared, global, sizeof(T));
}

template <int kPending>
void wait_for_copy_groups() {
  simt::finish_copies(kPending);
}

inline void wait_for_copies() {
  end_copy_group();
  wait_for_copy_groups<0>();
}

inline std::uint32_t pack_bf16(float first, float second) { return to_bf16_pair(first, second); }

inline float at_least_zero(float value) { return value < 0 ? 0.0F : value; }

inline std::uint32_t join_halves(std::uint32_t first, std::uint32_t second, int half) {
  return (first >> 16 * half & 0xffffU) | second >> 16 * half << 16;
}

inline bool has_tf32() { return simt::current_gpu().has_tf32; }

inline float round_to_tf32(float value) {
  const auto bits = bits_as<std::uint32_t>(value);
  return std::isnan(value) ? value : bits_as<float>((bits + 0xfffU + (bits >> 13 & 1U)) & ~0x1fffU);
}

inline void multiply_tf32(float (&c)[4], const float (&a)[4], const float (&b)[2]) {
  simt::MultiplyOperands operands{c, a, b};
  simt::meet_warp(simt::resolve_multiply_tf32, &operands);
}

inline void multiply_bf16(float (&c)[4], const std::uint32_t (&a)[4], const std::uint32_t (&b)[2]) {
  simt::MultiplyOperands operands{c, a, b};
  simt::meet_warp(simt::resolve_multiply_bf16, &operands);
}

inline void increment_releasing(std::uint32_t* counter) { ++*counter; }

inline std::uint32_t poll_acquiring(const std::uint32_t* counter) {
  simt::yield();
  return *counter;
}

template <class Arguments>
void load_kernel(void (*kernel)(Arguments), int shared_bytes) {
  simt::allow_shared_bytes(reinterpret_cast<const void*>(kernel), shared_bytes);
}

template <class Arguments>
bool was_compiled_with_tf32(void (* /*kernel*/)(Arguments)) {
  return has_tf32();
}

template <class Arguments>
int blocks_per_processor(void (* /*kernel*/)(Arguments), int shared_bytes) {
  return simt::blocks_per_processor(shared_bytes);
}

template <class Arguments>
bool launch(const LaunchConfig& config, void (*kernel)(Arguments), Arguments arguments) {
  static_assert(sizeof(Arguments) <= 4096 && std::is_trivially_copyable_v<Arguments>);
  return simt::launch(config, reinterpret_cast<const void*>(kernel), [=] { kernel(arguments); });
}

}  // namespace gcn::kernels
