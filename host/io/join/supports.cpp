#include "host/io/join/supports.hpp"

#include <algorithm>
#include <unordered_set>

#include "host/io/join/id_checks.hpp"

namespace gcn::io {
namespace {

template <class T>
void append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

void add_declared_nodes(EdgeRows& edges, const EdgeRows& more) {
  if (more.nodes.empty() || more.nodes == edges.nodes) return;
  if (more.nodes.size() == edges.nodes.size()) {
    check_numbering(more.nodes, more.origin, edges.nodes, edges.origin);
  }
  const std::unordered_set<Code> seen(edges.nodes.begin(), edges.nodes.end());
  std::ranges::copy_if(more.nodes, std::back_inserter(edges.nodes),
                       [&](Code code) { return !seen.contains(code); });
}

}  // namespace

void add_support(EdgeRows& edges, EdgeRows more, const std::string& name, bool in_graph) {
  if (std::ranges::count(edges.relations, name, &Relation::name) > 0) {
    fail("{}: another support is also called {}; rename the file", more.origin.file(),
         excerpt(name));
  }
  if (std::ssize(edges.relations) == kMaxSupports) {
    fail("{}: there may be {} supports at most", more.origin.file(), kMaxSupports);
  }
  Graph& graph = edges.graph;
  const std::size_t before = graph.sources.size();
  const std::size_t after = before + more.graph.sources.size();
  add_declared_nodes(edges, more);
  if (more.labels) edges.labels = std::move(more.labels);
  edges.origin.append(more.origin, static_cast<std::int64_t>(before));
  for (const std::size_t edge : more.doubtful_edges) edges.doubtful_edges.push_back(before + edge);
  append(graph.sources, more.graph.sources);
  append(graph.targets, more.graph.targets);
  if (!graph.weights.empty() || !more.graph.weights.empty()) {
    graph.weights.resize(before, 1);
    append(graph.weights, more.graph.weights);
    graph.weights.resize(after, 1);
  }
  edges.relation_of.resize(before, EdgeRows::kNoRelation);
  edges.relation_of.resize(after, static_cast<std::int16_t>(edges.relations.size()));
  edges.relations.push_back({name, in_graph, /*has_own_file=*/true});
}

std::vector<Support> take_supports(EdgeRows& edges, Reading& reading) {
  if (edges.relations.empty()) return {};
  const Graph& all = edges.graph;
  std::vector<Graph> graphs(edges.relations.size(), Graph{all.nodes});
  std::size_t kept = 0;
  for (std::size_t edge = 0; edge < all.sources.size(); ++edge) {
    const std::int16_t relation = edges.relation_of[edge];
    if (relation != EdgeRows::kNoRelation) {
      graphs[relation].sources.push_back(all.sources[edge]);
      graphs[relation].targets.push_back(all.targets[edge]);
      if (!all.weights.empty()) graphs[relation].weights.push_back(all.weights[edge]);
      if (!edges.relations[relation].in_graph) continue;
    }
    edges.put(kept++, all.sources[edge], all.targets[edge], edge);
  }
  edges.keep_first(kept);

  std::vector<Support> supports;
  for (std::size_t index = 0; index < graphs.size(); ++index) {
    const Relation& relation = edges.relations[index];
    if (graphs[index].sources.empty()) {
      // Such a value of a column was only on edges that are dropped, or in the header.
      if (!relation.has_own_file) continue;
      reading.note("the support {} has no edges", excerpt(relation.name));
    }
    supports.push_back({relation.name, std::move(graphs[index])});
  }
  return supports;
}

}  // namespace gcn::io
