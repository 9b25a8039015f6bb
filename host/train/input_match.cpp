#include "host/train/input_match.hpp"

#include <algorithm>
#include <unordered_map>

#include "host/data/names.hpp"
#include "host/data/reject.hpp"

namespace gcn {
namespace {

constexpr std::int64_t kUnknownCategory = -1;

/// The names of the data's inputs, and how many there are.
struct Inputs {
  const std::vector<std::string>& names;
  std::int64_t count;
  std::string_view noun;
};

void check_kind(const Model& model, const Dataset& data) {
  constexpr std::array<std::string_view, 4> kByTask = {"nodes", "whole graphs", "samples", "links"};
  // The nodes of one graph have embeddings under a model of either.
  const auto on_one_graph = [](Task task) { return task == Task::kLink ? Task::kNode : task; };
  if (on_one_graph(model.task) != on_one_graph(data.task())) {
    reject("the model predicts {}; this data is about {}", kByTask[static_cast<int>(model.task)],
           kByTask[static_cast<int>(data.task())]);
  }
  if (model.task != Task::kSample &&
      model.featureless != std::holds_alternative<NoFeatures>(data.features)) {
    reject("{}", model.featureless ? "the model was trained without features; this data has some"
                                   : "the model needs features; this data has none");
  }
}

/// For each of the data's inputs, the model's.
std::vector<std::int64_t> match_by_name(const Model& model, std::int64_t known, const Dataset& data,
                                        const Inputs& inputs) {
  std::unordered_map<std::string, std::int64_t> unmatched;
  for (std::int64_t row = 0; row < known; ++row) {
    const std::string name = name_or_number(model.input_names, row);
    if (!unmatched.emplace(name, row).second) {
      reject(
          "the model has two inputs named '{}', so they must come in the order that it was trained "
          "on",
          name);
    }
  }
  std::vector<std::int64_t> rows;
  for (std::int64_t column = 0; column < inputs.count; ++column) {
    const std::string name = name_or_number(inputs.names, column);
    const auto match = unmatched.extract(name);
    if (!match && model.featureless) {
      reject("node '{}' is new, and a model trained without features knows only its own nodes",
             name);
    }
    if (!match && column >= data.category_features)
      reject("{} '{}' is repeated or unknown to the model", inputs.noun, name);
    rows.push_back(match ? match.mapped() : kUnknownCategory);
  }
  for (std::int64_t row = model.category_features; !model.featureless && row < known; ++row) {
    if (unmatched.contains(model.input_names[row])) {
      reject("the model needs {} '{}', which this data lacks", inputs.noun, model.input_names[row]);
    }
  }
  if (std::ranges::count(rows, kUnknownCategory) == data.category_features &&
      data.category_features > 0) {
    reject("the model knows none of this data's categories, such as '{}'",
           name_or_number(inputs.names, 0));
  }
  return rows;
}

/// `values` has `parts` runs of `known` rows.
void pick_rows(std::vector<float>& values, std::span<const std::int64_t> rows, std::int64_t known,
               int parts, float otherwise) {
  const std::int64_t width = std::ssize(values) / parts / known;
  std::vector<float> picked;
  for (auto part = values.begin(); part != values.end(); part += known * width) {
    for (const std::int64_t row : rows) {
      if (row == kUnknownCategory) {
        picked.resize(picked.size() + width, otherwise);
      } else {
        picked.insert(picked.end(), part + row * width, part + (row + 1) * width);
      }
    }
  }
  values = std::move(picked);
}

}  // namespace

Model with_inputs_of(const Dataset& data, Model model, const Architecture& architecture) {
  check_kind(model, data);
  const bool of_samples = model.task == Task::kSample;
  const bool are_nodes = of_samples || model.featureless;
  const Inputs inputs = are_nodes ? Inputs{data.node_ids, data.graph.nodes, "node"}
                                  : Inputs{data.feature_names, data.input_width(), "feature"};
  const std::int64_t known =
      of_samples ? std::ssize(model.input_names) : architecture.layers.front().inputs;
  const bool by_position =
      !model.featureless && (inputs.names.empty() || model.input_names.empty());
  if (by_position && inputs.count != known)
    reject("the model needs {} {}s; this data has {}", known, inputs.noun, inputs.count);
  if (by_position || (inputs.names == model.input_names && inputs.count == known)) return model;

  const std::vector<std::int64_t> rows = match_by_name(model, known, data, inputs);
  if (!of_samples || architecture.flattens()) {
    const int index = of_samples ? architecture.node_layers : 0;
    Matrix& weight = model.layers[index].weight;
    pick_rows(weight.values, rows, known, architecture.layers[index].terms, 0);
    weight.rows = std::ssize(weight.values) / weight.columns;
  }
  pick_rows(model.feature_scaling.center, rows, known, 1, 0);
  pick_rows(model.feature_scaling.spread, rows, known, 1, 1);
  model.input_names = inputs.names;
  model.category_features = data.category_features;
  return model;
}

std::vector<const Support*> supports_for(const Model& model, const Dataset& data) {
  std::vector<const Support*> supports;
  std::vector<std::string> names;
  for (const Support& support : data.supports) {
    supports.push_back(&support);
    if (!support.name.empty()) names.push_back(support.name);
  }
  const std::vector<std::string>& needed = model.support_names;
  if (!needed.empty() && !names.empty() && names != needed) {
    for (std::size_t index = 0; index < needed.size(); ++index) {
      const auto rest = supports.begin() + static_cast<std::ptrdiff_t>(index);
      const auto match = std::ranges::find(rest, supports.end(), needed[index], &Support::name);
      if (match == supports.end())
        reject("the model needs support '{}', which this data lacks", needed[index]);
      std::iter_swap(rest, match);
    }
  }
  if (std::ssize(supports) != model.options.model.supports) {
    reject("the model has {} supports; this data has {}", model.options.model.supports,
           supports.size());
  }
  return supports;
}

}  // namespace gcn
