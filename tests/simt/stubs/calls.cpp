#include "tests/simt/stubs/calls.hpp"

#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

namespace gcn::simt {
namespace {

struct Failure {
  std::string function;
  int status;
  int successes;
};

std::mutex calls_mutex;
std::map<std::string, int> calls;
std::optional<Failure> planted;
std::atomic<std::int64_t> objects = 0;

}  // namespace

std::map<std::string, int> take_calls() {
  const std::scoped_lock lock(calls_mutex);
  return std::exchange(calls, {});
}

void plant_failure(const std::string& function, int status, int successes) {
  const std::scoped_lock lock(calls_mutex);
  planted = {function, status, successes};
}

bool remove_planted_failure() {
  const std::scoped_lock lock(calls_mutex);
  return std::exchange(planted, std::nullopt).has_value();
}

int planted_status(const char* function) {
  const std::scoped_lock lock(calls_mutex);
  ++calls[function];
  if (!planted || planted->function != function || planted->successes-- > 0) return 0;
  return std::exchange(planted, std::nullopt)->status;
}

Counted::Counted() { ++objects; }

Counted::~Counted() { --objects; }

std::int64_t Counted::alive() { return objects; }

}  // namespace gcn::simt
