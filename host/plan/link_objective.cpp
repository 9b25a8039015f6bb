// Links: the dot products of embeddings, for edges against pairs that are drawn on the device.
#include <algorithm>
#include <numeric>

#include "host/data/edges.hpp"
#include "host/data/indices.hpp"
#include "host/data/reject.hpp"
#include "host/data/ring.hpp"
#include "host/plan/objective.hpp"

namespace gcn {
namespace {

/// An exponential and a logarithm take about as long as gathering so many floats.
constexpr int kLossCost = 64;

/// Where each number stands in a permutation.
std::vector<std::int32_t> inverse_of(const std::vector<std::int32_t>& order) {
  std::vector<std::int32_t> places(order.size());
  for (std::int32_t place = 0; place < std::ssize(order); ++place) places[order[place]] = place;
  return places;
}

class LinkObjective final : public Objective {
 public:
  LinkObjective(PlanBuilder& builder, NetworkPlanner& network, const Supervision& supervision)
      : builder_(builder),
        supervision_(supervision),
        nodes_(network.whole_batch()),
        row_of_(inverse_of(nodes_.examples)) {
    const Graph& graph = supervision.data.graph;
    const std::vector<NodePair> edges =
        linked_pairs({graph.nodes, rows_of(graph.sources), rows_of(graph.targets)});
    const std::vector<std::int32_t> ring = rows_of(ring_of(graph.nodes));
    const std::int64_t draws = divide_up<std::int64_t>(std::ssize(edges), graph.nodes);
    // The edges and the drawn pairs each make half of the loss.
    loss_ = {.ring = builder.constant(ring),
             .places = builder.constant(inverse_of(ring)),
             .nodes = static_cast<std::uint32_t>(graph.nodes),
             .draws = static_cast<std::int32_t>(draws),
             .edge_share = 0.5F / static_cast<float>(edges.size()),
             .drawn_share = 0.5F / static_cast<float>(draws * graph.nodes)};
    list_entries(edges);
  }

  const Batch& training_batch() override { return nodes_; }
  const Batch& validation_batch() override { return nodes_; }

  Terms train(Chain& chain) override {
    const std::int64_t entries = offsets_.back();
    LinkLoss loss = loss_;
    loss.embeddings = chain.stored_as_floats();
    loss.partners = builder_.array<std::int32_t>(Role::kScratch, entries);
    loss.slopes = builder_.array<float>(Role::kScratch, entries);
    loss.losses = builder_.array<float>(Role::kScratch, entries);
    const PlannedMatrix slopes(builder_, offsets_, chain.rows(), loss.partners, loss.slopes);
    loss.offsets = slopes.offsets();
    chain.then(RowStage<LinkLoss>{entries, chain.width() + kLossCost, loss});
    chain.gather({slopes, chain.row_list()});
    return {for_reading(loss.losses), entries};
  }

  Validation validate(Chain& chain) override {
    const Dataset& data = supervision_.data;
    std::vector<std::int32_t> examples = supervision_.split.validation;
    const auto others =
        static_cast<std::int32_t>(std::ranges::stable_partition(examples, [&](std::int32_t pair) {
                                    return data.targets.values.values[pair] != 0;
                                  }).size());
    const auto links = static_cast<std::int32_t>(examples.size()) - others;
    if (links == 0 || others == 0)
      reject("the validation set needs both links and pairs that are not linked");

    const auto ends_in = [&](const std::vector<std::int32_t>& nodes) {
      std::vector<std::int32_t> rows(examples.size());
      std::ranges::transform(examples, rows.begin(),
                             [&](std::int32_t pair) { return row_of_[nodes[pair]]; });
      return builder_.constant(rows);
    };
    const auto& pairs = std::get<Pairs>(data.examples);
    const View embeddings = chain.stored_as_floats();
    const View logits = builder_.matrix(Role::kScratch, links + others, 1);
    const Ref<float> shares = builder_.array<float>(Role::kScratch, links);
    chain.then(PairStage{
        links + others,
        embeddings.width,
        {embeddings, embeddings, ends_in(pairs.sources), ends_in(pairs.targets), logits}});
    chain.then(RowStage<Ranking>{links, Ranking::kMostRivals, {logits, links, others, shares}});
    chain.restart(logits, {links + others});
    const Terms losses = LabelledRows(builder_, supervision_, examples).score(chain).losses;
    chain.discard_gradient();
    return {losses, {for_reading(shares), links}, 1 / static_cast<float>(links)};
  }

 private:
  std::vector<std::int32_t> rows_of(std::vector<std::int32_t> nodes) const {
    for (std::int32_t& node : nodes) node = row_of_[node];
    return nodes;
  }

  /// The edges are sorted, so each row's neighbours come out in order.
  void list_entries(const std::vector<NodePair>& edges) {
    offsets_.assign(loss_.nodes + 1, 2 * std::int64_t{loss_.draws});
    offsets_.front() = 0;
    for (const auto& [low, high] : edges) {
      ++offsets_[low + 1];
      ++offsets_[high + 1];
    }
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    std::vector<std::int32_t> neighbours(offsets_.back());
    std::vector<std::int64_t> next = offsets_;
    for (const auto& [low, high] : edges) {
      neighbours[next[low]++] = high;
      neighbours[next[high]++] = low;
    }
    loss_.owners = builder_.constant(owners_of(offsets_));
    loss_.neighbours = builder_.constant(neighbours);
  }

  PlanBuilder& builder_;
  const Supervision& supervision_;
  const Batch& nodes_;
  std::vector<std::int32_t> row_of_;  ///< Each node's row in the plan.
  std::vector<std::int64_t> offsets_;
  LinkLoss loss_;
};

}  // namespace

std::unique_ptr<Objective> link_objective(PlanBuilder& builder, NetworkPlanner& network,
                                          const Supervision& supervision) {
  return std::make_unique<LinkObjective>(builder, network, supervision);
}

}  // namespace gcn
