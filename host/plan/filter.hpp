// The linear part of a layer, sum over k of S_k H W_k, in one pass.
#pragma once

#include <memory>

#include "host/plan/layer.hpp"
#include "host/plan/planned_features.hpp"

namespace gcn {

/// A layer's matrices; all but the weights are one row. Only training has more than
/// `Adam::weights`.
struct LayerBuffers {
  Adam weights;
  Adam bias;
  Adam gain;
  Adam mean;
  Adam variance;
};

/// In the order of kLayerVectors.
inline constexpr std::array kVectorBuffers = {&LayerBuffers::bias, &LayerBuffers::gain,
                                              &LayerBuffers::mean, &LayerBuffers::variance};

/// Where a layer's input comes from.
enum class LayerInput {
  kChain,
  kSparseFeatures,
  kAggregatedFeatures,  ///< Each support times the features, computed once.
};

/// Where a layer stands in a pass.
struct LayerSite {
  const LayerShape& shape;
  const Adam& weights;
  PlannedGraph& graph;
  PlannedFeatures& features;
  const Batch& batch;
  RowSet inputs = kAllRows;
  RowSet outputs = kAllRows;
  LayerInput input = LayerInput::kChain;
  bool drops_features = false;
  bool training = false;

  /// The terms' matrices lie one under another.
  Adam term_weights(int term) const {
    Adam part = weights;
    for (View* view :
         {&part.weights, &part.first_moments, &part.second_moments, &part.best_weights}) {
      *view = from_row(*view, term * shape.inputs);
    }
    return part;
  }
  /// From the input's rows to `receivers`, or back.
  SparseOperand support(int index, RowSet receivers, bool transposed) const {
    SparseOperand operand = transposed ? graph.backward(receivers, inputs, index)
                                       : graph.forward(receivers, inputs, index);
    operand.copies = batch.copies;
    return operand;
  }
  /// Takes a chain to the sparse features times a term's weights.
  void multiply_features(Chain& chain, int term) const {
    chain.restart(term_weights(term).weights, {static_cast<std::int32_t>(shape.inputs)});
    chain.gather(features.sparse(inputs, false, drops_features));
  }
  /// Ends a chain, which holds the gradient of that product, with the update of the weights.
  void update_through_features(Chain& chain, int term) const {
    chain.gather(features.sparse(inputs, true, drops_features));
    chain.update(term_weights(term));
  }
};

class LayerFilter {
 public:
  virtual ~LayerFilter() = default;
  virtual void forward(Chain& chain) = 0;
  /// From the gradient of the output, updates the weights and `bias`, if that is present. With
  /// `to_input`, the chain goes on to the gradient of the input.
  virtual void backward(Chain& chain, const Adam& bias, bool to_input) = 0;
};

/// A dense layer, a graph convolution, or one term per support.
std::unique_ptr<LayerFilter> sum_filter(const LayerSite& site);
std::unique_ptr<LayerFilter> chebyshev_filter(const LayerSite& site);

}  // namespace gcn
