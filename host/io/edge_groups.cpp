#include "host/io/edge_groups.hpp"

#include <algorithm>
#include <numeric>

namespace gcn::io {

EdgeGroups::EdgeGroups(const Graph& graph)
    : offsets_(graph.nodes + 1), keys_(graph.sources.size()) {
  constexpr std::size_t kEdgesWorthThreads = 1 << 18;
  for (std::size_t edge = 0; edge < keys_.size(); ++edge) {
    ++offsets_[std::min(graph.sources[edge], graph.targets[edge])];
  }
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  for (std::size_t edge = 0; edge < keys_.size(); ++edge) {
    const std::uint32_t source = graph.sources[edge];
    const std::uint32_t target = graph.targets[edge];
    keys_[--offsets_[std::min(source, target)]] = 2 * std::max(source, target) + (source > target);
  }
#pragma omp parallel for schedule(dynamic, 256) if (keys_.size() > kEdgesWorthThreads)
  for (std::int64_t node = 0; node < graph.nodes; ++node) {
    std::sort(keys_.begin() + offsets_[node], keys_.begin() + offsets_[node + 1]);
  }
}

EdgeCounts count_edges(const Graph& graph) {
  const EdgeGroups groups(graph);
  EdgeCounts counts{.degrees = std::vector<std::int64_t>(graph.nodes)};
  for (std::int64_t node = 0; node < graph.nodes; ++node) {
    const auto keys = groups.of(node);
    for (std::size_t at = 0; at < keys.size(); ++at) {
      const std::int32_t other = EdgeGroups::higher_node(keys[at]);
      if (at > 0 && keys[at] == keys[at - 1]) {
        ++counts.repeats;
      } else if (other == node) {
        ++counts.loops;
      } else if (at > 0 && other == EdgeGroups::higher_node(keys[at - 1])) {
        ++counts.reciprocal;
      } else {
        ++counts.pairs;
        ++counts.degrees[node];
        ++counts.degrees[other];
      }
    }
  }
  return counts;
}

}  // namespace gcn::io
