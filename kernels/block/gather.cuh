// Sums of gathered rows, balanced by entries.
//
// Each group of lanes takes an equal run of the tile's entries, whatever rows they are in, and
// keeps its sum in registers. The group in which a row starts writes it to the tile. A group that
// starts in mid-row writes that first part to its carry, and `sum_of` adds the carries in order. So
// a long row is shared by the whole block, with no atomics and a fixed order of additions.
#pragma once

#include "kernels/block/quads.cuh"

namespace gcn::kernels {

class BlockGather {
 public:
  /// `ends` holds each row's end among the entries; `carries` has a quad per thread.
  GCN_DEVICE BlockGather(const TileEntries& entries, int columns, const std::int32_t* ends,
                         float* tile, int pitch, Quad* carries)
      : entries_(entries),
        groups_(columns),
        share_(greater(kMinShare, divide_small(entries.tile.entries + groups_.count - 1, groups_.count))),
        ends_(ends),
        column_(tile + groups_.column()),
        pitch_(pitch),
        carries_(carries) {}

  /// The whole block calls, then a barrier.
  GCN_DEVICE void run(const View& source, int first_column, const Step& step) const {
    const int column = first_column + groups_.column();
    if (form_of(source) == SourceForm::kFloats) {
      sum_share([from = QuadColumn<Quad>(source, column)](int row) { return load_global(from.at(row)); }, step);
    } else if (form_of(source) == SourceForm::kBf16) {
      sum_share([from = QuadColumn<Bf16Quad>(source, column)](int row) { return load_global(from.at(row)); }, step);
    } else {
      sum_share([&](int row) { return load_ragged_quad(source, row, column); }, step);
    }
  }

  /// This thread's quad of a row's sum.
  GCN_DEVICE Quad sum_of(int row) const {
    const int start = start_of(row);
    const int end = ends_[row];
    if (start == end) return {};
    Quad sum = quad_at(column_ + row * pitch_);
    for (int group = divide_small(start, share_) + 1; group * share_ < end; ++group) {
      add_scaled(sum, carries_[group * groups_.lanes + groups_.lane]);
    }
    return sum;
  }

 private:
  /// A shorter run is no quicker, and makes more carries.
  static constexpr int kMinShare = 4;
  /// A lane has so many rows in flight.
  static constexpr int kBatch = 8;

  GCN_DEVICE int start_of(int row) const { return row == 0 ? 0 : ends_[row - 1]; }

  GCN_DEVICE int row_holding(int entry) const {
    int row = 0;
    GCN_UNROLL
    for (int step = kTileRows / 2; step > 0; step /= 2) {
      if (row + step < entries_.tile.rows && ends_[row + step - 1] <= entry) row += step;
    }
    return row;
  }

  /// Past `count`, the old indices stay. They are valid, which keeps the loads of rows
  /// unconditional.
  GCN_DEVICE void load_indices(int first, int count, int (&indices)[kBatch]) const {
    if (entries_.tile.is_hub) {
      GCN_UNROLL
      for (int i = 0; i < kBatch; ++i) {
        if (i < count) indices[i] = static_cast<int>(entries_.tile.first_entry) + first + i;
      }
      return;
    }
    load_batch(entries_.indices + first, count, indices);
  }

  GCN_DEVICE void load_factors(int first, int count, const Step& step,
                               float (&factors)[kBatch]) const {
    if (entries_.values == nullptr) return;
    load_batch(entries_.values + first, count, factors);
    if (entries_.keys == nullptr) return;
    std::uint32_t keys[kBatch] = {};
    load_batch(entries_.keys + first, count, keys);
    const Dropout dropout(step, 0);
    GCN_UNROLL
    for (int i = 0; i < kBatch; ++i) factors[i] *= dropout.factor(keys[i]);
  }

  template <class T>
  GCN_DEVICE static void load_batch(const T* from, int count, T (&batch)[kBatch]) {
    GCN_UNROLL
    for (int i = 0; i < kBatch; ++i) {
      if (i < count) batch[i] = from[i];
    }
  }

  template <class LoadRow>
  GCN_DEVICE void sum_share(const LoadRow& load_row, const Step& step) const {
    const int begin = groups_.group * share_;
    const int end = lesser(begin + share_, entries_.tile.entries);
    if (groups_.sits_out() || begin >= end) return;
    int indices[kBatch] = {};
    load_indices(begin, end - begin, indices);
    float factors[kBatch] = {1, 1, 1, 1, 1, 1, 1, 1};

    int row = row_holding(begin);
    int row_end = ends_[row];
    Quad* target =
        start_of(row) < begin ? &carries_[thread_index()] : &quad_at(column_ + row * pitch_);
    Quad sum = {};
    GCN_NO_UNROLL
    for (int first = begin; first < end; first += kBatch) {
      load_factors(first, end - first, step, factors);
      decltype(load_row(0)) rows[kBatch];
      GCN_UNROLL
      for (int i = 0; i < kBatch; ++i) rows[i] = load_row(indices[i]);
      // The next indices travel with this batch's rows, so a batch costs one round trip, not two.
      if (first + kBatch < end) load_indices(first + kBatch, end - first - kBatch, indices);

      GCN_UNROLL
      for (int i = 0; i < kBatch; ++i) {
        if (first + i >= end) break;
        if (first + i == row_end) {
          *target = sum;
          sum = {};
          while (row_end == first + i) row_end = ends_[++row];
          target = &quad_at(column_ + row * pitch_);
        }
        add_scaled(sum, as_floats(rows[i]), factors[i]);
      }
    }
    *target = sum;
  }

  const TileEntries& entries_;
  RowGroups groups_;
  int share_;
  const std::int32_t* ends_;
  float* column_;
  int pitch_;
  Quad* carries_;
};

}  // namespace gcn::kernels
