#include "host/train/run_slot.hpp"

#include <fmt/core.h>

#include "gcn/error.hpp"
#include "host/train/predictions.hpp"

namespace gcn {

void check_divergence(const RunState& state) {
  if (state.status != Status::kDiverged) return;
  if (state.step.round == 0) {
    throw Diverged(
        "the loss is not finite before any update: the features, edge weights or "
        "initial weights overflow fp32. Scale the features or normalise the graph");
  }
  throw Diverged(fmt::format(
      "training diverged: the loss is not finite after epoch {} (seed {}, learning rate {}). "
      "Lower the learning rate or scale the features",
      state.step.round, state.options.seed, state.options.learning_rate));
}

BoundProgram RunSlot::bound(int program) const {
  return {network_.executable().bound(program, model_),
          static_cast<RunState*>(address(network_.layout().state.buffer)),
          &network_.executable().plan()};
}

void RunSlot::start(const RunOptions& run, const FitOptions& how) const {
  RunState state{{run.seed, 0, DropoutRate::of(run.input_dropout), DropoutRate::of(run.dropout)},
                 run};
  if (how.resume) {
    const Checkpoint& from = *how.resume;
    network_.write_layers(model_, &Adam::weights, from.model.layers);
    network_.write_layers(model_, &Adam::first_moments, from.first_moments);
    network_.write_layers(model_, &Adam::second_moments, from.second_moments);
    network_.write_layers(model_, &Adam::best_weights, from.best_layers);
    memory().upload(address(network_.layout().history.buffer), from.history.data(),
                    from.history.size() * sizeof(Epoch));
    state.step.round = static_cast<std::int32_t>(from.history.size()) - 1;
    state.best_epoch = from.best_epoch;
  } else {
    network_.write_layers(model_, &Adam::weights,
                          how.initial_layers ? *how.initial_layers : job_.random_layers(run.seed));
    for (const LayerPart part :
         {&Adam::first_moments, &Adam::second_moments, &Adam::best_weights}) {
      network_.zero_layers(model_, part);
    }
    memory().zero(address(network_.layout().history.buffer), sizeof(Epoch));
  }
  write_state(state);
}

void RunSlot::leave_idle() const { write_state({.status = Status::kFinished}); }

RunState RunSlot::state() const {
  RunState state;
  memory().download(&state, address(network_.layout().state.buffer), sizeof(state));
  return state;
}

Checkpoint RunSlot::checkpoint() const {
  const RunState now = state();
  return {job_.model_with(now.options, network_.read_layers(model_, &Adam::weights)),
          network_.read_layers(model_, &Adam::first_moments),
          network_.read_layers(model_, &Adam::second_moments),
          network_.read_layers(model_, &Adam::best_weights),
          now.best_epoch,
          history(0, now.step.round + 1),
          job_.tuning};
}

Result RunSlot::result() const {
  const RunState last = state();
  check_divergence(last);
  const int epochs = last.step.round;
  const bool restores =
      last.options.stop_rule == StopRule::kRestoreBest && last.best_epoch < epochs;
  std::vector<Layer> layers =
      network_.read_layers(model_, restores ? &Adam::best_weights : &Adam::weights);
  if (restores) network_.write_layers(model_, &Adam::weights, layers);

  Result result{job_.model_with(last.options, std::move(layers)), history(1, epochs),
                restores ? last.best_epoch : epochs};
  const Matrix predictions = predictions_from(network_.outputs(model_), result.model, job_.pairs);
  result.validation = score(predictions, job_.targets, job_.split.validation);
  result.test = score(predictions, job_.targets, job_.split.test);
  return result;
}

void RunSlot::write_state(const RunState& state) const {
  memory().upload(address(network_.layout().state.buffer), &state, sizeof(state));
}

std::vector<Epoch> RunSlot::history(int first, int count) const {
  std::vector<Epoch> epochs(count);
  memory().download(epochs.data(),
                    static_cast<const Epoch*>(address(network_.layout().history.buffer)) + first,
                    epochs.size() * sizeof(Epoch));
  return epochs;
}

}  // namespace gcn
