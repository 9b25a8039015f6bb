// Training, then the time of a step and of inference.
#include <fmt/core.h>

#include "bench/benchmarks.hpp"
#include "bench/comparison.hpp"
#include "bench/measure.hpp"
#include "gcn/io/results.hpp"
#include "host/cli/outcome_output.hpp"

namespace gcn::bench {
namespace {

using cli::bytes_text;
using cli::time_text;

constexpr int kComparedEpochs = 5;

struct Baseline {
  double step_ms = 0;
  double loss_difference = 0;
  std::int64_t device_bytes = 0;
};

// Only one trainer exists at a time, so that a job need not fit the GPU twice.
Baseline time_baseline(const cli::Inputs& inputs, Options options, const FitOptions& how,
                       const Device& device) {
  options.run.epochs = kComparedEpochs;
  options.run.patience = 0;
  const std::vector<float> ours = [&] {
    Trainer fused(inputs.data, options, inputs.device);
    return losses_of(fused.fit(how));
  }();
  Trainer unfused(inputs.data, options, device);
  const double difference =
      check_close("our losses and the baseline's", ours, losses_of(unfused.fit(how)),
                  tolerance(inputs.device.options().precision));
  return {step_time(unfused).ms, difference, unfused.summary().device_bytes};
}

void report_baseline(const Baseline& baseline, double our_step_ms, cli::JsonObject& json,
                     cli::Console& console) {
  const double speedup = baseline.step_ms / our_step_ms;
  console.fact(
      "Baseline",
      fmt::format("{} a step in {}; {} epochs' losses agree to {:.1e}", time_text(baseline.step_ms),
                  bytes_text(baseline.device_bytes), kComparedEpochs, baseline.loss_difference));
  console.fact("Speed-up", fmt::format("{:.2f} times the baseline", speedup));
  json.set("baseline_step_ms", baseline.step_ms)
      .set("baseline_peak_device_mib", cli::mebibytes(baseline.device_bytes))
      .set("baseline_loss_difference", baseline.loss_difference)
      .set("baseline_speedup", speedup);
}

}  // namespace

void time_training(const cli::Settings& settings, cli::Console& console) {
  const cli::Experiment experiment(settings);
  const Comparison comparison(settings);
  const Device device = cli::open_device(settings, console);
  std::optional<Device> baseline_device;
  if (settings.baseline) baseline_device = open_baseline(device);
  const cli::Inputs inputs = cli::read_training_inputs(settings, device, console);
  cli::JsonObject json = cli::introduce(inputs, console);
  comparison.start(inputs, json);
  if (baseline_device) introduce_baseline(*baseline_device, json, console);
  cli::print_split(inputs, console);

  cli::Outcome outcome = experiment.run(inputs, experiment.start(), console);
  if (!settings.history.empty()) save_history(settings.history, outcome.chosen, settings.overwrite);
  cli::print_outcome(outcome, inputs, console);
  cli::add_outcome(json, outcome, inputs.data);

  const Options& options = outcome.ranking.front().combination.options;
  if (!outcome.trainer) outcome.trainer.emplace(inputs.data, options, device);
  const Time step = step_time(*outcome.trainer);
  const Time inference =
      median_time([&](int passes) { return outcome.trainer->time_inference_ms(passes); });
  outcome.trainer.reset();
  console.fact("Step", fmt::format("{} (forward, backward and Adam of one model; {} cache)",
                                   time_text(step.ms), kCacheState));
  console.fact("Inference", fmt::format("{} (all {}s)", time_text(inference.ms),
                                        example_noun(inputs.data.task())));
  console.fact("Memory",
               fmt::format("{} during a step, and {} more during set-up",
                           bytes_text(outcome.device_bytes), bytes_text(outcome.setup_bytes)));
  step.add_to(json, "step_ms");
  inference.add_to(json, "inference_ms");
  json.set("cache", std::string(kCacheState))
      .set("peak_device_mib", cli::mebibytes(outcome.device_bytes))
      .set("setup_scratch_mib", cli::mebibytes(outcome.setup_bytes));

  if (baseline_device) {
    report_baseline(time_baseline(inputs, options, experiment.start(), *baseline_device), step.ms,
                    json, console);
  }
  comparison.finish(json, console);
}

}  // namespace gcn::bench
