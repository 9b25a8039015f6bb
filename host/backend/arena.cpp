// Many blocks from one allocation.
#include <fmt/core.h>

#include <algorithm>

#include "gcn/error.hpp"
#include "host/backend/memory.hpp"
#include "kernels/stage/portable.hpp"

namespace gcn {
namespace {

constexpr std::size_t kAlignment = 256;

std::size_t padded(std::size_t bytes) { return round_up(std::max(bytes, kAlignment), kAlignment); }

Block borrow(const std::shared_ptr<Allocator>& allocator, std::size_t bytes, Stream stream) {
  void* address = nullptr;
  std::string cause;
  try {
    address = allocator->allocate(bytes, stream);
  } catch (const std::exception& error) {
    cause = fmt::format(": {}", error.what());
  }
  if (address == nullptr) {
    throw OutOfMemory(fmt::format("the allocator has no room for another {:.1f} MiB{}",
                                  static_cast<double>(bytes) / (1 << 20), cause));
  }
  Block block(address, [=](void* taken) { allocator->release(taken, bytes, stream); });
  if (reinterpret_cast<std::uintptr_t>(address) % kAlignment != 0) {
    throw InputError(fmt::format("the allocator's memory is not aligned to {} bytes", kAlignment));
  }
  return block;
}

}  // namespace

std::vector<Block> allocate_together(std::span<const std::size_t> sizes,
                                     const std::function<Block(std::size_t)>& allocate) {
  if (sizes.empty()) return {};
  std::size_t total = 0;
  for (const std::size_t bytes : sizes) total += padded(bytes);
  const Block arena = allocate(total);

  std::vector<Block> blocks;
  auto* next = static_cast<std::byte*>(arena.get());
  for (const std::size_t bytes : sizes) {
    blocks.emplace_back(arena, next);
    next += padded(bytes);
  }
  return blocks;
}

std::vector<Block> allocate_together(std::span<const std::size_t> sizes,
                                     const std::shared_ptr<Allocator>& allocator, Stream stream) {
  return allocate_together(sizes,
                           [&](std::size_t bytes) { return borrow(allocator, bytes, stream); });
}

}  // namespace gcn
