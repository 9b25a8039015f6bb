// A table of the stages of one training step.
#include <fmt/core.h>

#include <algorithm>

#include "bench/benchmarks.hpp"
#include "gcn/trainer.hpp"

namespace gcn::bench {

void profile_step(const cli::Settings& settings, cli::Console& console) {
  const Device device = cli::open_device(settings, console);
  const cli::Inputs inputs = cli::read_training_inputs(settings, device, console);
  cli::JsonObject json = cli::introduce(inputs, console);
  const Profile profile = Trainer(inputs.data, inputs.options, device).profile_step();

  std::vector<std::vector<std::string>> table = {
      {"Stage", "Rows", "Time", "Bytes", "Gathered", "GFLOP", "Floor", "Bound by"}};
  std::vector<cli::JsonObject> rows;
  double total_ms = 0;
  for (const StageProfile& stage : profile.stages) {
    const double memory_ms = static_cast<double>(stage.bytes) / profile.bytes_per_ms;
    const double product_ms = static_cast<double>(stage.operations) / profile.operations_per_ms;
    const double floor_ms = std::max(memory_ms, product_ms);
    const std::string bound = product_ms > memory_ms ? "products" : "memory";
    table.push_back({stage.description, cli::count_text(stage.rows), cli::time_text(stage.ms),
                     cli::bytes_text(stage.bytes), cli::bytes_text(stage.gathered_bytes),
                     fmt::format("{:.3g}", static_cast<double>(stage.operations) / 1e9),
                     cli::time_text(floor_ms), bound});
    rows.emplace_back(cli::stage_json(stage))
        .set("ms", stage.ms)
        .set("floor_ms", floor_ms)
        .set("bound", bound);
    total_ms += stage.ms;
  }
  const double bandwidth = profile.bytes_per_ms / 1e6;
  const double rate = profile.operations_per_ms / 1e6;
  console.fact("Rates", fmt::format("{:.0f} GB/s in a copy, and {:.0f} GFLOP/s in a product",
                                    bandwidth, rate));
  console.fact("Stages", cli::time_text(total_ms) + " in all, each launched and timed alone");
  console.line();
  console.table(table);
  console.line("\nA floor counts each of the stage's buffers once, however often it is gathered.");
  console.json(
      json.set("gb_per_s", bandwidth).set("gflop_per_s", rate).set("stages", std::move(rows)));
}

}  // namespace gcn::bench
