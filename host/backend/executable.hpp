// A plan placed in a device's memory, for one or more models.
#pragma once

#include <memory>
#include <vector>

#include "host/backend/backend.hpp"

namespace gcn {

/// The bytes that a plan takes.
struct Footprint {
  std::int64_t shared = 0;
  std::int64_t state = 0;    ///< Per model.
  std::int64_t scratch = 0;  ///< Per model.
  std::int64_t setup = 0;    ///< Held until the set-up program has run.

  explicit Footprint(const Plan& plan);
  std::int64_t during_step(int models) const { return shared + models * (state + scratch); }
};

class Executable {
 public:
  /// Makes room for as many of `models` as fit comfortably, and runs the set-up program. Throws
  /// OutOfMemory if not even one fits: before taking any, unless an allocator has to be asked.
  Executable(const Device& device, Plan plan, int models);
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;

  const Plan& plan() const { return plan_; }
  int models() const { return static_cast<int>(addresses_.size()); }
  Memory& memory() const { return device_.backend().memory(); }
  Runner& runner() const { return *runner_; }

  void* address(std::int32_t buffer, int model) const { return addresses_[model][buffer]; }
  std::size_t bytes(std::int32_t buffer) const { return plan_.buffers[buffer].bytes; }
  /// External buffers stay null.
  Program bound(int program, int model) const;

 private:
  std::vector<Block> place_shared_buffers();
  void place_models(int models);

  Device device_;
  Plan plan_;
  std::vector<Block> blocks_;
  std::vector<std::vector<void*>> addresses_;
  std::unique_ptr<Runner> runner_;
};

}  // namespace gcn
