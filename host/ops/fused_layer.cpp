#include <algorithm>
#include <array>

#include "gcn/error.hpp"
#include "host/data/validate.hpp"
#include "host/ops/operation_plan.hpp"
#include "host/plan/layer.hpp"

namespace gcn {
namespace {

enum : std::uint8_t {
  kX,
  kWeight,
  kBias,
  kY,
  kDy,
  kDx,
  kDweight,
  kDbias,
  kValues,
  kDvalues,
  kParameters
};
enum : std::uint8_t {
  kInfer = OperationPlan::kFirstProgram,
  kTrain,
  kWeightsOnly,
  kAllGradients,
  kValuesGradient
};

constexpr std::int32_t kOutputDropout = 1;

std::vector<OperationPlan::Parameter> parameters_of(const FusedLayerOptions& options) {
  const std::int64_t in = options.inputs;
  const std::int64_t out = options.outputs;
  using enum OperationPlan::Per;
  return {{"x", in},
          {"weight", out, kWeightRow},
          {"bias", out, kWeightRow},
          {"y", out},
          {"dy", out},
          {"dx", in},
          {"dweight", out, kWeightRow},
          {"dbias", out, kWeightRow},
          {"values", 1, kEdge},
          {"dvalues", 1, kEdge}};
}

/// A caller's row that is not whole 16 bytes has its columns read one by one. In a narrow row
/// that is used many times, that costs more than a padded copy.
void pad_if_narrow(Chain& chain, Storage storage) {
  constexpr int kNarrow = 64;
  if (chain.width() * element_bytes(storage) % sizeof(Quad) == 0 || chain.width() > kNarrow) return;
  chain.store_in(chain.builder().matrix(Role::kScratch, chain.rows(), chain.width(), storage));
}

View padded_if_narrow(const Chain& chain, const View& weights, std::int64_t rows) {
  Chain copy = chain.branch(weights, {static_cast<std::int32_t>(rows)});
  pad_if_narrow(copy, weights.storage);
  return copy.stored();
}

/// Takes each edge's product at the width at which the layer aggregates.
void plan_values_gradient(const LayerPlan& layer, PlanBuilder& builder, OperationGraph& graph,
                          std::span<const View> views) {
  const int program = builder.add_program();
  Chain at_targets(builder, program, views[kDy], graph.rows());
  Chain at_sources(builder, program, views[kX], graph.rows());
  plan_activation_gradient(at_targets, layer);
  if (layer.form == LayerForm::kAggregateFirst) {
    at_targets.multiply(plan_transpose(builder, program, views[kWeight], views[kX].width), false);
  } else {
    at_sources.multiply(views[kWeight], false);
  }
  const View left = at_targets.stored();
  graph.plan_edge_products(program, left, at_sources.stored(), views[kDvalues]);
}

void plan_layer(const FusedLayerOptions& options, PlanBuilder& builder, OperationGraph& graph,
                std::span<const View> views) {
  const RowList rows = graph.rows();
  LayerPlan layer{cheaper_form(options.inputs, options.outputs), views[kWeight],
                  options.bias ? views[kBias] : View{}, options.activation};
  for (const bool training : {false, true}) {
    if (training && options.dropout > 0) layer.dropout_layer = kOutputDropout;
    Chain chain(builder, builder.add_program(), views[kX], rows);
    layer.weights = padded_if_narrow(chain, views[kWeight], options.inputs);
    if (layer.form == LayerForm::kAggregateFirst) pad_if_narrow(chain, views[kX].storage);
    plan_forward(chain, layer, graph.operand(chain.program(), false, views[kValues]), training);
    chain.store_in(views[kY]);
  }
  for (const std::int32_t saved : {layer.operand.buffer, layer.gates.buffer}) {
    if (saved != kNoBuffer) builder.buffer(saved).role = Role::kExternal;
  }

  for (const bool to_input : {false, true}) {
    const int program = builder.add_program();
    LayerGradients gradients{.weights = {views[kDweight]}, .bias = {views[kDbias]}};
    if (to_input || layer.form == LayerForm::kMultiplyFirst) {
      gradients.transposed_adjacency = graph.operand(program, true, views[kValues]);
    }
    if (to_input) {
      gradients.transposed_weights =
          plan_transpose(builder, program, views[kWeight], options.inputs);
    }
    Chain chain(builder, program, views[kDy], rows);
    pad_if_narrow(chain, views[kDy].storage);
    plan_backward(chain, layer, gradients);
    if (to_input) chain.store_in(views[kDx]);
  }
  if (options.values == EdgeValues::kPerCall) plan_values_gradient(layer, builder, graph, views);
}

}  // namespace

template <NodeValue Value>
BasicFusedLayer<Value>::BasicFusedLayer(const Graph& graph, const FusedLayerOptions& options,
                                        const Device& device)
    : dropout_(options.dropout) {
  validate_dropout(options.dropout, "the dropout");
  plan_ = std::make_shared<OperationPlan>(
      device, graph, SpmmOptions{options.graph, options.reuse, options.values}, kStorageOf<Value>,
      std::min(options.inputs, options.outputs), parameters_of(options),
      [&](PlanBuilder& builder, OperationGraph& planned, std::span<const View> views) {
        plan_layer(options, builder, planned, views);
      });
}

// Never zero, so that any allocator returns the non-null pointer that asks for training.
template <NodeValue Value>
std::size_t BasicFusedLayer<Value>::saved_bytes() const {
  return std::max(plan_->saved_bytes(), sizeof(Quad));
}

template <NodeValue Value>
std::int64_t BasicFusedLayer<Value>::device_bytes() const {
  return plan_->device_bytes();
}

template <NodeValue Value>
void BasicFusedLayer<Value>::forward(const Forward& arguments, Stream stream) const {
  plan_->check_per_call(arguments.values, "values");
  std::array<OperationPlan::Argument, kParameters> rows = {{as_argument(arguments.x),
                                                            as_argument(arguments.weight),
                                                            {arguments.bias},
                                                            as_argument(arguments.y)}};
  rows[kValues] = {arguments.values};
  plan_->run({arguments.saved == nullptr ? kInfer : kTrain,
              rows,
              arguments.saved,
              {.seed = arguments.seed, .hidden = DropoutRate::of(dropout_)},
              stream});
}

template <NodeValue Value>
void BasicFusedLayer<Value>::backward(const Backward& arguments, Stream stream) const {
  if (arguments.saved == nullptr)
    throw InputError("saved is null; backward needs what forward kept");
  plan_->check_per_call(arguments.values, "values");
  plan_->check_per_call(arguments.dvalues, "dvalues");
  const std::array<OperationPlan::Argument, kParameters> rows = {{as_argument(arguments.x),
                                                                  as_argument(arguments.weight),
                                                                  {},
                                                                  {},
                                                                  as_argument(arguments.dy),
                                                                  as_argument(arguments.dx),
                                                                  as_argument(arguments.dweight),
                                                                  {arguments.dbias},
                                                                  {arguments.values},
                                                                  {arguments.dvalues}}};
  const Step step{.seed = arguments.seed, .hidden = DropoutRate::of(dropout_)};
  plan_->run({arguments.dx.data == nullptr ? kWeightsOnly : kAllGradients, rows, arguments.saved,
              step, stream});
  if (arguments.dvalues != nullptr)
    plan_->run({kValuesGradient, rows, arguments.saved, step, stream});
}

template class BasicFusedLayer<float>;
template class BasicFusedLayer<Bf16>;

}  // namespace gcn
