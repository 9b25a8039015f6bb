#include "host/ops/operation_graph.hpp"

#include "host/data/indices.hpp"
#include "host/data/reject.hpp"

namespace gcn {
namespace {

/// Edges as compressed rows. Repeated ones stay apart, and a row keeps its edges in their order.
struct EdgeRows {
  std::vector<std::int64_t> offsets;
  std::vector<std::int32_t> senders;
  std::vector<std::int32_t> edges;
};

/// Row r has the edges that node `order[r]` receives.
EdgeRows sort_edges(const Graph& graph, bool transposed, std::span<const std::int32_t> order) {
  const std::vector<std::int32_t>& receivers = transposed ? graph.sources : graph.targets;
  const std::vector<std::int32_t>& senders = transposed ? graph.targets : graph.sources;
  EdgeRows rows{{0}, senders, senders};
  std::vector<std::int64_t> next(graph.nodes);
  for (const std::int32_t node : receivers) ++next[node];
  for (const std::int32_t node : order) {
    const std::int64_t first = rows.offsets.back();
    rows.offsets.push_back(first + next[node]);
    next[node] = first;
  }
  for (std::int32_t edge = 0; edge < std::ssize(receivers); ++edge) {
    const std::int64_t entry = next[receivers[edge]]++;
    rows.senders[entry] = senders[edge];
    rows.edges[entry] = edge;
  }
  return rows;
}

Adjacency adjacency_of(const SparseAlgorithms& algorithms, const Graph& graph,
                       const SpmmOptions& options) {
  if (options.values == EdgeValues::kFromGraph) {
    // Nothing scales the caller's rows on their way in, so the factors go into the values.
    return normalize(algorithms, graph, options.graph, Factors::kInValues);
  }
  if (std::ssize(graph.sources) > kMaxNodes) {
    reject("the graph has {} edges; with values per call the limit is {}", graph.sources.size(),
           kMaxNodes);
  }
  // This one only decides the order of the rows.
  std::vector<std::int32_t> order = count_to(graph.nodes);
  const EdgeRows rows = sort_edges(graph, false, order);
  const Csr edges{graph.nodes,
                  std::make_shared<std::vector<std::int64_t>>(rows.offsets),
                  {algorithms.memory(), rows.offsets},
                  {algorithms.memory(), rows.senders}};
  return {.matrix = edges, .transposed = edges, .is_symmetric = true};
}

/// A dot product takes whole quads to be floats, and reads any storage a number at a time.
View as_factor(View rows) {
  rows.whole_quads = rows.storage == Storage::kFp32;
  return rows;
}

}  // namespace

OperationGraph::OperationGraph(PlanBuilder& builder, const SparseAlgorithms& algorithms,
                               const Graph& graph, const SpmmOptions& options, bool reorders)
    : builder_(builder),
      graph_(graph),
      takes_values_(options.values == EdgeValues::kPerCall),
      planned_(builder, algorithms, adjacency_of(algorithms, graph, options), reorders) {}

SparseOperand OperationGraph::operand(int program, bool transposed, const View& values) {
  if (!takes_values_) return planned_.in_user_order(transposed);
  std::optional<Listing>& listing = listings_[transposed ? 1 : 0];
  if (!listing) listing = list(transposed);
  builder_.emit(program, RowStage<Picks>{entries(), 1, {values, listing->edges, listing->values}});
  return listing->matrix;
}

void OperationGraph::plan_edge_products(int program, const View& at_targets, const View& at_sources,
                                        const View& products) {
  builder_.emit(program, PairStage{entries(),
                                   at_sources.width,
                                   {as_factor(at_targets), as_factor(at_sources),
                                    builder_.constant(graph_.targets),
                                    builder_.constant(graph_.sources), products}});
}

OperationGraph::Listing OperationGraph::list(bool transposed) {
  const EdgeRows rows = sort_edges(graph_, transposed, planned_.nodes(kAllRows));
  Listing listing{planned_.in_user_order(transposed), builder_.constant(rows.edges),
                  builder_.array<float>(Role::kScratch, entries())};
  listing.matrix.matrix = {builder_,
                           rows.offsets,
                           static_cast<std::int32_t>(graph_.nodes),
                           {nullptr, builder_.constant(rows.senders).buffer},
                           listing.values};
  return listing;
}

}  // namespace gcn
