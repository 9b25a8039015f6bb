#include "host/train/training_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "gcn/error.hpp"
#include "host/backend/executable.hpp"
#include "host/data/names.hpp"
#include "host/data/validate.hpp"
#include "host/train/input_match.hpp"
#include "host/train/profile.hpp"

namespace gcn {
namespace {

const char* name_of(Schedule schedule) {
  switch (schedule) {
    case Schedule::kGraph:
      return "graph";
    case Schedule::kResident:
      return "resident";
    case Schedule::kBaseline:
      return "baseline";
    default:
      return "threads";
  }
}

/// Checks all the input but the split.
Architecture architecture_of(const Dataset& data, const Options& options,
                             const std::vector<RunOptions>& runs) {
  if (runs.empty()) throw InputError("there are no runs to train");
  for (const RunOptions& run : runs) validate(run);
  validate_inputs(data, options);
  validate_targets(data);
  validate_class_weights(options.class_weights, data);

  ModelOptions model = options.model;
  model.supports = static_cast<int>(data.supports.size());
  Architecture result(model,
                      {data.task(), data.input_width(), data.targets.outputs(), data.graph.nodes});
  for (const RunOptions& run : runs) {
    result.drops_input |= run.input_dropout > 0;
    result.drops_hidden |= run.dropout > 0;
  }
  return result;
}

Split split_of(const Dataset& data, const Fold& fold) {
  if (fold.split != nullptr) return *fold.split;
  return data.split.empty() && data.task() != Task::kLink ? stratified_split(data.targets)
                                                          : data.split;
}

/// What a model keeps of its data, so that it can be matched with other data.
Model described_by(const Dataset& data) {
  const bool of_samples = data.task() == Task::kSample;
  const bool featureless = !of_samples && std::holds_alternative<NoFeatures>(data.features);
  Model model{.target = data.targets.kind,
              .output_names = data.targets.names,
              .input_names = featureless ? data.node_ids : data.feature_names,
              .featureless = featureless,
              .task = data.task(),
              .category_features = data.category_features};
  if (of_samples) {
    model.input_names.resize(data.graph.nodes);
    for (std::int64_t node = 0; node < data.graph.nodes; ++node)
      model.input_names[node] = name_or_number(data.node_ids, node);
  }
  if (std::ranges::none_of(data.supports, &std::string::empty, &Support::name)) {
    for (const Support& support : data.supports) model.support_names.push_back(support.name);
  }
  return model;
}

Summary summarize(const NetworkPlan& network, const NetworkInput& input) {
  const Footprint size(network.plan);
  Summary summary{.nodes = input.data.graph.nodes,
                  .entries = network.entries,
                  .widths = {input.data.input_width()},
                  .parameters = input.architecture.parameters(),
                  .schedule = name_of(network.plan.target.schedule),
                  .concurrent_runs = 1,
                  .barriers_per_epoch = network.plan.programs[network.round].phase_count(),
                  .device_bytes = size.during_step(1),
                  .setup_bytes = size.setup};
  for (const LayerShape& layer : network.shapes) summary.widths.push_back(layer.outputs);
  summary.stages = describe_program(network.plan, network.step);
  return summary;
}

}  // namespace

TrainingJob::TrainingJob(const Dataset& data, const Options& options,
                         std::vector<RunOptions> all_runs, const Device& device, const Fold& fold)
    : runs(std::move(all_runs)),
      architecture(architecture_of(data, options, runs)),
      tuning(device.options().tuning),
      targets(data.targets),
      split(split_of(data, fold)),
      blank_model(described_by(data)) {
  validate_split(data, split);
  if (architecture.reads_out() && options.model.readout == Readout::kSum) {
    const std::int64_t graphs = data.task() == Task::kGraph ? data.example_count() : 1;
    summed_rows = static_cast<float>(data.graph.nodes) / static_cast<float>(graphs);
  }
  if (const auto* listed = std::get_if<Pairs>(&data.examples)) pairs = *listed;

  features = std::make_unique<ScaledFeatures>(data, architecture, split.train);
  blank_model.options = options;
  blank_model.options.model = architecture.options;
  blank_model.options.model.scale = features->scale();
  blank_model.feature_scaling = features->scaling();
  if (targets.kind == TargetKind::kValue) {
    blank_model.target_scaling = fit_target_scaling(targets.values, split.train);
  }

  const NetworkInput input{data, supports_for(blank_model, data), options.graph, *features,
                           architecture};
  plan = plan_training(device.backend(), input,
                       {data, blank_model.target_scaling, split, options.class_weights},
                       std::ranges::max(runs, {}, &RunOptions::epochs).epochs,
                       static_cast<int>(runs.size()) * fold.count);
  summary = summarize(plan, input);
}

Model TrainingJob::model_with(const RunOptions& run, std::vector<Layer> layers) const {
  Model model = blank_model;
  model.options.run = run;
  model.layers = std::move(layers);
  return model;
}

std::vector<Layer> TrainingJob::random_layers(std::uint64_t seed) const {
  constexpr int kBeforeTraining = -1;
  std::vector<Layer> layers;
  for (int index = 0; index < architecture.layer_count(); ++index) {
    const LayerShape& shape = architecture.layers[index];
    Matrix weight = Matrix::zeros(shape.weight_rows(), shape.outputs);
    // Or a sum readout would start the outputs far too large, and training would go on undoing
    // that.
    const float inflation = index == architecture.node_layers ? summed_rows : 1;
    const float step =
        std::sqrt(6 / static_cast<float>(weight.rows + weight.columns)) * 0x1p-31F / inflation;
    const std::uint32_t stream = stream_key(seed, kBeforeTraining, index);
    for (std::int32_t row = 0; row < weight.rows; ++row) {
      for (std::int32_t column = 0; column < weight.columns; ++column) {
        const std::uint32_t draw = scramble(element_key(node_key(row), column) ^ stream);
        weight.row(row)[column] = static_cast<float>(static_cast<std::int32_t>(draw)) * step;
      }
    }
    Layer& layer = layers.emplace_back(Layer{std::move(weight)});
    for (std::size_t part = 0; part < kLayerVectors.size(); ++part) {
      const auto vector = kLayerVectors[part];
      const bool multiplies = vector == &Layer::gain || vector == &Layer::variance;
      if (shape.vectors()[part]) (layer.*vector).assign(shape.outputs, multiplies ? 1 : 0);
    }
  }
  return layers;
}

void TrainingJob::validate_start(const FitOptions& how, int run_count) const {
  if (how.initial_layers) architecture.validate(*how.initial_layers, "the initial weights");
  if (!how.resume) return;
  if (run_count > 1) throw InputError("a checkpoint continues one run, not several");
  const Checkpoint& from = *how.resume;
  architecture.validate(from.model.layers, "the checkpoint's weights");
  architecture.validate(from.first_moments, "the checkpoint's first moments");
  architecture.validate(from.second_moments, "the checkpoint's second moments");
  architecture.validate(from.best_layers, "the checkpoint's best weights");
  const std::int64_t epoch = std::ssize(from.history) - 1;
  if (from.best_epoch < 0 || from.best_epoch > epoch || epoch > runs.front().epochs) {
    throw InputError(
        fmt::format("the checkpoint is at epoch {} (best {}), but the run has {} epochs", epoch,
                    from.best_epoch, runs.front().epochs));
  }
}

}  // namespace gcn
