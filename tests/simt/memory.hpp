// The emulated GPUs' memory. Host code that touches it dies of a segmentation fault.
#pragma once

#include <cstddef>
#include <cstdint>

#include "host/backend/memory.hpp"

namespace gcn::simt {

/// Full of NaN if it is under 32 MiB, and with a gap on either side that AddressSanitizer guards.
/// Null if the current GPU has no room.
void* allocate(std::size_t bytes);
/// The memory counts as free at once, and lasts until the work that is now on `stream` is done.
void release(void* address, Stream stream);
std::int64_t free_bytes();
/// Up to 16 GiB, of which only the pages that are touched exist. There is one such block.
Block sparse_block(std::size_t bytes);

bool is_device_memory(const void* address);

enum class Direction : std::uint8_t { kToDevice, kToHost };
/// These enqueue, and abort unless each address is on the side where it should be.
void copy(void* to, const void* from, std::size_t bytes, Direction direction, Stream stream);
void fill(void* address, int byte, std::size_t bytes, Stream stream);

/// While one of these exists, the memory can be read and written. It stands for the GPU at work.
class DeviceAccess {
 public:
  DeviceAccess();
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
  ~DeviceAccess();
};

}  // namespace gcn::simt
