// Shared memory: the stages' working space, then as much as fits of this block's tasks, its
// model's stages and its tiles' entries, none of which changes during training.
#include "kernels/resident_kernel.hpp"

#include "kernels/block/fused.cuh"
#include "kernels/block/reductions.cuh"
#include "kernels/block/rows.cuh"
#include "kernels/block/team.cuh"
#include "kernels/block/weight_gradient.cuh"

namespace gcn::kernels {
namespace {

constexpr int kWorkBytes = stage_bytes(kResidentColumns);

/// Hands out spare shared memory. All threads make the same calls, and so get the same answers.
class OnChip {
 public:
  GCN_DEVICE OnChip(std::byte* begin, int bytes) : next_(begin), left_(bytes) {}

  /// A copy if there is room, else the original. A barrier must come before it is read.
  template <class T>
  GCN_DEVICE const T* hold(const T* values, int count) {
    const std::int64_t bytes = count * std::int64_t{sizeof(T)};
    if (values == nullptr || round_up<std::int64_t>(bytes, alignof(std::int64_t)) > left_)
      return values;
    std::byte* copy = next_;
    const auto* from = reinterpret_cast<const std::uint32_t*>(values);
    GCN_NO_UNROLL
    for (int word = thread_index(); word < bytes / 4; word += kThreads) {
      copy_async(reinterpret_cast<std::uint32_t*>(copy) + word, from + word);
    }
    next_ += round_up<std::int64_t>(bytes, alignof(std::int64_t));
    left_ -= static_cast<int>(next_ - copy);
    return reinterpret_cast<const T*>(copy);
  }

 private:
  std::byte* next_;
  int left_;
};

/// Points tasks that are on chip at copies of their entries.
GCN_DEVICE void hold_entries(OnChip& chip, Task* tasks, int count) {
  GCN_NO_UNROLL
  for (int i = 0; i < count; ++i) {
    TileEntries entries = tasks[i].entries;
    if (entries.indices == nullptr) continue;
    if (entries.tile.rows > 1) entries.offsets = chip.hold(entries.offsets, entries.tile.rows);
    entries.indices = chip.hold(entries.indices, entries.tile.entries);
    entries.values = chip.hold(entries.values, entries.tile.entries);
    entries.keys = chip.hold(entries.keys, entries.tile.entries);
    sync_block();
    if (thread_index() == 0) tasks[i].entries = entries;
  }
  wait_for_copies();
  sync_block();
}

template <class Kind>
constexpr bool kIsRowStage = requires(Kind stage) { stage.work; };

// Inlined, the kinds would compete for registers with what the compiler moves out of the loops.
template <bool kIsGeneral, class Kind>
GCN_DEVICE_CALL void run_kind(const Kind& stage, const Task& task, Step step, bool allows_tf32) {
  const Context context{step, allows_tf32, shared_memory()};
  if constexpr (std::is_same_v<Kind, FusedStage>) {
    const TileEntries entries = kIsGeneral && stage.gather.changes
                                    ? TileEntries::of(stage.gather, task.entries.tile)
                                    : task.entries;
    FusedItem<kResidentColumns, kIsGeneral, 1>(stage, entries, task.item, context).run();
  } else if constexpr (std::is_same_v<Kind, WeightGradientStage>) {
    WeightGradientItem<kSmallGradient, Quad, Takes::kWholeQuads>(stage, task.item, context).run();
  } else {
    run_item(stage, task.item, context);
  }
}

/// Tries the kinds of stage from kKind on.
template <bool kIsGeneral, int kKind = 0>
GCN_DEVICE void run_task(const StageSlot& slot, const Task& task, const Context& context) {
  using Kind = std::variant_alternative_t<kKind, Stage>;
  if constexpr (kKind + 1 < std::variant_size_v<Stage>) {
    if (slot.kind != kKind) return run_task<kIsGeneral, kKind + 1>(slot, task, context);
  }
  if constexpr (kIsGeneral || !kIsRowStage<Kind>) {
    run_kind<kIsGeneral>(*reinterpret_cast<const Kind*>(slot.bytes), task, context.step,
                         context.allows_tf32);
  }
}

template <bool kIsGeneral>
GCN_KERNEL(2)
void resident_kernel(const GCN_GRID_CONSTANT ResidentJob job) {
  if (job.rounds == 0) return;
  const int index = block_index() / job.team_size;
  const ResidentModel model = job.models[index];
  const int rank = block_index() % job.team_size;
  RunState& state = *model.state;
  if (state.status != Status::kRunning) return;
  Context context{state.step, job.allows_tf32, shared_memory()};

  OnChip chip(shared_memory() + kWorkBytes, job.shared_bytes - kWorkBytes);
  const int task_count = model.task_offsets[rank + 1] - model.task_offsets[rank];
  const Task* listed = model.tasks + model.task_offsets[rank];
  const StageSlot* stages = chip.hold(model.stages, model.stage_count);
  const Task* tasks = chip.hold(listed, task_count);
  wait_for_copies();
  sync_block();
  if (tasks != listed) hold_entries(chip, const_cast<Task*>(tasks), task_count);

  // Every block arrives in the first phase, so none has yet to read the state when it changes.
  const Team team(job.counters + index * kCounterSpacing, job.team_size);
  bool runs = true;
  for (std::uint32_t round = 0; runs && round < static_cast<std::uint32_t>(job.rounds); ++round) {
    for (const Task* task = tasks; task != tasks + task_count; ++task) {
      if (task->starts_phase) {
        team.wait_for(round * model.round_arrivals + task->earlier_arrivals);
      } else {
        sync_block();
      }
      if (task->follows_control) runs = state.status == Status::kRunning;
      if (!runs) break;
      if (task->stage != kNoStage) run_task<kIsGeneral>(stages[task->stage], *task, context);
      if (task->ends_phase) team.arrive();
    }
    if (runs) ++context.step.round;
  }
  if (rank == 0 && thread_index() == 0) state.step.round = context.step.round;
}

}  // namespace

bool needs_general_kernel(const Stage& stage) {
  if (const auto* fused = std::get_if<FusedStage>(&stage))
    return !is_common(*fused) || fused->gather.changes;
  return std::visit([]<class Kind>(const Kind&) { return kIsRowStage<Kind>; }, stage);
}

int load_resident_kernel(int shared_bytes) {
  load_kernel(resident_kernel<false>, shared_bytes);
  load_kernel(resident_kernel<true>, shared_bytes);
  return lesser(blocks_per_processor(resident_kernel<false>, shared_bytes),
                blocks_per_processor(resident_kernel<true>, shared_bytes));
}

bool launch_resident(const ResidentJob& job, Stream stream) {
  return launch(
      {std::int64_t{job.model_count} * job.team_size, job.shared_bytes, stream, job.team_size > 1},
      job.is_general ? resident_kernel<true> : resident_kernel<false>, job);
}

}  // namespace gcn::kernels
