#pragma once

#include <algorithm>

#include "gcn/model.hpp"

namespace gcn::cli {

/// The last hidden layer, or the only layer. A link model has no output layer.
inline int default_embedding_layer(const Model& model) {
  return std::max(0, static_cast<int>(model.layers.size()) - (model.task == Task::kLink ? 1 : 2));
}

}  // namespace gcn::cli
