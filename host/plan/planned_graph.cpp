#include "host/plan/planned_graph.hpp"

#include <algorithm>

#include "host/data/indices.hpp"

namespace gcn {
namespace {

// Past this share, dropping rows saves less than a second copy of the matrix costs.
constexpr double kNearlyAll = 0.9;
// Reordering costs a few steps.
constexpr int kMinUsesToReorder = 8;
constexpr double kMinLocalShare = 0.05;

template <class T>
std::vector<T> pick(const std::vector<T>& values, std::span<const std::int32_t> nodes) {
  std::vector<T> picked(nodes.size());
  std::ranges::transform(nodes, picked.begin(), [&](std::int32_t node) { return values[node]; });
  return picked;
}

}  // namespace

bool reordering_pays(const Target& target, const Graph& graph, std::int64_t width, int uses) {
  const std::int64_t row_bytes = width * element_bytes(target.storage);
  // With about one edge per node, no gathered row is used twice in any order.
  const bool rows_are_reused = std::ssize(graph.sources) > 2 * graph.nodes;
  return target.fuses() && uses >= kMinUsesToReorder && rows_are_reused &&
         graph.nodes * row_bytes > target.cache_bytes;
}

PlannedGraph::PlannedGraph(PlanBuilder& builder, const SparseAlgorithms& algorithms,
                           Adjacency adjacency, bool reorders)
    : builder_(builder), algorithms_(algorithms), supports_{std::move(adjacency)} {
  NodeOrder order = reorders ? algorithms.community_order(supports_.front().matrix) : NodeOrder{};
  is_reordered_ = order.local_share >= kMinLocalShare;
  local_share_ = order.local_share;
  communities_ = std::move(order.communities);
  add_set(is_reordered_ ? std::move(order.nodes) : count_to(supports_.front().matrix.rows()));
}

std::int64_t PlannedGraph::entries() const {
  std::int64_t count = 0;
  for (const Adjacency& support : supports_) count += support.matrix.entries();
  return count;
}

RowSet PlannedGraph::set_of(std::span<const std::int32_t> nodes) {
  return set_of_marked(marks_of(nodes));
}

RowSet PlannedGraph::senders_to(RowSet receivers) {
  if (receivers == kAllRows) return kAllRows;
  const auto [known, is_new] = senders_.try_emplace(receivers, kAllRows);
  if (is_new) {
    const std::vector<std::uint8_t> receives = marks_of(nodes(receivers));
    std::vector<std::uint8_t> marks(receives.size());
    for (const Adjacency& support : supports_) {
      std::ranges::transform(marks, algorithms_.rows_touching(support.transposed, receives),
                             marks.begin(), std::bit_or());
    }
    const auto count = static_cast<double>(std::ranges::count(marks, 1));
    if (count > 0 && count < kNearlyAll * static_cast<double>(marks.size())) {
      known->second = set_of_marked(marks);
    }
  }
  return known->second;
}

SparseOperand PlannedGraph::forward(RowSet receivers, RowSet senders, int support) {
  return {part(support, false, receivers, senders),
          rows(receivers),
          sets_[receivers].receiver_scale,
          sets_[senders].sender_scale,
          false,
          local_share_};
}

SparseOperand PlannedGraph::backward(RowSet receivers, RowSet senders, int support) {
  return {part(support, true, senders, receivers), rows(senders), sets_[senders].sender_scale,
          sets_[receivers].receiver_scale,         false,         local_share_};
}

SparseOperand PlannedGraph::selection(RowSet part, RowSet whole, bool transposed) {
  const auto [known, is_new] = selections_.try_emplace({transposed, part, whole});
  if (is_new) {
    // Both sets are in the plan's order.
    const std::vector<std::uint8_t> is_picked = marks_of(nodes(part));
    SparseMatrix matrix{rows(part).count, rows(whole).count};
    for (std::int32_t column = 0; column < matrix.columns; ++column) {
      if (is_picked[nodes(whole)[column]] == 0) continue;
      matrix.indices.push_back(column);
      matrix.values.push_back(1);
      matrix.offsets.push_back(std::ssize(matrix.indices));
    }
    const Csr picks = upload(algorithms_.memory(), matrix);
    known->second = PlannedMatrix(builder_, transposed ? algorithms_.transposed(picks) : picks);
  }
  return {known->second, rows(transposed ? whole : part)};
}

SparseOperand PlannedGraph::in_user_order(bool transposed) {
  return {.matrix = part(0, transposed, kAllRows, kUserOrder),
          .rows = rows(kAllRows),
          .rows_by_node = is_reordered_,
          .local_share = local_share_};
}

View PlannedGraph::inverse_receiver_scale(RowSet receivers) {
  Set& set = sets_[receivers];
  if (set.receiver_scale && !set.inverse_receiver_scale) {
    set.inverse_receiver_scale =
        builder_.constant_matrix(set.rows.count, 1, Storage::kFp32,
                                 [scale = pick(supports_.front().receiver_scale, set.nodes)](
                                     std::int64_t row, float* out) { *out = 1 / scale[row]; });
  }
  return set.inverse_receiver_scale;
}

RowSet PlannedGraph::add_set(std::vector<std::int32_t> nodes) {
  const auto picked = [&](const std::vector<float>& scale) {
    return scale.empty() ? Ref<const float>{} : builder_.constant(pick(scale, nodes));
  };
  Set set{.rows = {static_cast<std::int32_t>(nodes.size())},
          .receiver_scale = picked(supports_.front().receiver_scale),
          .sender_scale = picked(supports_.front().sender_scale)};
  if (is_reordered_ || !sets_.empty()) set.rows.nodes = builder_.constant(nodes);
  set.nodes = std::move(nodes);
  sets_.push_back(std::move(set));
  return static_cast<RowSet>(sets_.size()) - 1;
}

RowSet PlannedGraph::set_of_marked(const std::vector<std::uint8_t>& marks) {
  std::vector<std::int32_t> members;
  std::ranges::copy_if(nodes(kAllRows), std::back_inserter(members),
                       [&](std::int32_t node) { return marks[node] != 0; });
  const auto same = std::ranges::find(sets_, members, &Set::nodes);
  return same == sets_.end() ? add_set(std::move(members))
                             : static_cast<RowSet>(same - sets_.begin());
}

std::vector<std::uint8_t> PlannedGraph::marks_of(std::span<const std::int32_t> nodes) const {
  std::vector<std::uint8_t> marks(supports_.front().matrix.rows());
  for (const std::int32_t node : nodes) marks[node] = 1;
  return marks;
}

PlannedMatrix PlannedGraph::part(int support, bool transposed, RowSet rows, RowSet columns) {
  const Adjacency& whole = supports_[support];
  const auto [known, is_new] =
      parts_.try_emplace({support, transposed && !whole.is_symmetric, rows, columns});
  if (!is_new) return known->second;

  Csr matrix = transposed ? whole.transposed : whole.matrix;
  const bool keeps_columns = columns == kUserOrder || (columns == kAllRows && !is_reordered_);
  if (rows == kAllRows && !is_reordered_ && keeps_columns)
    return known->second = PlannedMatrix(builder_, matrix);

  std::vector<std::int32_t> kept = keeps_columns ? count_to(matrix.columns) : nodes(columns);
  std::vector<std::int32_t> new_columns(matrix.columns, kAbsent);
  for (std::int32_t i = 0; i < std::ssize(kept); ++i) new_columns[kept[i]] = i;
  matrix = algorithms_.selected(matrix, nodes(rows), new_columns, std::ssize(kept));
  known->second = PlannedMatrix(builder_, matrix);
  if (is_reordered_ && builder_.target().windows.rows > 0) {
    known->second.offer_windows([this, matrix, rows, kept = std::move(kept)] {
      return lay_out_windows(algorithms_, matrix, communities_of(nodes(rows), kept),
                             builder_.target().windows);
    });
  }
  return known->second;
}

Communities PlannedGraph::communities_of(std::span<const std::int32_t> rows,
                                         std::span<const std::int32_t> columns) const {
  Communities result{pick(communities_, rows), pick(communities_, columns), {}, local_share_};
  const std::vector<std::int64_t>& offsets = *supports_.front().matrix.host_offsets;
  for (const std::int32_t node : columns)
    result.column_degrees.push_back(static_cast<std::int32_t>(offsets[node + 1] - offsets[node]));
  return result;
}

}  // namespace gcn
