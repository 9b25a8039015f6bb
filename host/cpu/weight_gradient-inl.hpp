// One item of a weight gradient, a tile of source rows at a time.
#if defined(GCN_CPU_WEIGHT_GRADIENT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GCN_CPU_WEIGHT_GRADIENT_INL
#undef GCN_CPU_WEIGHT_GRADIENT_INL
#else
#define GCN_CPU_WEIGHT_GRADIENT_INL
#endif

#include "host/cpu/product-inl.hpp"
#include "host/cpu/rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gcn::cpu::HWY_NAMESPACE {

class GradientItem {
 public:
  GradientItem(const WeightGradientStage& stage, int index, const Scratch& scratch)
      : stage_(stage),
        item_(stage.item(index)),
        scratch_(scratch),
        width_(stage.right.whole_quads ? round_up(item_.columns, kQuad) : item_.columns) {}

  void run() const {
    float* sums = stage_.column_sums && item_.first_row == 0
                      ? stage_.column_sums.row<float>(item_.slot) + item_.first_column
                      : nullptr;
    if (sums != nullptr) std::fill_n(sums, round_up(width_, kQuad), 0.0F);
    const FloatRows turned{scratch_.block, tile_pitch(item_.rows)};
    bool is_turned = false;
    for (int done = 0; done < item_.source_rows; done += kTileRows) {
      const int first = item_.first_source_row + done;
      const int depth = lesser(kTileRows, item_.source_rows - done);
      const FloatRows right =
          as_floats(stage_.right, first, depth, item_.first_column, width_, scratch_.second);
      if (sums != nullptr) add_rows(right, depth, sums);
      if (!stage_.left) continue;
      const FloatRows left =
          as_floats(stage_.left, first, depth, item_.first_row, item_.rows, scratch_.first);
      const ProductJob plain{left.data,  1,     left.stride, right,   products(),
                             item_.rows, depth, width_,      done > 0};
      // Only the first factor's zeros can be skipped, so the product may be made transposed.
      const ProductJob other{right.data, 1,     right.stride, left,    turned,
                             width_,     depth, item_.rows,   done > 0};
      if (done == 0) is_turned = !skipping_pays(plain) && skipping_pays(other);
      multiply(is_turned ? other : plain);
    }
    if (is_turned) transpose(turned, products());
    for (int row = 0; stage_.left && row < item_.rows; ++row) zero_padding(products()[row], width_);
  }

 private:
  FloatRows products() const {
    const std::int64_t first = std::int64_t{item_.slot} * stage_.left.width + item_.first_row;
    return {stage_.products.row<float>(first) + item_.first_column, stage_.products.stride};
  }

  void add_rows(const FloatRows& rows, int count, float* totals) const {
    for_each_strip<8>(
        width_, [&]<class Tag, int kCount>(Tag tag, Count<kCount>, int column) HWY_ATTR {
          constexpr int kLanes = hn::MaxLanes(Tag());
          hn::Vec<Tag> sums[kCount];
          for (auto& sum : sums) sum = hn::Zero(tag);
          for (int row = 0; row < count; ++row) {
#pragma GCC unroll 8
            for (int i = 0; i < kCount; ++i)
              sums[i] = hn::Add(sums[i], hn::LoadU(tag, rows[row] + column + i * kLanes));
          }
          for (int i = 0; i < kCount; ++i) {
            float* total = totals + column + i * kLanes;
            hn::StoreU(hn::Add(sums[i], hn::LoadU(tag, total)), tag, total);
          }
        });
  }

  void transpose(const FloatRows& from, const FloatRows& to) const {
    for (int row = 0; row < item_.rows; ++row) {
      for (int column = 0; column < width_; ++column) to[row][column] = from[column][row];
    }
  }

  const WeightGradientStage& stage_;
  WeightGradientStage::Item item_;
  const Scratch& scratch_;
  int width_;
};

}  // namespace gcn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
