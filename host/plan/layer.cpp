#include "host/plan/layer.hpp"

#include <algorithm>

#include "kernels/stage/epilogue.hpp"

namespace gcn {
namespace {

constexpr int kSlotRowMultiple = 32;

/// Returns the gradient of the product's result, and goes on to that of its operand if asked.
View pass_back_through_weights(Chain& chain, const LayerGradients& gradients) {
  return gradients.transposed_weights ? chain.multiply(gradients.transposed_weights, true)
                                      : chain.stored();
}

void plan_backward_aggregate_first(Chain& chain, const LayerPlan& layer,
                                   const LayerGradients& gradients) {
  const View gradient = pass_back_through_weights(chain, gradients);
  const GradientSink* bias = layer.bias ? &gradients.bias : nullptr;
  if (bias != nullptr && !chain.builder().target().fuses()) {
    plan_row_sums(chain, chain.rows(), {}, gradient, nullptr, bias);
    bias = nullptr;
  }
  plan_row_sums(chain, chain.rows(), layer.operand, gradient, &gradients.weights, bias);
  if (gradients.transposed_weights && layer.form == LayerForm::kAggregateFirst)
    chain.gather(gradients.transposed_adjacency);
}

void plan_backward_multiply_first(Chain& chain, const LayerPlan& layer,
                                  const LayerGradients& gradients) {
  const std::int32_t receivers = chain.rows();
  const View scaled = chain.gather(gradients.transposed_adjacency);
  if (layer.bias && gradients.inverse_source_scale) {
    plan_row_sums(chain, receivers, gradients.inverse_source_scale, scaled, &gradients.bias,
                  nullptr);
  } else if (layer.bias) {
    plan_row_sums(chain, receivers, {}, scaled, nullptr, &gradients.bias);
  }
  if (layer.form == LayerForm::kMultiplied) return;
  const View gradient = pass_back_through_weights(chain, gradients);
  plan_row_sums(chain, chain.rows(), layer.operand, gradient, &gradients.weights, nullptr);
}

/// A few very long rows would keep only a few processors busy. Transposed, their product is a sum
/// over many rows, which all can share.
View multiply(Chain& chain, const View& weights, bool keep) {
  constexpr int kLeastGain = 4;
  const Target& target = chain.builder().target();
  const std::int64_t items = std::int64_t{divide_up(chain.rows(), kTileRows)} *
                             divide_up(weights.width, target.tile_columns);
  if (!target.fuses() || chain.width() < target.split_depth || items == 0 ||
      items * kLeastGain > target.gradient.items_wanted) {
    return chain.multiply(weights, keep);
  }
  const View rows = chain.stored_as_floats();
  const View turned = plan_transpose(chain.builder(), chain.program(), rows, chain.rows());
  const GradientSink product{chain.builder().matrix(Role::kScratch, chain.rows(), weights.width)};
  plan_row_sums(chain, rows.width, turned, weights, &product, nullptr);
  chain.restart(product.output, chain.row_list());
  return keep ? rows : View{};
}

bool multiplies_last(const LayerPlan& layer) {
  return layer.form == LayerForm::kAggregateFirst || layer.form == LayerForm::kAggregated;
}

}  // namespace

void plan_row_sums(Chain& chain, std::int32_t rows, const View& left, const View& right,
                   const GradientSink* products, const GradientSink* sums) {
  PlanBuilder& builder = chain.builder();
  const Target& target = builder.target();
  const bool is_large = rows >= target.large_gradient_rows && products != nullptr &&
                        2 * left.width > target.large_gradient.rows &&
                        2 * right.width > target.large_gradient.columns;
  const GradientBlocks& blocks = is_large ? target.large_gradient : target.gradient;
  WeightGradientStage stage{.rows = rows,
                            .block_rows = blocks.rows,
                            .block_columns = std::min(right.width, blocks.columns),
                            .left = products != nullptr ? left : View{},
                            .right = right};
  const bool in_one_call = !target.fuses() && products != nullptr;
  const int slots = in_one_call ? 1 : std::max(1, blocks.items_wanted / stage.blocks());
  stage.slot_rows =
      round_up(std::max(target.min_slot_rows, divide_up(rows, slots)), kSlotRowMultiple);
  if (products != nullptr) {
    stage.products =
        builder.matrix(Role::kScratch, std::int64_t{stage.slots()} * left.width, right.width);
  }
  if (sums != nullptr)
    stage.column_sums = builder.matrix(Role::kScratch, stage.slots(), right.width);
  chain.then(stage);

  const auto reduce = [&](const View& partials, std::int32_t height, const GradientSink* sink) {
    if (sink == nullptr) return;
    chain.then(ReduceStage{height, stage.slots(), target.reduce_item_quads, partials, sink->output,
                           sink->adam});
  };
  reduce(stage.products, left.width, products);
  reduce(stage.column_sums, 1, sums);
}

LayerForm cheaper_form(std::int64_t inputs, std::int64_t outputs) {
  return inputs <= outputs ? LayerForm::kAggregateFirst : LayerForm::kMultiplyFirst;
}

void plan_forward(Chain& chain, LayerPlan& layer, const SparseOperand& adjacency,
                  bool for_backward) {
  plan_product(chain, layer, adjacency, for_backward);
  plan_activation(chain, layer, for_backward);
}

void plan_backward(Chain& chain, const LayerPlan& layer, const LayerGradients& gradients) {
  plan_activation_gradient(chain, layer);
  plan_product_gradient(chain, layer, gradients);
}

void plan_product(Chain& chain, LayerPlan& layer, const SparseOperand& adjacency,
                  bool for_backward) {
  if (layer.form == LayerForm::kAggregateFirst) chain.gather(adjacency);
  if (layer.form != LayerForm::kMultiplied)
    layer.operand = multiply(chain, layer.weights, for_backward);
  if (!multiplies_last(layer)) chain.gather(adjacency);
}

void plan_product_gradient(Chain& chain, const LayerPlan& layer, const LayerGradients& gradients) {
  if (multiplies_last(layer)) {
    plan_backward_aggregate_first(chain, layer, gradients);
  } else {
    plan_backward_multiply_first(chain, layer, gradients);
  }
}

void plan_activation(Chain& chain, LayerPlan& layer, bool for_backward) {
  if (for_backward && layer.activation != Activation::kIdentity) {
    layer.gates = chain.builder().array<std::uint8_t>(
        Role::kScratch, chain.rows() * gate_row_bytes(layer.activation, chain.width()));
  }
  chain.apply({.gain = layer.gain,
               .bias = layer.bias,
               .activation = layer.activation,
               .dropout_layer = layer.dropout_layer,
               .write_gates = layer.gates});
}

void plan_activation_gradient(Chain& chain, const LayerPlan& layer) {
  chain.apply({.activation = layer.activation,
               .dropout_layer = layer.dropout_layer,
               .read_gates = for_reading(layer.gates)});
}

View plan_transpose(PlanBuilder& builder, int program, const View& matrix, std::int64_t rows) {
  const View transposed = builder.matrix(Role::kScratch, matrix.width, rows);
  builder.emit(program, TransposeStage{matrix, transposed});
  return transposed;
}

}  // namespace gcn
