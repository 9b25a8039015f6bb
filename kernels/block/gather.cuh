// Sums of gathered rows, balanced by entries.
//
// Each group of lanes takes an equal run of the tile's entries, whatever rows they are in, and
// keeps its sum in registers. The group in which a row starts writes it to the tile. A group that
// starts in mid-row writes that first part to its carry, and `sum_of` adds the carries in order. So
// a long row is shared by the whole block, with no atomics and a fixed order of additions.
//
// The entries pass through shared memory, a few batches for each group at a time. That way one
// thread reads and drops an entry for all the lanes that use it.
#pragma once

#include "kernels/block/quads.cuh"

namespace gcn::kernels {

class BlockGather {
 public:
  /// `ends` holds each row's end among the entries.
  GCN_DEVICE BlockGather(const TileEntries& entries, int columns, const std::int32_t* ends,
                         float* tile, int pitch, GatherSpace& space)
      : entries_(entries),
        groups_(columns),
        workers_(lesser(groups_.count, kStagedBatches)),
        share_(kGatherBatch * divide_small(entries.tile.entries + workers_ * kGatherBatch - 1,
                                           workers_ * kGatherBatch)),
        ends_(ends),
        column_(tile + groups_.column()),
        pitch_(pitch),
        space_(space) {}

  /// The whole block calls, and meets at a barrier before `sum_of`.
  template <bool kMayBeRagged>
  GCN_DEVICE void run(const View source, int first_column, const Step& step) const {
    const int begin = groups_.group * share_;
    const int end = lesser(begin + share_, entries_.tile.entries);
    const int round_share = kGatherBatch * divide_small(kStagedBatches, workers_);
    Run run{};
    GCN_NO_UNROLL
    for (int done = 0; done < share_; done += round_share) {
      if (done > 0) sync_block();
      stage_entries(done, lesser(round_share, share_ - done), step);
      sync_block();
      if (done == 0 && begin < end) run = start_run(begin);
      const int stop = lesser(end, begin + done + round_share);
      const StagedBatch* batch = &space_.batches[groups_.group];
      GCN_NO_UNROLL
      for (int first = begin + done; first < stop; first += kGatherBatch, batch += workers_)
        add_batch<kMayBeRagged>(run, *batch, first, source, first_column + groups_.column());
    }
    if (begin < end) *run.target = run.sum;
  }

  /// This thread's quad of a row's sum.
  GCN_DEVICE Quad sum_of(int row) const {
    const int start = start_of(row);
    const int end = ends_[row];
    if (start == end) return {};
    Quad sum = quad_at(column_ + row * pitch_);
    GCN_UNROLL_BY(2)
    for (int group = divide_small(start, share_) + 1; group * share_ < end; ++group) {
      add_scaled(sum, space_.carries[group * groups_.lanes + groups_.lane]);
    }
    return sum;
  }

 private:
  struct Run {
    Quad sum;
    Quad* target;
    int row;
    int row_end;
  };

  GCN_DEVICE int start_of(int row) const { return row == 0 ? 0 : ends_[row - 1]; }
  /// The last row takes the entries that pad a batch.
  GCN_DEVICE int end_of(int row) const {
    return ends_[row] == entries_.tile.entries ? INT32_MAX : ends_[row];
  }

  GCN_DEVICE Run start_run(int entry) const {
    int row = 0;
    GCN_UNROLL
    for (int step = kTileRows / 2; step > 0; step /= 2) {
      if (row + step < entries_.tile.rows && ends_[row + step - 1] <= entry) row += step;
    }
    return {
        {},
        start_of(row) < entry ? &space_.carries[thread_index()] : &quad_at(column_ + row * pitch_),
        row,
        end_of(row)};
  }

  /// Stages `count` entries of each group's run, from its entry `done` on.
  GCN_DEVICE void stage_entries(int done, int count, const Step& step) const {
    constexpr int kTurns = kStagedBatches * kGatherBatch / kThreads;
    const int place = thread_index() % kGatherBatch;
    const auto each = [&](const auto& work) {
      GCN_UNROLL
      for (int turn = 0; turn < kTurns && turn * kThreads < count * workers_; ++turn)
        work(turn, (turn * kThreads + thread_index()) / kGatherBatch);
    };
    int rows[kTurns];
    float factors[kTurns];
    std::uint32_t keys[kTurns];
    each([&](int turn, int batch) {
      const int of_group = divide_small(batch, workers_);
      const int entry =
          (batch - of_group * workers_) * share_ + done + of_group * kGatherBatch + place;
      const bool exists = entry < entries_.tile.entries;
      rows[turn] = exists ? static_cast<int>(entries_.tile.first_entry) + entry : kNoRow;
      if (exists && !entries_.tile.is_hub) rows[turn] = entries_.indices[entry];
      factors[turn] = exists && entries_.values != nullptr ? entries_.values[entry] : 1.0F;
      keys[turn] = exists && entries_.keys != nullptr ? entries_.keys[entry] : 0;
    });
    if (entries_.keys != nullptr) {
      const Dropout dropout(step, 0);
      each([&](int turn, int) {
        factors[turn] *= dropout.factor(keys[turn]);
        if (factors[turn] == 0) rows[turn] = kNoRow;
      });
    }
    each([&](int turn, int batch) {
      space_.batches[batch].rows[place] = rows[turn];
      space_.batches[batch].factors[place] = factors[turn];
    });
  }

  template <bool kMayBeRagged>
  GCN_DEVICE void add_batch(Run& run, const StagedBatch batch, int first, const View& source,
                            int column) const {
    Quad quads[kGatherBatch];
    load_quads<kMayBeRagged>(source, batch.rows, column, quads);
    GCN_UNROLL
    for (int i = 0; i < kGatherBatch; ++i) {
      if (first + i == run.row_end) {
        *run.target = run.sum;
        run.sum = {};
        GCN_NO_UNROLL
        while (run.row_end == first + i) run.row_end = end_of(++run.row);
        run.target = &quad_at(column_ + run.row * pitch_);
      }
      add_scaled(run.sum, quads[i], batch.factors[i]);
    }
  }

  const TileEntries& entries_;
  RowGroups groups_;
  int workers_;  ///< The groups that gather.
  int share_;
  const std::int32_t* ends_;
  float* column_;
  int pitch_;
  GatherSpace& space_;
};

}  // namespace gcn::kernels
