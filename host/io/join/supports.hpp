// Several supports are joined with the nodes as one list of edges, and then taken apart.
#pragma once

#include <string>
#include <vector>

#include "host/io/parts.hpp"

namespace gcn::io {

/// Appends `more` as the support `name`. With `in_graph`, its edges are also the graph's.
void add_support(EdgeRows& edges, EdgeRows more, const std::string& name, bool in_graph);

/// Once the ends are node numbers. Leaves the graph's own edges in `edges`.
std::vector<Support> take_supports(EdgeRows& edges, Reading& reading);

}  // namespace gcn::io
