// A planned network in a device's memory: moving its parameters, and running it on all examples.
#pragma once

#include <span>
#include <vector>

#include "host/backend/executable.hpp"
#include "host/plan/training_plan.hpp"

namespace gcn {

/// Picks the weights, or one of the matrices that shadow them.
using LayerPart = View Adam::*;

class PlacedNetwork {
 public:
  PlacedNetwork(const Device& device, NetworkPlan plan, int models);

  const Executable& executable() const { return executable_; }
  const NetworkPlan& layout() const { return layout_; }

  void write_layers(int model, LayerPart part, std::span<const Layer> layers) const;
  void zero_layers(int model, LayerPart part) const;
  std::vector<Layer> read_layers(int model, LayerPart part) const;

  /// The last layer's output, in the user's order. Throws Diverged if it is not finite.
  Matrix outputs(int model) const;

 private:
  void write_matrix(int model, const View& view, std::span<const float> values) const;
  /// Row i goes to row `destinations[i]`, or to row i if that is empty.
  Matrix read_matrix(int model, const View& view, std::int64_t rows,
                     std::span<const std::int32_t> destinations = {}) const;

  NetworkPlan layout_;  ///< Its plan has moved into the executable.

  Executable executable_;
};

}  // namespace gcn
