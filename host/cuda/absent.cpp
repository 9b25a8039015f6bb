// Takes the CUDA backend's place in a build with no toolkit.
#include "gcn/error.hpp"
#include "host/backend/backend.hpp"

namespace gcn {

std::string why_no_gpu(int /*index*/) { return "this build of gcn_cuda has no CUDA support"; }

std::shared_ptr<Backend> make_cuda_backend(const DeviceOptions& options) {
  throw DeviceError(why_no_gpu(options.index));
}

void ProfilerRange::push(const char* /*name*/) {}

void ProfilerRange::pop() {}

}  // namespace gcn
