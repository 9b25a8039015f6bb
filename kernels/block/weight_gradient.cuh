// One item of the weight gradient: a block of left^T * right over a slot's rows, and the column
// sums of right.
//
// Shared memory holds kGradientPairs pairs of panels, a few source rows of each matrix; the later
// pairs arrive while the first is multiplied. The sums stay in registers to the end.
// Preconditions: the stage's blocks fit the Shape.
#pragma once

#include "kernels/block/context.hpp"
#include "kernels/block/quads.cuh"
#include "kernels/warp/product.cuh"

namespace gcn::kernels {

template <GradientShape kShape, class Stored, Takes kTakes>
class WeightGradientItem {
 public:
  GCN_DEVICE WeightGradientItem(const WeightGradientStage& stage, int index, const Context& context)
      : stage_(stage), item_(stage.item(index)), context_(context) {}

  /// The whole block calls.
  GCN_DEVICE void run() {
    const bool sums_columns = stage_.column_sums && item_.first_row == 0;
    const bool multiplies = warp_row() < item_.rows && warp_column() < item_.columns;
    Quad column_sums = {};
    GCN_NO_UNROLL
    for (int pair = 1 - kGradientPairs; pair * kDepth < item_.source_rows; ++pair) {
      if (pair >= 0) {
        // After the barrier this pair has arrived, and nobody reads the one before any more.
        wait_for_copy_groups<kGradientPairs - 2>();
        sync_block();
      }
      start(pair + kGradientPairs - 1);
      if (pair >= 0 && multiplies) multiply(pair);
      if (pair >= 0 && sums_columns) add_rows(pair, column_sums);
    }
    if (multiplies) store();
    if (sums_columns) store_column_sums(column_sums);
  }

 private:
  static constexpr bool kIsBf16 = sizeof(Stored) < sizeof(Quad);
  static constexpr int kDepth = gradient_depth(sizeof(Stored));
  static constexpr int kLeftPitch = panel_pitch(kShape.rows, sizeof(Stored));
  static constexpr int kRightPitch = panel_pitch(kShape.columns, sizeof(Stored));
  static constexpr int kWarpsDown = kShape.rows / kShape.warp_side;
  /// A group of lanes has a quad of every 32 rows of the result.
  static constexpr int kLaneRows = kShape.warp_side / 8;
  static_assert(kWarpsDown * (kShape.columns / kShape.warp_side) == kWarps);
  /// For the column sums a thread takes one quad of every so many rows.
  static constexpr int kRowQuads = kShape.columns / kQuad;
  static constexpr int kSummers = kThreads / kRowQuads;

  GCN_DEVICE static int warp_row() { return warp_index() % kWarpsDown * kShape.warp_side; }
  GCN_DEVICE static int warp_column() { return warp_index() / kWarpsDown * kShape.warp_side; }
  GCN_DEVICE static int row_of(int lane_row) {
    return warp_row() + lane_row / kQuad * 32 + kQuad * lane_group() + lane_row % kQuad;
  }

  GCN_DEVICE Stored* left_panel(unsigned pair) const {
    return reinterpret_cast<Stored*>(context_.shared) +
           pair % kGradientPairs * (kDepth * (kLeftPitch + kRightPitch));
  }
  GCN_DEVICE Stored* right_panel(int pair) const { return left_panel(pair) + kDepth * kLeftPitch; }

  GCN_DEVICE void start(int pair) const {
    const int first = item_.first_source_row + pair * kDepth;
    if (const int rows = item_.source_rows - pair * kDepth; rows > 0) {
      start_panel<kDepth, kShape.rows, kTakes>(
          stage_.left, {first, item_.first_row, rows, item_.rows}, left_panel(pair), kLeftPitch);
      start_panel<kDepth, kShape.columns, kTakes>(stage_.right,
                                                  {first, item_.first_column, rows, item_.columns},
                                                  right_panel(pair), kRightPitch);
    }
    end_copy_group();
  }

  GCN_DEVICE void multiply(int pair) {
    GCN_UNROLL
    for (int done = 0; done < kDepth; done += kDepthStep) {
      const Stored* lefts = left_panel(pair) + done * kLeftPitch + row_of(0) / kQuad;
      const Stored* rights = right_panel(pair) + done * kRightPitch + warp_column() / kQuad;
      const auto left = [&](int k, int index) { return lefts[k * kLeftPitch + 8 * index]; };
      const auto right = [&](int k, unsigned column) {
        return rights[k * kRightPitch + column / kQuad];
      };
      if constexpr (kIsBf16) {
        product_.template add_panels<Math::kBf16>(left, right);
      } else {
        product_.add_float_panels(context_.allows_tf32, left, right);
      }
    }
  }

  GCN_DEVICE void add_rows(int pair, Quad& sums) const {
    const Stored* quads =
        right_panel(pair) + thread_index() / kRowQuads * kRightPitch + thread_index() % kRowQuads;
    GCN_UNROLL
    for (int row = 0; row < kDepth; row += kSummers)
      add_scaled(sums, as_floats(quads[row * kRightPitch]));
  }

  GCN_DEVICE void store_column_sums(Quad sums) const {
    Quad* all = reinterpret_cast<Quad*>(context_.shared);
    sync_block();
    all[thread_index()] = sums;
    sync_block();
    const int column = thread_index() * kQuad;
    if (column >= item_.columns) return;
    GCN_UNROLL
    for (int other = 1; other < kSummers; ++other)
      add_scaled(sums, all[other * kRowQuads + thread_index()]);
    store_global(QuadColumn<Quad>(stage_.column_sums, item_.first_column + column).at(item_.slot),
                 sums);
  }

  GCN_DEVICE void store() const {
    const std::int64_t first_row = std::int64_t{item_.slot} * stage_.left.width + item_.first_row;
    GCN_UNROLL
    for (int i = 0; i < kLaneRows; ++i) {
      if (row_of(i) >= item_.rows) continue;
      float* row = stage_.products.row<float>(first_row + row_of(i)) + item_.first_column;
      product_.for_each_quad(i, [&](int column, const Quad& quad) {
        if (warp_column() + column < item_.columns)
          store_global(&quad_at(row + warp_column() + column), quad);
      });
    }
  }

  const WeightGradientStage& stage_;
  WeightGradientStage::Item item_;
  const Context& context_;
  WarpProduct<kLaneRows, kShape.warp_side> product_;
};

}  // namespace gcn::kernels
