// Some examples, and the rows that a pass computes for them.
#pragma once

#include <vector>

#include "host/plan/planned_graph.hpp"

namespace gcn {

struct Batch {
  std::vector<std::int32_t> examples;  ///< In the order of the output's rows. For links, all nodes.
  RowSet nodes = kAllRows;             ///< Those that the examples consist of.
  /// For samples, their number: row `node * copies + i` is then that node in sample i.
  std::int32_t copies = 1;

  RowList rows_of(const PlannedGraph& graph, RowSet set) const {
    return copies == 1 ? graph.rows(set) : RowList{graph.rows(set).count * copies};
  }
};

}  // namespace gcn
