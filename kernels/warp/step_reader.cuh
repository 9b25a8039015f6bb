// Reads a warp's steps in order, through two buffers in shared memory. One fills while the other is
// read, so no step waits for global memory.
#pragma once

#include "kernels/shapes.hpp"
#include "kernels/warp/lanes.cuh"

namespace gcn::kernels {

/// The whole warp makes the same calls, and waits for its copies when it is done.
class StepReader {
 public:
  /// `buffers` are the whole block's.
  GCN_DEVICE StepReader(const StepPart* steps, int count, StepPart* buffers)
      : steps_(steps + lane_index()),
        buffers_(buffers + warp_index() * 2 * kWarpLanes),
        count_(count) {
    fetch(0);
  }

  GCN_DEVICE bool is_done() const { return next_ == count_; }

  /// This group's part of the next step. It stays until the call after.
  GCN_DEVICE const StepPart* next() {
    if (next_ % kStepsPerFetch == 0) {
      wait_for_copies();
      sync_warp();
      fetch(next_ + kStepsPerFetch);
    }
    return place_of(next_++) + lane_index() / (kWarpLanes / kBundleRows);
  }

  /// Two steps of words.
  template <class Word>
  GCN_DEVICE void read_unit(Word (&words)[kUnitEntries]) {
    GCN_UNROLL
    for (int first = 0; first < kUnitEntries; first += 4) {
      const StepPart part = *next();
      GCN_UNROLL
      for (int i = 0; i < 4; ++i) words[first + i] = bits_as<Word>(part.words[i]);
    }
  }

 private:
  static_assert(kStepsPerFetch * kBundleRows == kWarpLanes, "a lane copies each part");

  GCN_DEVICE StepPart* place_of(unsigned step) const {
    return buffers_ + step % (2 * kStepsPerFetch) * kBundleRows;
  }
  GCN_DEVICE void fetch(unsigned step) const {
    if (step < count_) copy_async(place_of(step) + lane_index(), steps_ + step * kBundleRows);
  }

  const StepPart* steps_;
  StepPart* buffers_;
  unsigned count_;
  unsigned next_ = 0;
};

}  // namespace gcn::kernels
