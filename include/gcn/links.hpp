// Learning which links a graph lacks.
#pragma once

#include <cstdint>
#include <vector>

#include "gcn/model.hpp"

#pragma GCC visibility push(default)
namespace gcn {

inline constexpr std::int64_t kMaxLinks = 10'000'000;  ///< That `missing_links` lists.
inline constexpr SplitShares kLinkShares = {85, 5, 10};

/// Turns data about nodes into data about Pairs. The validation and test shares of the linked pairs
/// leave the graph and its supports, in both directions, and each is joined by one pair that has no
/// edge. The one target is 1 for a link. `split.train` stays empty.
Dataset hold_out_links(Dataset data, const SplitShares& shares = kLinkShares,
                       std::uint64_t seed = 0);

struct Link {
  std::int32_t source = 0;  ///< The lower node.
  std::int32_t target = 0;
  float probability = 0;

  bool operator==(const Link&) const = default;
};

/// The `count` likeliest pairs of distinct nodes that have no edge in `data`, likeliest first.
std::vector<Link> missing_links(const Model& model, const Dataset& data, std::int64_t count,
                                const Device& device = Device());

}  // namespace gcn
#pragma GCC visibility pop
