#pragma once

#include "gcn/model.hpp"

namespace gcn {

/// Turns the last layer's output into probabilities, or into values in the targets' units.
/// A link model's outputs are embeddings, and it predicts `pairs`.
Matrix predictions_from(Matrix outputs, const Model& model, const Pairs& pairs);

}  // namespace gcn
