#include "host/ops/operation_plan.hpp"
#include "host/plan/chain.hpp"

namespace gcn {
namespace {

enum : std::uint8_t { kInput, kOutput, kValues, kDy, kDvalues, kParameters };
enum : std::uint8_t { kForward = OperationPlan::kFirstProgram, kBackward, kValuesGradient };

std::vector<OperationPlan::Parameter> parameters_of(std::int64_t width) {
  return {{"the input", width},
          {"the output", width},
          {"values", 1, true},
          {"dy", width},
          {"dvalues", 1, true}};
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

void multiply(const OperationPlan& plan, int program, const float* values, InputRows from,
              OutputRows to, Stream stream) {
  plan.check_per_call(values, "values");
  const InputRows arguments[kParameters] = {from, as_argument(to), {values}};
  plan.run({.program = program, .arguments = arguments, .stream = stream});
}

}  // namespace

Spmm::Spmm(const Graph& graph, std::int64_t width, const SpmmOptions& options, const Device& device)
    : plan_(std::make_shared<OperationPlan>(device, graph, options, width, parameters_of(width),
                                            plan_products)) {}

std::int64_t Spmm::entries() const { return plan_->entries(); }

void Spmm::forward(InputRows x, OutputRows y, Stream stream) const {
  forward(nullptr, x, y, stream);
}

void Spmm::backward(InputRows dy, OutputRows dx, Stream stream) const {
  backward(nullptr, dy, dx, stream);
}

void Spmm::forward(const float* values, InputRows x, OutputRows y, Stream stream) const {
  multiply(*plan_, kForward, values, x, y, stream);
}

void Spmm::backward(const float* values, InputRows dy, OutputRows dx, Stream stream) const {
  multiply(*plan_, kBackward, values, dy, dx, stream);
}

void Spmm::values_gradient(InputRows x, InputRows dy, float* dvalues, Stream stream) const {
  plan_->check_per_call(dvalues, "dvalues");
  const InputRows arguments[kParameters] = {x, {}, {}, dy, {dvalues}};
  plan_->run({.program = kValuesGradient, .arguments = arguments, .stream = stream});
}

}  // namespace gcn
