// The cards that draw a dot per example or node.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "gcn/io/names.hpp"
#include "host/data/indices.hpp"
#include "host/data/names.hpp"
#include "host/data/random.hpp"
#include "host/io/output/example_rows.hpp"
#include "host/io/output/report/cards.hpp"
#include "host/io/output/report/charts.hpp"
#include "host/io/output/report/html.hpp"

namespace gcn::report {
namespace {

using Numbers = std::vector<std::int32_t>;

constexpr std::size_t kMaxDots = 3000;
constexpr std::int64_t kMaxDrawnNodes = 500;
constexpr std::size_t kMaxDrawnEdges = 5000;
constexpr std::int64_t kMaxKeys = 12;

// In random order, so that no class is always drawn on top.
Numbers sample(Numbers numbers) {
  Random(0).shuffle(std::span(numbers));
  numbers.resize(std::min(numbers.size(), kMaxDots));
  return numbers;
}

std::string sample_note(std::size_t shown, std::int64_t all, Task task) {
  if (std::cmp_equal(shown, all)) return {};
  return fmt::format(" A random {} of the {} {}s.", shown, all, example_noun(task));
}

Matrix mean_per_graph(const Matrix& rows, const Graphs& graphs) {
  Matrix means = Matrix::zeros(std::ssize(graphs.offsets) - 1, rows.columns);
  for (std::int64_t graph = 0; graph < means.rows; ++graph) {
    const std::int32_t first = graphs.offsets[graph];
    const std::int32_t end = graphs.offsets[graph + 1];
    const std::span<float> mean = means.row(graph);
    for (std::int32_t node = first; node < end; ++node) {
      std::ranges::transform(mean, rows.row(node), mean.begin(), [&](float sum, float value) {
        return sum + value / static_cast<float>(end - first);
      });
    }
  }
  return means;
}

std::vector<Dot> value_dots(const ReportContent& content, const Numbers& examples) {
  const auto value_of = [&](std::int32_t example) {
    return double{content.predictions.row(example)[0]};
  };
  const auto [lowest, highest] = std::ranges::minmax(examples, {}, value_of);
  const double range = value_of(highest) - value_of(lowest);
  std::vector<Dot> dots;
  for (const std::int32_t example : examples) {
    dots.push_back({ramp_colour(range > 0 ? (value_of(example) - value_of(lowest)) / range : 0.5),
                    fmt::format("{}: predicted {:.4g}", output::example_id(content.data, example),
                                value_of(example))});
  }
  return dots;
}

Dot class_dot(const ReportContent& content, std::int32_t example) {
  const Targets& targets = content.data.targets;
  const std::int32_t choice = predicted_class(content.predictions.row(example));
  std::string tooltip = fmt::format("{}: predicted {}", output::example_id(content.data, example),
                                    name_or_number(targets.names, choice));
  if (targets.kind == TargetKind::kClass && targets.is_labelled(example)) {
    tooltip += ", labelled " + name_or_number(targets.names, targets.classes[example]);
  }
  return {class_colour(choice), tooltip};
}

// For links the dots are nodes, which have no prediction of their own.
bool has_colours(const ReportContent& content) { return content.data.task() != Task::kLink; }

std::vector<Dot> dots_for(const ReportContent& content, const Numbers& numbers) {
  if (content.data.targets.kind == TargetKind::kValue) return value_dots(content, numbers);
  std::vector<Dot> dots;
  for (const std::int32_t number : numbers) {
    dots.push_back(has_colours(content)
                       ? class_dot(content, number)
                       : Dot{class_colour(0), name_or_number(content.data.node_ids, number)});
  }
  return dots;
}

std::string colour_keys(const ReportContent& content) {
  const Targets& targets = content.data.targets;
  if (!has_colours(content) || targets.kind == TargetKind::kValue || targets.outputs() > kMaxKeys) {
    return {};
  }
  std::string keys;
  for (std::int64_t index = 0; index < targets.outputs(); ++index) {
    keys += fmt::format(R"(<span class="key">{}{}</span>)", swatch(class_colour(index)),
                        escape(name_or_number(targets.names, index)));
  }
  return keys;
}

std::string_view colour_note(const ReportContent& content) {
  if (!has_colours(content)) return "Each dot is a node.";
  return content.data.targets.kind == TargetKind::kValue ? "Darker is a higher predicted value."
                                                         : "Colour is the most probable class.";
}

}  // namespace

std::string agreement_card(const ReportContent& content, const Judged& judged) {
  const Targets& targets = content.data.targets;
  if (targets.kind != TargetKind::kValue) return {};
  Numbers known;
  std::ranges::copy_if(judged.examples, std::back_inserter(known), [&](std::int32_t example) {
    return !std::isnan(targets.values.row(example)[0]);
  });
  if (known.empty()) return {};
  std::vector<Point> points;
  for (const std::int32_t example : sample(known)) {
    points.push_back({targets.values.row(example)[0], content.predictions.row(example)[0]});
  }
  const Task task = content.data.task();
  return card("Predicted against true values", agreement_chart(points),
              fmt::format("Target {} on the {} {}s.{}", escape(name_or_number(targets.names, 0)),
                          judged.part, example_noun(task),
                          sample_note(points.size(), std::ssize(known), task)));
}

std::string embeddings_card(const ReportContent& content) {
  const Dataset& data = content.data;
  const bool averages =
      output::has_row_per_node(content.embeddings, data) && data.task() == Task::kGraph;
  const Matrix means =
      averages ? mean_per_graph(content.embeddings, std::get<Graphs>(data.examples)) : Matrix();
  const Matrix& rows = averages ? means : content.embeddings;
  const Numbers shown = sample(count_to(rows.rows));
  const std::string picture =
      dot_picture(principal_components(rows, shown), dots_for(content, shown), {});
  return card(
      "Embeddings", picture + colour_keys(content),
      fmt::format(
          "The first two principal components of {} dimensions{}. {}{}", rows.columns,
          averages ? ", averaged over each graph" : "", colour_note(content),
          sample_note(shown.size(), rows.rows, has_colours(content) ? data.task() : Task::kNode)));
}

std::string graph_card(const ReportContent& content) {
  const Graph& graph = content.data.graph;
  const Task task = content.data.task();
  if (task == Task::kGraph || task == Task::kSample || graph.nodes > kMaxDrawnNodes ||
      graph.sources.empty()) {
    return {};
  }
  const SparseMatrix links =
      normalized_adjacency(graph, {.norm = Norm::kNone, .self_loops = SelfLoops::kNone});
  std::vector<Edge> edges;
  for (std::int32_t node = 0; node < graph.nodes; ++node) {
    for (std::int64_t entry = links.offsets[node]; entry < links.offsets[node + 1]; ++entry) {
      if (links.indices[entry] < node) edges.emplace_back(node, links.indices[entry]);
    }
  }
  if (edges.size() > kMaxDrawnEdges) return {};

  std::vector<Dot> dots = dots_for(content, count_to(graph.nodes));
  for (const std::int32_t node : content.split.train) dots[node].ringed = true;
  return card("Graph",
              dot_picture(spring_layout(graph.nodes, edges), dots, edges) + colour_keys(content),
              fmt::format("{} {}", colour_note(content),
                          task == Task::kLink ? "Held-out links are not drawn."
                                              : "Training nodes have a ring."));
}

}  // namespace gcn::report
