// Stages whose whole work is written once, for the CPU and the GPU alike, as what to do for one
// row.
//
// A Work has `list(uses)`, which names its buffers, and one of:
//   run(row, team)   if it has kItemRows. The team is a warp, or a CPU's vector lanes:
//                      team.each(count, body)      calls body(i) for each i below count;
//                      team.sum(count, term)       gives every member the sum of term(i);
//                      team.fold(count, rows, a, b, step, finish)
//                                                  per i, from a and b: step(a, b, row, i) for each
//                                                  row in order, then finish(a, b, i);
//                      team.leads()                is true for one member.
//   run(row, step)   otherwise, for one thread.
// Their matrices hold floats, and they keep the padding of what they write at zero.
#pragma once

#include <cstdint>

#include "kernels/stage/stages.hpp"

namespace gcn {

/// For work that makes a long loop per row: a row for each warp of a block.
inline constexpr int kFewRows = 8;
/// For work that takes one thread per row.
inline constexpr int kLoneRows = 256;

template <class Work>
concept TeamWork = requires { Work::kItemRows; };

template <class Work>
struct RowStage {
  std::int64_t rows = 0;
  std::int64_t row_cost = 1;  ///< In gathered floats.
  Work work;

  GCN_SHARED_CODE static constexpr std::int64_t item_rows() {
    if constexpr (TeamWork<Work>) {
      return Work::kItemRows;
    } else {
      return kLoneRows;
    }
  }
  GCN_SHARED_CODE std::int64_t items() const { return divide_up(rows, item_rows()); }
  GCN_SHARED_CODE std::int64_t end_of(std::int64_t item) const {
    return lesser(rows, (item + 1) * item_rows());
  }
};

GCN_SHARED_CODE int padded_width(const View& view) { return round_up(view.width, kQuad); }

}  // namespace gcn
