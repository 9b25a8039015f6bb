// What the files that launch one stage at a time have in common.
#pragma once

#include "gcn/error.hpp"
#include "kernels/block/context.hpp"
#include "kernels/instruction/instructions.cuh"
#include "kernels/stage_kernels.hpp"

namespace gcn::kernels {

template <class Work>
struct Arguments {
  Work work;
  StageLaunch how;
};

/// False if the run has stopped.
GCN_DEVICE bool make_context(const StageLaunch& how, Context& context) {
  context = {how.state == nullptr ? how.step : how.state->step, how.allows_tf32, shared_memory()};
  return how.state == nullptr || how.state->status == Status::kRunning;
}

template <class Work>
void launch_blocks(void (*kernel)(Arguments<Work>), const Work& work, std::int64_t blocks,
                   int shared_bytes, const StageLaunch& how, int threads = kThreads) {
  if (blocks > kMaxBlocks)
    throw InputError("a stage has more than 2^31 tiles, the most a GPU takes");
  if (blocks > 0)
    launch({blocks, shared_bytes, how.stream, false, threads}, kernel, Arguments<Work>{work, how});
}

// product_kernels.cu
void load_product_kernels(int shared_bytes);
void launch_streamed_product(const FusedStage& stage, const StageLaunch& how);
void launch_weight_gradient(const WeightGradientStage& stage, const StageLaunch& how);

// window_kernels.cu
void load_window_kernels(int shared_bytes);
void launch_window_gather(const FusedStage& stage, const StageLaunch& how);

}  // namespace gcn::kernels
