#include "host/cli/pyg_model.hpp"

#include <fmt/core.h>

#include "gcn/error.hpp"
#include "gcn/io/names.hpp"
#include "host/cli/option_table.hpp"

namespace gcn::cli {
namespace {

// Of a node's repeated loops, PyG's add_remaining_self_loops keeps the last.
void keep_last_loops(Graph& graph) {
  std::vector<std::size_t> last_loop(graph.nodes);
  for (std::size_t edge = 0; edge < graph.sources.size(); ++edge) {
    if (graph.sources[edge] == graph.targets[edge]) last_loop[graph.sources[edge]] = edge;
  }
  Graph kept{graph.nodes};
  for (std::size_t edge = 0; edge < graph.sources.size(); ++edge) {
    const std::int32_t source = graph.sources[edge];
    if (source == graph.targets[edge] && last_loop[source] != edge) continue;
    kept.sources.push_back(source);
    kept.targets.push_back(graph.targets[edge]);
    if (!graph.weights.empty()) kept.weights.push_back(graph.weights[edge]);
  }
  graph = std::move(kept);
}

}  // namespace

void refuse_pyg_options(const Settings& settings) {
  for (const auto& [option, value] : settings.given) {
    if (option->group != kPygGroup) continue;
    throw UsageError(fmt::format(
        "{} is for weights from PyG; this model holds the options that it was trained with",
        option->name));
  }
}

void complete_pyg_model(Model& model, const Settings& settings, Console& console) {
  model.options = with_given_options(model.options, settings);
  model.target = settings.load.target.value_or(model.target);
  const Options& options = model.options;
  if (options.model.scale != Scale::kNone && options.model.scale != Scale::kRow) {
    throw UsageError("--scale: weights from PyG hold no means or deviations, so give none or row");
  }
  console.message("note",
                  fmt::format("weights from PyG do not say how they were trained; they run with "
                              "--activation {} --scale {} --norm {} --self-loops {} --target {}",
                              name_of(options.model.activation), name_of(options.model.scale),
                              name_of(options.graph.norm), name_of(options.graph.self_loops),
                              name_of(model.target)));
}

void adapt_to_pyg(Dataset& data, const Model& model, const Settings& settings) {
  if (!settings.has("--directed") && !settings.has("--undirected")) {
    const DataFacts facts = inspect(data);
    if (facts.reciprocal < facts.edges) {
      throw InputError(
          fmt::format("{} of the {} edges are listed in one direction only. Give --undirected if "
                      "the model saw both directions, "
                      "as with PyG's own data sets, or --directed to take them as listed",
                      count_text(facts.edges - facts.reciprocal), count_text(facts.edges)));
    }
  }
  if (model.options.graph.self_loops == SelfLoops::kFill) keep_last_loops(data.graph);
}

}  // namespace gcn::cli
