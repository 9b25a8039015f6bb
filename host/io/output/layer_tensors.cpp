#include "host/io/output/layer_tensors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace gcn::output {
namespace {

constexpr std::array<std::string_view, kLayerVectors.size()> kVectorNames = {"bias", "gain", "mean",
                                                                             "variance"};

std::string tensor_name(std::string_view group, std::size_t layer, std::string_view part) {
  return fmt::format("{}.{}.{}", group, layer, part);
}

}  // namespace

void add_layers(std::vector<TensorView>& tensors, std::string_view group,
                const std::vector<Layer>& layers) {
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const Matrix& weight = layers[index].weight;
    tensors.push_back(
        {tensor_name(group, index, "weight"), {weight.rows, weight.columns}, weight.values});
    for (std::size_t part = 0; part < kLayerVectors.size(); ++part) {
      const std::vector<float>& values = layers[index].*kLayerVectors[part];
      if (values.empty()) continue;
      tensors.push_back(
          {tensor_name(group, index, kVectorNames[part]), {std::ssize(values)}, values});
    }
  }
}

std::vector<Layer> read_layers(SafetensorsReader& file, std::string_view group) {
  const std::string prefix = fmt::format("{}.", group);
  // Counting the tensors makes a gap in the numbering an error instead of a shorter model.
  auto unread = std::ranges::count_if(
      file.names(), [&](const std::string& name) { return name.starts_with(prefix); });
  std::vector<Layer> layers;
  while (unread > 0 || layers.empty()) {
    Tensor weight = file.read(tensor_name(group, layers.size(), "weight"), 2);
    Layer layer{{weight.shape[0], weight.shape[1], std::move(weight.values)}};
    --unread;
    for (std::size_t part = 0; part < kLayerVectors.size(); ++part) {
      const std::string name = tensor_name(group, layers.size(), kVectorNames[part]);
      if (!file.has(name)) continue;
      layer.*kLayerVectors[part] = file.read(name, 1).values;
      --unread;
    }
    layers.push_back(std::move(layer));
  }
  return layers;
}

}  // namespace gcn::output
