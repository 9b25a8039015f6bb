// Slips in ids that a join would not trip over: each is refused, or noted if it may be meant.
#pragma once

#include <span>
#include <string>

#include "host/io/parts.hpp"

namespace gcn::io {

/// How often `code` is an end of an edge.
std::int64_t mentions(const Graph& graph, Code code);

/// Refuses labels whose ids are off by one from `listed`, the ids in `file`.
void check_label_numbering(const NodeRows& labels, const IdRange& listed, const std::string& file);

class IdChecks {
 public:
  IdChecks(const Ids& ids, const EdgeRows& edges, Reading& reading);

  const IdRange& edge_range() const { return edge_range_; }
  /// Whether the user has said how the edges are numbered.
  bool trusts_edges() const { return reading_.options.edge_id_shift.has_value(); }

  /// Where the nodes are the rows of a file.
  void check_rows(std::span<const Code> nodes, const Origin& origin);
  /// Where the edge file gives the nodes, whose ids are in `nodes`.
  void check_labels(const NodeRows& labels, const IdRange& nodes);
  /// Where labels may add nodes to those of the edges, which are in `linked`.
  void check_added_nodes(const NodeRows& labels, const NodeIndex& linked);
  /// With no list of nodes to check the edges against, every slip makes a new node.
  void note_odd_ids(std::span<const Code> nodes);

 private:
  const std::string& edge_file() const { return edges_.origin.file(); }
  void check_edge_numbering(const IdRange& nodes, const Origin& origin);
  void note_unused_zero(const IdRange& rows, const std::string& file);
  void note_stray_ids(std::span<const Code> nodes, const std::string& file);
  void note_headers_read_as_edges();
  void refuse_totals(std::span<const Code> nodes, const Origin& origin) const;

  const Ids& ids_;
  const EdgeRows& edges_;
  const Graph& graph_;
  Reading& reading_;
  IdRange edge_range_;
};

}  // namespace gcn::io
