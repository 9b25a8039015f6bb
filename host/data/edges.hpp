// Other views of a data set's graph: its pairs of linked nodes, its supports and its parts.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "gcn/dataset.hpp"
#include "host/data/indices.hpp"

namespace gcn {

/// Two nodes, the lower first.
using NodePair = std::pair<std::int32_t, std::int32_t>;

inline NodePair pair_of(std::int32_t one, std::int32_t other) {
  return {std::min(one, other), std::max(one, other)};
}

/// The pairs of distinct nodes that an edge joins, sorted and each once.
inline std::vector<NodePair> linked_pairs(const Graph& graph) {
  // A counting sort by the lower node leaves only short runs to compare.
  const auto for_each_pair = [&](const auto& use) {
    for (std::size_t edge = 0; edge < graph.sources.size(); ++edge) {
      if (graph.sources[edge] != graph.targets[edge])
        use(pair_of(graph.sources[edge], graph.targets[edge]));
    }
  };
  std::vector<std::int64_t> starts(graph.nodes + 1);
  for_each_pair([&](NodePair pair) { ++starts[pair.first]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<NodePair> pairs(starts.back());
  for_each_pair([&](NodePair pair) { pairs[--starts[pair.first]] = pair; });
  for (std::int64_t node = 0; node < graph.nodes; ++node) {
    std::ranges::sort(pairs.begin() + starts[node], pairs.begin() + starts[node + 1], {},
                      &NodePair::second);
  }
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  return pairs;
}

/// The nodes of some of the graphs.
inline std::vector<std::int32_t> graphs_nodes(const Graphs& graphs,
                                              std::span<const std::int32_t> chosen) {
  std::vector<std::int32_t> nodes;
  for (const std::int32_t graph : chosen) {
    for (std::int32_t node = graphs.offsets[graph]; node < graphs.offsets[graph + 1]; ++node)
      nodes.push_back(node);
  }
  return nodes;
}

/// Calls `use(graph, options)` with the graph and options whose normalised adjacency is the
/// support.
template <class Use>
auto as_graph(const Support& support, const GraphOptions& options, const Use& use) {
  if (const auto* graph = std::get_if<Graph>(&support.matrix)) return use(*graph, options);
  const auto& matrix = std::get<SparseMatrix>(support.matrix);
  const Graph graph{matrix.rows, matrix.indices, owners_of(matrix.offsets), matrix.values};
  return use(graph, GraphOptions{Norm::kNone, SelfLoops::kNone, true});
}

}  // namespace gcn
