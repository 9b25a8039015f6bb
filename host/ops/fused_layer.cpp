#include <algorithm>
#include <array>

#include "gcn/error.hpp"
#include "host/data/validate.hpp"
#include "host/ops/operation_plan.hpp"
#include "host/plan/layer.hpp"

namespace gcn {
namespace {

enum : std::uint8_t { kX, kWeight, kBias, kY, kDy, kDx, kDweight, kDbias, kParameters };
enum : std::uint8_t { kInfer = OperationPlan::kFirstProgram, kTrain, kWeightsOnly, kAllGradients };

constexpr std::int32_t kOutputDropout = 1;

std::vector<OperationPlan::Parameter> parameters_of(const FusedLayerOptions& options) {
  const std::int64_t in = options.inputs;
  const std::int64_t out = options.outputs;
  return {{"x", in},   {"weight", out}, {"bias", out},    {"y", out},
          {"dy", out}, {"dx", in},      {"dweight", out}, {"dbias", out}};
}

void plan_layer(const FusedLayerOptions& options, PlanBuilder& builder, PlannedGraph& graph,
                std::span<const View> views) {
  const RowList rows{graph.rows(kAllRows).count};
  LayerPlan layer{cheaper_form(options.inputs, options.outputs), views[kWeight],
                  options.bias ? views[kBias] : View{}, options.activation};
  for (const bool training : {false, true}) {
    if (training && options.dropout > 0) layer.dropout_layer = kOutputDropout;
    Chain chain(builder, builder.add_program(), views[kX], rows);
    plan_forward(chain, layer, graph.in_user_order(false), training);
    chain.store_in(views[kY]);
  }
  for (const std::int32_t saved : {layer.operand.buffer, layer.gates.buffer}) {
    if (saved != kNoBuffer) builder.buffer(saved).role = Role::kExternal;
  }

  for (const bool to_input : {false, true}) {
    const int program = builder.add_program();
    LayerGradients gradients{.transposed_adjacency = graph.in_user_order(true),
                             .weights = {views[kDweight]},
                             .bias = {views[kDbias]}};
    if (to_input) {
      gradients.transposed_weights =
          plan_transpose(builder, program, layer.weights, options.inputs);
    }
    Chain chain(builder, program, views[kDy], rows);
    plan_backward(chain, layer, gradients);
    if (to_input) chain.store_in(views[kDx]);
  }
}

}  // namespace

FusedLayer::FusedLayer(const Graph& graph, const FusedLayerOptions& options, const Device& device)
    : dropout_(options.dropout) {
  validate_dropout(options.dropout, "the dropout");
  plan_ = std::make_shared<OperationPlan>(
      device, graph, SpmmOptions{options.graph, options.reuse},
      std::min(options.inputs, options.outputs), parameters_of(options),
      [&](PlanBuilder& builder, PlannedGraph& planned, std::span<const View> views) {
        plan_layer(options, builder, planned, views);
      });
}

// Never zero, so that any allocator returns the non-null pointer that asks for training.
std::size_t FusedLayer::saved_bytes() const { return std::max(plan_->saved_bytes(), sizeof(Quad)); }

void FusedLayer::forward(const Forward& arguments, Stream stream) const {
  const std::array<InputRows, kParameters> rows = {
      {arguments.x, arguments.weight, {arguments.bias}, as_argument(arguments.y)}};
  plan_->run({arguments.saved == nullptr ? kInfer : kTrain,
              rows,
              arguments.saved,
              {.seed = arguments.seed, .hidden = DropoutRate::of(dropout_)},
              stream});
}

void FusedLayer::backward(const Backward& arguments, Stream stream) const {
  if (arguments.saved == nullptr)
    throw InputError("saved is null; backward needs what forward kept");
  const std::array<InputRows, kParameters> rows = {{arguments.x,
                                                    arguments.weight,
                                                    {},
                                                    {},
                                                    arguments.dy,
                                                    as_argument(arguments.dx),
                                                    as_argument(arguments.dweight),
                                                    {arguments.dbias}}};
  plan_->run({arguments.dx.data == nullptr ? kWeightsOnly : kAllGradients,
              rows,
              arguments.saved,
              {.seed = arguments.seed, .hidden = DropoutRate::of(dropout_)},
              stream});
}

}  // namespace gcn
