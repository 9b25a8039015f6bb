// A warp's share of a dense product, held in registers.
#pragma once

#include "kernels/warp/lanes.cuh"
#include "kernels/warp/slice.cuh"

namespace gcn::kernels {

/// The tensor cores see a warp as eight groups of four members.
GCN_DEVICE int lane_group() { return lane_index() / 4; }
GCN_DEVICE int group_member() { return thread_index() % 4; }

/// Each group of lanes has kRows rows of the result; the caller decides which. Of every 32
/// columns, the group supplies the right operand's quad `lane_group()`, a column to each of four
/// fragments. That leaves a lane with eight neighbouring columns of the result.
template <int kRows, int kColumns>
class WarpProduct {
  static_assert(kRows % 2 == 0 && kColumns % 32 == 0);

 public:
  static constexpr int kFragments = kColumns / 8;

  /// The column of the right operand that a group supplies to a fragment.
  GCN_DEVICE static int supplied_column(int fragment, int group) {
    return fragment / 4 * 32 + kQuad * group + fragment % 4;
  }

  /// The whole warp calls.
  template <Math kMath>
  GCN_DEVICE void add(const Slice<kMath> (&left)[kRows], int fragment, const Slice<kMath>& right) {
    GCN_UNROLL
    for (int row = 0; row < kRows; row += 2)
      add_step(sums_[row / 2][fragment], left[row], left[row + 1], right);
  }

  /// Adds one step from shared memory. `left(k, index)` returns a quad of this lane's rows at depth
  /// k, and `right(k, column)` a quad of columns, both as they are stored. The whole warp calls.
  template <Math kMath, class Left, class Right>
  GCN_DEVICE void add_panels(const Left& left, const Right& right) {
    if (!has_tf32()) return add_without_tensor_cores(left, right);
    const auto load = [](const auto& operand, int which, auto& quads) {
      GCN_UNROLL
      for (int i = 0; i < kQuad; ++i) quads[i] = operand(4 * i + group_member(), which);
    };
    decltype(left(0, 0)) quads[kQuad];
    Slice<kMath> slices[kRows];
    GCN_UNROLL
    for (int row = 0; row < kRows; ++row) {
      if (row % kQuad == 0) load(left, row / kQuad, quads);
      slices[row] = slice_across<kMath>(quads, row % kQuad);
    }
    GCN_UNROLL
    for (int fragment = 0; fragment < kFragments; ++fragment) {
      if (fragment % kQuad == 0) load(right, supplied_column(fragment, lane_group()), quads);
      add(slices, fragment, slice_across<kMath>(quads, fragment % kQuad));
    }
  }

  template <class Left, class Right>
  GCN_DEVICE void add_float_panels(bool allows_tf32, const Left& left, const Right& right) {
    if (allows_tf32 || !has_tf32()) {
      add_panels<Math::kTf32>(left, right);
    } else {
      add_panels<Math::kSplit>(left, right);
    }
  }

  /// Calls `take(column, quad)` for this lane's quads of one of its rows.
  template <class Take>
  GCN_DEVICE void for_each_quad(int row, const Take& take) const {
    GCN_UNROLL
    for (int index = 0; index < kLaneQuads; ++index) {
      Quad quad;
      GCN_UNROLL
      for (int j = 0; j < kQuad; ++j)
        quad.at[j] = sums_[row / 2][index / 2 * 4 + j][row % 2 * 2 + index % 2];
      take(column_of(index), quad);
    }
  }

 private:
  static constexpr int kLaneQuads = kFragments / 2;

  /// A slice with a value from each of four loads. ptxas rounds to tf32 in place, and would then
  /// copy the value for every use; adding zero moves it to the operand's register once.
  template <Math kMath>
  GCN_DEVICE static Slice<kMath> slice_across(const Quad (&quads)[kQuad], int column) {
    Quad quad;
    GCN_UNROLL
    for (int i = 0; i < kQuad; ++i)
      quad.at[i] = kMath == Math::kTf32 ? quads[i].at[column] + 0.0F : quads[i].at[column];
    return Slice<kMath>::of(quad);
  }
  template <Math kMath>
  GCN_DEVICE static Slice<kMath> slice_across(const Bf16Quad (&quads)[kQuad], int column) {
    return Slice<kMath>::across(quads, column);
  }

  GCN_DEVICE static int column_of(int quad) {
    return quad / 2 * 32 + 8 * group_member() + quad % 2 * kQuad;
  }

  template <class Left, class Right>
  GCN_DEVICE void add_without_tensor_cores(const Left& left, const Right& right) {
    GCN_NO_UNROLL
    for (int k = 0; k < kDepthStep; ++k) {
      Quad lefts[divide_up(kRows, kQuad)];
      GCN_UNROLL
      for (int index = 0; index * kQuad < kRows; ++index) lefts[index] = as_floats(left(k, index));
      GCN_UNROLL
      for (int index = 0; index < kLaneQuads; ++index) {
        const Quad quad = as_floats(right(k, column_of(index)));
        GCN_UNROLL
        for (int i = 0; i < kRows * kQuad; ++i) {
          const int row = i / kQuad;
          sums_[row / 2][index / 2 * 4 + i % kQuad][row % 2 * 2 + index % 2] +=
              lefts[row / kQuad].at[row % kQuad] * quad.at[i % kQuad];
        }
      }
    }
  }

  float sums_[kRows / 2][kFragments][4] = {};
};

}  // namespace gcn::kernels
