#include "host/data/architecture.hpp"

#include <algorithm>
#include <cmath>

#include "host/data/reject.hpp"
#include "host/data/validate.hpp"

namespace gcn {
namespace {

constexpr std::array<std::string_view, kLayerVectors.size()> kVectorNames = {"biases", "gains",
                                                                             "means", "variances"};

bool has_readout(Task task) { return task == Task::kGraph || task == Task::kSample; }

void validate_filter(const ModelOptions& model) {
  if (model.supports < 0 || model.supports > kMaxSupports) {
    reject("there are {} supports; the limit is {}", model.supports, kMaxSupports);
  }
  if (model.filter != Filter::kChebyshev) return;
  if (model.supports > 0) reject("the Chebyshev filter cannot be used with supports");
  if (model.degree < 1 || model.degree > kMaxDegree) {
    reject("the degree is {}; it must be 1 to {}", model.degree, kMaxDegree);
  }
  if (model.largest_eigenvalue != 0 &&
      (!std::isnormal(model.largest_eigenvalue) || model.largest_eigenvalue < 0)) {
    reject("the largest eigenvalue is {}; it must be positive", model.largest_eigenvalue);
  }
}

/// The width of each layer's output.
std::vector<std::int64_t> output_widths(const ModelOptions& model, const Dimensions& sizes) {
  std::vector<std::int64_t> widths = model.hidden;
  for (const std::int64_t width : widths) validate_width(width, "a hidden width");
  if (sizes.task != Task::kLink) {
    validate_width(sizes.outputs, "the number of classes or targets");
    widths.push_back(sizes.outputs);
  }
  const std::int64_t count = std::ssize(widths);
  if (count == 0) reject("a model of links needs a hidden width, which is that of its embeddings");
  if (count > kMaxLayers) reject("the model has {} layers; the limit is {}", count, kMaxLayers);
  for (const int dense : {model.dense_first, model.dense_last}) {
    if (dense < 0 || dense > count)
      reject("{} of the model's {} layers cannot be dense", dense, count);
  }
  return widths;
}

ModelOptions options_shown_by(const Model& model) {
  if (model.layers.empty()) reject("the model has no layers");
  ModelOptions options = model.options.model;
  options.bias = !model.layers.front().bias.empty();
  options.hidden.clear();
  for (const Layer& layer : model.layers) options.hidden.push_back(layer.weight.columns);
  if (model.task != Task::kLink) options.hidden.pop_back();
  return options;
}

Dimensions dimensions_of(const Model& model) {
  const Dimensions sizes{model.task, 1,
                         model.layers.empty() ? 0 : model.layers.back().weight.columns,
                         std::ssize(model.input_names)};
  if (model.task == Task::kSample) return sizes;
  const int terms = Architecture(options_shown_by(model), sizes).layers.front().terms;
  return {sizes.task, model.layers.front().weight.rows / terms, sizes.outputs};
}

void validate_scaling(const ColumnScaling& scaling, std::int64_t width, std::string_view what) {
  for (const std::vector<float>* part : {&scaling.center, &scaling.spread}) {
    if (!part->empty() && std::ssize(*part) != width) {
      reject("the model scales {} {}, but has {} of them", part->size(), what, width);
    }
    if (find_non_finite(*part) >= 0) reject("the model's scaling of its {} is not finite", what);
  }
}

void validate_names(const std::vector<std::string>& names, std::int64_t count,
                    std::string_view what) {
  if (!names.empty() && std::ssize(names) != count) {
    reject("the model names {} {}, but has {}", names.size(), what, count);
  }
}

}  // namespace

Architecture::Architecture(ModelOptions model, const Dimensions& sizes)
    : options(std::move(model)) {
  validate_filter(options);
  const std::vector<std::int64_t> widths = output_widths(options, sizes);
  const int count = static_cast<int>(widths.size());
  const int first_of_head = count - std::max(options.dense_last, has_readout(sizes.task) ? 1 : 0);
  node_layers = has_readout(sizes.task) ? first_of_head : count;
  const bool joins_nodes = has_readout(sizes.task) && options.readout == Readout::kFlatten;
  if (joins_nodes && sizes.task != Task::kSample)
    reject("the flatten readout needs samples, which all have the same nodes");

  for (int index = 0; index < count; ++index) {
    LayerShape layer{LayerKind::kDense, index == 0 ? sizes.inputs : widths[index - 1],
                     widths[index]};
    if (index == node_layers && joins_nodes) {
      layer.inputs *= sizes.nodes;
      validate_width(layer.inputs, "the flattened width, nodes times channels,");
    }
    if (index >= options.dense_first && index < first_of_head) {
      layer.kind = options.filter == Filter::kChebyshev ? LayerKind::kChebyshev : LayerKind::kSum;
      layer.terms = options.terms();
    }
    if (layer.inputs < 1 || layer.inputs > kMaxNodes / layer.terms) {
      reject("{} terms of {} inputs are not 1 to {} rows of weights", layer.terms, layer.inputs,
             kMaxNodes);
    }
    layer.is_hidden = index + 1 < count;
    layer.bias = options.bias;
    layer.residual =
        options.residual && layer.is_hidden && index > 0 && layer.inputs == layer.outputs;
    if (layer.is_hidden) layer.normalization = options.normalization;
    layers.push_back(layer);
  }
}

Architecture::Architecture(const Model& model)
    : Architecture(options_shown_by(model), dimensions_of(model)) {
  validate(model.layers, "the model's weights");
  for (const Layer& layer : model.layers) {
    if (std::ranges::any_of(layer.variance, [](float value) { return value < 0; }))
      reject("the model has a negative variance");
  }
  const std::int64_t inputs =
      model.task == Task::kSample ? std::ssize(model.input_names) : layers.front().inputs;
  if (inputs == 0) reject("a model of samples must name its nodes");
  validate_scaling(model.feature_scaling, inputs, "features");
  validate_scaling(model.target_scaling, layers.back().outputs, "targets");
  validate_names(model.input_names, inputs, "inputs");
  validate_names(model.support_names, options.supports, "supports");
  if (model.category_features < 0 || model.category_features > inputs) {
    reject("{} of the model's {} inputs cannot be categories", model.category_features, inputs);
  }
}

std::int64_t Architecture::parameters() const {
  std::int64_t count = 0;
  for (const LayerShape& layer : layers) {
    const int vectors =
        (layer.bias ? 1 : 0) + (layer.normalization == Normalization::kNone ? 0 : 1);
    count += (layer.weight_rows() + vectors) * layer.outputs;
  }
  return count;
}

void Architecture::validate(std::span<const Layer> given, std::string_view what) const {
  if (given.size() != layers.size()) {
    reject("{} have {} layers, but the model has {}", what, given.size(), layers.size());
  }
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const Matrix& weight = given[i].weight;
    validate_shape(weight, "a weight matrix");
    if (weight.rows != layers[i].weight_rows() || weight.columns != layers[i].outputs) {
      reject("{} are {} x {} in layer {}, which needs {} x {}", what, weight.rows, weight.columns,
             i, layers[i].weight_rows(), layers[i].outputs);
    }
    bool is_finite = find_non_finite(weight.values) < 0;
    for (std::size_t part = 0; part < kLayerVectors.size(); ++part) {
      const std::vector<float>& values = given[i].*kLayerVectors[part];
      const std::int64_t needed = layers[i].vectors()[part] ? weight.columns : 0;
      if (std::ssize(values) != needed) {
        reject("{} have {} {} in layer {}, which needs {}", what, values.size(), kVectorNames[part],
               i, needed);
      }
      is_finite = is_finite && find_non_finite(values) < 0;
    }
    if (!is_finite) reject("{} are not finite in layer {}", what, i);
  }
}

std::int64_t Model::parameters() const {
  std::int64_t count = 0;
  for (const Layer& layer : layers) {
    count += std::ssize(layer.weight.values) + std::ssize(layer.bias) + std::ssize(layer.gain);
  }
  return count;
}

void validate(const Model& model) {
  const Architecture architecture(model);
  if (architecture.options.bias != model.options.model.bias)
    reject("the model's biases are not those that its options describe");
  if (architecture.options.hidden != model.options.model.hidden)
    reject("the model's layers are not as wide as its options say");
  validate_names(model.output_names,
                 model.task == Task::kLink ? 1 : architecture.layers.back().outputs, "outputs");
}

}  // namespace gcn
