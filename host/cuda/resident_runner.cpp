#include "host/cuda/resident_runner.hpp"

#include <algorithm>
#include <map>
#include <queue>
#include <utility>

#include "gcn/error.hpp"
#include "host/plan/stage_cost.hpp"
#include "kernels/resident_kernel.hpp"

namespace gcn::cuda {
namespace {

using kernels::Task;

// Any task takes a few round trips to memory, in which a block could gather about this much.
constexpr double kTaskCost = 16'000;

struct CostedTask {
  Task task;
  double cost = 0;
};

void list_fused_tasks(Gpu& gpu, const FusedStage& stage, Task task,
                      std::vector<CostedTask>& tasks) {
  FusedStage readable = stage;
  std::vector<Tile> tiles(stage.gather ? stage.tiles : 0);
  gpu.download(tiles.data(), stage.gather.tiles.data, tiles.size() * sizeof(Tile));
  readable.gather.tiles.data = tiles.data();

  const std::int64_t blocks = stage.items() / std::max(1, stage.tiles);
  for (int index = 0; index < stage.tiles; ++index) {
    const Tile tile = readable.tile(index);
    task.entries = stage.gather.changes ? TileEntries{tile} : TileEntries::of(stage.gather, tile);
    for (task.item = 0; task.item < blocks; ++task.item) {
      tasks.push_back(
          {task, cost_of(stage, tile.rows, tile.entries) / static_cast<double>(blocks)});
    }
  }
}

std::vector<std::vector<CostedTask>> tasks_by_phase(Gpu& gpu, const Program& program) {
  std::vector<std::vector<CostedTask>> phases(program.phase_count());
  for (int index = 0; index < std::ssize(program.stages); ++index) {
    const Stage& stage = program.stages[index];
    Task task{index};
    std::vector<CostedTask>& tasks = phases[program.phases[index]];
    if (const auto* fused = std::get_if<FusedStage>(&stage)) {
      list_fused_tasks(gpu, *fused, task, tasks);
      continue;
    }
    const std::int64_t items = items_of(stage);
    for (; task.item < items; ++task.item) {
      tasks.push_back({task, cost_of(stage) / static_cast<double>(items)});
    }
  }
  return phases;
}

/// Gives a phase's tasks, the longest first, to the block that has least to do.
std::vector<std::vector<Task>> deal_phase(std::vector<CostedTask> tasks, int blocks) {
  using Load = std::pair<double, int>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> least;
  for (int block = 0; block < blocks; ++block) least.emplace(0, block);
  std::ranges::stable_sort(tasks, std::greater(), &CostedTask::cost);
  std::vector<std::vector<Task>> by_block(blocks);
  for (const auto& [task, cost] : tasks) {
    const auto [load, block] = least.top();
    least.pop();
    least.emplace(load + kTaskCost + cost, block);
    by_block[block].push_back(task);
  }
  return by_block;
}

struct Deal {
  std::vector<std::vector<Task>> by_block;
  int arrivals = 0;
};

/// A block takes part only in the phases where it has work, with two exceptions. All arrive in the
/// first, and all wait for the control stage, since it may end the run.
Deal deal_tasks(std::vector<std::vector<CostedTask>> phases, int control_phase, int blocks) {
  Deal deal{std::vector<std::vector<Task>>(blocks)};
  for (int phase = 0; phase < std::ssize(phases); ++phase) {
    const int earlier_arrivals = deal.arrivals;
    auto mine = deal.by_block.begin();
    for (std::vector<Task>& tasks : deal_phase(std::move(phases[phase]), blocks)) {
      const bool arrives = !tasks.empty() || phase == 0;
      if (tasks.empty() && (arrives || phase == control_phase + 1)) tasks.emplace_back();
      if (!tasks.empty()) {
        tasks.front().earlier_arrivals = earlier_arrivals;
        tasks.front().starts_phase = true;
        tasks.front().follows_control = phase == control_phase + 1;
        tasks.back().ends_phase = arrives;
      }
      deal.arrivals += arrives ? 1 : 0;
      mine->insert(mine->end(), tasks.begin(), tasks.end());
      ++mine;
    }
  }
  return deal;
}

int control_phase_of(const Program& program) {
  const auto control = std::ranges::find_if(program.stages, [](const Stage& stage) {
    return std::holds_alternative<ControlStage>(stage);
  });
  return program.phases[control - program.stages.begin()];
}

class ResidentLoop final : public TrainingLoop {
 public:
  ResidentLoop(Gpu& gpu, const std::vector<BoundProgram>& models) : gpu_(gpu) {
    job_ = {.model_count = static_cast<int>(models.size()),
            .shared_bytes = gpu.resident_shared_bytes(),
            .allows_tf32 = gpu.allows_tf32()};
    place_models(models);
  }

