// What single files hold, before they are joined by id.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gcn/dataset.hpp"
#include "host/io/ids.hpp"
#include "host/io/origin.hpp"
#include "host/io/targets.hpp"

namespace gcn::io {

/// Features, labels or both.
struct NodeRows {
  Origin origin;
  std::int64_t count = 0;
  std::vector<Code> ids;  ///< Empty if rows are known by their position.
  Features features;
  std::vector<std::string> feature_names;
  std::optional<Labels> labels;
  std::int64_t doubtful_rows = 0;  ///< Rows at the top that may be titles or a header.
  std::string id_heading;
  std::vector<std::size_t> feature_columns;  ///< Where a table has them.
};

/// The edges that make one support.
struct Relation {
  std::string name;
  bool in_graph = true;  ///< Whether they are edges of `Dataset::graph` too.
  bool has_own_file = false;
};

struct EdgeRows {
  static constexpr std::int16_t kNoRelation = -1;

  Origin origin;
  Graph graph;                              ///< Its ends are codes, and `nodes` is not set.
  std::vector<Code> nodes;                  ///< In order, if the file declares its nodes.
  std::optional<Labels> labels;             ///< Of the first declared nodes.
  std::vector<std::size_t> doubtful_edges;  ///< Those that may be a header, in rising order.
  std::vector<Relation> relations;
  std::vector<std::int16_t> relation_of;  ///< Per edge, if there are relations.

  /// Moves the edge `from` forward to `place`, with new ends.
  void put(std::size_t place, std::int32_t source, std::int32_t target, std::size_t from) {
    graph.sources[place] = source;
    graph.targets[place] = target;
    if (!graph.weights.empty()) graph.weights[place] = graph.weights[from];
    if (!relation_of.empty()) relation_of[place] = relation_of[from];
  }
  void keep_first(std::size_t count);
  /// Applies `LoadOptions::edge_id_shift`.
  void shift_ids(const Ids& ids, const LoadOptions& options);
};

/// For a graph whose file calls node 0 `first_id`.
EdgeRows edges_with_declared_nodes(Graph graph, Code first_id, std::string file);

/// What to take from a file of node rows.
struct NodeRequest {
  enum class Wanted { kFeatures, kLabels, kBoth, kFeaturesAndAnyLabels };

  Wanted wanted = Wanted::kFeatures;
  std::string id_column;
  std::string label_column;
  bool every_column_is_used = false;  ///< As a format with fixed files has it.
  Task task = Task::kNode;            ///< The rows are its examples.

  bool features() const { return wanted != Wanted::kLabels; }
};

}  // namespace gcn::io
