// SpMM and the fused layer on their own, on a GPU beside cuSPARSE and cuBLAS.
#include <fmt/core.h>

#include <array>
#include <cmath>

#include "bench/benchmarks.hpp"
#include "bench/comparison.hpp"
#include "bench/measure.hpp"
#include "bench/workload.hpp"
#include "host/stopwatch.hpp"

namespace gcn::bench {
namespace {

struct Operation {
  std::string_view name;
  Workload (*prepare)(const WorkloadShape&, const Device&);
};
constexpr std::array kOperations = {Operation{"spmm", spmm_workload},
                                    Operation{"layer", layer_workload}};

struct Timing {
  std::string name;
  std::int64_t width = 0;
  Time time;
  std::optional<double> baseline_ms;
};

Time time_pass(const Pass& pass, const Device& device) {
  return median_time([&](int count) {
    device.synchronize();
    const Stopwatch stopwatch;
    for (int call = 0; call < count; ++call) pass.enqueue();
    device.synchronize();
    return stopwatch.milliseconds() / count;
  });
}

void compare(const std::string& name, const Pass& ours, const Pass& theirs, double limit) {
  for (std::size_t index = 0; index < ours.results.size(); ++index) {
    check_close(name + " and the baseline's", ours.results[index].to_host().values,
                theirs.results[index].to_host().values, limit);
  }
}

std::array<Timing, 2> measure(const Operation& operation, const WorkloadShape& shape,
                              const Device& device, const std::optional<Device>& baseline) {
  Timing forward{fmt::format("{}_forward", operation.name), shape.width};
  Timing backward{fmt::format("{}_backward", operation.name), shape.width};
  const Workload ours = operation.prepare(shape, device);
  ours.run_and_check();
  if (baseline) {
    const Workload theirs = operation.prepare(shape, *baseline);
    theirs.run_and_check();
    const double limit = tolerance(device.options().precision);
    compare(forward.name, ours.forward, theirs.forward, limit);
    // Rounding flips about that share of ReLU's decisions, each by a whole element's worth.
    compare(backward.name, ours.backward, theirs.backward,
            operation.prepare == layer_workload ? std::sqrt(limit) : limit);
    forward.baseline_ms = time_pass(theirs.forward, *baseline).ms;
    backward.baseline_ms = time_pass(theirs.backward, *baseline).ms;
  }
  forward.time = time_pass(ours.forward, device);
  backward.time = time_pass(ours.backward, device);
  return {forward, backward};
}

// What plain CSR would move: per entry an index, a value and a row; per node a row written.
double gigabytes_per_second(const Timing& timing, std::int64_t nodes, std::int64_t entries) {
  const double words = static_cast<double>(entries) * (2.0 + timing.width) +
                       static_cast<double>(nodes) * timing.width;
  return words * sizeof(float) / timing.time.ms / 1e6;
}

void report(const std::vector<Timing>& timings, std::int64_t nodes, std::int64_t entries,
            cli::JsonObject& json, cli::Console& console) {
  std::vector<std::vector<std::string>> table = {{"Operation", "Width", "Time", "GB/s"}};
  if (timings.front().baseline_ms) table[0].insert(table[0].end(), {"Baseline", "Speed-up"});
  std::vector<cli::JsonObject> rows;
  for (const Timing& timing : timings) {
    const double bandwidth = gigabytes_per_second(timing, nodes, entries);
    table.push_back({timing.name, std::to_string(timing.width), cli::time_text(timing.time.ms),
                     fmt::format("{:.1f}", bandwidth)});
    rows.emplace_back()
        .set("operation", timing.name)
        .set("width", timing.width)
        .set("gb_per_s", bandwidth);
    timing.time.add_to(rows.back(), "ms");
    if (!timing.baseline_ms) continue;
    const double speedup = *timing.baseline_ms / timing.time.ms;
    table.back().insert(table.back().end(),
                        {cli::time_text(*timing.baseline_ms), fmt::format("{:.2f}", speedup)});
    rows.back().set("baseline_ms", *timing.baseline_ms).set("speedup", speedup);
  }
  console.fact("Adjacency", cli::count_text(entries) + " entries, normalised");
  console.fact("Cache",
               fmt::format("{}: calls follow each other on the same buffers", kCacheState));
  console.line();
  console.table(table);
  console.line("\nGB/s counts a gathered row and 8 bytes per entry, and a written row per node.");
  json.set("entries", entries)
      .set("cache", std::string(kCacheState))
      .set("operations", std::move(rows));
}

}  // namespace

void time_operations(const cli::Settings& settings, cli::Console& console) {
  const Comparison comparison(settings);
  const Device device = cli::open_device(settings, console);
  std::optional<Device> baseline;
  if (device.is_gpu() || settings.baseline) baseline = open_baseline(device);
  const cli::Inputs inputs = cli::read_training_inputs(settings, device, console);
  cli::JsonObject json = cli::introduce(inputs, console);
  comparison.start(inputs, json);
  if (baseline) introduce_baseline(*baseline, json, console);

  const Graph& graph = inputs.data.graph;
  const GraphOptions& options = inputs.options.graph;
  const std::int64_t entries = Spmm(graph, 1, {options, Reuse::kOnce}, device).entries();
  std::vector<Timing> timings;
  for (const Operation& operation : kOperations) {
    for (const std::int64_t width : settings.widths) {
      console.progress(fmt::format("{} at width {}", operation.name, width),
                       std::ssize(timings) / 2,
                       std::ssize(kOperations) * std::ssize(settings.widths));
      const auto both = measure(operation, {graph, options, width}, device, baseline);
      timings.insert(timings.end(), both.begin(), both.end());
    }
  }
  report(timings, graph.nodes, entries, json, console);
  comparison.finish(json, console);
}

}  // namespace gcn::bench
