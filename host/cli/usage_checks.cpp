#include "host/cli/usage_checks.hpp"

#include <fmt/core.h>

#include "gcn/error.hpp"
#include "gcn/io/names.hpp"

namespace gcn::cli {
namespace {

void require(bool condition, const char* message) {
  if (!condition) throw UsageError(message);
}

void check_data_usage(const Settings& s) {
  require(!s.has_files() || s.data.empty(),
          "the data is already named, so it takes no --edges or --supports");
  require(s.has_files() || !(s.has("--features") || s.has("--labels") || s.has("--samples")),
          "--features, --labels and --samples go with --edges or --supports");
  require(!s.has("--features") || !s.has("--samples"), "--samples take the place of --features");
  require(s.folds == 0 || !(s.has("--split") || s.has("--split-index")),
          "--folds makes its own splits, so it takes no --split or --split-index");
  require(
      s.task != Task::kLink || (s.folds == 0 && s.split_file.empty() && !s.has("--class-weights")),
      "--task link holds out random edges, so it takes no --folds, --split FILE or "
      "--class-weights");
}

void check_prediction_usage(const Settings& s) {
  require(!s.model.empty() && (s.has_files() || !s.data.empty()),
          "give a MODEL, and DATA or --edges");
  require(s.embeddings.empty() || s.embeddings.extension() == ".npy" ||
              s.embeddings.extension() == ".csv",
          "--embeddings: the file's name must end in .npy or .csv");
  require(s.embeddings.empty() || std::filesystem::absolute(s.embeddings).lexically_normal() !=
                                      std::filesystem::absolute(s.out).lexically_normal(),
          "--embeddings and --out name the same file");
  require(!s.layer || !s.embeddings.empty(), "--layer goes with --embeddings");
  require(!s.has("--directed") || !s.has("--undirected"),
          "give --directed or --undirected, not both");
}

void check_gpu_check_usage(const Settings& s) {
  require(s.device.kind != DeviceKind::kCpu,
          "--check compares a GPU with the CPU, so it needs one");
  for (const auto& [option, value] : s.given) {
    const std::string& name = option->name;
    const bool applies =
        name == "--check" || name == "--json" ||
        (option->group == "Device" && name != "--precision" && name != "--schedule");
    if (!applies)
      throw UsageError("--check brings its own data and models, so it takes no " + name);
  }
}

void check_benchmark_usage(const Settings& s) {
  if (s.checks_gpu) return check_gpu_check_usage(s);
  const auto other_jobs = std::ranges::count(
      std::array{s.operations, !s.npz_copy.empty(), s.profiles, !s.tuned_file.empty()}, true);
  require(!s.baseline || s.sweep.empty(), "--baseline times one setting, so not --sweep");
  require(other_jobs <= 1, "give only one of --ops, --export, --profile and --tune");
  require(s.earlier_json.empty() || other_jobs == 0 || s.operations,
          "--export, --profile and --tune measure nothing to --compare");
  require(!s.baseline || (!s.profiles && s.tuned_file.empty()),
          "--profile and --tune time our own kernels, so not --baseline");
  require(other_jobs == 0 || (s.has_one_model() && s.history.empty() && s.initial_weights.empty()),
          "--ops, --export, --profile and --tune do not train, so they take no --runs, --folds, "
          "--sweep, --history or --init");
}

}  // namespace

void check_usage(const Settings& s, Commands command) {
  require((command & (kTrain | kPredict)) == 0 || !s.out.empty(), "--out is required");
  check_data_usage(s);
  if (command == kPredict) check_prediction_usage(s);
  if (command == kBench) check_benchmark_usage(s);
  const ModelOptions& model = s.options.model;
  require(model.filter == Filter::kChebyshev || !s.sweep.empty() ||
              (model.degree == ModelOptions().degree && model.largest_eigenvalue == 0),
          "--degree and --largest-eigenvalue go with --filter chebyshev");
  require(!s.resume || s.has_one_model(),
          "--resume continues one model, so not --runs, --folds or --sweep");
}

void check_suits(const Settings& settings, Task task) {
  const auto refuse = [&](std::string_view option, std::string_view needs) {
    throw InputError(
        fmt::format("{} is for {}, and this is about {}s", option, needs, name_of(task)));
  };
  const bool sweeps_readout = std::ranges::any_of(
      settings.sweep, [](const std::string& axis) { return axis.starts_with("readout="); });
  if ((settings.has("--readout") || sweeps_readout) && task != Task::kGraph &&
      task != Task::kSample) {
    refuse("--readout", "graphs or samples");
  }
  if (settings.has("--top") && task != Task::kLink) refuse("--top", "links");
}

}  // namespace gcn::cli
