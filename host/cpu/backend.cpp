#include "host/backend/backend.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/backend/threads.hpp"
#include "host/cpu/items.hpp"
#include "host/cpu/runner.hpp"

namespace gcn {
namespace {

// Below this, models get a core each; above it, memory bandwidth is the bound and they take turns.
constexpr double kSmallStepWork = 2e8;
// More models than cores, so that those that stop early leave no core idle.
constexpr int kModelsPerThread = 8;

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(const DeviceOptions& options)
      : options_(options), memory_(host_memory_from(options.allocator)) {}

  std::string name() const override {
    return fmt::format("cpu ({} thread{})", options_.threads, options_.threads == 1 ? "" : "s");
  }
  Memory& memory() override { return *memory_; }
  void synchronize(Stream /*stream*/) override {}

  // Nothing that shapes a sum depends on the thread count.
  Target target(const Workload& workload) const override {
    const bool shares_cores = workload.step_work < kSmallStepWork && options_.threads > 1;
    return {.storage = storage_for(options_.precision),
            .concurrent_runs =
                shares_cores ? std::min(workload.runs, kModelsPerThread * options_.threads) : 1,
            .tile_columns = kMaxNodes,
            .gather_columns = kMaxNodes,
            .tiles_wanted = 256,
            .min_tile_quads = 8192,
            .gradient = {cpu::kGradientBlock, cpu::kGradientBlock, 64},
            .min_slot_rows = 512,
            .reduce_item_quads = 512,
            .cache_bytes = 8 << 20};
  }

  void prepare_graph(std::int64_t edges,
                     const std::function<void(const SparseAlgorithms&)>& planner) override {
    prepare_graph_on_host(edges, options_.threads, *memory_, planner);
  }

  std::unique_ptr<Runner> runner(const Plan& plan) override {
    return cpu::make_runner(plan, options_.threads, *memory_);
  }

 private:
  DeviceOptions options_;
  std::shared_ptr<Memory> memory_;
};

}  // namespace

void prepare_graph_on_host(std::int64_t edges, int threads, Memory& memory,
                           const std::function<void(const SparseAlgorithms&)>& planner) {
  constexpr std::int64_t kEdgesPerThread = 100'000;
  const ThreadLimit limit(
      static_cast<int>(std::clamp<std::int64_t>(edges / kEdgesPerThread, 1, threads)));
  planner(*on_host::sparse_algorithms(memory));
}

std::shared_ptr<Backend> make_cpu_backend(const DeviceOptions& options) {
  return std::make_shared<CpuBackend>(options);
}

}  // namespace gcn
