// A kernel per kind of stage and shape of product, with one block per item.
#include "kernels/stage_kernels.hpp"

#include "gcn/error.hpp"
#include "kernels/block/fused.cuh"
#include "kernels/block/reductions.cuh"
#include "kernels/block/rows.cuh"
#include "kernels/block/weight_gradient.cuh"

namespace gcn::kernels {
namespace {

template <class Work>
struct Arguments {
  Work work;
  StageLaunch how;
};

/// False if the run has stopped.
GCN_DEVICE bool make_context(const StageLaunch& how, Context& context) {
  context = {how.state == nullptr ? how.step : how.state->step, how.allows_tf32, shared_memory()};
  return how.state == nullptr || how.state->status == Status::kRunning;
}

// Two blocks leave a thread 128 registers, which the widest products need. The rest gain more from
// a third block's loads in flight.
template <class Kind, int kColumns>
GCN_KERNEL(kColumns > kNarrow ? 2 : 3)
void stage_kernel(const GCN_GRID_CONSTANT Arguments<Kind> arguments) {
  Context context;
  if (make_context(arguments.how, context))
    run_item<kColumns>(arguments.work, block_index(), context);
}

GCN_KERNEL(1) void next_round_kernel(RunState* state) {
  if (thread_index() == 0 && state->status == Status::kRunning) ++state->step.round;
}

struct DropEntries {
  Gather features;
  float* dropped;
};

GCN_KERNEL(4) void drop_entries_kernel(const GCN_GRID_CONSTANT Arguments<DropEntries> arguments) {
  const Gather& features = arguments.work.features;
  const std::int64_t entry = std::int64_t{block_index()} * kThreads + thread_index();
  Context context;
  if (!make_context(arguments.how, context) || entry >= features.entries) return;
  arguments.work.dropped[entry] =
      features.values[entry] * Dropout(context.step, 0).factor(features.keys[entry]);
}

template <class Work>
void launch_blocks(void (*kernel)(Arguments<Work>), const Work& work, std::int64_t blocks,
                   int shared_bytes, const StageLaunch& how) {
  if (blocks > kMaxBlocks)
    throw InputError("a stage has more than 2^31 tiles, the most a GPU takes");
  if (blocks > 0) launch({blocks, shared_bytes, how.stream}, kernel, Arguments<Work>{work, how});
}

template <class Kind>
auto kernel_of_shape(int columns) {
  if (columns == kNarrow) return stage_kernel<Kind, kNarrow>;
  return columns == kMedium ? stage_kernel<Kind, kMedium> : stage_kernel<Kind, kWide>;
}

void launch_kind(const FusedStage& stage, const StageLaunch& how) {
  const int columns = stage.weights ? product_columns(stage.block_columns) : 0;
  launch_blocks(columns == 0 ? stage_kernel<FusedStage, 0> : kernel_of_shape<FusedStage>(columns),
                stage, stage.items(),
                only_scores(stage) ? 0 : FusedLayout::of(stage, columns).bytes(), how);
}

void launch_kind(const WeightGradientStage& stage, const StageLaunch& how) {
  const int columns = product_columns(stage.block_columns);
  launch_blocks(kernel_of_shape<WeightGradientStage>(columns), stage, stage.items(),
                gradient_bytes(columns), how);
}

template <class Kind>
void launch_kind(const Kind& stage, const StageLaunch& how) {
  launch_blocks(stage_kernel<Kind, 0>, stage, stage.items(), kReductionBytes, how);
}

template <class... Kinds>
void load_small_kernels(const std::variant<FusedStage, WeightGradientStage, Kinds...>* /*all*/) {
  (load_kernel(stage_kernel<Kinds, 0>, kReductionBytes), ...);
}

}  // namespace

void load_stage_kernels(int shared_bytes) {
  for (const int columns : {kNarrow, kMedium, kWide}) {
    load_kernel(kernel_of_shape<FusedStage>(columns), shared_bytes);
    load_kernel(kernel_of_shape<WeightGradientStage>(columns), shared_bytes);
  }
  load_kernel(stage_kernel<FusedStage, 0>, shared_bytes);
  load_small_kernels(static_cast<const Stage*>(nullptr));
}

void launch_stage(const Stage& stage, const StageLaunch& how) {
  std::visit([&](const auto& typed) { launch_kind(typed, how); }, stage);
}

void launch_next_round(RunState* state, Stream stream) {
  launch({1, 0, stream}, next_round_kernel, state);
}

void launch_drop_entries(const Gather& features, float* dropped, const StageLaunch& how) {
  launch_blocks(drop_entries_kernel, {features, dropped},
                divide_up<std::int64_t>(features.entries, kThreads), 0, how);
}

}  // namespace gcn::kernels
