#include "bench/bench.hpp"

#include <array>

#include "bench/benchmarks.hpp"
#include "gcn/io/results.hpp"
#include "host/cli/program.hpp"

namespace gcn::bench {
namespace {

void export_data(const cli::Settings& settings, cli::Console& console) {
  check_writable(settings.npz_copy, settings.overwrite);
  const cli::Inputs inputs =
      cli::read_training_inputs(settings, Device({.kind = DeviceKind::kCpu}), console);
  cli::JsonObject json = cli::introduce(inputs, console);
  save_npz(settings.npz_copy, inputs.data, inputs.options.graph, settings.overwrite);
  console.fact("Saved", settings.npz_copy.string());
  console.json(json.set("export", settings.npz_copy.string()));
}

void run_bench(const cli::Settings& settings, cli::Console& console) {
  if (settings.checks_gpu) return check_gpu(settings, console);
  if (!settings.npz_copy.empty()) return export_data(settings, console);
  if (settings.operations) return time_operations(settings, console);
  if (settings.profiles) return profile_step(settings, console);
  if (!settings.tuned_file.empty()) return tune(settings, console);
  time_training(settings, console);
}

}  // namespace

int run(int argc, const char* const* argv) {
  constexpr std::array kCommands = {cli::Command{.options = cli::kBench, .run = run_bench}};
  return cli::run_program("gcn_bench", "Trains a GCN, then reports accuracy, time and memory",
                          kCommands, argc, argv);
}

}  // namespace gcn::bench
