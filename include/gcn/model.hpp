// A trained model, and applying it to a graph.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "gcn/dataset.hpp"
#include "gcn/device.hpp"
#include "gcn/options.hpp"

#pragma GCC visibility push(default)
namespace gcn {

struct Layer {
  Matrix weight;            ///< (Terms x inputs) x outputs.
  std::vector<float> bias;  ///< One per output, or empty.

  std::vector<float> gain;      ///< Likewise; for a normalised layer.
  std::vector<float> mean;      ///< Likewise; batch normalisation's running statistic.
  std::vector<float> variance;  ///< Likewise.

  bool operator==(const Layer&) const = default;
};

/// All that a layer has besides its weights.
inline constexpr std::array kLayerVectors = {&Layer::bias, &Layer::gain, &Layer::mean,
                                             &Layer::variance};

/// Column c becomes `(x - center[c]) / spread[c]`. An empty vector leaves that part out.
struct ColumnScaling {
  std::vector<float> center;
  std::vector<float> spread;

  bool operator==(const ColumnScaling&) const = default;
};

struct Model {
  Options options;  ///< As trained; `model.scale` is never kAuto.
  std::vector<Layer> layers;
  ColumnScaling feature_scaling;  ///< For Scale::kStandard.
  TargetKind target = TargetKind::kClass;
  ColumnScaling target_scaling;  ///< For TargetKind::kValue, which trains on standardised values.
  std::vector<std::string> output_names;
  /// What each input of the first layer stands for: a feature's name or, if `featureless` or
  /// for samples, a node's id. Empty if they have no names.
  std::vector<std::string> input_names;
  bool featureless = false;
  Task task = Task::kNode;
  std::vector<std::string> support_names;  ///< One per support, or empty.
  std::int64_t category_features = 0;      ///< As in the data that it was trained on.

  std::int64_t parameters() const;
  bool operator==(const Model&) const = default;
};

/// Throws InputError unless the layers are finite, and they, the options, the names and the scaling
/// fit together.
void validate(const Model& model);

/// A row per example: probabilities, or values in the targets' own units. Features are matched by
/// name where both sides have names, else by position; a featureless model matches node ids.
/// Throws InputError for what does not match.
Matrix predict(const Model& model, const Dataset& data, const Device& device = Device());

/// The output of layer `layer` (from 0), after its activation. The last layer gives logits,
/// or a link model's embeddings. There is a row per node before the readout, and per example
/// after it. For samples, each sample's nodes are side by side in one row.
Matrix embed(const Model& model, const Dataset& data, int layer, const Device& device = Device());

}  // namespace gcn
#pragma GCC visibility pop
