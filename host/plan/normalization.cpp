#include "host/plan/normalization.hpp"

#include <algorithm>

namespace gcn {
namespace {

constexpr int kMinSlotRows = 64;

SlotSums plan_column_sums(Chain& chain, const View& left, const View& right) {
  PlanBuilder& builder = chain.builder();
  const int slot_rows = std::max(
      kMinSlotRows, divide_up(chain.rows(), kFewRows * builder.target().gradient.items_wanted));
  SlotSums sums{.slots = divide_up(chain.rows(), slot_rows),
                .columns = padded_width(left),
                .rows = chain.rows()};
  sums.values = builder.array<double>(Role::kScratch, std::int64_t{2} * sums.slots * sums.columns);
  chain.then(RowStage<ColumnSums>{
      sums.slots, std::int64_t{slot_rows} * sums.columns, {left, right, slot_rows, sums}});
  return sums;
}

}  // namespace

void PlannedNormalization::forward(Chain& chain, LayerPlan& layer, bool training) {
  PlanBuilder& builder = chain.builder();
  const int width = chain.width();
  if (kind_ == Normalization::kLayer) {
    const View input = chain.stored_as_floats();
    rows_ = builder.matrix(Role::kScratch, chain.rows(), width);
    inverse_deviations_ = builder.array<float>(Role::kScratch, chain.rows());
    chain.then(RowStage<LayerNorm>{chain.rows(), width, {input, rows_, inverse_deviations_}});
    chain.restart(rows_, chain.row_list());
    layer.gain = buffers_.gain.weights;
    return;
  }
  SlotSums sums;
  if (training) {
    rows_ = chain.stored_as_floats();
    sums = plan_column_sums(chain, rows_, rows_);
  }
  // Out of training this needs nothing from the chain, so the whole layer stays one stage.
  statistics_ = builder.matrix(Role::kScratch, kBatchStatistics, width);
  builder.emit(
      chain.program(),
      RowStage<BatchStatistics>{padded_width(statistics_),
                                sums.slots,
                                {sums, buffers_.gain.weights, buffers_.bias.weights,
                                 buffers_.mean.weights, buffers_.variance.weights, statistics_}});
  layer.gain = from_row(statistics_, kScale);
  layer.bias = from_row(statistics_, kShift);
}

void PlannedNormalization::backward(Chain& chain) const {
  PlanBuilder& builder = chain.builder();
  const View gradient = chain.stored_as_floats();
  const View output = builder.matrix(Role::kScratch, chain.rows(), gradient.width);
  const SlotSums sums = plan_column_sums(chain, gradient, rows_);
  RowStage<NormUpdate> update{
      sums.columns,
      sums.slots,
      {sums, buffers_.gain, buffers_.bias, statistics_, buffers_.mean, buffers_.variance}};
  if (kind_ == Normalization::kLayer) {
    chain.then(RowStage<LayerNormGradient>{
        chain.rows(),
        gradient.width,
        {gradient, rows_, for_reading(inverse_deviations_), buffers_.gain.weights, output}});
    chain.then(update);
  } else {
    update.work.corrections = builder.matrix(Role::kScratch, 2, gradient.width);
    chain.then(update);
    chain.then(RowStage<BatchNormGradient>{
        chain.rows(),
        gradient.width,
        {gradient, rows_, statistics_, update.work.corrections, output}});
  }
  chain.restart(output, chain.row_list());
}

}  // namespace gcn
