// The graph as a plan sees it: nodes in an order that suits the cache, and the parts of the
// adjacency that lie between sets of rows.
#pragma once

#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "host/graph/adjacency.hpp"
#include "host/plan/sparse_operand.hpp"

namespace gcn {

/// Names some of the nodes, in the plan's order.
using RowSet = int;
inline constexpr RowSet kAllRows = 0;

/// Whether to reorder a graph whose gathers read rows of `width`, and are repeated `uses` times.
bool reordering_pays(const Target& target, const Graph& graph, std::int64_t width, int uses);

class PlannedGraph {
 public:
  PlannedGraph(PlanBuilder& builder, const SparseAlgorithms& algorithms, Adjacency adjacency,
               bool reorders);

  /// Adds another matrix on the same nodes. All must then have their factors in their values.
  void add_support(Adjacency support) { supports_.push_back(std::move(support)); }

  std::int64_t entries() const;
  const std::vector<std::int32_t>& nodes(RowSet set) const { return sets_[set].nodes; }
  RowList rows(RowSet set) const { return sets_[set].rows; }
  const std::vector<float>& sender_scale() const { return supports_.front().sender_scale; }

  RowSet set_of(std::span<const std::int32_t> nodes);
  /// The nodes whose messages reach the set; all nodes if that is nearly all.
  RowSet senders_to(RowSet receivers);

  /// Multiplies by the adjacency or a later support, or by its transpose.
  SparseOperand forward(RowSet receivers, RowSet senders, int support = 0);
  SparseOperand backward(RowSet receivers, RowSet senders, int support = 0);
  /// Picks the rows of `part` from those of `whole`, or, transposed, puts them back among zeros.
  SparseOperand selection(RowSet part, RowSet whole, bool transposed);
  /// As `forward` or `backward` on all rows, for dense matrices that stay in the user's order.
  SparseOperand in_user_order(bool transposed);
  /// A column that undoes the source scale of `backward`; absent if there is none.
  View inverse_receiver_scale(RowSet receivers);

 private:
  static constexpr RowSet kUserOrder = -1;

  struct Set {
    std::vector<std::int32_t> nodes;
    RowList rows;
    Ref<const float> receiver_scale;
    Ref<const float> sender_scale;
    View inverse_receiver_scale;
  };

  RowSet add_set(std::vector<std::int32_t> nodes);
  RowSet set_of_marked(const std::vector<std::uint8_t>& marks);
  std::vector<std::uint8_t> marks_of(std::span<const std::int32_t> nodes) const;
  PlannedMatrix part(int support, bool transposed, RowSet rows, RowSet columns);
  /// Of a part whose rows and columns are these nodes.
  Communities communities_of(std::span<const std::int32_t> rows,
                             std::span<const std::int32_t> columns) const;

  PlanBuilder& builder_;
  const SparseAlgorithms& algorithms_;
  std::vector<Adjacency> supports_;
  bool is_reordered_ = false;
  double local_share_ = 0;
  std::vector<std::int32_t> communities_;  ///< Of each node, if they are reordered.
  std::vector<Set> sets_;
  std::map<RowSet, RowSet> senders_;
  std::map<std::tuple<int, bool, RowSet, RowSet>, PlannedMatrix> parts_;
  std::map<std::tuple<bool, RowSet, RowSet>, PlannedMatrix> selections_;
};

}  // namespace gcn
