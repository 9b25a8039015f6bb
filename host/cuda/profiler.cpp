// Ranges for Nsight Systems.
#include "host/backend/profiler.hpp"

#include <nvtx3/nvToolsExt.h>

namespace gcn {
namespace {

nvtxDomainHandle_t profiler_domain() {
  static auto* const domain = nvtxDomainCreateA("gcn_cuda");
  return domain;
}

}  // namespace

void ProfilerRange::push(const char* name) {
  const nvtxEventAttributes_t range{.version = NVTX_VERSION,
                                    .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                    .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                    .message = {.ascii = name}};
  nvtxDomainRangePushEx(profiler_domain(), &range);
}

void ProfilerRange::pop() { nvtxDomainRangePop(profiler_domain()); }

}  // namespace gcn
