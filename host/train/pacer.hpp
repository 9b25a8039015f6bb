#pragma once

#include <algorithm>

#include "host/backend/backend.hpp"
#include "host/stopwatch.hpp"

namespace gcn {

/// Runs a loop in bursts of about a tenth of a second: long enough to hide the host's part, short
/// enough for progress, Ctrl-C and a display's watchdog. Burst lengths never change a result.
class Pacer {
 public:
  /// Returns how many rounds it ran.
  int run_burst(TrainingLoop& loop, int most) {
    constexpr double kBurstMs = 100;
    constexpr double kMostGrowth = 64;
    const int rounds = std::min(rounds_, most);
    const Stopwatch stopwatch;
    loop.run(rounds);
    rounds_ = static_cast<int>(std::clamp<double>(
        rounds * std::min(kMostGrowth, kBurstMs / stopwatch.milliseconds()), 1, kMaxEpochs));
    return rounds;
  }

 private:
  int rounds_ = 1;
};

}  // namespace gcn
