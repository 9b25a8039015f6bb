#include "bench/measure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "gcn/error.hpp"
#include "gcn/io/names.hpp"

namespace gcn::bench {

Time median_time(const std::function<double(int count)>& mean_ms) {
  constexpr double kShortestGroupMs = 20;
  constexpr double kLongGroupMs = 500;
  constexpr int kMaxCount = 4096;
  // One process cannot see how much clocks and memory placement differ between processes.
  constexpr double kLeastNoise = 0.1;

  mean_ms(1);  // The first call may load code and touch new pages.
  int count = 1;
  std::vector times = {mean_ms(count)};
  while (times[0] * count < kShortestGroupMs && count < kMaxCount) {
    count *= 4;
    times[0] = mean_ms(count);
  }
  const std::size_t groups = times[0] * count < kLongGroupMs ? 5 : 3;
  while (times.size() < groups) times.push_back(mean_ms(count));
  std::ranges::sort(times);
  const std::size_t middle = groups / 2;
  return {times[middle],
          std::max(kLeastNoise * times[middle], times[middle + 1] - times[middle - 1])};
}

Time step_time(Trainer& trainer) {
  return median_time([&](int steps) { return trainer.time_step_ms(steps); });
}

std::vector<float> losses_of(const Result& result) {
  std::vector<float> values;
  for (const Epoch& epoch : result.history)
    values.insert(values.end(), {epoch.train_loss, epoch.validation_loss});
  return values;
}

Device open_baseline(const Device& device) {
  if (!device.is_gpu()) {
    throw DeviceError(
        "--baseline compares with cuSPARSE and cuBLAS, so it needs a GPU, and the device is " +
        device.name());
  }
  DeviceOptions options = device.options();
  options.schedule = Schedule::kBaseline;
  if (options.precision == Precision::kBf16) options.precision = Precision::kTf32;
  return Device(options);
}

void introduce_baseline(const Device& baseline, cli::JsonObject& json, cli::Console& console) {
  const std::string precision(name_of(baseline.options().precision));
  console.fact("Baseline", "unfused, on cuSPARSE and cuBLAS, " + precision);
  json.set("baseline_precision", precision);
}

double tolerance(Precision precision) {
  if (precision == Precision::kFp32) return 1e-4;
  return precision == Precision::kTf32 ? 5e-3 : 3e-2;
}

double check_close(std::string_view what, std::span<const float> values,
                   std::span<const float> expected, double limit) {
  if (values.size() != expected.size()) {
    throw Error(fmt::format("{}: {} values against {}", what, values.size(), expected.size()));
  }
  double errors = 0;
  double squares = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    errors += std::pow(double{values[index]} - expected[index], 2);
    squares += std::pow(double{expected[index]}, 2);
  }
  const double distance = errors == 0 ? 0 : std::sqrt(errors / squares);
  if (std::isnan(distance) || distance > limit) {
    throw Error(fmt::format("{}: the results differ by {:.2g}, and {:.2g} is allowed", what,
                            distance, limit));
  }
  return distance;
}

}  // namespace gcn::bench
