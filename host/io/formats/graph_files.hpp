// What the layouts of many graphs share: files with a row for each node, edge or graph.
#pragma once

#include <string>
#include <vector>

#include "host/io/categories.hpp"
#include "host/io/parts.hpp"
#include "host/io/stream/file.hpp"

namespace gcn::io {

enum class Holds { kCodes, kAmounts, kCodesIfIntegers };

/// The columns are named `name0`, `name1`, ..., by position. With kCodesIfIntegers the spelling
/// decides, which other graphs from the same program will share: "1" is a code, and "1.0" is not.
std::vector<NodeColumn> read_node_columns(const File& file, std::int64_t nodes,
                                          const std::string& name, Holds holds, Reading& reading);

/// Refuses an end that is not a whole number.
EdgeRows read_numbered_edges(const File& file, Reading& reading);

/// A blank line is a graph without labels.
Targets read_graph_targets(const File& file, std::int64_t graphs, LabelCustom custom,
                           Reading& reading);

/// `file` may be null.
void note_unused_edge_data(const File* file, Reading& reading);

}  // namespace gcn::io
