// How a block spreads over rows of quads, and moves them between global and shared memory.
#pragma once

#include "kernels/instruction/instructions.cuh"
#include "kernels/shapes.hpp"

namespace gcn::kernels {

/// Threads form groups with a lane per quad of a row, so a group's accesses coalesce. A group may
/// have any size and span warps, since its lanes never talk. Leftover threads sit out.
struct RowGroups {
  int lanes;
  int count;
  int group;
  int lane;

  GCN_DEVICE explicit RowGroups(int columns)
      : lanes(divide_up(columns, kQuad)),
        count(kThreads / lanes),
        group(thread_index() / lanes),
        lane(thread_index() - group * lanes) {}

  GCN_DEVICE bool sits_out() const { return group >= count; }
  GCN_DEVICE int column() const { return lane * kQuad; }
  /// This thread's first row, if groups take turns; past any tile's end if it sits out.
  GCN_DEVICE int first_row() const { return sits_out() ? kThreads : group; }
};

GCN_DEVICE void add_scaled(Quad& sum, const Quad& term, float factor = 1) {
  GCN_UNROLL
  for (int i = 0; i < kQuad; ++i) sum.at[i] += factor * term.at[i];
}

GCN_DEVICE Quad scaled(Quad quad, float factor) {
  GCN_UNROLL
  for (float& value : quad.at) value *= factor;
  return quad;
}

GCN_DEVICE Quad times(Quad quad, const Quad& factors) {
  GCN_UNROLL
  for (int i = 0; i < kQuad; ++i) quad.at[i] *= factors.at[i];
  return quad;
}

/// From a matrix of floats.
GCN_DEVICE Quad load_quad(const View& view, std::int64_t row, int column) {
  if (!view.whole_quads) return load_ragged_quad(view, row, column);
  return load_global(reinterpret_cast<const Quad*>(view.row<float>(row) + column));
}

/// From a matrix of the plan's own, in either precision.
GCN_DEVICE Quad load_planned_quad(const View& view, std::int64_t row, int column) {
  if (view.storage == Storage::kFp32) return load_global(&quad_at(view.row<float>(row) + column));
  return widen(
      load_global(reinterpret_cast<const Bf16Quad*>(view.row<std::uint16_t>(row) + column)));
}

/// A rectangle of a matrix on its way to shared memory as floats. The whole block calls `start`,
/// then `finish`, then a barrier.
struct BlockCopy {
  const View& view;
  std::int64_t first_row;
  int first_column;
  int rows;
  int columns;
  float* target;
  int pitch;

  /// Zeros fill the target up to the padded sizes.
  GCN_DEVICE void start(int padded_rows, int padded_columns) const {
    const RowGroups groups(padded_columns);
    const int column = first_column + groups.column();
    for (int row = groups.first_row(); row < padded_rows; row += groups.count) {
      Quad& to = quad_at(target + row * pitch + groups.column());
      if (row >= rows || groups.column() >= columns) {
        to = {};
      } else if (view.storage == Storage::kBf16) {
        copy_async(
            reinterpret_cast<Bf16Quad*>(&to),
            reinterpret_cast<const Bf16Quad*>(view.row<std::uint16_t>(first_row + row) + column));
      } else if (view.whole_quads) {
        copy_async(&to, reinterpret_cast<const Quad*>(view.row<float>(first_row + row) + column));
      } else {
        to = load_ragged_quad(view, first_row + row, column);
      }
    }
  }

  /// Waits for this thread's copies. A bf16 quad arrives in the first half of its place, and the
  /// thread that copied it widens it there.
  GCN_DEVICE void finish(int padded_columns) const {
    wait_for_copies();
    if (view.storage != Storage::kBf16) return;
    const RowGroups groups(padded_columns);
    for (int row = groups.first_row(); row < rows; row += groups.count) {
      float* place = target + row * pitch + groups.column();
      quad_at(place) =
          widen({{bits_as<std::uint32_t>(place[0]), bits_as<std::uint32_t>(place[1])}});
    }
  }
};

}  // namespace gcn::kernels
