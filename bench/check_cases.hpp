// The small generated jobs of `gcn_bench --check`. Between them they have every kind of stage.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gcn/device.hpp"

namespace gcn::bench {

/// Numbers on which two devices must agree.
struct Quantity {
  std::string name;
  std::vector<float> values;
  /// Whether it depends on which side of zero a ReLU's input falls, or on which value is largest.
  bool has_jumps = false;
};

struct Answer {
  std::vector<Quantity> quantities;
  std::string schedule;  ///< The one that training ran under. Empty for an operation.
};

struct CheckCase {
  std::string name;
  std::function<Answer(const Device&)> run;
  std::vector<Precision> precisions = {Precision::kFp32};
  bool trains = true;  ///< Only training has a resident schedule.
  /// Brings the kernels for large jobs down to the case's size. Else the user's tuning applies.
  std::optional<Tuning> tuning;
};

std::vector<CheckCase> check_cases();

}  // namespace gcn::bench
