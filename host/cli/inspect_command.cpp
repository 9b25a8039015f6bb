#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "gcn/io/names.hpp"
#include "gcn/trainer.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/inputs.hpp"
#include "host/data/names.hpp"

namespace gcn::cli {
namespace {

// The first few, so that an id or a label that was taken for a feature shows.
std::string first_names(const std::vector<std::string>& names) {
  constexpr std::size_t kShown = 6;
  std::string text;
  for (std::size_t index = 0; index < std::min(kShown, names.size()); ++index) {
    text += fmt::format("{}{:.40}", index == 0 ? "" : ", ", names[index]);
  }
  return names.size() > kShown ? fmt::format("{}, ... {:.40}", text, names.back()) : text;
}

// Such as "train_nodes" or "train_graphs".
std::string examples_key(std::string_view prefix, const Dataset& data) {
  return fmt::format("{}{}s", prefix, example_noun(data.task()));
}

void show_graph(const DataFacts& facts, const Dataset& data, bool directed, JsonObject& json,
                Console& console) {
  const DegreeSpread& degree = facts.degree;
  if (!data.node_ids.empty()) console.fact("Node ids", first_names(data.node_ids));
  console.fact("Edges", fmt::format("{} distinct, {}, {}", count_text(facts.edges),
                                    directed ? "directed" : "undirected",
                                    facts.weighted ? "weighted" : "unweighted"));
  console.fact(
      "", fmt::format("{} repeated, {} listed in both directions, {}", count_text(facts.repeats),
                      count_text(facts.reciprocal), counted(facts.loops, "loop")));
  console.fact(
      "Degrees",
      fmt::format("least {}, median {}, mean {:.1f}, 99th percentile {}, most {}", degree.min,
                  degree.median, degree.mean, degree.percentile_99, degree.max));
  console.fact("Isolated", counted(facts.isolated, "node"));
  json.set("edges", facts.edges)
      .set("directed", directed)
      .set("weighted", facts.weighted)
      .set("repeated_edges", facts.repeats)
      .set("reciprocal_edges", facts.reciprocal)
      .set("loops", facts.loops)
      .set("isolated_nodes", facts.isolated)
      .set("min_degree", degree.min)
      .set("median_degree", degree.median)
      .set("mean_degree", degree.mean)
      .set("percentile_99_degree", degree.percentile_99)
      .set("max_degree", degree.max);
}

void show_parts(const Dataset& data, JsonObject& json, Console& console) {
  if (const auto* graphs = std::get_if<Graphs>(&data.examples)) {
    std::vector<std::int64_t> sizes(graphs->offsets.size());
    std::adjacent_difference(graphs->offsets.begin(), graphs->offsets.end(), sizes.begin());
    sizes.erase(sizes.begin());
    std::ranges::sort(sizes);
    if (sizes.empty()) return;
    console.fact("Graphs",
                 fmt::format("{}, with {} to {} nodes, median {}", count_text(std::ssize(sizes)),
                             sizes.front(), sizes.back(), sizes[sizes.size() / 2]));
  } else if (data.task() == Task::kSample) {
    console.fact("Samples", count_text(data.example_count()) + ", each with a value per node");
  }
  if (!data.example_ids.empty()) console.fact("", first_names(data.example_ids));

  if (data.supports.empty()) return;
  std::vector<std::string> names;
  names.reserve(data.supports.size());
  for (const Support& support : data.supports) names.push_back(support.name);
  console.fact("Supports", first_names(names));
  json.set("support_names", names);
}

void show_features(const DataFacts& facts, const Dataset& data, JsonObject& json,
                   Console& console) {
  json.set("features", facts.features);
  if (data.task() == Task::kSample) return;
  if (facts.features == 0)
    return console.fact("Features", "none, so the model learns a row of weights per node");
  console.fact("Features", fmt::format("{}, with {:.3g}% of values not zero",
                                       count_text(facts.features), 100 * facts.feature_density));
  if (!data.feature_names.empty()) console.fact("", first_names(data.feature_names));
  json.set("feature_density", facts.feature_density);
}

void show_classes(const DataFacts& facts, const Dataset& data, JsonObject& json, Console& console) {
  constexpr std::size_t kShown = 50;
  std::vector<std::vector<std::string>> table = {{"Class", "Count", "Share"}};
  std::vector<JsonObject> rows;
  for (std::size_t index = 0; index < facts.class_sizes.size(); ++index) {
    const std::string name = name_or_number(data.targets.names, static_cast<std::int64_t>(index));
    const std::int64_t size = facts.class_sizes[index];
    rows.emplace_back().set("name", name).set(examples_key("", data), size);
    if (index >= kShown) continue;
    table.push_back(
        {name, count_text(size), fmt::format("{:.1f}%", 100.0 * size / facts.labelled)});
  }
  console.line();
  console.table(table);
  if (rows.size() > kShown)
    console.line(fmt::format("... and {} more, which --json lists", rows.size() - kShown));
  json.set("class_sizes", std::move(rows));
}

void show_training(const Inputs& inputs, JsonObject& json, Console& console) {
  const Dataset& data = inputs.data;
  print_split(inputs, console);
  const Summary plan = Trainer::estimate(data, inputs.options, inputs.device);
  console.fact("Memory", fmt::format("{} to train {} parameters, and {} more during set-up",
                                     bytes_text(plan.device_bytes), count_text(plan.parameters),
                                     bytes_text(plan.setup_bytes)));
  std::vector<JsonObject> stages;
  std::ranges::transform(plan.stages, std::back_inserter(stages), stage_json);
  json.set(examples_key("train_", data), std::ssize(data.split.train))
      .set(examples_key("validation_", data), std::ssize(data.split.validation))
      .set(examples_key("test_", data), std::ssize(data.split.test))
      .set("entries", plan.entries)
      .set("parameters", plan.parameters)
      .set("peak_device_mib", mebibytes(plan.device_bytes))
      .set("setup_scratch_mib", mebibytes(plan.setup_bytes))
      .set("stages", std::move(stages));
}

}  // namespace

void run_inspect(const Settings& settings, Console& console) {
  const Inputs inputs = read_training_inputs(settings, open_device(settings, console), console);
  const Dataset& data = inputs.as_read();
  const DataFacts facts = inspect(data, inputs.options.graph);
  JsonObject json = introduce(inputs, console);
  show_graph(facts, data, inputs.options.graph.directed, json, console);
  show_parts(data, json, console);
  show_features(facts, data, json, console);

  json.set("classes", facts.classes).set(examples_key("labelled_", data), facts.labelled);
  if (inputs.data.task() == Task::kLink) {
    show_training(inputs, json, console);
  } else if (facts.labelled == 0) {
    console.fact("Labels", fmt::format("none, so there is nothing to train on{}",
                                       data.task() == Task::kNode ? " but --task link" : ""));
  } else {
    const std::string target(name_of(data.targets.kind));
    console.fact("Labels", fmt::format("on {}, read as --target {}",
                                       counted(facts.labelled, example_noun(data.task())), target));
    if (data.targets.kind == TargetKind::kValue) console.fact("", first_names(data.targets.names));
    json.set("target", target);
    show_training(inputs, json, console);
    if (!facts.class_sizes.empty()) show_classes(facts, data, json, console);
  }
  console.json(json);
}

}  // namespace gcn::cli
