#include "gcn/options.hpp"

namespace gcn {

namespace {

Options standard_preset(Task task) {
  switch (task) {
    case Task::kGraph:
      return {.model = {.hidden = {64, 64, 64}, .readout = Readout::kSum},
              .run = {.dropout = 0, .epochs = 300, .patience = 100}};
    case Task::kSample:
      return {.model = {.hidden = {4}, .readout = Readout::kFlatten},
              .run = {.dropout = 0, .learning_rate = 1e-3F, .weight_decay = 5e-4F, .epochs = 100}};
    case Task::kLink:
      return {.model = {.hidden = {32, 16}}, .run = {.dropout = 0}};
    default:
      return {};
  }
}

}  // namespace

Options preset(Preset which, Task task) {
  if (which == Preset::kStandard) return standard_preset(task);

  Options options;
  const bool keras = which == Preset::kKeras;
  options.model.hidden = {16};
  options.model.bias = keras;
  options.model.scale = Scale::kRow;
  options.run.input_dropout = 0.5F;
  // Keras's l2(5e-4) is 5e-4 * sum(w^2); TensorFlow's l2_loss, in the paper's code, halves the sum.
  options.run.weight_decay = keras ? 1e-3F : 5e-4F;
  options.run.patience = 10;
  options.run.stop_rule = keras ? StopRule::kNoImprovement : StopRule::kAboveRecentMean;
  return options;
}

}  // namespace gcn
