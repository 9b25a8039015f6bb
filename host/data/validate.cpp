#include "host/data/validate.hpp"

#include <algorithm>
#include <cmath>

#include "gcn/io/names.hpp"
#include "host/data/edges.hpp"
#include "host/data/indices.hpp"
#include "host/data/names.hpp"
#include "host/data/reject.hpp"

namespace gcn {
namespace {

std::string example_name(const Dataset& data, std::int64_t example) {
  return fmt::format(
      "{} {}", example_noun(data.task()),
      name_or_number(data.task() == Task::kNode ? data.node_ids : data.example_ids, example));
}

void validate_count(std::int64_t count, std::int64_t expected, std::string_view what,
                    std::string_view per) {
  if (count != expected) reject("there are {} {} for {} {}", count, what, expected, per);
}

void validate_per_example(std::int64_t count, const Dataset& data, std::string_view what) {
  validate_count(count, data.example_count(), what, fmt::format("{}s", example_noun(data.task())));
}

void validate_layout(const SparseMatrix& matrix, std::string_view entry, std::string_view needs) {
  validate_count(std::ssize(matrix.values), std::ssize(matrix.indices),
                 fmt::format("{} values", entry), fmt::format("{} indices", entry));
  if (std::ssize(matrix.offsets) != matrix.rows + 1 || matrix.offsets.front() != 0 ||
      matrix.offsets.back() != std::ssize(matrix.indices) ||
      !std::ranges::is_sorted(matrix.offsets)) {
    reject("{} {} offsets that rise from 0 to {}", needs, matrix.rows + 1, matrix.indices.size());
  }
}

void validate_features(const Matrix& features, const Dataset& data) {
  validate_shape(features, "the feature matrix");
  validate_count(features.rows, data.graph.nodes, "rows of features", "nodes");
  if (const std::int64_t bad = find_non_finite(features.values); bad >= 0) {
    reject("feature {} of node {} is {}",
           name_or_number(data.feature_names, bad % features.columns),
           name_or_number(data.node_ids, bad / features.columns), features.values[bad]);
  }
}

void validate_features(const SparseMatrix& features, const Dataset& data) {
  validate_count(features.rows, data.graph.nodes, "rows of features", "nodes");
  validate_layout(features, "feature", "the sparse features need");
  for (std::int64_t node = 0; node < features.rows; ++node) {
    for (auto entry = features.offsets[node]; entry < features.offsets[node + 1]; ++entry) {
      const std::int32_t column = features.indices[entry];
      if (column < 0 || column >= features.columns) {
        reject("node {} has feature {}, but there are {} features",
               name_or_number(data.node_ids, node), column, features.columns);
      }
      if (!std::isfinite(features.values[entry])) {
        reject("feature {} of node {} is {}", name_or_number(data.feature_names, column),
               name_or_number(data.node_ids, node), features.values[entry]);
      }
    }
  }
}

void validate_features(const NoFeatures& /*features*/, const Dataset& /*data*/) {}

void validate_examples(const Nodes& /*nodes*/, const Dataset& /*data*/) {}

void validate_examples(const Graphs& graphs, const Dataset& data) {
  const std::vector<std::int32_t>& offsets = graphs.offsets;
  if (offsets.empty() || offsets.front() != 0 || offsets.back() != data.graph.nodes ||
      !std::ranges::is_sorted(offsets)) {
    reject("the graphs need offsets that rise from 0 to the number of nodes, {}", data.graph.nodes);
  }
  if (const auto empty = std::ranges::adjacent_find(offsets); empty != offsets.end()) {
    reject("{} has no nodes", example_name(data, empty - offsets.begin()));
  }
  if (std::holds_alternative<NoFeatures>(data.features)) {
    reject(
        "many graphs need node features, since weights per node say nothing of a new graph; a "
        "column of ones will do");
  }
}

void validate_examples(const Samples& samples, const Dataset& data) {
  const Matrix& values = samples.values;
  validate_shape(values, "the matrix of samples");
  validate_count(values.columns, data.graph.nodes, "values per sample", "nodes");
  if (values.rows == 0 || std::ssize(values.values) > kMaxNodes) {
    reject("the samples have {} values in all; use 1 to {}", values.values.size(), kMaxNodes);
  }
  if (!std::holds_alternative<NoFeatures>(data.features))
    reject("samples take the place of features, and this data has both");
  if (const std::int64_t bad = find_non_finite(values.values); bad >= 0) {
    reject("node {} of {} is {}", name_or_number(data.node_ids, bad % values.columns),
           example_name(data, bad / values.columns), values.values[bad]);
  }
}

void validate_examples(const Pairs& pairs, const Dataset& data) {
  validate_count(std::ssize(pairs.targets), std::ssize(pairs.sources), "second nodes of pairs",
                 "first ones");
  for (std::int64_t pair = 0; pair < std::ssize(pairs.sources); ++pair) {
    for (const std::int32_t node : {pairs.sources[pair], pairs.targets[pair]}) {
      if (node < 0 || node >= data.graph.nodes) {
        reject("pair {} names node {}, but the graph has {} nodes, counted from 0", pair, node,
               data.graph.nodes);
      }
    }
  }
}

void validate_graphs_apart(const Graph& graph, const Dataset& data) {
  const auto* graphs = std::get_if<Graphs>(&data.examples);
  if (graphs == nullptr) return;
  const std::vector<std::int32_t> owners = owners_of(graphs->offsets);
  for (std::size_t edge = 0; edge < graph.sources.size(); ++edge) {
    const std::int32_t from = owners[graph.sources[edge]];
    const std::int32_t to = owners[graph.targets[edge]];
    if (from != to)
      reject("edge {} joins {} and {}", edge, example_name(data, from), example_name(data, to));
  }
}

void validate_support(const Support& support, const Dataset& data, const GraphOptions& options) {
  if (const auto* matrix = std::get_if<SparseMatrix>(&support.matrix)) {
    validate_count(matrix->rows, data.graph.nodes, "rows", "nodes");
    validate_count(matrix->columns, data.graph.nodes, "columns", "nodes");
    validate_layout(*matrix, "matrix", "it needs");
  }
  as_graph(support, options, [&](const Graph& graph, const GraphOptions& meaning) {
    if (graph.nodes != data.graph.nodes)
      reject("it has {} nodes, and the graph has {}", graph.nodes, data.graph.nodes);
    validate(graph, meaning, data.node_ids);
    validate_graphs_apart(graph, data);
  });
}

/// Scores mean nothing if a pair that is scored is among the edges that are learnt from.
void validate_held_out_pairs(const Dataset& data, const Split& split) {
  if (!split.train.empty())
    reject("links are learnt from the graph's edges, so the training set must be empty");
  const std::vector<NodePair> linked = linked_pairs(data.graph);
  if (linked.empty()) reject("the graph has no edges to learn links from");
  const auto& pairs = std::get<Pairs>(data.examples);
  for (const auto* part : {&split.validation, &split.test}) {
    for (const std::int32_t pair : *part) {
      if (std::ranges::binary_search(linked, pair_of(pairs.sources[pair], pairs.targets[pair]))) {
        reject("pair {} is held out, but the graph has an edge between {} and {}", pair,
               name_or_number(data.node_ids, pairs.sources[pair]),
               name_or_number(data.node_ids, pairs.targets[pair]));
      }
    }
  }
}

}  // namespace

std::int64_t find_non_finite(std::span<const float> values) {
  // Counting is vectorised, and searching is not.
  const auto is_bad = [](float value) { return !std::isfinite(value); };
  if (std::ranges::count_if(values, is_bad) == 0) return -1;
  return std::ranges::find_if(values, is_bad) - values.begin();
}

void validate_shape(const Matrix& matrix, std::string_view what) {
  if (matrix.rows < 0 || matrix.rows > kMaxNodes || matrix.columns < 0 ||
      matrix.columns > kMaxNodes || matrix.rows * matrix.columns != std::ssize(matrix.values)) {
    reject("{} is said to be {} x {}, but has {} values", what, matrix.rows, matrix.columns,
           matrix.values.size());
  }
}

void validate_width(std::int64_t width, std::string_view what) {
  if (width < 1 || width > kMaxWidth)
    reject("{} is {}; it must be 1 to {}", what, width, kMaxWidth);
}

void validate_dropout(float share, std::string_view what) {
  if (!std::isfinite(share) || share < 0 || share >= 1) {
    reject("{} is {}; it must be at least 0 and below 1", what, share);
  }
}

void validate(const Graph& graph, const GraphOptions& options, std::span<const std::string> ids) {
  if (graph.nodes < 0 || graph.nodes > kMaxNodes) {
    reject("the graph has {} nodes; the limit is {}", graph.nodes, kMaxNodes);
  }
  const std::int64_t edges = std::ssize(graph.sources);
  validate_count(std::ssize(graph.targets), edges, "edge targets", "edge sources");
  if (!graph.weights.empty()) validate_count(std::ssize(graph.weights), edges, "weights", "edges");
  for (std::int64_t edge = 0; edge < edges; ++edge) {
    for (const std::int32_t node : {graph.sources[edge], graph.targets[edge]}) {
      if (node < 0 || node >= graph.nodes) {
        reject("edge {} names node {}, but the graph has {} nodes, counted from 0", edge, node,
               graph.nodes);
      }
    }
    const float weight = graph.weights.empty() ? 1 : graph.weights[edge];
    if (!std::isfinite(weight) || (weight < 0 && options.norm != Norm::kNone)) {
      reject("the edge from {} to {} has weight {}{}", name_or_number(ids, graph.sources[edge]),
             name_or_number(ids, graph.targets[edge]), weight,
             std::isfinite(weight) ? "; negative weights need the norm to be none" : "");
    }
  }
}

void validate_inputs(const Dataset& data, const Options& options) {
  if (!data.node_ids.empty()) {
    validate_count(std::ssize(data.node_ids), data.graph.nodes, "node ids", "nodes");
  }
  if (!data.example_ids.empty()) validate_per_example(std::ssize(data.example_ids), data, "ids");
  validate(data.graph, options.graph, data.node_ids);
  if (data.graph.nodes == 0) reject("the graph has no nodes");
  if (options.model.filter == Filter::kChebyshev && options.graph.norm == Norm::kNone) {
    reject("the Chebyshev filter needs the norm to be sym or row");
  }
  const std::int64_t width = data.input_width();
  if (!std::holds_alternative<NoFeatures>(data.features) && (width < 1 || width > kMaxFeatures)) {
    reject("there are {} features; use 1 to {}", width, kMaxFeatures);
  }
  if (!data.feature_names.empty()) {
    validate_count(std::ssize(data.feature_names), width, "feature names", "features");
  }
  if (data.category_features < 0 || data.category_features > width) {
    reject("{} of the {} features cannot be categories", data.category_features, width);
  }
  std::visit([&](const auto& features) { validate_features(features, data); }, data.features);
  std::visit([&](const auto& examples) { validate_examples(examples, data); }, data.examples);
  validate_graphs_apart(data.graph, data);
  for (const Support& support : data.supports) {
    try {
      validate_support(support, data, options.graph);
    } catch (const InputError& error) {
      reject("in support {} ('{}'), {}", &support - data.supports.data(), support.name,
             error.what());
    }
  }
}

void validate_targets(const Dataset& data) {
  const Targets& targets = data.targets;
  const std::int64_t outputs = targets.outputs();
  if (data.task() == Task::kLink) {
    if (targets.kind != TargetKind::kMultilabel || outputs != 1)
      reject("pairs need one multi-label target, which is 1 for a link");
  } else if (targets.classes.empty() && targets.values.values.empty()) {
    reject("the data has no labels");
  }
  if (targets.kind == TargetKind::kClass) {
    validate_per_example(std::ssize(targets.classes), data, "labels");
    for (std::int64_t example = 0; example < std::ssize(targets.classes); ++example) {
      if (targets.classes[example] < kUnlabelled || targets.classes[example] >= outputs) {
        reject("{} has class {}, but there are {} classes, counted from 0",
               example_name(data, example), targets.classes[example], outputs);
      }
    }
  } else {
    validate_shape(targets.values, "the target matrix");
    validate_per_example(targets.values.rows, data, "rows of targets");
    if (!targets.names.empty()) {
      validate_count(std::ssize(targets.names), outputs, "target names", "target columns");
    }
    const bool binary = targets.kind == TargetKind::kMultilabel;
    for (std::int64_t i = 0; i < std::ssize(targets.values.values); ++i) {
      const float value = targets.values.values[i];
      if (std::isinf(value) || (binary && !std::isnan(value) && value != 0 && value != 1)) {
        reject("{} has target {}{}", example_name(data, i / outputs), value,
               binary ? "; multi-label targets are 0 or 1" : "");
      }
    }
  }
  validate_width(outputs, "the number of classes or targets");
}

void validate_split(const Dataset& data, const Split& split) {
  const std::string_view noun = example_noun(data.task());
  if (split.train.empty() && data.task() != Task::kLink)
    reject("there are no labelled {}s to train on", noun);
  std::vector<const char*> part_of(data.example_count());
  for (const auto& [name, part] :
       {std::pair{"training", &split.train}, std::pair{"validation", &split.validation},
        std::pair{"test", &split.test}}) {
    for (const std::int32_t example : *part) {
      if (example < 0 || example >= std::ssize(part_of)) {
        reject("the {0} set names {1} {2}, but there are {3} {1}s", name, noun, example,
               part_of.size());
      }
      if (!data.targets.is_labelled(example)) {
        reject("{} is in the {} set but has no label", example_name(data, example), name);
      }
      if (part_of[example] != nullptr) {
        reject("{} is in the {} set and again in the {} set", example_name(data, example),
               part_of[example], name);
      }
      part_of[example] = name;
    }
  }
  if (data.task() == Task::kLink) validate_held_out_pairs(data, split);
}

void validate_class_weights(std::span<const float> weights, const Dataset& data) {
  if (weights.empty()) return;
  if (data.targets.kind == TargetKind::kValue)
    reject("class weights do not apply to value targets");
  if (data.task() == Task::kLink) reject("class weights do not apply to links");
  validate_count(std::ssize(weights), data.targets.outputs(), "class weights", "classes");
  for (const float weight : weights) {
    if (!std::isfinite(weight) || weight < 0) reject("a class weight is {}", weight);
  }
}

void validate(const RunOptions& run) {
  validate_dropout(run.dropout, "the dropout");
  validate_dropout(run.input_dropout, "the input dropout");
  if (!std::isfinite(run.learning_rate) || run.learning_rate <= 0) {
    reject("the learning rate is {}; it must be positive", run.learning_rate);
  }
  if (!std::isfinite(run.weight_decay) || run.weight_decay < 0) {
    reject("the weight decay is {}; it must be 0 or more", run.weight_decay);
  }
  if (run.epochs < 0 || run.epochs > kMaxEpochs) {
    reject("the number of epochs is {}; it must be 0 to {}", run.epochs, kMaxEpochs);
  }
  if (run.patience < 0) reject("the patience is {}; it must be 0 or more", run.patience);
}

}  // namespace gcn
