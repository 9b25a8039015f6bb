#include "tests/simt/memory.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>

#include "kernels/stage/portable.hpp"
#include "tests/simt/scheduler.hpp"
#include "tests/simt/streams.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes)
#endif

namespace gcn::simt {
namespace {

constexpr std::size_t kHeapBytes = std::size_t{128} << 30;
constexpr std::size_t kSparseBytes = std::size_t{16} << 30;
constexpr std::size_t kAlignment = 256;
constexpr std::size_t kGap = 1024;
// Each touched page slows every change of protection, and no stub touches cuBLAS's workspace.
constexpr std::size_t kUnfilledBytes = 32 << 20;

/// One range of addresses holds the heap and then the sparse block, so one call protects the heap.
std::byte* reserve_addresses() {
  void* range = mmap(nullptr, kHeapBytes + kSparseBytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (range == MAP_FAILED) fail("there are no addresses for the device's memory");
  return static_cast<std::byte*>(range);
}

std::byte* const heap = reserve_addresses();
std::mutex heap_mutex;
std::map<std::byte*, std::size_t> allocations;
int accesses = 0;
std::atomic<std::int64_t> allocated_bytes = 0;

void protect(void* address, std::size_t bytes, int protection) {
  if (mprotect(address, bytes, protection) != 0) fail("the device's memory cannot be protected");
}

}  // namespace

void* allocate(std::size_t bytes) {
  check_blocking_call();
  if (static_cast<std::int64_t>(bytes) > free_bytes()) return nullptr;
  const DeviceAccess access;
  const std::scoped_lock lock(heap_mutex);
  // Each allocation goes after the last one that is still alive.
  std::byte* end = heap;
  if (!allocations.empty()) end = allocations.rbegin()->first + allocations.rbegin()->second;
  std::byte* address = heap + round_up<std::size_t>(end - heap + kGap, kAlignment);
  if (address + bytes + kGap > heap + kHeapBytes) fail("the device's addresses are used up");
  ASAN_POISON_MEMORY_REGION(end, address + bytes + kGap - end);
  ASAN_UNPOISON_MEMORY_REGION(address, bytes);
  if (bytes < kUnfilledBytes) std::memset(address, 0xff, bytes);
  allocations[address] = bytes;
  allocated_bytes += static_cast<std::int64_t>(bytes);
  return address;
}

void release(void* address, Stream stream) {
  auto* const start = static_cast<std::byte*>(address);
  {
    const std::scoped_lock lock(heap_mutex);
    if (!allocations.contains(start)) fail("memory was released that is not allocated");
    allocated_bytes -= static_cast<std::int64_t>(allocations[start]);
  }
  after_pending_work(stream, [start] {
    const std::scoped_lock lock(heap_mutex);
    ASAN_POISON_MEMORY_REGION(start, allocations[start]);
    allocations.erase(start);
  });
}

std::int64_t free_bytes() { return current_gpu().memory_bytes - allocated_bytes; }

Block sparse_block(std::size_t bytes) {
  if (bytes > kSparseBytes) fail("the sparse block is not that large");
  protect(heap + kHeapBytes, bytes, PROT_READ | PROT_WRITE);
  return {heap + kHeapBytes, [bytes](void* address) { madvise(address, bytes, MADV_DONTNEED); }};
}

bool is_device_memory(const void* address) {
  const auto offset =
      reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(heap);
  return offset < kHeapBytes + kSparseBytes;
}

void require_device_memory(const void* address) {
  if (!is_device_memory(address) && !DirectLaunches::are_on()) {
    fail("the device was given an address that is not in its memory");
  }
}

void copy(void* to, const void* from, std::size_t bytes, Direction direction, Stream stream) {
  if (bytes == 0) return;
  const bool uploads = direction == Direction::kToDevice;
  require_device_memory(uploads ? to : from);
  if (is_device_memory(uploads ? from : to)) fail("a copy's host side is in device memory");
  enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

void fill(void* address, int byte, std::size_t bytes, Stream stream) {
  if (bytes == 0) return;
  require_device_memory(address);
  enqueue(stream, [=] { std::memset(address, byte, bytes); });
}

DeviceAccess::DeviceAccess() {
  const std::scoped_lock lock(heap_mutex);
  if (accesses++ == 0) protect(heap, kHeapBytes, PROT_READ | PROT_WRITE);
}

DeviceAccess::~DeviceAccess() {
  const std::scoped_lock lock(heap_mutex);
  if (--accesses == 0) protect(heap, kHeapBytes, PROT_NONE);
}

}  // namespace gcn::simt
