// Fitting a model to data whose features, nodes or supports may come in another order.
#pragma once

#include <vector>

#include "host/data/architecture.hpp"

namespace gcn {

/// Reorders the model's inputs to the data's, which is cheaper than reordering the data. Throws
/// InputError for what does not match. The model and the data must each be valid.
Model with_inputs_of(const Dataset& data, Model model, const Architecture& architecture);

/// The data's supports, in the model's order.
std::vector<const Support*> supports_for(const Model& model, const Dataset& data);

}  // namespace gcn
