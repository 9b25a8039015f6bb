#pragma once

#include <numeric>
#include <vector>

#include "host/data/random.hpp"

namespace gcn {

/// The fixed random order of nodes in which LinkLoss draws its pairs.
inline std::vector<std::int32_t> ring_of(std::int64_t nodes) {
  std::vector<std::int32_t> ring(nodes);
  std::iota(ring.begin(), ring.end(), 0);
  Random(0).shuffle(std::span(ring));
  return ring;
}

}  // namespace gcn