  /// Returns false if the device has no room for all the teams at once.
  bool start(int rounds) {
    gpu_.zero(job_.counters, counter_words() * sizeof(std::uint32_t));
    job_.rounds = rounds;
    return kernels::launch_resident(job_, gpu_.stream());
  }

  void run(int rounds) override {
    const ProfilerRange range("train");
    if (!start(rounds)) throw DeviceError("the GPU no longer has room for the resident schedule");
    runtime::synchronize(gpu_.stream());
  }
  bool is_resident() const override { return true; }

 private:
  std::size_t counter_words() const {
    return std::size_t{kernels::kCounterSpacing} * job_.model_count;
  }

  template <class T>
  T* place(const std::vector<T>& values) {
    const Array<T> array(gpu_, values);
    tables_.push_back(array.block());
    return array.data();
  }

  /// Sizes the teams, and gives each plan's models all that they share.
  std::map<const Plan*, kernels::ResidentModel> place_tasks(
      const std::vector<BoundProgram>& models) {
    std::map<const Plan*, std::vector<std::vector<CostedTask>>> by_plan;
    // Blocks with nothing to do would only make the barriers slower.
    std::int64_t busiest = 0;
    for (const BoundProgram& model : models) {
      const auto [known, is_new] = by_plan.try_emplace(model.plan);
      if (is_new) known->second = tasks_by_phase(gpu_, model.program);
      for (const auto& phase : known->second) busiest = std::max(busiest, std::ssize(phase));
    }
    job_.team_size = static_cast<int>(
        std::min<std::int64_t>(busiest, gpu_.resident_blocks() / job_.model_count));

    std::map<const Plan*, kernels::ResidentModel> shared;
    for (const BoundProgram& model : models) {
      if (shared.contains(model.plan)) continue;
      const Deal deal = deal_tasks(std::move(by_plan[model.plan]), control_phase_of(model.program),
                                   job_.team_size);
      std::vector<Task> tasks;
      std::vector<std::int32_t> offsets = {0};
      for (const std::vector<Task>& of_block : deal.by_block) {
        tasks.insert(tasks.end(), of_block.begin(), of_block.end());
        offsets.push_back(static_cast<std::int32_t>(tasks.size()));
      }
      shared[model.plan] = {
          .tasks = place(tasks), .task_offsets = place(offsets), .round_arrivals = deal.arrivals};
    }
    return shared;
  }

  void place_models(const std::vector<BoundProgram>& models) {
    std::vector<kernels::StageSlot> slots;
    for (const BoundProgram& model : models) {
      for (const Stage& stage : model.program.stages) slots.emplace_back(stage);
      job_.is_general |= std::ranges::any_of(model.program.stages, kernels::needs_general_kernel);
    }
    const kernels::StageSlot* next_slot = place(slots);
    const auto shared = place_tasks(models);
    std::vector<kernels::ResidentModel> placed;
    for (const auto& [program, state, plan] : models) {
      kernels::ResidentModel& model = placed.emplace_back(shared.at(plan));
      model.stages = std::exchange(next_slot, next_slot + program.stages.size());
      model.state = state;
      model.stage_count = static_cast<int>(program.stages.size());
    }
    job_.models = place(placed);
    job_.counters = place(std::vector<std::uint32_t>(counter_words()));
  }

  Gpu& gpu_;
  std::vector<Block> tables_;
  kernels::ResidentJob job_;
};

}  // namespace

std::unique_ptr<TrainingLoop> ResidentRunner::training_loop(std::vector<BoundProgram> models) {
  auto loop = std::make_unique<ResidentLoop>(gpu(), models);
  if (loop->start(0)) return loop;
  return StageRunner::training_loop(std::move(models));
}

}  // namespace gcn::cuda
