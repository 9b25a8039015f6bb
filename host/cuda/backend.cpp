#include "host/backend/backend.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gcn/error.hpp"
#include "host/cuda/baseline_runner.hpp"
#include "host/cuda/resident_runner.hpp"
#include "kernels/resident_kernel.hpp"

namespace gcn {
namespace cuda {
namespace {

// Sorting holds each edge's two keys three times over, with their values.
constexpr std::int64_t kPreparationBytesPerEdge = 80;

GradientBlocks blocks_of(const kernels::GradientShape& shape, int items_wanted) {
  return {shape.rows, shape.columns, items_wanted};
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(const DeviceOptions& options) : gpu_(options) {}

  std::string name() const override {
    return fmt::format("cuda:{} ({})", gpu_.options().index, gpu_.properties().name);
  }
  Memory& memory() override { return gpu_; }
  void synchronize(Stream stream) override {
    gpu_.select();
    runtime::synchronize(gpu_.resolve(stream));
  }

  Target target(const Workload& workload) const override {
    const runtime::Properties& device = gpu_.properties();
    const Tuning& tuning = gpu_.options().tuning;
    Target target{.schedule = schedule_for(workload),
                  .storage = storage_for(gpu_.options().precision),
                  .tile_columns = tuning.fused_columns,
                  .gather_columns = tuning.gather_columns,
                  .tiles_wanted = tuning.tiles_per_processor * device.processors,
                  .min_tile_quads = tuning.tile_quads,
                  .split_depth = tuning.split_depth,
                  .gradient = blocks_of(kernels::kSmallGradient, 2 * device.processors),
                  .min_slot_rows = 2 * kernels::kDepthStep,
                  .reduce_item_quads = kernels::kWarpLanes,
                  .cache_bytes = device.l2_bytes * tuning.cache_percent / 100,
                  .slice_bytes = tuning.slice_bytes};
    if (target.schedule == Schedule::kResident) {
      target.concurrent_runs = std::min(workload.runs, gpu_.resident_blocks());
      target.tile_columns = target.gather_columns = kernels::kResidentColumns;
      target.slice_bytes = 0;
      // Training and validation share each phase, so each aims at half of the team.
      target.tiles_wanted = std::max(1, gpu_.resident_blocks() / target.concurrent_runs / 2);
      target.gradient.items_wanted = target.tiles_wanted;
    } else if (target.schedule == Schedule::kGraph) {
      allow_large_kernels(target);
    }
    return target;
  }

  // For a small graph, the launches and allocations on a GPU take longer than the host's sort.
  void prepare_graph(std::int64_t edges,
                     const std::function<void(const SparseAlgorithms&)>& planner) override {
    const ProfilerRange range("plan");
    const std::int64_t bytes = edges * kPreparationBytesPerEdge;
    const std::int64_t limit = gpu_.options().memory_limit;
    if (bytes < gpu_.properties().l2_bytes / 2 || bytes > gpu_.free_bytes() ||
        (limit > 0 && bytes > limit)) {
      return prepare_graph_on_host(edges, gpu_.options().threads, host_memory(), planner);
    }
    try {
      gpu_.select();
      planner(*on_cuda::sparse_algorithms(gpu_));
    } catch (const Error&) {
      throw;
    } catch (const std::bad_alloc&) {
      throw OutOfMemory(fmt::format("{} ran out of memory while preparing the graph", name()));
    } catch (const std::runtime_error& error) {
      throw DeviceError(fmt::format("preparing the graph on {} failed: {}", name(), error.what()));
    }
  }

  std::unique_ptr<Runner> runner(const Plan& plan) override {
    if (plan.target.schedule == Schedule::kResident) return std::make_unique<ResidentRunner>(gpu_);
    if (plan.target.schedule == Schedule::kBaseline) return std::make_unique<BaselineRunner>(gpu_);
    return std::make_unique<StageRunner>(gpu_);
  }

 private:
  Schedule schedule_for(const Workload& workload) const {
    const Schedule asked = gpu_.options().schedule;
    if (asked == Schedule::kBaseline) return asked;
    const bool wants_resident = asked == Schedule::kResident ||
                                (asked == Schedule::kAuto &&
                                 workload.step_work <= 1e6 * gpu_.options().tuning.resident_work);
    return wants_resident && workload.trains && gpu_.resident_blocks() > 0 ? Schedule::kResident
                                                                           : Schedule::kGraph;
  }

  /// These take a whole processor each.
  void allow_large_kernels(Target& target) const {
    const runtime::Properties& device = gpu_.properties();
    const Tuning& tuning = gpu_.options().tuning;
    const int room = (device.shared_bytes_per_block - kernels::window_bytes(0)) / kWindowSliceBytes;
    target.windows = {std::min(tuning.window_rows, room), tuning.window_entries,
                      tuning.window_items * device.processors};
    target.window_row_bytes = tuning.window_bytes;
    target.window_slice_bytes = device.l2_bytes * tuning.window_cache / 100;
    if (!gpu_.has_large_products()) return;
    target.streamed_rows = tuning.streamed_rows;
    target.large_gradient = blocks_of(kernels::kLargeGradient, device.processors);
    target.large_gradient_rows = tuning.large_gradient_rows;
  }

  Gpu gpu_;
};

}  // namespace
}  // namespace cuda

std::string why_no_gpu(int index) { return cuda::runtime::why_unusable(index); }

std::shared_ptr<Backend> make_cuda_backend(const DeviceOptions& options) {
  if (options.schedule == Schedule::kBaseline && options.precision == Precision::kBf16) {
    throw InputError("the baseline runs in fp32 or tf32, not in bf16");
  }
  if (reinterpret_cast<std::uintptr_t>(options.stream) == cuda::runtime::kPerThreadStream) {
    throw InputError("a device's stream cannot be cudaStreamPerThread: several threads use it");
  }
  return std::make_shared<cuda::CudaBackend>(options);
}

}  // namespace gcn
