// Orders nodes so that neighbouring rows gather the same rows, which are then in cache.
//
// Communities come from synchronous label propagation. A node hears only a sample of its
// neighbours, so a round costs time per node rather than per entry, and needs no sort. All of it
// is integer arithmetic, so the host and a GPU agree.
#pragma once

#include <algorithm>
#include <numeric>

#include "host/graph/thrust/coordinates.hpp"
#include "kernels/stage/dropout.hpp"

namespace gcn::GCN_SYSTEM {

inline constexpr int kPropagationRounds = 12;
inline constexpr int kVoters = 32;
inline constexpr int kWholeVote = 1 << 10;

/// Spreads the voters evenly over the row, from a start that changes with the round.
GCN_SHARED_CODE int collect_votes(const Entries& graph, const std::int32_t* labels,
                                  std::int64_t node, int round, std::int32_t (&votes)[kVoters]) {
  const std::int64_t degree = graph.offsets[node + 1] - graph.offsets[node];
  const int voters = static_cast<int>(lesser<std::int64_t>(degree, kVoters));
  const std::int64_t spacing = greater<std::int64_t>(1, degree / kVoters);
  const std::int64_t slack = degree - (voters - 1) * spacing;
  const std::int64_t first =
      graph.offsets[node] + element_key(node_key(static_cast<std::int32_t>(node)), round) % slack;
  for (int voter = 0; voter < kVoters; ++voter) {
    votes[voter] = voter < voters ? labels[graph.indices[first + voter * spacing]] : kAbsent;
  }
  return voters;
}

/// Each label's share of all entries, in units of kWholeVote.
inline std::vector<std::int32_t> label_shares(const Csr& adjacency,
                                              const std::vector<std::int32_t>& labels) {
  const std::vector<std::int64_t>& offsets = *adjacency.host_offsets;
  std::vector<std::int64_t> volumes(labels.size());
  for (std::size_t node = 0; node < labels.size(); ++node) {
    volumes[labels[node]] += offsets[node + 1] - offsets[node];
  }
  const double unit = kWholeVote / std::max(1.0, static_cast<double>(adjacency.entries()));
  std::vector<std::int32_t> shares(labels.size());
  std::transform(volumes.begin(), volumes.end(), shares.begin(), [unit](std::int64_t volume) {
    return static_cast<std::int32_t>(static_cast<double>(volume) * unit);
  });
  return shares;
}

/// A label scores its share of the votes less its share of the graph, which is what it would get
/// by chance. That keeps one label from flooding everything.
inline Array<std::int32_t> propagate(Memory& memory, const Csr& adjacency,
                                     const Array<std::int32_t>& current, int round) {
  const Array<std::int32_t> share_array(memory, label_shares(adjacency, current.to_host()));
  Array<std::int32_t> result(memory, current.size());
  const Entries graph(adjacency);
  const std::int32_t* shares = share_array.data();
  const std::int32_t* labels = current.data();
  std::int32_t* next = result.data();
  for_each_index(memory, current.size(), [=] GCN_HOST_DEVICE(std::int64_t node) {
    std::int32_t votes[kVoters];
    const int voters = collect_votes(graph, labels, node, round, votes);
    std::int32_t winner = labels[node];
    std::int64_t best = INT64_MIN;
    for (int voter = 0; voter < voters; ++voter) {
      const std::int32_t label = votes[voter];
      int count = 0;
      for (const std::int32_t vote : votes) count += vote == label ? 1 : 0;
      const std::int64_t score = count * kWholeVote - voters * shares[label];
      // All nodes break ties alike, so that labels merge quickly while they are still many.
      const std::int64_t rank = score * (std::int64_t{1} << 32) + node_key(label);
      if (rank > best) {
        best = rank;
        winner = label;
      }
    }
    next[node] = winner;
  });
  return result;
}

/// Estimated from the same samples, with what chance would give taken off.
inline double measure_local_share(Memory& memory, const Csr& adjacency,
                                  const Array<std::int32_t>& communities) {
  const Array<std::int32_t> share_array(memory, label_shares(adjacency, communities.to_host()));
  const Array<std::int64_t> result(memory, communities.size());
  const Entries graph(adjacency);
  const std::int32_t* shares = share_array.data();
  const std::int32_t* labels = communities.data();
  std::int64_t* local = result.data();
  for_each_index(memory, communities.size(), [=] GCN_HOST_DEVICE(std::int64_t node) {
    std::int32_t votes[kVoters];
    const int voters = collect_votes(graph, labels, node, kPropagationRounds, votes);
    int count = 0;
    for (const std::int32_t vote : votes) count += vote == labels[node] ? 1 : 0;
    local[node] = (graph.offsets[node + 1] - graph.offsets[node]) *
                  (count * kWholeVote / greater(voters, 1) - shares[labels[node]]);
  });
  const std::vector<std::int64_t> counts = result.to_host();
  const auto total = std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
  return std::max(0.0, static_cast<double>(total) / kWholeVote /
                           std::max(1.0, static_cast<double>(adjacency.entries())));
}

inline NodeOrder order_by_community(Memory& memory, const Csr& adjacency) {
  std::vector<std::int32_t> identity(adjacency.rows());
  std::iota(identity.begin(), identity.end(), 0);
  Array<std::int32_t> communities(memory, identity);
  for (int round = 0; round < kPropagationRounds; ++round) {
    communities = propagate(memory, adjacency, communities, round);
  }

  // A key is the community (31 bits), a degree class (2 bits) and the node (31 bits).
  const Coordinates order{{memory, adjacency.rows()}, {}};
  const std::int64_t mean_degree = adjacency.entries() / greater<std::int64_t>(1, adjacency.rows());
  const std::int64_t* offsets = adjacency.offsets.data();
  const std::int32_t* labels = communities.data();
  std::uint64_t* keys = order.keys.data();
  for_each_index(memory, adjacency.rows(), [=] GCN_HOST_DEVICE(std::int64_t node) {
    const std::int64_t degree = offsets[node + 1] - offsets[node];
    const int lightness = (degree < 8 * mean_degree ? 1 : 0) + (degree < 2 * mean_degree ? 1 : 0) +
                          (2 * degree < mean_degree ? 1 : 0);
    keys[node] = (static_cast<std::uint64_t>(labels[node]) << 2 | lightness) << 31 | node;
  });
  sort_by_key(memory, order);
  const std::vector<std::uint64_t> sorted = order.keys.to_host();
  std::transform(sorted.begin(), sorted.end(), identity.begin(),
                 [](std::uint64_t key) { return static_cast<std::int32_t>(key & 0x7fffffffU); });
  return {std::move(identity), communities.to_host(),
          measure_local_share(memory, adjacency, communities)};
}

}  // namespace gcn::GCN_SYSTEM
