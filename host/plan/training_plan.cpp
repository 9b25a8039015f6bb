#include "host/plan/training_plan.hpp"

namespace gcn {
namespace {

Terms sum(Chain& chain, const Terms& terms, bool squares) {
  SumStage stage{terms, squares};
  stage.sums = chain.builder().array<float>(Role::kScratch, stage.items());
  chain.then(stage);
  return {for_reading(stage.sums), stage.items()};
}

/// The control stage is a single item, so it gets no more terms than a few items' worth.
Terms shortened(Chain& chain, Terms terms) {
  while (terms.count > 2 * SumStage::kItemTerms) terms = sum(chain, terms, false);
  return terms;
}

struct RoundPlanner {
  PlanBuilder& builder;
  NetworkPlanner& network;
  Objective& objective;
  const Architecture& architecture;

  int plan(ControlStage control, bool validates) const {
    const int program = builder.add_program();
    if (validates) {
      Chain chain = network.forward(program, objective.validation_batch(), false).chain;
      const auto [losses, hits, hit_share] = objective.validate(chain);
      control.totals[ControlStage::kValidationLoss] = shortened(chain, losses);
      control.totals[ControlStage::kValidationHits] = shortened(chain, hits);
      control.hit_share = hit_share;
    }

    NetworkPlanner::Pass pass = network.forward(program, objective.training_batch(), true);
    Chain& chain = pass.chain;
    const int layer = architecture.decayed_layer();
    const View& decayed = network.buffers()[layer].weights.weights;
    control.totals[ControlStage::kSquaredWeights] =
        sum(chain,
            {{nullptr, decayed.buffer}, architecture.layers[layer].weight_rows() * decayed.stride},
            true);
    control.totals[ControlStage::kTrainLoss] = shortened(chain, objective.train(chain));
    chain.then(control);
    network.backward(pass);
    return program;
  }
};

/// `add_programs` adds to the network whatever is wanted besides inference.
template <class AddPrograms>
NetworkPlan plan_network(Backend& backend, const NetworkInput& input, const Workload& workload,
                         int passes, const AddPrograms& add_programs) {
  NetworkPlan result{.shapes = input.architecture.layers};
  PlanBuilder builder(backend.target(workload));
  if (workload.trains) result.state = builder.array<RunState>(Role::kState, 1);
  const std::int64_t entries = input.edges() + std::ssize(input.features.sparse().indices);
  backend.prepare_graph(input.data.graph.nodes + entries, [&](const SparseAlgorithms& algorithms) {
    NetworkPlanner network(builder, algorithms, input, passes, for_reading(result.state));
    add_programs(builder, network, result);
    result.entries = network.graph().entries();
    result.layers = network.buffers();
    result.inference = network.inference();
  });
  result.plan = std::move(builder).finish();
  return result;
}

}  // namespace

NetworkPlan plan_inference(Backend& backend, const NetworkInput& input) {
  return plan_network(backend, input, {input.step_work()}, 1, [](auto&...) {});
}

NetworkPlan plan_training(Backend& backend, const NetworkInput& input,
                          const Supervision& supervision, int epochs, int runs) {
  const auto add_programs = [&](PlanBuilder& builder, NetworkPlanner& network,
                                NetworkPlan& result) {
    result.history = builder.array<Epoch>(Role::kState, epochs + 1);
    const bool of_links = input.data.task() == Task::kLink;
    const ControlStage control{
        .ranks_by_hits = of_links || input.data.targets.kind == TargetKind::kClass,
        .history = result.history,
        .history_size = epochs + 1,
        .state = result.state};
    const auto objective =
        (of_links ? link_objective : label_objective)(builder, network, supervision);
    const RoundPlanner rounds{builder, network, *objective, input.architecture};
    result.step = rounds.plan(control, false);
    result.round = supervision.split.validation.empty() ? result.step : rounds.plan(control, true);
  };
  return plan_network(backend, input, {input.step_work(), runs, true}, epochs, add_programs);
}

}  // namespace gcn
