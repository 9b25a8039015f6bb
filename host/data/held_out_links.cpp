#include <algorithm>
#include <cmath>
#include <set>

#include "gcn/links.hpp"
#include "host/data/edges.hpp"
#include "host/data/random.hpp"
#include "host/data/reject.hpp"
#include "host/data/validate.hpp"

namespace gcn {
namespace {

/// `pairs` is sorted.
void remove_pairs(Graph& graph, const std::vector<NodePair>& pairs) {
  Graph rest{graph.nodes};
  for (std::size_t edge = 0; edge < graph.sources.size(); ++edge) {
    if (std::ranges::binary_search(pairs, pair_of(graph.sources[edge], graph.targets[edge])))
      continue;
    rest.sources.push_back(graph.sources[edge]);
    rest.targets.push_back(graph.targets[edge]);
    if (!graph.weights.empty()) rest.weights.push_back(graph.weights[edge]);
  }
  graph = std::move(rest);
}

void remove_pairs(SparseMatrix& matrix, const std::vector<NodePair>& pairs) {
  SparseMatrix rest{matrix.rows, matrix.columns};
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    for (auto entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      if (std::ranges::binary_search(pairs, pair_of(row, matrix.indices[entry]))) continue;
      rest.indices.push_back(matrix.indices[entry]);
      rest.values.push_back(matrix.values[entry]);
    }
    rest.offsets.push_back(std::ssize(rest.indices));
  }
  matrix = std::move(rest);
}

/// Distinct pairs that are not among the sorted `linked`, all equally likely.
std::vector<NodePair> draw_unlinked(std::int64_t nodes, const std::vector<NodePair>& linked,
                                    std::int64_t count, Random& random) {
  const std::int64_t unlinked = nodes * (nodes - 1) / 2 - std::ssize(linked);
  if (unlinked < count)
    reject("{} links are held out, but only {} pairs have no edge to compare them with", count,
           unlinked);
  std::set<NodePair> seen;
  std::vector<NodePair> drawn;
  while (std::ssize(drawn) < count) {
    const auto one = static_cast<std::int32_t>(random.below(nodes));
    const NodePair pair = pair_of(one, static_cast<std::int32_t>(random.below(nodes)));
    if (pair.first != pair.second && !std::ranges::binary_search(linked, pair) &&
        seen.insert(pair).second)
      drawn.push_back(pair);
  }
  return drawn;
}

}  // namespace

Dataset hold_out_links(Dataset data, const SplitShares& shares, std::uint64_t seed) {
  if (data.task() != Task::kNode)
    reject("links are learnt on one graph, from data about its nodes");
  validate_inputs(data, {.graph = {.norm = Norm::kNone}});
  const std::vector<NodePair> linked = linked_pairs(data.graph);
  if (linked.empty()) reject("the graph has no edges to learn links from");
  if (std::ssize(linked) > kMaxNodes / 2)
    reject("the graph has {} links; the limit is {}", linked.size(), kMaxNodes / 2);
  const Split of_links =
      stratified_split({.classes = std::vector<std::int32_t>(linked.size())}, shares, seed);
  Random random(~seed);
  const std::vector<NodePair> unlinked = draw_unlinked(
      data.graph.nodes, linked, std::ssize(linked) - std::ssize(of_links.train), random);

  Pairs pairs;
  std::vector<NodePair> held_out;
  data.targets = {TargetKind::kMultilabel, {}, {0, 1}, {"link"}};
  data.split = {};
  for (const auto part : {&Split::validation, &Split::test}) {
    for (const std::int32_t link : of_links.*part) {
      for (const auto& [pair, label] :
           {std::pair{linked[link], 1.0F}, {unlinked[held_out.size()], 0.0F}}) {
        (data.split.*part).push_back(static_cast<std::int32_t>(data.targets.values.rows++));
        data.targets.values.values.push_back(label);
        pairs.sources.push_back(pair.first);
        pairs.targets.push_back(pair.second);
      }
      held_out.push_back(linked[link]);
    }
  }
  data.examples = std::move(pairs);
  data.example_ids.clear();

  std::ranges::sort(held_out);
  remove_pairs(data.graph, held_out);
  for (Support& support : data.supports) {
    std::visit([&](auto& matrix) { remove_pairs(matrix, held_out); }, support.matrix);
  }
  return data;
}

}  // namespace gcn
