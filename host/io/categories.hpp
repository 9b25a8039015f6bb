// Features for the nodes of many graphs. Names, and not positions, carry over to other graphs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gcn/dataset.hpp"
#include "host/io/reading.hpp"

namespace gcn::io {

/// One value per node.
struct NodeColumn {
  std::string name;
  bool holds_codes = false;  ///< Whole numbers that stand for categories, and not for amounts.
  std::vector<float> values;
};

/// Gives each code that occurs a feature, such as `label=3`, and puts the amounts after those.
/// With no columns, the categories are the nodes' degrees.
void set_node_features(Dataset& data, std::vector<NodeColumn> columns, Reading& reading);

}  // namespace gcn::io
