// What the stubs of NVIDIA's libraries were asked, and making them fail.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace gcn::simt {

/// How often each function that may fail was called since this was last asked.
std::map<std::string, int> take_calls();
/// Makes `function` return `status` once, after it has succeeded `successes` more times.
void plant_failure(const std::string& function, int status, int successes = 0);
/// Returns whether a planted failure was still to come.
bool remove_planted_failure();
/// Counts a call. Returns the status that was planted for it, or 0.
int planted_status(const char* function);

/// A base for streams, graphs, events and descriptors, by which leaks show.
struct Counted {
  Counted();
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted();

  static std::int64_t alive();
};

/// What cudaGetLastError would return on this thread.
int last_cuda_error();

}  // namespace gcn::simt
