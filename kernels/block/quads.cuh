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
        count(divide_small(kThreads, lanes)),
        group(divide_small(thread_index(), lanes)),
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

/// Finds a column's quad in any row with one widening multiply-add, as both factors have 32 bits.
template <class Stored>
class QuadColumn {
 public:
  GCN_DEVICE QuadColumn(const View& view, int column)
      : first_(reinterpret_cast<std::byte*>(static_cast<Stored*>(view.data) + column / kQuad)),
        stride_bytes_(static_cast<std::uint32_t>(view.stride) * (sizeof(Stored) / kQuad)) {}

  GCN_DEVICE Stored* at(std::uint32_t row) const {
    return reinterpret_cast<Stored*>(stride_from(first_, row, stride_bytes_));
  }

 private:
  std::byte* first_;
  std::uint32_t stride_bytes_;
};

/// A quad of a matrix that is not `whole_quads`, a number at a time. Columns past the width are
/// zero.
template <class Number>
GCN_DEVICE Quad load_numbers(const View& view, int row, int column) {
  const auto* numbers = reinterpret_cast<const Number*>(
      stride_from(reinterpret_cast<std::byte*>(view.row<Number>(0) + column), row,
                  view.stride * sizeof(Number)));
  Quad quad;
  GCN_UNROLL
  for (int i = 0; i < kQuad; ++i) {
    const Number number = i < view.width - column ? load_global(numbers + i) : 0;
    quad.at[i] = sizeof(Number) < sizeof(float) ? from_bf16(number) : number;
  }
  return quad;
}

/// From a matrix of floats.
GCN_DEVICE Quad load_quad(const View& view, int row, int column) {
  if (!view.whole_quads) return load_numbers<float>(view, row, column);
  return load_global(QuadColumn<Quad>(view, column).at(row));
}

inline constexpr int kNoRow = -1;

/// Loads one column's quads of several rows, all in flight together. kNoRow gives zeros.
template <bool kMayBeRagged, int kCount>
GCN_DEVICE void load_quads(const View& view, const int (&rows)[kCount], int column,
                           Quad (&quads)[kCount]) {
  const auto load_each = [&](const auto& load) {
    decltype(load(0)) loaded[kCount] = {};
    GCN_UNROLL
    for (int i = 0; i < kCount; ++i) {
      if (rows[i] != kNoRow) loaded[i] = load(rows[i]);
    }
    GCN_UNROLL
    for (int i = 0; i < kCount; ++i) quads[i] = as_floats(loaded[i]);
  };
  if (view.storage == Storage::kBf16 && (!kMayBeRagged || view.whole_quads)) {
    load_each(
        [from = QuadColumn<Bf16Quad>(view, column)](int row) { return load_global(from.at(row)); });
  } else if (!kMayBeRagged || view.whole_quads) {
    load_each(
        [from = QuadColumn<Quad>(view, column)](int row) { return load_global(from.at(row)); });
  } else if (view.storage == Storage::kBf16) {
    load_each([&](int row) { return load_numbers<std::uint16_t>(view, row, column); });
  } else {
    load_each([&](int row) { return load_numbers<float>(view, row, column); });
  }
}

/// Stores one column's quads of several rows, any of which may be kNoRow.
template <bool kMayBeRagged = true, int kCount>
GCN_DEVICE void store_quads(const View& view, const int (&rows)[kCount], int column,
                            const Quad (&quads)[kCount]) {
  const auto store_each = [&](const auto& store) {
    GCN_UNROLL
    for (int i = 0; i < kCount; ++i) {
      if (rows[i] != kNoRow) store(rows[i], quads[i]);
    }
  };
  if (view.storage == Storage::kBf16 && (!kMayBeRagged || view.whole_quads)) {
    store_each([to = QuadColumn<Bf16Quad>(view, column)](int row, const Quad& quad) {
      store_global(to.at(row),
                   {{pack_bf16(quad.at[0], quad.at[1]), pack_bf16(quad.at[2], quad.at[3])}});
    });
  } else if (!kMayBeRagged || view.whole_quads) {
    store_each([to = QuadColumn<Quad>(view, column)](int row, const Quad& quad) {
      store_global(to.at(row), quad);
    });
  } else {
    store_each([&](int row, const Quad& quad) { store_ragged_quad(view, row, column, quad); });
  }
}

GCN_DEVICE void start_ragged_quad(const View& view, int row, int column, Quad& shared) {
  if (view.storage == Storage::kBf16) {
    shared = load_numbers<std::uint16_t>(view, row, column);
    return;
  }
  GCN_UNROLL
  for (int i = 0; i < kQuad; ++i) {
    if (column + i < view.width) {
      copy_async(&shared.at[i], view.row<float>(row) + column + i);
    } else {
      shared.at[i] = 0;
    }
  }
}

/// The matrices that a panel is compiled for: those stored as it is, those of the plan's own in
/// either precision, or a caller's too.
enum class Takes : std::uint8_t { kItsOwnForm, kWholeQuads, kAny };

/// Part of a matrix.
struct Rectangle {
  int first_row;
  int first_column;
  int rows;
  int columns;
};

/// Starts copying a rectangle into a kRows x kColumns panel of shared memory, whose rows are
/// `pitch` quads apart. Rows past the rectangle become zero, and columns past it hold anything. A
/// panel of bf16 needs such a matrix, with rows of whole 16 bytes. The whole block calls, then
/// waits for the copies, then meets at a barrier.
template <int kRows, int kColumns, Takes kTakes, class Stored>
GCN_DEVICE void start_panel(const View& view, const Rectangle& part, Stored* panel, int pitch) {
  constexpr int kChunkColumns = kQuad * sizeof(Quad) / sizeof(Stored);
  constexpr int kLanes = kColumns / kChunkColumns;
  constexpr int kAtOnce = kThreads / kLanes;
  static_assert(kThreads % kLanes == 0 && kRows % kAtOnce == 0);
  static_assert(kChunkColumns == kQuad || kTakes == Takes::kItsOwnForm);
  const int own_row = thread_index() / kLanes;
  const int own_column = thread_index() % kLanes * kChunkColumns;
  if (own_column >= part.columns) return;
  const int column = part.first_column + own_column;
  const auto fill = [&](int turn, const auto& copy) {
    const int row = own_row + turn * kAtOnce;
    Quad* to = reinterpret_cast<Quad*>(panel + row * pitch + own_column / kQuad);
    if (row < part.rows) {
      copy(to, part.first_row + row);
    } else {
      *to = {};
    }
  };
  if (kTakes == Takes::kItsOwnForm || form_of(view) == SourceForm::kFloats) {
    const QuadColumn<Stored> from(view, column);
    GCN_UNROLL
    for (int turn = 0; turn < kRows / kAtOnce; ++turn) {
      fill(turn, [&](Quad* to, int row) { copy_async(to, reinterpret_cast<Quad*>(from.at(row))); });
    }
  } else if (kTakes == Takes::kWholeQuads || view.whole_quads) {
    const QuadColumn<Bf16Quad> from(view, column);
    GCN_UNROLL_BY(2)
    for (int turn = 0; turn < kRows / kAtOnce; ++turn)
      fill(turn, [&](Quad* to, int row) { *to = widen(load_global(from.at(row))); });
  } else {
    GCN_NO_UNROLL
    for (int turn = 0; turn < kRows / kAtOnce; ++turn)
      fill(turn, [&](Quad* to, int row) { start_ragged_quad(view, row, column, *to); });
  }
}

}  // namespace gcn::kernels
