// Putting numbers into another order.
#pragma once

#include "kernels/stage/row_stages.hpp"

namespace gcn {

/// output[i] = source[rows[i]]
struct Picks {
  View source;  ///< One column. It may be a caller's.
  Ref<const std::int32_t> rows;
  Ref<float> output;

  template <class Uses>
  void list(Uses& uses) {
    uses.reads(source, rows);
    uses.writes(output);
  }
  GCN_SHARED_CODE void run(std::int64_t i, const Step& /*step*/) const {
    output[i] = *source.row<float>(rows[i]);
  }
};

}  // namespace gcn
