// Slips in ids that a join would not trip over: each is refused, or noted if it may be meant.
#pragma once

#include <span>
#include <string>

#include "host/io/parts.hpp"

namespace gcn::io {

/// How often `code` is an end of an edge.
std::int64_t mentions(const Graph& graph, Code code);

/// Refuses `ids` if they are off by one from those that another file lists.
void check_numbering(std::span<const Code> ids, const Origin& origin, std::span<const Code> listed,
                     const Origin& listed_origin);

/// Refuses a last node or sample that is called "Total": it would dwarf the others when values are
/// standardised. One that `edges` name is meant.
void refuse_totals(std::span<const Code> codes, const Origin& origin, const Ids& ids,
                   const Graph& edges = {});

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

  const Ids& ids_;
  const EdgeRows& edges_;
  const Graph& graph_;
  Reading& reading_;
  IdRange edge_range_;
};

}  // namespace gcn::io
