// Memory on the host or on a GPU, behind one interface.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "gcn/device.hpp"

namespace gcn {

/// Uninitialised, aligned for any vector, and never null.
using Block = std::shared_ptr<void>;

/// Copies come after the work on its stream, and are done when they return.
class Memory {
 public:
  virtual ~Memory() = default;

  /// One block per size. Throws OutOfMemory.
  virtual std::vector<Block> allocate_all(std::span<const std::size_t> sizes) = 0;
  /// A caller's allocator may have more than this in store.
  virtual std::int64_t free_bytes() = 0;
  virtual Stream stream() const { return nullptr; }
  /// Whether work on `stream` may use an address that the caller gave.
  virtual bool can_reach(const void* /*address*/, Stream /*stream*/) { return true; }
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;
  virtual void zero(void* address, std::size_t bytes) = 0;

  Block allocate(std::size_t bytes) { return allocate_all({&bytes, 1}).front(); }
};

Memory& host_memory();
/// Host memory that comes from `allocator`, or if that is null, host_memory().
std::shared_ptr<Memory> host_memory_from(std::shared_ptr<Allocator> allocator);

/// One block per size, all cut from a single one that `allocate` gives.
std::vector<Block> allocate_together(std::span<const std::size_t> sizes,
                                     const std::function<Block(std::size_t)>& allocate);
/// The same from the caller's allocator, which the blocks keep alive.
std::vector<Block> allocate_together(std::span<const std::size_t> sizes,
                                     const std::shared_ptr<Allocator>& allocator, Stream stream);

/// An array that knows which memory it is in. Copies share the elements.
template <class T>
class Array {
 public:
  Array() = default;
  Array(Memory& memory, std::int64_t size)
      : memory_(&memory), block_(memory.allocate(size * sizeof(T))), size_(size) {}
  Array(Memory& memory, std::span<const T> values) : Array(memory, std::ssize(values)) {
    memory.upload(block_.get(), std::as_bytes(values).data(), values.size_bytes());
  }

  explicit operator bool() const { return block_ != nullptr; }
  T* data() const { return static_cast<T*>(block_.get()); }
  T* end() const { return data() + size_; }
  std::int64_t size() const { return size_; }
  const Block& block() const { return block_; }
  Memory* memory() const { return memory_; }

  /// Forgets the elements from `size` on. Their memory stays taken.
  void truncate(std::int64_t size) { size_ = size; }
  std::vector<T> to_host() const {
    std::vector<T> values(size_);
    if (block_) memory_->download(values.data(), data(), size_ * sizeof(T));
    return values;
  }

 private:
  Memory* memory_ = nullptr;
  Block block_;
  std::int64_t size_ = 0;
};

}  // namespace gcn
