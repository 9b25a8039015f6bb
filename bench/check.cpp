// `gcn_bench --check`: a GPU against the CPU, with a table for a bug report.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bench/benchmarks.hpp"
#include "bench/check_cases.hpp"
#include "bench/measure.hpp"
#include "gcn/error.hpp"
#include "gcn/io/names.hpp"

namespace gcn::bench {
namespace {

/// Returns the largest difference, or throws Error if one is too large.
double check_answer(const Answer& found, const Answer& expected, Precision precision) {
  const double limit = tolerance(precision);
  double largest = 0;
  for (std::size_t index = 0; index < expected.quantities.size(); ++index) {
    const auto& [name, values, has_jumps] = expected.quantities[index];
    // Rounding flips about `limit` of the decisions, each by a whole element's worth.
    largest = std::max(largest, check_close(name, found.quantities.at(index).values, values,
                                            has_jumps ? std::sqrt(limit) : limit));
  }
  return largest;
}

class CheckReport {
 public:
  explicit CheckReport(const DeviceOptions& gpu) : gpu_(gpu) {}

  /// Adds a row for each of the case's precisions.
  void run(const CheckCase& tested) {
    const Answer expected = tested.run(Device({.kind = DeviceKind::kCpu, .threads = gpu_.threads}));
    for (const Precision precision : tested.precisions) {
      table_.push_back({tested.name, std::string(name_of(precision)),
                        run_on_gpu(tested, expected, precision, Schedule::kGraph)});
      if (!tested.trains) continue;
      table_.back().push_back(run_on_gpu(tested, expected, precision, Schedule::kResident));
    }
  }

  /// Throws Error afterwards if a comparison failed.
  void print(cli::JsonObject& json, cli::Console& console) const {
    console.line();
    console.table(table_, 2);
    console.line("\nEach figure is the largest difference from the CPU, as a relative norm.");
    for (const std::string& failure : failures_) console.line(failure);
    console.json(json.set("passed", failures_.empty()).set("checks", records_));
    if (!failures_.empty()) {
      throw Error(fmt::format("{} of {} checks failed", failures_.size(), records_.size()));
    }
    console.line(fmt::format("All {} checks passed.", records_.size()));
  }

 private:
  /// Returns the table's cell.
  std::string run_on_gpu(const CheckCase& tested, const Answer& expected, Precision precision,
                         Schedule schedule) {
    const std::string schedule_name = schedule == Schedule::kGraph ? "graph" : "resident";
    cli::JsonObject& record = records_.emplace_back();
    record.set("case", tested.name)
        .set("precision", std::string(name_of(precision)))
        .set("schedule", schedule_name);
    DeviceOptions options = gpu_;
    options.precision = precision;
    options.schedule = schedule;
    options.tuning = tested.tuning.value_or(gpu_.tuning);
    try {
      const Answer found = tested.run(Device(options));
      const double difference = check_answer(found, expected, precision);
      record.set("difference", difference);
      if (!tested.trains || found.schedule == schedule_name) {
        return fmt::format("{:.1e}", difference);
      }
      record.set("ran_as", found.schedule);
      return fmt::format("{:.1e} as {}", difference, found.schedule);
    } catch (const Error& error) {
      record.set("error", std::string(error.what()));
      failures_.push_back(fmt::format("{}, {}, {}: {}", tested.name, name_of(precision),
                                      schedule_name, error.what()));
      return "FAILED";
    }
  }

  DeviceOptions gpu_;
  std::vector<std::vector<std::string>> table_ = {{"Case", "Precision", "Graph", "Resident"}};
  std::vector<cli::JsonObject> records_;
  std::vector<std::string> failures_;
};

}  // namespace

void check_gpu(const cli::Settings& settings, cli::Console& console) {
  DeviceOptions options = settings.device;
  options.kind = DeviceKind::kCuda;
  const Device gpu(options);
  console.fact("Version", GCN_VERSION);
  console.fact("Device", gpu.name());

  CheckReport report(options);
  const std::vector<CheckCase> cases = check_cases();
  for (std::int64_t index = 0; index < std::ssize(cases); ++index) {
    console.progress(cases[index].name, index, std::ssize(cases));
    report.run(cases[index]);
  }
  cli::JsonObject json;
  report.print(json.set("version", std::string(GCN_VERSION)).set("device", gpu.name()), console);
}

}  // namespace gcn::bench
