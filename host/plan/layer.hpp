// A graph convolution, dropout(act(A H W + b)), as operations on a chain. Training and the
// operations API both plan their layers here.
#pragma once

#include "host/plan/chain.hpp"

namespace gcn {

enum class LayerForm {
  kAggregateFirst,  ///< (A H) W
  kMultiplyFirst,   ///< A (H W)
  kAggregated,      ///< The chain holds A H already, or the layer has no A.
  kMultiplied,      ///< The chain holds H W already, and the weight gradient is the caller's job.
};

/// Aggregates at the narrower width.
LayerForm cheaper_form(std::int64_t inputs, std::int64_t outputs);

struct LayerPlan {
  LayerForm form = LayerForm::kAggregateFirst;
  View weights;
  View bias;
  Activation activation = Activation::kIdentity;
  std::int32_t dropout_layer = kNoDropout;
  View gain;

  // What the forward pass leaves for the backward pass.
  View operand;
  Ref<std::uint8_t> gates;
};

/// A gradient is either stored or applied.
struct GradientSink {
  View output;
  Adam adam;
};

struct LayerGradients {
  SparseOperand transposed_adjacency;
  View inverse_source_scale;  ///< Undoes that operand's source scale, if it has one.
  View transposed_weights;    ///< If absent, the chain does not go on to the input's gradient.
  GradientSink weights;
  GradientSink bias;
};

void plan_forward(Chain& chain, LayerPlan& layer, const SparseOperand& adjacency,
                  bool for_backward);

/// Takes the chain from the gradient of the layer's output to that of its input.
void plan_backward(Chain& chain, const LayerPlan& layer, const LayerGradients& gradients);

// The two halves of each.

/// A H W. Its gradient includes the bias's, which it can often sum along the way.
void plan_product(Chain& chain, LayerPlan& layer, const SparseOperand& adjacency,
                  bool for_backward);
void plan_product_gradient(Chain& chain, const LayerPlan& layer, const LayerGradients& gradients);

/// Gain, bias, activation and dropout.
void plan_activation(Chain& chain, LayerPlan& layer, bool for_backward);
void plan_activation_gradient(Chain& chain, const LayerPlan& layer);

/// Sends left^T * right to `products` and the column sums of right to `sums`; either may be null.
void plan_row_sums(Chain& chain, std::int32_t rows, const View& left, const View& right,
                   const GradientSink* products, const GradientSink* sums);

/// `rows` is the height of `matrix`.
View plan_transpose(PlanBuilder& builder, int program, const View& matrix, std::int64_t rows);

}  // namespace gcn
