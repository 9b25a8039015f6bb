#include <fmt/core.h>

#include "gcn/error.hpp"
#include "gcn/io/model_file.hpp"
#include "gcn/io/results.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/embedding_layer.hpp"
#include "host/cli/inputs.hpp"
#include "host/cli/pyg_model.hpp"
#include "host/cli/usage_checks.hpp"

namespace gcn::cli {
namespace {

void write_predictions(const Settings& settings, const Model& model, const Inputs& inputs,
                       Console& console) {
  const Dataset& data = inputs.data;
  if (model.task != Task::kLink) {
    save_predictions(settings.out, model, data, predict(model, data, inputs.device),
                     settings.overwrite);
    return console.fact("Predictions", settings.out.string());
  }
  const std::vector<Link> links = missing_links(model, data, settings.top_links, inputs.device);
  save_links(settings.out, data, links, settings.overwrite);
  console.fact("Predictions", fmt::format("{}: the likeliest {}", settings.out.string(),
                                          counted(std::ssize(links), "missing link")));
}

}  // namespace

void run_predict(const Settings& settings, Console& console) {
  const bool embeds = !settings.embeddings.empty();
  check_writable(settings.out, settings.overwrite);
  if (embeds) check_writable(settings.embeddings, settings.overwrite);
  Model model = load_model(settings.model);
  check_suits(settings, model.task);
  const bool from_pyg = holds_pyg_weights(settings.model);
  Settings reading = settings;
  reading.task = model.task;
  if (from_pyg) {
    complete_pyg_model(model, settings, console);
    reading.load.target.reset();  // It is about the model, whatever labels the data has.
  } else {
    refuse_pyg_options(settings);
  }
  const int layer = settings.layer.value_or(default_embedding_layer(model));
  if (layer >= std::ssize(model.layers)) {
    throw InputError(fmt::format("there is no layer {}: the model has layers 0 to {}", layer,
                                 model.layers.size() - 1));
  }
  Inputs inputs = read_inputs(reading, open_device(settings, console), console);
  if (from_pyg) adapt_to_pyg(inputs.data, model, settings);
  const Dataset& data = inputs.data;
  JsonObject json = introduce(inputs, console);

  write_predictions(settings, model, inputs, console);
  json.set("task", std::string(name_of(model.task))).set("predictions", settings.out.string());
  if (embeds) {
    const Matrix embeddings = embed(model, data, layer, inputs.device);
    save_embeddings(settings.embeddings, data, embeddings, settings.overwrite);
    console.fact("Embeddings",
                 fmt::format("{}: layer {}, {} rows of {} columns", settings.embeddings.string(),
                             layer, embeddings.rows, embeddings.columns));
    json.set("embeddings", settings.embeddings.string()).set("layer", layer);
  }
  console.json(json);
}

}  // namespace gcn::cli
