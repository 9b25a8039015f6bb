#pragma once

#include <vector>

#include "host/data/indices.hpp"
#include "host/data/random.hpp"

namespace gcn {

/// The fixed random order of nodes in which LinkLoss draws its pairs.
inline std::vector<std::int32_t> ring_of(std::int64_t nodes) {
  std::vector<std::int32_t> ring = count_to(nodes);
  Random(0).shuffle(std::span(ring));
  return ring;
}

}  // namespace gcn
