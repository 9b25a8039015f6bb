// Times the alternatives of each choice in the Tuning table, one choice after another.
#include <fmt/core.h>

#include "bench/benchmarks.hpp"
#include "bench/measure.hpp"
#include "gcn/error.hpp"
#include "host/cli/tuning_file.hpp"

namespace gcn::bench {
namespace {

// A smaller gain may be noise.
constexpr double kLeastGain = 1.03;
// Enough for the planner to treat the graph as it does in a long run.
constexpr int kTunedEpochs = 8;

struct Trial {
  double step_ms = 0;
  std::vector<float> losses;
};

Trial try_tuning(const cli::Inputs& inputs, const Tuning& tuning) {
  Trainer trainer(inputs.data, inputs.options, cli::retuned(inputs.device, tuning));
  return {step_time(trainer).ms, losses_of(trainer.fit())};
}

}  // namespace

void tune(const cli::Settings& settings, cli::Console& console) {
  check_writable(settings.tuned_file, settings.overwrite);
  const Device device = cli::open_device(settings, console);
  if (!device.is_gpu()) throw DeviceError("--tune needs a GPU, and the device is " + device.name());
  cli::Inputs inputs = cli::read_training_inputs(settings, device, console);
  cli::JsonObject json = cli::introduce(inputs, console);
  inputs.options.run.epochs = kTunedEpochs;
  inputs.options.run.patience = 0;

  Tuning best = device.options().tuning;
  const Trial first = try_tuning(inputs, best);
  double best_ms = first.step_ms;
  console.fact("Step", cli::time_text(best_ms) + " before tuning");
  std::vector<cli::JsonObject> rows;
  for (const TuningChoice& choice : tuning_choices()) {
    const int before = best.*choice.value;
    for (const int value : choice.alternatives) {
      if (value == before) continue;
      Tuning changed = best;
      changed.*choice.value = value;
      const std::string name = fmt::format("{} {}", choice.name, value);
      const Trial trial = try_tuning(inputs, changed);
      check_close("the losses with " + name, trial.losses, first.losses,
                  tolerance(device.options().precision));
      const bool wins = trial.step_ms * kLeastGain < best_ms;
      console.line(fmt::format("  {:<32}{:>10}{}", name, cli::time_text(trial.step_ms),
                               wins ? "  kept" : ""));
      rows.emplace_back()
          .set("choice", std::string(choice.name))
          .set("value", std::int64_t{value})
          .set("step_ms", trial.step_ms)
          .set("kept", wins);
      if (wins) std::tie(best, best_ms) = std::pair(changed, trial.step_ms);
    }
  }
  cli::save_tuning(settings.tuned_file, best, settings.overwrite);
  console.fact("Step", cli::time_text(best_ms) + " after tuning");
  console.fact("Saved", settings.tuned_file.string());
  console.json(json.set("untuned_step_ms", first.step_ms)
                   .set("step_ms", best_ms)
                   .set("trials", std::move(rows)));
}

}  // namespace gcn::bench
