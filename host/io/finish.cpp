#include "host/io/finish.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>
#include <utility>

#include "gcn/io/names.hpp"
#include "host/io/features.hpp"

namespace gcn::io {
namespace {

void check_sizes(const Dataset& data) {
  const std::int64_t nodes = data.graph.nodes;
  if (nodes == 0) fail("{} holds no nodes", data.name);
  const auto check = [&](std::int64_t count, std::string_view what) {
    if (count != nodes) fail("{} has {} nodes, but {} {}", data.name, nodes, count, what);
  };
  if (!std::holds_alternative<NoFeatures>(data.features)) {
    check(row_count(data.features), "rows of features");
  }
  if (data.task() == Task::kNode && !data.targets.names.empty()) {
    check(std::max(std::ssize(data.targets.classes), data.targets.values.rows), "labels");
  }
  if (!data.node_ids.empty()) check(std::ssize(data.node_ids), "ids");
  if (!data.feature_names.empty() && std::ssize(data.feature_names) != data.input_width()) {
    fail("{} has {} features, but {} names for them", data.name, data.input_width(),
         data.feature_names.size());
  }
}

void check_weights(Graph& graph, const std::string& name) {
  auto& weights = graph.weights;
  const auto bad = std::ranges::find_if_not(weights, [](float w) { return std::isfinite(w); });
  if (bad != weights.end()) {
    fail("{}: edge {} (from 0) has the weight {}", name, bad - weights.begin(), *bad);
  }
  if (std::ranges::count(weights, 1.0F) == std::ssize(weights)) weights = std::vector<float>();
}

void check_names(const Dataset& data) {
  std::vector<std::string> support_names;
  support_names.reserve(data.supports.size());
  for (const Support& support : data.supports) support_names.push_back(support.name);
  for (const auto* names : {&data.node_ids, &data.example_ids, &data.feature_names,
                            &data.targets.names, &std::as_const(support_names)}) {
    const auto bad = std::ranges::find_if_not(*names, is_utf8);
    if (bad != names->end()) {
      fail("{}: {} is not UTF-8 text; save the files as UTF-8", data.name, excerpt(*bad));
    }
  }
}

/// A saved model finds features by name, so names that repeat are worse than none.
void drop_repeated_feature_names(Dataset& data, Reading& reading) {
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : data.feature_names) {
    if (seen.insert(name).second) continue;
    reading.note("{}: two features are named {}, so features are known by position", data.name,
                 excerpt(name));
    data.feature_names.clear();
    return;
  }
}

void check_split(Dataset& data, Reading& reading) {
  if (data.split.empty()) return;
  std::vector<bool> seen(data.example_count());
  const std::string_view noun = example_noun(data.task());
  std::int64_t unlabelled = 0;
  for (auto* part : {&data.split.train, &data.split.validation, &data.split.test}) {
    check_indices(*part, data.example_count(), "the split of " + data.name);
    for (const std::int32_t example : *part) {
      if (seen[example]) fail("{}: {} {} is in the split twice", data.name, noun, example);
      seen[example] = true;
    }
    unlabelled += std::erase_if(*part, [&](auto at) { return !data.targets.is_labelled(at); });
    std::ranges::sort(*part);
  }
  if (unlabelled > 0) {
    reading.note("{}: left {} out of the split", data.name,
                 counted(unlabelled, fmt::format("unlabelled {}", noun)));
  }
}

}  // namespace

Dataset finish(Dataset data, const std::string& name, Reading& reading) {
  data.name = name;
  check_sizes(data);
  check_weights(data.graph, name);
  for (Support& support : data.supports) {
    check_weights(std::get<Graph>(support.matrix), "the support " + excerpt(support.name));
  }
  if (!reading.options.relation_column.empty() && data.supports.empty()) {
    fail("--relation-column needs one graph with a table of edges, and {} has none", name);
  }
  check_names(data);
  drop_repeated_feature_names(data, reading);
  check_split(data, reading);
  if (!reading.options.label_column.empty() && !reading.label_column_used) {
    reading.note("--label-column has no effect: {} has no table of labels", name);
  }
  data.notes = std::move(reading.notes);
  return data;
}

}  // namespace gcn::io
