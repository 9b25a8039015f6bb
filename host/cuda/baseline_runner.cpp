#include "host/cuda/baseline_runner.hpp"

#include <limits>

#include "gcn/error.hpp"

namespace gcn::cuda {
namespace {

VendorMatrix matrix_of(const View& view, std::int64_t rows, std::int64_t columns) {
  return {view.row<float>(0), rows, columns, view.stride};
}

/// Later stages rely on zeros in the padding, which a product with zeros there leaves.
std::int64_t columns_of(const View& input, const View& output) {
  return input.whole_quads && output.whole_quads ? round_up(output.width, kQuad) : output.width;
}

}  // namespace

BaselineRunner::BaselineRunner(Gpu& gpu)
    : StageRunner(gpu), vendor_(load_vendor(gpu, gpu.allows_tf32())) {}

std::unique_ptr<TrainingLoop> BaselineRunner::training_loop(std::vector<BoundProgram> models) {
  // The libraries allocate on a first call, which a capture forbids. Products write only scratch.
  gpu().select();
  const Stream stream = gpu().options().stream;
  for (const BoundProgram& model : models) {
    for (const Stage& stage : model.program.stages) launch_product(stage, {.stream = stream});
  }
  runtime::synchronize(stream);
  return StageRunner::training_loop(std::move(models));
}

void BaselineRunner::launch(const Stage& stage, const kernels::StageLaunch& how) {
  if (!launch_product(stage, how)) kernels::launch_stage(stage, how);
}

bool BaselineRunner::launch_product(const Stage& stage, const kernels::StageLaunch& how) {
  if (const auto* gradient = std::get_if<WeightGradientStage>(&stage)) {
    if (!gradient->left || gradient->rows == 0) return false;
    const std::int64_t columns = columns_of(gradient->right, gradient->products);
    vendor_->multiply(matrix_of(gradient->left, gradient->rows, gradient->left.width), true,
                      matrix_of(gradient->right, gradient->rows, columns),
                      matrix_of(gradient->products, gradient->left.width, columns), how.stream);
    return true;
  }
  const auto* fused = std::get_if<FusedStage>(&stage);
  if (fused == nullptr || fused->rows == 0) return false;
  if (fused->weights) {
    const std::int64_t columns = columns_of(fused->weights, fused->output);
    vendor_->multiply(matrix_of(fused->source, fused->rows, fused->source.width), false,
                      matrix_of(fused->weights, fused->source.width, columns),
                      matrix_of(fused->output, fused->rows, columns), how.stream);
    return true;
  }
  // cuSPARSE may keep what it learnt of a matrix, so one that changes is left to our kernel.
  if (fused->gather.entries == 0 || fused->gather.changes) return false;
  const std::int64_t columns = columns_of(fused->source, fused->output);
  vendor_->multiply(sparse_matrix(*fused, how),
                    matrix_of(fused->source, fused->gather.source_rows, columns),
                    matrix_of(fused->output, fused->rows, columns), how.stream);
  return true;
}

VendorCsr BaselineRunner::sparse_matrix(const FusedStage& stage, const kernels::StageLaunch& how) {
  const Gather& gather = stage.gather;
  if (gather.entries > std::numeric_limits<std::int32_t>::max()) {
    throw InputError("the baseline takes at most 2^31 - 1 entries");
  }
  Array<std::int32_t>& offsets = narrow_offsets_[gather.offsets.data];
  if (!offsets) {
    std::vector<std::int64_t> wide(stage.rows + 1);
    gpu().download(wide.data(), gather.offsets.data, wide.size() * sizeof(std::int64_t));
    offsets = {gpu(), std::vector<std::int32_t>(wide.begin(), wide.end())};
  }
  const float* values = gather.values.data;
  if (gather.keys) {
    Array<float>& dropped = dropped_values_[gather.keys.data];
    if (!dropped) dropped = {gpu(), gather.entries};
    kernels::launch_drop_entries(gather, dropped.data(), how);
    values = dropped.data();
  }
  return {offsets.data(), gather.indices.data, values, gather.entries};
}

}  // namespace gcn::cuda
