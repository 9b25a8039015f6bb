// Dot products of pairs of rows, and learning links from them.
#pragma once

#include "kernels/stage/loss.hpp"
#include "kernels/stage/row_stages.hpp"

namespace gcn {

GCN_SHARED_CODE float dot(const View& left, std::int64_t left_row, const View& right,
                          std::int64_t right_row) {
  const auto quad_of = [](const View& view, std::int64_t row, int column) {
    return view.whole_quads ? quad_at(view.row<float>(row) + column)
                            : load_ragged_quad(view, row, column);
  };
  Quad sums = {};
  for (int column = 0; column < left.width; column += kQuad) {
    const Quad ones = quad_of(left, left_row, column);
    const Quad others = quad_of(right, right_row, column);
    for (int i = 0; i < kQuad; ++i) sums.at[i] += ones.at[i] * others.at[i];
  }
  return (sums.at[0] + sums.at[2]) + (sums.at[1] + sums.at[3]);
}

/// Row i of the output is left's row `left_rows[i]` dot right's row `right_rows[i]`. All three may
/// be a caller's matrices.
struct PairProducts {
  View left;
  View right;
  Ref<const std::int32_t> left_rows;
  Ref<const std::int32_t> right_rows;
  View output;  ///< One column.

  template <class Uses>
  void list(Uses& uses) {
    uses.reads(left, right, left_rows, right_rows);
    uses.writes(output);
  }
  GCN_SHARED_CODE void run(std::int64_t pair, const Step& /*step*/) const {
    store_quad(output, pair, 0, {{dot(left, left_rows[pair], right, right_rows[pair])}});
  }
};

using PairStage = RowStage<PairProducts>;

/// How many places along the ring this round's `draw`-th partner of every node is: 1 to nodes - 1.
GCN_SHARED_CODE std::uint32_t ring_distance(const Step& step, int draw, std::uint32_t nodes) {
  constexpr int kLinkStream = -2;
  return 1 +
         scramble(element_key(stream_key(step.seed, step.round, kLinkStream), draw)) % (nodes - 1);
}

/// Binary cross-entropy of the edges against freshly drawn pairs, and the sparse matrix that takes
/// the embeddings to their gradient.
///
/// The nodes stand on a ring in a fixed random order. A draw pairs every node with the one a random
/// distance ahead, so all pairs are equally likely, and a node also knows who drew it: the one as
/// far behind. Each pair then has an entry at both its ends, and no sum needs an atomic.
///
/// A row of work is an entry. A node's entries are its neighbours in order, then two per draw.
struct LinkLoss {
  View embeddings;
  Ref<const std::int64_t> offsets;
  Ref<const std::int32_t> owners;      ///< Per entry.
  Ref<const std::int32_t> neighbours;  ///< Per entry; unused for drawn ones.
  Ref<const std::int32_t> ring;
  Ref<const std::int32_t> places;  ///< Each node's, on the ring.
  std::uint32_t nodes = 0;
  std::int32_t draws = 0;
  float edge_share = 0;  ///< A pair's weight in the loss.
  float drawn_share = 0;
  Ref<std::int32_t> partners;
  Ref<float> slopes;
  Ref<float> losses;

  template <class Uses>
  void list(Uses& uses) {
    uses.reads(embeddings, offsets, owners, neighbours, ring, places);
    uses.writes(partners, slopes, losses);
  }
  GCN_SHARED_CODE void run(std::int64_t entry, const Step& step) const {
    const std::int32_t owner = owners[entry];
    const std::int64_t first_drawn = offsets[owner + 1] - 2 * std::int64_t{draws};
    const bool is_edge = entry < first_drawn;
    std::int32_t partner = neighbours[entry];
    float share = edge_share;
    if (!is_edge) {
      const auto side = static_cast<int>(entry - first_drawn);
      const std::uint32_t distance = ring_distance(step, side / 2, nodes);
      const std::uint32_t place = places[owner] + (side % 2 == 0 ? distance : nodes - distance);
      partner = ring[place < nodes ? place : place - nodes];
      share = holds(offsets[owner], first_drawn, partner) ? 0 : drawn_share;
    }
    const float logit = dot(embeddings, owner, embeddings, partner);
    const float wrongness = is_edge ? -logit : logit;
    partners[entry] = partner;
    slopes[entry] = (is_edge ? -share : share) * sigmoid(wrongness);
    losses[entry] = 0.5F * share * softplus(wrongness);
  }

 private:
  GCN_SHARED_CODE bool holds(std::int64_t first, std::int64_t end, std::int32_t node) const {
    if (first == end) return false;
    for (std::int64_t count = end - first; count > 1; count -= count / 2) {
      first += neighbours[first + count / 2] <= node ? count / 2 : 0;
    }
    return neighbours[first] == node;
  }
};

/// For each link, the share of the other pairs that it outscores; their mean is the AUC. Past
/// kMostRivals of them, each link meets a run of its own.
struct Ranking {
  static constexpr int kItemRows = kTileRows;
  static constexpr int kMostRivals = 256;
  View logits;  ///< One column: the links, then the others.
  std::int32_t links = 0;
  std::int32_t others = 0;
  Ref<float> shares;

  template <class Uses>
  void list(Uses& uses) {
    uses.reads(logits);
    uses.writes(shares);
  }
  template <class Team>
  GCN_SHARED_CODE void run(std::int64_t link, const Team& team) const {
    const int rivals = lesser(kMostRivals, others);
    const std::int64_t first = link * rivals % others;
    const float own = *logits.row<float>(link);
    const float wins = team.sum(rivals, [&](int i) {
      const float rival = *logits.row<float>(links + first + i - (first + i < others ? 0 : others));
      return own > rival ? 1.0F : (own == rival ? 0.5F : 0.0F);
    });
    if (team.leads()) shares[link] = wins / rivals;
  }
};

}  // namespace gcn
