// One suite runs on every backend. It is linked twice: with the library, and with the emulated GPU.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "gcn/device.hpp"
#include "gcn/error.hpp"
#include "tests/support/real_data.hpp"

namespace gcn::test {

struct NamedDevice {
  std::string name;
  DeviceOptions options;
};

inline void PrintTo(const NamedDevice& device, std::ostream* out) { *out << device.name; }

/// The backends of this program.
std::vector<NamedDevice> all_devices();
/// Those that differ for the operations API, which has no resident schedule.
std::vector<NamedDevice> operation_devices();
bool is_emulated();
/// For the CPU or an emulated GPU: memory of which only the pages that are touched exist.
std::shared_ptr<void> sparse_block(std::size_t bytes);

}  // namespace gcn::test

/// Skips the test where there is no GPU, or fails it under `GCN_REQUIRE_GPU=1`.
#define GCN_OPEN_OR_SKIP(device, options)                                             \
  try {                                                                               \
    (device).emplace(options);                                                        \
  } catch (const ::gcn::DeviceError& error) {                                         \
    const bool is_missing = std::string_view(error.what()).starts_with("cannot use"); \
    if (!is_missing || ::gcn::test::environment_flag("GCN_REQUIRE_GPU")) {            \
      FAIL() << error.what();                                                         \
    }                                                                                 \
    GTEST_SKIP() << error.what();                                                     \
  }

#define GCN_ON_DEVICES(suite, devices)                            \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::ValuesIn(devices), \
                           [](const auto& tested) { return tested.param.name; })

namespace gcn::test {

class OnDevice : public ::testing::TestWithParam<NamedDevice> {
 protected:
  void SetUp() override { GCN_OPEN_OR_SKIP(device_, GetParam().options); }

  const Device& device() const { return *device_; }
  static bool is_baseline() { return GetParam().options.schedule == Schedule::kBaseline; }
  /// Matches the same bits, or for cuSPARSE, which does not promise them, nearly the same values.
  static auto repeats(const std::vector<float>& earlier) {
    return ::testing::Pointwise(::testing::FloatNear(is_baseline() ? 1e-3F : 0), earlier);
  }
  /// So many rows of floats do not fit the cache that the planner counts on.
  int nodes_past_the_cache(int width) const {
    const int bytes = is_emulated() ? 48 << 10 : (device().is_gpu() ? 40 << 20 : 9 << 20);
    return std::max(320, bytes / (4 * width));
  }
  /// The same device with other options.
  template <class Change>
  static Device device_with(const Change& change) {
    DeviceOptions options = GetParam().options;
    change(options);
    return Device(options);
  }

 private:
  std::optional<Device> device_;
};

}  // namespace gcn::test
