#include "host/train/placed_network.hpp"

#include <algorithm>
#include <cmath>

#include "gcn/error.hpp"

namespace gcn {

PlacedNetwork::PlacedNetwork(const Device& device, NetworkPlan plan, int models)
    : layout_(std::move(plan)), executable_(device, std::move(layout_.plan), models) {}

void PlacedNetwork::write_layers(int model, LayerPart part, std::span<const Layer> layers) const {
  for (std::size_t i = 0; i < layout_.layers.size(); ++i) {
    const LayerBuffers& buffers = layout_.layers[i];
    write_matrix(model, buffers.weights.*part, layers[i].weight.values);
    for (std::size_t v = 0; v < kLayerVectors.size(); ++v) {
      if (const View& view = buffers.*kVectorBuffers[v].*part)
        write_matrix(model, view, layers[i].*kLayerVectors[v]);
    }
  }
}

void PlacedNetwork::zero_layers(int model, LayerPart part) const {
  const auto zero = [&](const View& view) {
    if (view)
      executable_.memory().zero(executable_.address(view.buffer, model),
                                executable_.bytes(view.buffer));
  };
  for (const LayerBuffers& buffers : layout_.layers) {
    zero(buffers.weights.*part);
    for (const auto vector : kVectorBuffers) zero(buffers.*vector.*part);
  }
}

std::vector<Layer> PlacedNetwork::read_layers(int model, LayerPart part) const {
  std::vector<Layer> layers(layout_.layers.size());
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const LayerBuffers& buffers = layout_.layers[i];
    layers[i].weight = read_matrix(model, buffers.weights.*part, layout_.shapes[i].weight_rows());
    for (std::size_t v = 0; v < kLayerVectors.size(); ++v) {
      if (const View& view = buffers.*kVectorBuffers[v].*part)
        layers[i].*kLayerVectors[v] = read_matrix(model, view, 1).values;
    }
  }
  return layers;
}

Matrix PlacedNetwork::outputs(int model) const {
  const ProfilerRange range("predict");
  const InferenceProgram& inference = layout_.inference;
  executable_.runner().enqueue(executable_.bound(inference.program, model).stages, {},
                               kDeviceStream);
  Matrix result =
      read_matrix(model, inference.output, std::ssize(inference.order), inference.order);
  if (!std::ranges::all_of(result.values, [](float value) { return std::isfinite(value); })) {
    throw Diverged("the model's outputs overflow fp32; scale the features or normalise the graph");
  }
  return result;
}

void PlacedNetwork::write_matrix(int model, const View& view, std::span<const float> values) const {
  const std::int64_t rows = std::ssize(values) / view.width;
  std::vector<float> padded(rows * view.stride);
  for (std::int64_t row = 0; row < rows; ++row) {
    std::copy_n(&values[row * view.width], view.width, &padded[row * view.stride]);
  }
  executable_.memory().upload(executable_.address(view.buffer, model), padded.data(),
                              padded.size() * sizeof(float));
}

Matrix PlacedNetwork::read_matrix(int model, const View& view, std::int64_t rows,
                                  std::span<const std::int32_t> destinations) const {
  std::vector<float> padded(rows * view.stride);
  executable_.memory().download(padded.data(), executable_.address(view.buffer, model),
                                padded.size() * sizeof(float));
  Matrix result = Matrix::zeros(rows, view.width);
  for (std::int64_t row = 0; row < rows; ++row) {
    std::copy_n(&padded[row * view.stride], view.width,
                result.row(destinations.empty() ? row : destinations[row]).begin());
  }
  return result;
}

}  // namespace gcn
