// A kernel per kind of stage and shape of tile, with one block per item.
#include "kernels/stage_kernels.hpp"

#include "kernels/block/fused.cuh"
#include "kernels/block/reductions.cuh"
#include "kernels/block/rows.cuh"
#include "kernels/stage_launch.cuh"

namespace gcn::kernels {
namespace {

template <class Kind>
GCN_KERNEL(3)
void stage_kernel(const GCN_GRID_CONSTANT Arguments<Kind> arguments) {
  Context context;
  if (make_context(arguments.how, context)) run_item(arguments.work, block_index(), context);
}

// Two blocks leave a thread 128 registers, which a wide product or a general stage needs. The
// others gain more from a third block's loads in flight.
template <int kColumns, bool kIsGeneral>
GCN_KERNEL(kColumns > kNarrow || kIsGeneral ? 2 : 3)
void tile_kernel(const GCN_GRID_CONSTANT Arguments<FusedStage> arguments) {
  const FusedStage& stage = arguments.work;
  Context context;
  if (!make_context(arguments.how, context)) return;
  // All tiles of one block of columns come before those of the next, so that the blocks running at
  // any moment gather from one slice of the source.
  const TileEntries entries =
      TileEntries::of(stage.gather, stage.tile(block_index() % stage.tiles));
  FusedItem<kColumns, kIsGeneral, kIsGeneral ? 1 : 2>(stage, entries, block_index() / stage.tiles,
                                                      context)
      .run();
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

template <bool kIsGeneral>
auto tile_kernel_for(int columns) {
  if (columns == 0) return tile_kernel<0, kIsGeneral>;
  return columns == kNarrow ? tile_kernel<kNarrow, kIsGeneral> : tile_kernel<kMedium, kIsGeneral>;
}

void launch_kind(const FusedStage& stage, const StageLaunch& how) {
  if (stage.gather.windows) return launch_window_gather(stage, how);
  // A caller's matrices show their alignment only now.
  if (stage.streams && is_common(stage) && has_whole_chunks(stage.source))
    return launch_streamed_product(stage, how);
  const int columns =
      stage.weights
          ? product_columns(
                greater(stage.block_columns, stage.gather || stage.before ? stage.source.width : 0))
          : 0;
  launch_blocks(is_common(stage) ? tile_kernel_for<false>(columns) : tile_kernel_for<true>(columns),
                stage, stage.items(),
                only_scores(stage) ? 0 : FusedLayout::of(stage, columns).bytes(), how);
}

void launch_kind(const WeightGradientStage& stage, const StageLaunch& how) {
  launch_weight_gradient(stage, how);
}

template <class Kind>
void launch_kind(const Kind& stage, const StageLaunch& how) {
  launch_blocks(stage_kernel<Kind>, stage, stage.items(), kReductionBytes, how);
}

template <class... Kinds>
void load_small_kernels(const std::variant<FusedStage, WeightGradientStage, Kinds...>* /*all*/) {
  (load_kernel(stage_kernel<Kinds>, kReductionBytes), ...);
}

}  // namespace

void load_stage_kernels(int shared_bytes) {
  for (const int columns : {0, kNarrow, kMedium}) {
    load_kernel(tile_kernel_for<false>(columns), shared_bytes);
    load_kernel(tile_kernel_for<true>(columns), shared_bytes);
  }
  load_small_kernels(static_cast<const Stage*>(nullptr));
  load_product_kernels(shared_bytes);
  load_window_kernels(shared_bytes);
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
