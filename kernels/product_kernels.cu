// The dense products that have a stage to themselves, with a kernel for each precision and shape.
#include "kernels/block/streamed_product.cuh"
#include "kernels/block/weight_gradient.cuh"
#include "kernels/stage_launch.cuh"

namespace gcn::kernels {
namespace {

struct StreamedWork {
  FusedStage stage;
  StreamedLayout layout;
};

template <Math kMath, int kColumns>
GCN_KERNEL(1)
void streamed_kernel(const GCN_GRID_CONSTANT Arguments<StreamedWork> arguments) {
  Context context;
  if (has_tf32() && make_context(arguments.how, context))
    StreamedProduct<kMath, kColumns>(arguments.work.stage, arguments.work.layout, context).run();
}

template <int kColumns>
auto streamed_kernel_for(Math math) {
  if (math == Math::kBf16) return streamed_kernel<Math::kBf16, kColumns>;
  return math == Math::kTf32 ? streamed_kernel<Math::kTf32, kColumns>
                             : streamed_kernel<Math::kSplit, kColumns>;
}

template <bool kIsLarge, Math kMath>
GCN_KERNEL(kIsLarge ? 1 : 2)
void gradient_kernel(const GCN_GRID_CONSTANT Arguments<WeightGradientStage> arguments) {
  Context context;
  if ((kIsLarge && !has_tf32()) || !make_context(arguments.how, context)) return;
  context.allows_tf32 = kMath != Math::kSplit;
  using Stored = std::conditional_t<kMath == Math::kBf16, Bf16Quad, Quad>;
  WeightGradientItem<kIsLarge ? kLargeGradient : kSmallGradient, Stored, Takes::kItsOwnForm>(
      arguments.work, block_index(), context)
      .run();
}

/// For matrices that differ in precision, or are not whole chunks.
GCN_KERNEL(2)
void general_gradient_kernel(const GCN_GRID_CONSTANT Arguments<WeightGradientStage> arguments) {
  Context context;
  if (make_context(arguments.how, context))
    WeightGradientItem<kSmallGradient, Quad, Takes::kAny>(arguments.work, block_index(), context)
        .run();
}

template <bool kIsLarge>
auto gradient_kernel_for(Math math) {
  if (math == Math::kBf16) return gradient_kernel<kIsLarge, Math::kBf16>;
  return math == Math::kTf32 ? gradient_kernel<kIsLarge, Math::kTf32>
                             : gradient_kernel<kIsLarge, Math::kSplit>;
}

Math math_for(Storage storage, const StageLaunch& how) {
  if (storage == Storage::kBf16) return Math::kBf16;
  return how.allows_tf32 ? Math::kTf32 : Math::kSplit;
}

}  // namespace

void load_product_kernels(int shared_bytes) {
  for (const Math math : {Math::kSplit, Math::kTf32, Math::kBf16}) {
    load_kernel(streamed_kernel_for<kNarrow>(math), shared_bytes);
    load_kernel(streamed_kernel_for<kMedium>(math), shared_bytes);
    load_kernel(gradient_kernel_for<false>(math), shared_bytes);
    load_kernel(gradient_kernel_for<true>(math), shared_bytes);
  }
  load_kernel(general_gradient_kernel, shared_bytes);
}

bool has_large_products(int shared_bytes) {
  return shared_bytes >= kLargeKernelBytes &&
         was_compiled_with_tf32(streamed_kernel_for<kMedium>(Math::kTf32));
}

void launch_streamed_product(const FusedStage& stage, const StageLaunch& how) {
  const int weight_bytes = element_bytes(stage.source.storage);
  const auto room_for = [&](int columns) {
    return (how.shared_bytes - staging_bytes(columns)) / (columns * weight_bytes);
  };
  // Reading the source more often costs less than weights that take turns.
  const int depth = round_up(stage.source.width, 2 * kDepthStep);
  const bool only_narrow_fits = depth > room_for(kMedium) && depth <= room_for(kNarrow);
  const int columns = only_narrow_fits ? kNarrow : product_columns(stage.width());
  const int room = room_for(columns);

  StreamedLayout layout{.column_blocks = divide_up(stage.width(), columns),
                        .held_depth = depth <= room ? depth : room - room % kHeldDepthMultiple};
  layout.row_blocks = lesser(greater(1, how.processors / layout.column_blocks),
                             divide_up(stage.rows, kStreamedBlockRows));
  const Math math = math_for(stage.source.storage, how);
  launch_blocks(
      columns == kNarrow ? streamed_kernel_for<kNarrow>(math) : streamed_kernel_for<kMedium>(math),
      {stage, layout}, std::int64_t{layout.column_blocks} * layout.row_blocks,
      staging_bytes(columns) + layout.held_depth * columns * weight_bytes, how);
}

void launch_weight_gradient(const WeightGradientStage& stage, const StageLaunch& how) {
  const Storage storage = stage.right.storage;
  if (!has_whole_chunks(stage.right) ||
      (stage.left && (stage.left.storage != storage || !has_whole_chunks(stage.left)))) {
    WeightGradientStage small = stage;
    small.block_columns = lesser(stage.block_columns, kSmallGradient.columns);
    return launch_blocks(general_gradient_kernel, small, small.items(),
                         gradient_bytes(kSmallGradient), how);
  }
  const Math math = math_for(storage, how);
  const bool is_large = stage.block_columns > kSmallGradient.columns;
  launch_blocks(is_large ? gradient_kernel_for<true>(math) : gradient_kernel_for<false>(math),
                stage, stage.items(), gradient_bytes(is_large ? kLargeGradient : kSmallGradient),
                how);
}

}  // namespace gcn::kernels
