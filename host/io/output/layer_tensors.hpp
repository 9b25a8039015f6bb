// A model's layers as named tensors: GROUP.I.weight, GROUP.I.bias and so on.
#pragma once

#include <string_view>
#include <vector>

#include "gcn/model.hpp"
#include "host/io/output/safetensors.hpp"

namespace gcn::output {

/// The views point into `layers`.
void add_layers(std::vector<TensorView>& tensors, std::string_view group,
                const std::vector<Layer>& layers);
/// Throws InputError unless the group's tensors are all those of layers 0 to N.
std::vector<Layer> read_layers(SafetensorsReader& file, std::string_view group);

}  // namespace gcn::output
