#include "host/ops/operation_plan.hpp"
#include "host/plan/chain.hpp"

namespace gcn {
namespace {

enum : std::uint8_t { kInput, kOutput, kValues, kDy, kDvalues, kParameters };
enum : std::uint8_t { kForward = OperationPlan::kFirstProgram, kBackward, kValuesGradient };

std::vector<OperationPlan::Parameter> parameters_of(std::int64_t width) {
  using enum OperationPlan::Per;
  return {{"the input", width},
          {"the output", width},
          {"values", 1, kEdge},
          {"dy", width},
          {"dvalues", 1, kEdge}};
}

void plan_products(PlanBuilder& builder, OperationGraph& graph, std::span<const View> views) {
  for (const bool transposed : {false, true}) {
    Chain chain(builder, builder.add_program(), views[kInput], graph.rows());
    chain.gather(graph.operand(chain.program(), transposed, views[kValues]));
    chain.store_in(views[kOutput]);
  }
  const int program = builder.add_program();
  if (graph.takes_values()) {
    graph.plan_edge_products(program, views[kDy], views[kInput], views[kDvalues]);
  }
}

void multiply(const OperationPlan& plan, int program, const float* values,
              OperationPlan::Argument from, OperationPlan::Argument to, Stream stream) {
  plan.check_per_call(values, "values");
  const OperationPlan::Argument arguments[kParameters] = {from, to, {values}};
  plan.run({.program = program, .arguments = arguments, .stream = stream});
}

}  // namespace

template <NodeValue Value>
BasicSpmm<Value>::BasicSpmm(const Graph& graph, std::int64_t width, const SpmmOptions& options,
                            const Device& device)
    : plan_(std::make_shared<OperationPlan>(device, graph, options, kStorageOf<Value>, width,
                                            parameters_of(width), plan_products)) {}

template <NodeValue Value>
std::int64_t BasicSpmm<Value>::entries() const {
  return plan_->entries();
}

template <NodeValue Value>
void BasicSpmm<Value>::forward(Input x, Output y, Stream stream) const {
  forward(nullptr, x, y, stream);
}

template <NodeValue Value>
void BasicSpmm<Value>::backward(Input dy, Output dx, Stream stream) const {
  backward(nullptr, dy, dx, stream);
}

template <NodeValue Value>
void BasicSpmm<Value>::forward(const float* values, Input x, Output y, Stream stream) const {
  multiply(*plan_, kForward, values, as_argument(x), as_argument(y), stream);
}

template <NodeValue Value>
void BasicSpmm<Value>::backward(const float* values, Input dy, Output dx, Stream stream) const {
  multiply(*plan_, kBackward, values, as_argument(dy), as_argument(dx), stream);
}

template <NodeValue Value>
void BasicSpmm<Value>::values_gradient(Input x, Input dy, float* dvalues, Stream stream) const {
  plan_->check_per_call(dvalues, "dvalues");
  const OperationPlan::Argument arguments[kParameters] = {
      as_argument(x), {}, {}, as_argument(dy), {dvalues}};
  plan_->run({.program = kValuesGradient, .arguments = arguments, .stream = stream});
}

template class BasicSpmm<float>;
template class BasicSpmm<Bf16>;

}  // namespace gcn
