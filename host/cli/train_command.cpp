#include <fmt/core.h>

#include "gcn/error.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/interruption.hpp"
#include "host/cli/outcome_output.hpp"
#include "host/cli/result_folder.hpp"
#include "host/stopwatch.hpp"

namespace gcn::cli {
namespace {

// Called between epochs: saves checkpoints when they are due, and stops when asked to.
struct Checkpointer {
  ResultFolder& folder;
  const Job& job;
  Console& console;
  double interval_ms;
  Stopwatch since_last;

  void operator()(const Progress& progress) {
    if (stop_requested()) {
      folder.save_checkpoint(progress.checkpoint(), job);
      throw Error(
          fmt::format("interrupted at epoch {}; the same command with --resume continues from {}",
                      progress.epoch, folder.checkpoint_path().string()));
    }
    if (since_last.milliseconds() < interval_ms) return;
    try {
      folder.save_checkpoint(progress.checkpoint(), job);
    } catch (const IoError& error) {
      // Stopping would lose the very work that the checkpoint was to protect.
      console.message("warning", fmt::format("{}; training goes on", error.what()));
    }
    since_last = {};
  }
};

void resume(FitOptions& how, const ResultFolder& folder, const Job& job, Console& console) {
  if (!folder.has_checkpoint()) {
    return console.message("note",
                           "there is no checkpoint to resume, so training starts at epoch 1");
  }
  how.initial_layers.reset();
  how.resume = load_checkpoint(folder.checkpoint_path(), job);
  console.message("note", fmt::format("resuming at epoch {}", how.resume->history.size() - 1));
}

}  // namespace

void run_train(const Settings& settings, Console& console) {
  ResultFolder folder(settings);
  const Experiment experiment(settings);
  Inputs inputs = read_training_inputs(settings, open_device(settings, console), console);
  JsonObject json = introduce(inputs, console);
  print_split(inputs, console);

  const Job job{inputs.data, inputs.options, settings.device.precision};
  FitOptions how = experiment.start();
  if (settings.resume) resume(how, folder, job, console);
  if (how.resume) inputs.device = retuned(inputs.device, how.resume->tuning);
  if (settings.has_one_model()) {
    how.on_progress = Checkpointer{folder, job, console, 1000 * settings.checkpoint_seconds};
    defer_interrupts();
  }
  Outcome outcome = experiment.run(inputs, std::move(how), console);
  outcome.trainer.reset();  // Predicting needs the device's memory.

  defer_interrupts();
  add_outcome(json, outcome, inputs.data);
  folder.save_results(outcome, inputs, json);
  print_outcome(outcome, inputs, console);
  const std::string_view predictions = inputs.data.task() == Task::kLink ? "likeliest missing links"
                                       : settings.folds > 0 ? "its and the out-of-fold predictions"
                                                            : "predictions";
  console.fact("Saved", fmt::format("the model, {}, history, metrics and report in {}", predictions,
                                    settings.out.string()));
  console.json(json);
}

}  // namespace gcn::cli
