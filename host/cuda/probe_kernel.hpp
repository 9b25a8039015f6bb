// An empty kernel, compiled for the same GPUs as the others. If it loads, so will they.
#pragma once

namespace gcn::cuda {

const void* probe_kernel();

}  // namespace gcn::cuda
