#include "host/cuda/probe_kernel.hpp"

namespace gcn::cuda {
namespace {

__global__ void do_nothing() {}

}  // namespace

const void* probe_kernel() { return reinterpret_cast<const void*>(do_nothing); }

}  // namespace gcn::cuda
