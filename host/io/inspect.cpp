#include <algorithm>
#include <numeric>

#include "gcn/io/load.hpp"
#include "gcn/io/names.hpp"
#include "host/io/edge_groups.hpp"
#include "host/io/features.hpp"
#include "host/io/reading.hpp"

namespace gcn {
namespace {

DegreeSpread spread_of(std::vector<std::int64_t> degrees) {
  if (degrees.empty()) return {};
  std::ranges::sort(degrees);
  const auto percentile = [&](std::size_t p) { return degrees[(degrees.size() - 1) * p / 100]; };
  const double mean = std::accumulate(degrees.begin(), degrees.end(), 0.0) / std::ssize(degrees);
  return {degrees.front(), percentile(50), mean, percentile(99), degrees.back()};
}

void count_labels(const Dataset& data, DataFacts& facts) {
  const Targets& targets = data.targets;
  facts.classes = targets.outputs();
  if (targets.kind != TargetKind::kValue) facts.class_sizes.resize(facts.classes);
  for (std::int64_t example = 0; example < data.example_count(); ++example) {
    if (!targets.is_labelled(example)) continue;
    ++facts.labelled;
    if (targets.kind == TargetKind::kClass) {
      const std::int32_t number = targets.classes[example];
      if (number < 0 || number >= facts.classes) {
        io::fail("{} {} has class {}, and there are {}", example_noun(data.task()), example, number,
                 facts.classes);
      }
      ++facts.class_sizes[number];
    } else if (targets.kind == TargetKind::kMultilabel) {
      for (std::int64_t label = 0; label < facts.classes; ++label) {
        facts.class_sizes[label] += targets.values.row(example)[label] == 1;
      }
    }
  }
}

}  // namespace

DataFacts inspect(const Dataset& data, const GraphOptions& options) {
  const Graph& graph = data.graph;
  if (graph.nodes < 0 || graph.nodes > kMaxNodes || graph.sources.size() != graph.targets.size()) {
    io::fail("the graph has {} nodes, {} sources and {} targets", graph.nodes, graph.sources.size(),
             graph.targets.size());
  }
  io::check_indices(graph.sources, graph.nodes, "the graph's sources");
  io::check_indices(graph.targets, graph.nodes, "the graph's targets");

  io::EdgeCounts counts = io::count_edges(graph);
  DataFacts facts{.graphs = data.task() == Task::kGraph ? data.example_count() : 1,
                  .nodes = graph.nodes,
                  .edges = counts.pairs + (options.directed ? counts.reciprocal : 0),
                  .repeats = counts.repeats,
                  .reciprocal = counts.reciprocal,
                  .loops = counts.loops,
                  .isolated = std::ranges::count(counts.degrees, 0),
                  .weighted = !graph.weights.empty(),
                  .degree = spread_of(std::move(counts.degrees)),
                  .supports = std::ssize(data.supports)};
  if (const auto* samples = std::get_if<Samples>(&data.examples)) {
    const std::vector<float>& values = samples->values.values;
    facts.samples = samples->values.rows;
    facts.features = data.input_width();
    facts.feature_density = (std::ssize(values) - std::ranges::count(values, 0.0F)) /
                            std::max(1.0, static_cast<double>(values.size()));
  } else if (const std::int64_t rows = io::row_count(data.features); rows > 0) {
    facts.features = data.input_width();
    facts.feature_density = io::nonzero_count(data.features) /
                            std::max(1.0, static_cast<double>(rows) * facts.features);
  }
  count_labels(data, facts);
  facts.train = std::ssize(data.split.train);
  facts.validation = std::ssize(data.split.validation);
  facts.test = std::ssize(data.split.test);
  return facts;
}

}  // namespace gcn
