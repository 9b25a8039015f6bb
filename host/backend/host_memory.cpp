#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <string>

#include "gcn/error.hpp"
#include "host/backend/memory.hpp"

namespace gcn {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = 2 << 20;

Block allocate_block(std::size_t bytes) {
  const bool is_large = bytes >= 2 * kHugePage;
  void* address = nullptr;
  if (posix_memalign(&address, is_large ? kHugePage : kCacheLine,
                     std::max<std::size_t>(bytes, 1))) {
    throw OutOfMemory(fmt::format("the host has no room for another {} MiB", bytes >> 20));
  }
  // Gathered rows are scattered, so with small pages most of them would miss the TLB.
  if (is_large) madvise(address, bytes, MADV_HUGEPAGE);
  return {address, std::free};
}

class HostMemory final : public Memory {
 public:
  explicit HostMemory(std::shared_ptr<Allocator> allocator = nullptr)
      : allocator_(std::move(allocator)) {}

  std::vector<Block> allocate_all(std::span<const std::size_t> sizes) override {
    if (allocator_) return allocate_together(sizes, allocator_, nullptr);
    std::vector<Block> blocks(sizes.size());
    std::ranges::transform(sizes, blocks.begin(), allocate_block);
    return blocks;
  }

  std::int64_t free_bytes() override {
    std::int64_t available = std::numeric_limits<std::int64_t>::max();
    std::ifstream report("/proc/meminfo");
    for (std::string word; report >> word;) {
      if (std::int64_t kib = 0; word == "MemAvailable:" && report >> kib) available = kib << 10;
    }
    // In a container, going past its limit is not an error but a kill.
    std::int64_t limit = 0;
    return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(available, limit)
                                                               : available;
  }

  void upload(void* to, const void* from, std::size_t bytes) override {
    std::copy_n(static_cast<const std::byte*>(from), bytes, static_cast<std::byte*>(to));
  }
  void download(void* to, const void* from, std::size_t bytes) override { upload(to, from, bytes); }
  void zero(void* address, std::size_t bytes) override {
    std::fill_n(static_cast<std::byte*>(address), bytes, std::byte{0});
  }

 private:
  std::shared_ptr<Allocator> allocator_;
};

}  // namespace

Memory& host_memory() {
  static HostMemory memory;
  return memory;
}

std::shared_ptr<Memory> host_memory_from(std::shared_ptr<Allocator> allocator) {
  if (allocator) return std::make_shared<HostMemory>(std::move(allocator));
  return {&host_memory(), [](Memory*) {}};
}

}  // namespace gcn
