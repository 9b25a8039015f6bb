// What a device must offer to run plans. A backend runs stages and knows nothing of layers.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gcn/device.hpp"
#include "host/backend/memory.hpp"
#include "host/backend/profiler.hpp"
#include "host/graph/sparse_algorithms.hpp"
#include "host/plan/plan.hpp"

namespace gcn {

/// A job's size, as far as it is known before planning.
struct Workload {
  double step_work = 0;  ///< Roughly, the floats that one step gathers.
  int runs = 1;
  bool trains = false;
};

/// One model's copy of a program, with addresses bound.
struct BoundProgram {
  Program program;
  RunState* state = nullptr;
  const Plan* plan = nullptr;  ///< Models of different plans may train together.
};

/// Runs rounds of training on a fixed set of models.
class TrainingLoop {
 public:
  virtual ~TrainingLoop() = default;
  /// Each model that is still running makes up to `rounds` rounds. Returns when they are done.
  virtual void run(int rounds) = 0;
  /// A plan for the resident schedule runs as a graph where the GPU turns out to have no room.
  virtual bool is_resident() const { return false; }
};

/// Runs the stages of one plan.
class Runner {
 public:
  virtual ~Runner() = default;
  /// Enqueues the stages in order. Allocates nothing, unless the schedule is the baseline.
  virtual void enqueue(std::span<const Stage> stages, const Step& step, Stream stream) = 0;
  virtual std::unique_ptr<TrainingLoop> training_loop(std::vector<BoundProgram> models) = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::string name() const = 0;
  virtual Memory& memory() = 0;
  virtual void synchronize(Stream stream) = 0;
  /// How to plan such a job for this device.
  virtual Target target(const Workload& workload) const = 0;
  /// Calls `planner` with the graph algorithms that suit a graph of so many edges.
  virtual void prepare_graph(std::int64_t edges,
                             const std::function<void(const SparseAlgorithms&)>& planner) = 0;
  /// `plan` must outlive the runner.
  virtual std::unique_ptr<Runner> runner(const Plan& plan) = 0;
};

std::shared_ptr<Backend> make_cpu_backend(const DeviceOptions& options);
void prepare_graph_on_host(std::int64_t edges, int threads, Memory& memory,
                           const std::function<void(const SparseAlgorithms&)>& planner);

/// Empty if GPU `index` can be used, else the reason why not.
std::string why_no_gpu(int index);
std::shared_ptr<Backend> make_cuda_backend(const DeviceOptions& options);

}  // namespace gcn
