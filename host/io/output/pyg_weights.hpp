// The state_dict of a stack of PyTorch Geometric's GCNConv layers.
#pragma once

#include "gcn/model.hpp"
#include "host/io/output/safetensors.hpp"

namespace gcn::output {

bool has_pyg_tensors(const SafetensorsReader& file);
/// With GCNConv's defaults. Throws InputError for any other tensor, and where the layers' names do
/// not give their order.
Model read_pyg_model(SafetensorsReader& file);

}  // namespace gcn::output
