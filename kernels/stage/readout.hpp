// The readouts that are not a sparse product.
#pragma once

#include <cmath>

#include "kernels/stage/row_stages.hpp"

namespace gcn {

/// Each column's largest value among an example's rows. Of equals, the first wins.
struct Maximum {
  static constexpr int kItemRows = kFewRows;
  Ref<const std::int64_t> offsets;
  Ref<const std::int32_t> members;
  View input;
  View output;
  Ref<std::int32_t> winners;  ///< Per example and padded column, a row of the input.

  template <class Uses>
  void list(Uses& uses) {
    uses.reads(offsets, members, input);
    uses.writes(output, winners);
  }
  template <class Team>
  GCN_SHARED_CODE void run(std::int64_t example, const Team& team) const {
    const std::int32_t* rows = &members[offsets[example]];
    team.fold(
        padded_width(input), static_cast<int>(offsets[example + 1] - offsets[example]), -INFINITY,
        rows[0],
        [&](float& best, std::int32_t& winner, int member, int column) {
          const float value = input.row<float>(rows[member])[column];
          // NaN wins, so that divergence shows in the loss.
          const bool wins = (value > best) | std::isnan(value);
          best = wins ? value : best;
          winner = wins ? rows[member] : winner;
        },
        [&](float best, std::int32_t winner, int column) {
          output.row<float>(example)[column] = best;
          winners[example * padded_width(input) + column] = winner;
        });
  }
};

struct MaximumGradient {
  static constexpr int kItemRows = kTileRows;
  Ref<const std::int32_t> owners;  ///< Each row's example.
  Ref<const std::int32_t> winners;
  View gradient;
  View output;

  template <class Uses>
  void list(Uses& uses) {
    uses.reads(owners, winners, gradient);
    uses.writes(output);
  }
  template <class Team>
  GCN_SHARED_CODE void run(std::int64_t row, const Team& team) const {
    const std::int64_t example = owners[row];
    const std::int32_t* rows = &winners[example * padded_width(output)];
    const float* slopes = gradient.row<float>(example);
    float* out = output.row<float>(row);
    team.each(padded_width(output), [=, own = static_cast<std::int32_t>(row)](int i) {
      const float slope = slopes[i];
      out[i] = rows[i] == own ? slope : 0.0F;
    });
  }
};

/// Moves row `node * samples + sample` of the narrow matrix to that node's columns in the sample's
/// row of the flat one, or back. Rows of work go through kNodeRun nodes for each sample in turn, so
/// that neighbours touch neighbouring memory on both sides.
struct Flatten {
  static constexpr std::uint32_t kNodeRun = 8;
  View narrow;
  View flat;
  std::uint32_t samples = 0;
  bool undoes = false;

  std::int64_t rows() const {
    return std::int64_t{round_up<std::uint32_t>(flat.width / narrow.width, kNodeRun)} * samples;
  }

  template <class Uses>
  void list(Uses& uses) {
    uses.reads(undoes ? flat : narrow);
    uses.writes(undoes ? narrow : flat);
  }
  GCN_SHARED_CODE void run(std::int64_t row, const Step& /*step*/) const {
    const auto run = static_cast<std::uint32_t>(row / kNodeRun);
    const std::int64_t node = run / samples * kNodeRun + row % kNodeRun;
    const std::uint32_t sample = run % samples;
    const int width = narrow.width;
    if (node * width >= flat.width) return;
    const auto first = static_cast<int>(node * width);
    float* spread = narrow.row<float>(node * samples + sample);
    float* joined = flat.row<float>(sample) + first;
    float* from = undoes ? joined : spread;
    float* to = undoes ? spread : joined;
    if (width % kQuad == 0) {
      for (int i = 0; i < width; i += kQuad) quad_at(to + i) = quad_at(from + i);
      return;
    }
    const bool ends_flat_row = first + width == flat.width;
    const int end =
        undoes ? padded_width(narrow) : (ends_flat_row ? padded_width(flat) - first : width);
    for (int i = 0; i < end; ++i) to[i] = i < width ? from[i] : 0.0F;
  }
};

}  // namespace gcn
