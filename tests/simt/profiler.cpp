// The twin of host/cuda/profiler.cpp.
#include "host/backend/profiler.hpp"

#include <utility>

#include "tests/simt/emulator.hpp"

namespace gcn {
namespace {

thread_local std::vector<const char*> open_ranges;
thread_local std::vector<const char*> closed_ranges;

}  // namespace

void ProfilerRange::push(const char* name) { open_ranges.push_back(name); }

void ProfilerRange::pop() {
  closed_ranges.push_back(open_ranges.back());
  open_ranges.pop_back();
}

std::vector<std::string> simt::take_ranges() {
  const std::vector<const char*> names = std::exchange(closed_ranges, {});
  return {names.begin(), names.end()};
}

}  // namespace gcn
