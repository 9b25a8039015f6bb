// Joining edges, features and labels by node id.
#pragma once

#include <optional>

#include "host/io/parts.hpp"

namespace gcn::io {

struct Parts {
  Ids ids;
  EdgeRows edges;
  std::optional<NodeRows> features;  ///< May bring the labels too.
  std::optional<NodeRows> labels;
  bool drop_unknown_edges = false;
};

/// The nodes are the rows of the features if there are any, else those that the edge file
/// declares, else every id that an edge or a label names.
Dataset join(Parts parts, Reading& reading);

}  // namespace gcn::io
