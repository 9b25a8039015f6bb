// A thread's place in its warp and block.
#pragma once

#include "kernels/instruction/instructions.cuh"

namespace gcn::kernels {

GCN_DEVICE int lane_index() { return thread_index() % kWarpLanes; }
GCN_DEVICE int warp_index() { return thread_index() / kWarpLanes; }

}  // namespace gcn::kernels
