// One item of a row stage: a warp or a thread per row. It uses no shared memory.
#pragma once

#include "kernels/block/context.hpp"
#include "kernels/stage/row_stages.hpp"
#include "kernels/warp/row_team.cuh"

namespace gcn::kernels {

template <class Work>
GCN_DEVICE void run_item(const RowStage<Work>& stage, int item, const Context& context) {
  const std::int64_t first = item * stage.item_rows();
  const std::int64_t end = stage.end_of(item);
  if constexpr (TeamWork<Work>) {
    for (std::int64_t row = first + thread_index() / kWarpLanes; row < end; row += kWarps) {
      stage.work.run(row, RowTeam());
    }
  } else {
    static_assert(kLoneRows == kThreads);
    if (first + thread_index() < end) stage.work.run(first + thread_index(), context.step);
  }
}

}  // namespace gcn::kernels
