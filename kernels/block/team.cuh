// The barrier between the blocks that train one model, in two halves, so that a block with no work
// in a phase need not take part in it.
#pragma once

#include "kernels/instruction/instructions.cuh"

namespace gcn::kernels {

/// The whole block makes the same calls.
class Team {
 public:
  /// `counter` starts at zero and counts arrivals, so it needs no reset between phases. All `size`
  /// blocks must be on the device at once.
  GCN_DEVICE Team(std::uint32_t* counter, int size) : counter_(counter), is_alone_(size == 1) {}

  GCN_DEVICE void arrive() const {
    if (is_alone_) return;
    sync_block();
    if (thread_index() == 0) increment_releasing(counter_);
  }

  /// Afterwards the block sees all that was written before so many arrivals.
  GCN_DEVICE void wait_for(std::uint32_t arrivals) const {
    if (!is_alone_ && thread_index() == 0) {
      while (static_cast<std::int32_t>(poll_acquiring(counter_) - arrivals) < 0) {
      }
    }
    sync_block();
  }

 private:
  std::uint32_t* counter_;
  bool is_alone_;
};

}  // namespace gcn::kernels
