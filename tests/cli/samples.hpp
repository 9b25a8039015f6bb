// The values that the files in data/ were saved from. None may change: they show that files of each
// format version still open.
#pragma once

#include <limits>

#include "gcn/trainer.hpp"

namespace gcn::test {

/// The path a - b - c.
inline Dataset sample_data() {
  return {.name = "path",
          .graph = {3, {0, 1}, {1, 2}},
          .features = Matrix{3, 2, {1, 3, 2, 5, 4, 9}},
          .targets = {.classes = {0, 1, 1}, .names = {"=1+1", "<script>"}},
          .split = {{0}, {1}, {2}},
          .node_ids = {"a", "b", "c"},
          .feature_names = {"größe", "a \"b\""}};
}

/// No option has its default, and the numbers are awkward to write as text.
inline Model sample_model() {
  constexpr float kTiny = std::numeric_limits<float>::denorm_min();
  return {.options = {.graph = {Norm::kRow, SelfLoops::kFill, true, Repeats::kSum},
                      .model = {{2}, Activation::kIdentity, true, Scale::kStandard},
                      .run = {0.1F, 0.3F, 1.0F / 3, 5e-4F, 7, 3, StopRule::kAboveRecentMean,
                              std::numeric_limits<std::uint64_t>::max()},
                      .class_weights = {0.7F, std::numeric_limits<float>::max()}},
          .layers = {{{2, 2, {1, 0, 0, -1}}, {0.5F, kTiny}}, {{2, 2, {1, 0, 0, 2}}, {-0.0F, 1}}},
          .feature_scaling = {{kTiny, 1}, {1, 2}},
          .output_names = sample_data().targets.names,
          .input_names = sample_data().feature_names};
}

/// The graphs a - b and c, with two supports.
inline Dataset sample_data_v2() {
  Dataset data = sample_data();
  data.graph = {3, {0}, {1}};
  data.examples = Graphs{{0, 2, 3}};
  data.targets.classes = {0, 1};
  data.split = {{0}, {1}};
  data.supports = {{"bond", data.graph},
                   {"self", SparseMatrix{3, 3, {0, 1, 2, 3}, {0, 1, 2}, {1, 1, 1}}}};
  return data;
}

/// All that version 2 adds.
inline Model sample_model_v2() {
  return {
      .options = {.model = {.hidden = {2, 2},
                            .activation = Activation::kTanh,
                            .scale = Scale::kNone,
                            .dense_first = 1,
                            .dense_last = 1,
                            .residual = true,
                            .normalization = Normalization::kBatch,
                            .readout = Readout::kMax,
                            .supports = 2}},
      .layers = {{{2, 2, {0.5F, 0, 0, -0.25F}}, {0.1F, 0.2F}, {1, 2}, {1, -1}, {4, 16}},
                 {{4, 2, {1, 0, 0, 1, 0, -1, 0.5F, 0}}, {0, -0.1F}, {0.5F, 1}, {0.2F, 0}, {1, 4}},
                 {{2, 2, {1, 0, 0, 2}}, {0, 1}}},
      .output_names = sample_data().targets.names,
      .input_names = sample_data().feature_names,
      .task = Task::kGraph,
      .support_names = {"bond", "self"},
      .category_features = 1};
}

inline Checkpoint sample_checkpoint(const Model& model = sample_model()) {
  const auto layers_times = [&](float factor) {
    std::vector<Layer> layers = model.layers;
    for (Layer& layer : layers) layer.weight.values[0] *= factor;
    return layers;
  };
  return {model,
          layers_times(0.1F),
          layers_times(0.01F),
          layers_times(0.9F),
          1,
          {{0, 0.7F, 0.5F, 0.01F}, {0.69F, 0.6F, 1, 0.02F}, {0.59F}}};
}

}  // namespace gcn::test
