#include "tests/support/devices.hpp"

#include <sys/mman.h>

#include "tests/simt/emulator.hpp"
#include "tests/simt/memory.hpp"

namespace gcn::test {
namespace {

NamedDevice gpu(const std::string& name, Schedule schedule, int index = 0) {
  return {name, {.kind = DeviceKind::kCuda, .index = index, .schedule = schedule}};
}

}  // namespace

bool is_emulated() { return GCN_EMULATED; }

std::shared_ptr<void> sparse_block(std::size_t bytes) {
#if GCN_EMULATED
  return simt::sparse_block(bytes);
#else
  void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address == MAP_FAILED) throw std::bad_alloc();
  return {address, [bytes](void* mapped) { munmap(mapped, bytes); }};
#endif
}

std::vector<NamedDevice> all_devices() {
  if (!is_emulated()) {
    return {{"cpu", {.kind = DeviceKind::kCpu}},
            gpu("gpu_graph", Schedule::kGraph),
            gpu("gpu_resident", Schedule::kResident),
            gpu("gpu_baseline", Schedule::kBaseline)};
  }
  return {gpu("sm90_graph", Schedule::kGraph), gpu("sm90_resident", Schedule::kResident),
          gpu("sm75_graph", Schedule::kGraph, simt::kTuring),
          gpu("sm75_resident", Schedule::kResident, simt::kTuring),
          gpu("sm90_baseline", Schedule::kBaseline)};
}

std::vector<NamedDevice> operation_devices() {
  std::vector<NamedDevice> devices = all_devices();
  std::erase_if(devices, [](const NamedDevice& device) {
    return device.options.schedule == Schedule::kResident;
  });
  return devices;
}

}  // namespace gcn::test
