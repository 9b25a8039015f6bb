// The backends whose operations take bf16.
#pragma once

#include "tests/support/devices.hpp"

namespace gcn::test {

inline std::vector<NamedDevice> bf16_operation_devices() {
  std::vector<NamedDevice> devices = operation_devices();
  std::erase_if(devices, [](const NamedDevice& device) {
    return device.options.schedule == Schedule::kBaseline;
  });
  return devices;
}

}  // namespace gcn::test
