// Launching one stage at a time.
#pragma once

#include "gcn/device.hpp"
#include "kernels/stage/any_stage.hpp"

namespace gcn::kernels {

struct StageLaunch {
  /// In training: the stage takes its step from here, and does nothing once the run has stopped.
  const RunState* state = nullptr;
  Step step;  ///< If there is no state.
  bool allows_tf32 = false;
  Stream stream = nullptr;
  int processors = 0;
  int shared_bytes = 0;  ///< The most that a block may have.
};

/// Once per device, before any launch. `shared_bytes` is the most that a block may have.
void load_stage_kernels(int shared_bytes);

/// Whether the current device, with so much shared memory for a block, can run streamed products
/// and the large weight gradient. Without tf32 their kernels are empty.
bool has_large_products(int shared_bytes);

void launch_stage(const Stage& stage, const StageLaunch& how);

/// Ends a round: counts it, if the run goes on.
void launch_next_round(RunState* state, Stream stream);

/// Writes a feature matrix's values with input dropout applied. Only the baseline needs them apart.
void launch_drop_entries(const Gather& features, float* dropped, const StageLaunch& how);

}  // namespace gcn::kernels
