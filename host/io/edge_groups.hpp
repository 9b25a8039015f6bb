// Bringing together the listings of each pair of nodes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gcn/graph.hpp"

namespace gcn::io {

/// Every listed edge, filed under its lower node and sorted there.
class EdgeGroups {
 public:
  explicit EdgeGroups(const Graph& graph);

  /// Each is twice the higher node, plus 1 if the edge starts there.
  std::span<const std::uint32_t> of(std::int64_t lower) const {
    return {keys_.data() + offsets_[lower], keys_.data() + offsets_[lower + 1]};
  }
  static std::int32_t higher_node(std::uint32_t key) { return static_cast<std::int32_t>(key / 2); }

 private:
  std::vector<std::int64_t> offsets_;
  std::vector<std::uint32_t> keys_;
};

/// As in DataFacts.
struct EdgeCounts {
  std::int64_t pairs = 0;  ///< Of different nodes, joined in either direction.
  std::int64_t repeats = 0;
  std::int64_t reciprocal = 0;
  std::int64_t loops = 0;
  std::vector<std::int64_t> degrees;  ///< The pairs that each node is in.
};

EdgeCounts count_edges(const Graph& graph);

}  // namespace gcn::io
