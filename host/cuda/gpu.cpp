#include "host/cuda/gpu.hpp"

#include <algorithm>

#include "kernels/resident_kernel.hpp"
#include "kernels/stage_kernels.hpp"

namespace gcn::cuda {
namespace {

constexpr int kReservedSharedBytes = 1 << 10;
// Enough for a small graph's tables and entries, and leaves most of an H100's L1 cache.
constexpr int kMostHeldBytes = 44 << 10;
constexpr int kLeastHeldBytes = 12 << 10;

int shared_bytes_for_resident(const runtime::Properties& device) {
  constexpr int kWork = kernels::stage_bytes(kernels::kResidentColumns);
  const int one_of_two = device.shared_bytes_per_processor / 2 - kReservedSharedBytes;
  const int available =
      one_of_two >= kWork + kLeastHeldBytes ? one_of_two : device.shared_bytes_per_block;
  return std::min(available, kWork + kMostHeldBytes);
}

}  // namespace

Gpu::Gpu(const DeviceOptions& options)
    : options_(options),
      properties_(runtime::properties(options.index)),
      resident_shared_bytes_(shared_bytes_for_resident(properties_)) {
  select();
  kernels::load_stage_kernels(properties_.shared_bytes_per_block);
  has_large_products_ = kernels::has_large_products(properties_.shared_bytes_per_block);
  if (properties_.launches_cooperatively) {
    resident_blocks_ =
        properties_.processors * std::min(options.tuning.resident_blocks,
                                          kernels::load_resident_kernel(resident_shared_bytes_));
  }
}

std::vector<Block> Gpu::allocate_all(std::span<const std::size_t> sizes) {
  select();
  if (options_.allocator) return allocate_together(sizes, options_.allocator, stream());
  return runtime::allocate(sizes, stream());
}

std::int64_t Gpu::free_bytes() {
  select();
  return runtime::free_bytes() + (stream() == nullptr ? 0 : runtime::pooled_bytes());
}

void Gpu::upload(void* to, const void* from, std::size_t bytes) {
  select();
  runtime::upload(to, from, bytes, stream());
}

void Gpu::download(void* to, const void* from, std::size_t bytes) {
  select();
  runtime::download(to, from, bytes, stream());
}

void Gpu::zero(void* address, std::size_t bytes) {
  select();
  runtime::zero(address, bytes, stream());
}

}  // namespace gcn::cuda
