#include "host/train/predictions.hpp"

#include <algorithm>
#include <numeric>

#include "host/data/reject.hpp"
#include "host/data/validate.hpp"
#include "host/train/input_match.hpp"
#include "host/train/placed_network.hpp"
#include "kernels/stage/exponential.hpp"

namespace gcn {
namespace {

Matrix link_probabilities(const Matrix& embeddings, const Pairs& pairs) {
  Matrix probabilities = Matrix::zeros(std::ssize(pairs.sources), 1);
  for (std::int64_t pair = 0; pair < probabilities.rows; ++pair) {
    const std::span<const float> source = embeddings.row(pairs.sources[pair]);
    probabilities.values[pair] = sigmoid(static_cast<float>(std::inner_product(
        source.begin(), source.end(), embeddings.row(pairs.targets[pair]).begin(), 0.0, std::plus(),
        std::multiplies<double>())));
  }
  return probabilities;
}

void to_probabilities(std::span<float> logits) {
  const float peak = std::ranges::max(logits);
  for (float& value : logits) value = exponential(value - peak).value;
  const auto total = static_cast<float>(std::reduce(logits.begin(), logits.end(), 0.0));
  for (float& value : logits) value /= total;
}

}  // namespace

Matrix predictions_from(Matrix outputs, const Model& model, const Pairs& pairs) {
  if (model.task == Task::kLink) return link_probabilities(outputs, pairs);
  const ColumnScaling& scaling = model.target_scaling;
  for (std::int64_t example = 0; example < outputs.rows; ++example) {
    const std::span<float> row = outputs.row(example);
    if (model.target == TargetKind::kClass) {
      to_probabilities(row);
    } else if (model.target == TargetKind::kMultilabel) {
      for (float& value : row) value = sigmoid(value);
    }
    for (std::size_t i = 0; i < scaling.spread.size(); ++i) row[i] *= scaling.spread[i];
    for (std::size_t i = 0; i < scaling.center.size(); ++i) row[i] += scaling.center[i];
  }
  return outputs;
}

Matrix embed(const Model& model, const Dataset& data, int layer, const Device& device) {
  const Architecture as_trained(model);
  if (layer < 0 || layer >= as_trained.layer_count()) {
    reject("there is no layer {}: the model has {}, counted from 0", layer, model.layers.size());
  }
  validate_inputs(data, model.options);
  const Model matched = with_inputs_of(data, model, as_trained);
  Architecture architecture(matched);
  const ScaledFeatures features(data, architecture, matched.feature_scaling);
  architecture.layers.resize(layer + 1);
  if (model.task == Task::kSample && !architecture.reads_out() &&
      data.graph.nodes * architecture.layers.back().outputs > kMaxNodes) {
    reject("a sample's embeddings are over {} values", kMaxNodes);
  }

  const NetworkInput input{data, supports_for(model, data), model.options.graph, features,
                           architecture};
  const PlacedNetwork network(device, plan_inference(device.backend(), input), 1);
  network.write_layers(0, &Adam::weights, matched.layers);
  return network.outputs(0);
}

Matrix predict(const Model& model, const Dataset& data, const Device& device) {
  const auto* pairs = std::get_if<Pairs>(&data.examples);
  if ((model.task == Task::kLink) != (pairs != nullptr)) {
    reject("{}", pairs != nullptr ? "only a model of links predicts pairs"
                                  : "a model of links predicts pairs, and this data lists none");
  }
  const Pairs none;
  return predictions_from(embed(model, data, static_cast<int>(model.layers.size()) - 1, device),
                          model, pairs != nullptr ? *pairs : none);
}

}  // namespace gcn
