// Timing, and the checks that come before it.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "gcn/trainer.hpp"
#include "host/cli/console.hpp"

namespace gcn::bench {

inline constexpr std::string_view kCacheState = "warm";

struct Time {
  double ms = 0;
  double noise_ms = 0;  ///< How far a repeat of the measurement may be off.

  void add_to(cli::JsonObject& json, const std::string& key) const {
    json.set(key, ms).set(key + "_noise", noise_ms);
  }
};

/// `mean_ms(count)` runs the work `count` times and returns the mean time. This warms it up,
/// finds a count that is long enough to time, and returns the median of several such groups.
Time median_time(const std::function<double(int count)>& mean_ms);

Time step_time(Trainer& trainer);
/// Each epoch's training and validation loss.
std::vector<float> losses_of(const Result& result);

/// The same GPU on cuSPARSE and cuBLAS, in the same precision but with tf32 for bf16. Throws
/// DeviceError for the CPU.
Device open_baseline(const Device& device);

void introduce_baseline(const Device& baseline, cli::JsonObject& json, cli::Console& console);

/// How far two right results in this precision may be apart, as a relative norm.
double tolerance(Precision precision);

/// Throws Error unless `values` are within `limit` (relative norm) of `expected`. NaN never is.
/// Returns how far they are.
double check_close(std::string_view what, std::span<const float> values,
                   std::span<const float> expected, double limit);

}  // namespace gcn::bench
