// Highway compiles this file once per instruction set, and picks one at run time.
#include "host/cpu/items.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/stage/adam.hpp"
#include "kernels/stage/control.hpp"
#include "kernels/stage/epilogue.hpp"
#include "kernels/stage/loss.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/cpu/items.cpp"
#include <hwy/foreach_target.h>

#include "host/cpu/fused-inl.hpp"
#include "host/cpu/weight_gradient-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gcn::cpu::HWY_NAMESPACE {
namespace {

void run_item(const FusedStage& stage, std::int64_t item, const Step& step,
              const Scratch& scratch) {
  if (stage.block_columns == stage.width())
    return FusedTile(stage, static_cast<int>(item), step, scratch).run();
  // Only a plain gather comes in blocks of columns.
  FusedStage block = stage;
  const int first = static_cast<int>(item / stage.tiles) * stage.block_columns;
  for (View* view : {&block.source, &block.output, &block.gather.hub_pieces}) {
    if (!*view) continue;
    view->data =
        static_cast<std::byte*>(view->data) + std::int64_t{first} * element_bytes(view->storage);
    view->width = lesser(stage.block_columns, view->width - first);
  }
  FusedTile(block, static_cast<int>(item % stage.tiles), step, scratch).run();
}

void run_item(const WeightGradientStage& stage, std::int64_t index, const Step& /*step*/,
              const Scratch& scratch) {
  GradientItem(stage, static_cast<int>(index), scratch).run();
}

void run_item(const ReduceStage& stage, std::int64_t item, const Step& /*step*/,
              const Scratch& scratch) {
  const std::int64_t end = lesser(stage.quads(), (item + 1) * stage.item_quads);
  float* sum = scratch.first;
  for (std::int64_t quad = item * stage.item_quads; quad < end;) {
    const std::int64_t row = quad / stage.row_quads();
    const int first = kQuad * static_cast<int>(quad % stage.row_quads());
    const int width = kQuad * lesser<std::int64_t>(stage.row_quads() - first / kQuad, end - quad);
    std::fill_n(sum, width, 0.0F);
    for (std::int64_t slot = 0; slot < stage.slots; ++slot) {
      const float* part = stage.partials.row<float>(slot * stage.rows + row) + first;
      for_each_column(width, [&](int column) HWY_ATTR { sum[column] += part[column]; });
    }
    if (stage.adam) {
      apply_adam(stage.adam, step_of(stage.adam), row, first, width, sum);
    } else {
      std::copy_n(sum, lesser(width, stage.output.width - first),
                  stage.output.row<float>(row) + first);
    }
    quad += width / kQuad;
  }
}

void run_item(const TransposeStage& stage, std::int64_t item, const Step& /*step*/,
              const Scratch& /*scratch*/) {
  const std::int64_t end = lesser(stage.quads(), (item + 1) * TransposeStage::kItemQuads);
  for (auto quad = item * TransposeStage::kItemQuads; quad < end; ++quad) stage.move_quad(quad);
}

float add_up(const Terms& terms, bool squares) {
  const float* values = terms.values.data;
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::int64_t i = 0; i < terms.count; ++i) sum += values[i] * (squares ? values[i] : 1);
  return static_cast<float>(sum);
}

void run_item(const SumStage& stage, std::int64_t item, const Step& /*step*/,
              const Scratch& /*scratch*/) {
  stage.sums[item] = add_up(stage.terms_of(item), stage.squares);
}

void run_item(const ControlStage& stage, std::int64_t /*item*/, const Step& step,
              const Scratch& /*scratch*/) {
  Quad totals;
  for (int i = 0; i < kQuad; ++i) totals.at[i] = add_up(stage.totals[i], false);
  conclude_round(stage, totals, step.round);
}

template <class Work>
HWY_FLATTEN void run_item(const RowStage<Work>& stage, std::int64_t item, const Step& step,
                          const Scratch& /*scratch*/) {
  // A copy, which the compiler knows that no store changes.
  const Work work = stage.work;
  for (std::int64_t row = item * stage.item_rows(), end = stage.end_of(item); row < end; ++row) {
    if constexpr (TeamWork<Work>) {
      work.run(row, RowTeam());
    } else {
      work.run(row, step);
    }
  }
}

}  // namespace

void run_items_here(const Stage& stage, std::int64_t first, std::int64_t end, const Step& step,
                    const Scratch& scratch) {
  std::visit(
      [&](const auto& typed) {
        for (std::int64_t item = first; item < end; ++item) run_item(typed, item, step, scratch);
      },
      stage);
}

}  // namespace gcn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gcn::cpu {

HWY_EXPORT(run_items_here);

void run_items(const Stage& stage, std::int64_t first, std::int64_t end, const Step& step,
               const Scratch& scratch) {
  HWY_DYNAMIC_DISPATCH(run_items_here)(stage, first, end, step, scratch);
}

}  // namespace gcn::cpu
#endif
