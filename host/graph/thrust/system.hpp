// The headers in this folder are compiled twice: by the host compiler, where Thrust's device
// system is OpenMP, and by nvcc. Each build has its own namespace.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <cstdint>
#include <map>

#include "host/graph/sparse_algorithms.hpp"
#include "kernels/stage/portable.hpp"

#ifdef __CUDACC__
#define GCN_SYSTEM on_cuda
#else
#define GCN_SYSTEM on_host
#endif

namespace gcn::GCN_SYSTEM {

/// Runs one algorithm. On a GPU it goes on the memory's stream, and takes its temporaries from it.
class Launcher {
 public:
  using value_type = char;

  explicit Launcher(Memory& memory) : memory_(memory) {}

  auto policy() {
#ifdef __CUDACC__
    return thrust::cuda::par(*this).on(static_cast<cudaStream_t>(memory_.stream()));
#else
    return thrust::device;
#endif
  }

  char* allocate(std::size_t bytes) {
    const Block block = memory_.allocate(bytes);
    temporaries_[block.get()] = block;
    return static_cast<char*>(block.get());
  }
  void deallocate(char* address, std::size_t /*bytes*/) { temporaries_.erase(address); }

 private:
  Memory& memory_;
  std::map<void*, Block> temporaries_;
};

template <class Body>
void for_each_index(Memory& memory, std::int64_t count, Body body) {
  thrust::for_each_n(Launcher(memory).policy(), thrust::counting_iterator<std::int64_t>(0), count,
                     body);
}

/// A Csr as bare pointers, for a lambda to capture.
struct Entries {
  const std::int64_t* offsets;
  std::int32_t* indices;
  float* values;

  explicit Entries(const Csr& matrix)
      : offsets(matrix.offsets.data()),
        indices(matrix.indices.data()),
        values(matrix.values.data()) {}
};

/// Calls `body(row, entry)` for every entry. Several lanes share a row on a GPU, so that their
/// accesses coalesce and a hub does not fall to one thread.
template <class Body>
void for_each_entry(Memory& memory, const Csr& matrix, Body body) {
#ifdef __CUDACC__
  constexpr int kLanes = 32;
#else
  constexpr int kLanes = 1;
#endif
  const std::int64_t* offsets = matrix.offsets.data();
  for_each_index(memory, matrix.rows() * kLanes, [=] GCN_HOST_DEVICE(std::int64_t lane) {
    const std::int64_t row = lane / kLanes;
    for (auto entry = offsets[row] + lane % kLanes; entry < offsets[row + 1]; entry += kLanes) {
      body(row, entry);
    }
  });
}

inline void set_offsets(Csr& matrix, const Array<std::int64_t>& offsets) {
  matrix.offsets = offsets;
  matrix.host_offsets = std::make_shared<std::vector<std::int64_t>>(offsets.to_host());
}

}  // namespace gcn::GCN_SYSTEM
