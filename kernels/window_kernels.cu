// The gather through windows, with a kernel for each form of source.
#include "kernels/block/window_gather.cuh"
#include "kernels/stage_launch.cuh"

namespace gcn::kernels {
namespace {

template <SourceForm kForm, bool kHasValues>
GCN_KERNEL_OF(kWindowThreads, 1)
void window_kernel(const GCN_GRID_CONSTANT Arguments<FusedStage> arguments) {
  Context context;
  if (make_context(arguments.how, context))
    WindowGather<kForm, kHasValues>(arguments.work, context).run();
}

/// Only the operations have ragged sources, and their matrices always have values.
auto window_kernel_for(SourceForm form, bool has_values) {
  using enum SourceForm;
  if (form == kRagged) return window_kernel<kRagged, true>;
  if (form == kBf16) return has_values ? window_kernel<kBf16, true> : window_kernel<kBf16, false>;
  return has_values ? window_kernel<kFloats, true> : window_kernel<kFloats, false>;
}

}  // namespace

void load_window_kernels(int shared_bytes) {
  for (const SourceForm form : {SourceForm::kFloats, SourceForm::kBf16, SourceForm::kRagged}) {
    for (const bool has_values : {false, true})
      load_kernel(window_kernel_for(form, has_values), shared_bytes);
  }
}

void launch_window_gather(const FusedStage& stage, const StageLaunch& how) {
  const Windows& windows = stage.gather.windows;
  const SourceForm form = form_of(stage.source);
  FusedStage sliced = stage;
  // A window holds ragged rows as floats, however they are stored.
  if (form == SourceForm::kRagged) sliced.block_columns = kWindowSliceBytes / sizeof(float);
  launch_blocks(window_kernel_for(form, windows.has_values), sliced,
                std::int64_t{windows.items} * divide_up(stage.width(), sliced.block_columns),
                window_bytes(windows.most_members), how, kWindowThreads);
}

}  // namespace gcn::kernels
