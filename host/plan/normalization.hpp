// Batch or layer normalisation in one pass.
#pragma once

#include "host/plan/filter.hpp"

namespace gcn {

class PlannedNormalization {
 public:
  PlannedNormalization(Normalization kind, const LayerBuffers& buffers)
      : kind_(kind), buffers_(buffers) {}

  /// Leaves the rest to the gain and bias that it gives `layer`.
  void forward(Chain& chain, LayerPlan& layer, bool training);
  /// From the gradient after the bias to that of the input. Updates gain, bias and statistics.
  void backward(Chain& chain) const;

 private:
  Normalization kind_;
  const LayerBuffers& buffers_;
  View rows_;  ///< Batch normalisation's input, or layer normalisation's output.
  View statistics_;
  Ref<float> inverse_deviations_;
};

}  // namespace gcn
