#include "host/io/join/join.hpp"

#include <algorithm>
#include <set>

#include "host/io/join/id_checks.hpp"
#include "host/io/join/roster.hpp"
#include "host/io/join/supports.hpp"

namespace gcn::io {
namespace {

class Joiner {
 public:
  Joiner(Parts& parts, Reading& reading)
      : parts_(parts),
        edges_(parts.edges),
        graph_(edges_.graph),
        reading_(reading),
        checks_(parts.ids, edges_, reading) {}

  Dataset run() && {
    if (parts_.labels) {
      skip_label_headers(*parts_.labels, [&] { return first_label_has_no_node(); }, reading_);
    }
    std::vector<Code> codes = choose_nodes();
    const Roster nodes(std::move(codes), *node_origin_, parts_.ids, graph_.sources.size());
    const IdRange& used = checks_.edge_range();
    Dataset data{.targets = take_targets(nodes), .node_ids = nodes.names()};
    if (!nodes.counts_from_zero() || used.has_names || used.high >= nodes.size()) {
      resolve_edges(nodes);
    }
    if (graph_.sources.empty()) reading_.note("{} gives no edges", edge_file());

    graph_.nodes = nodes.size();
    data.supports = take_supports(edges_, reading_);
    data.graph = std::move(graph_);
    if (parts_.features) {
      data.features = std::move(parts_.features->features);
      data.feature_names = std::move(parts_.features->feature_names);
    }
    return data;
  }

 private:
  const std::string& edge_file() const { return edges_.origin.file(); }
  const NodeRows* keyed_labels() const {
    return parts_.labels && !parts_.labels->ids.empty() ? &*parts_.labels : nullptr;
  }

  /// Whether the other files leave no node for the first row of labels.
  bool first_label_has_no_node() const {
    const NodeRows& rows = *parts_.labels;
    if (!rows.ids.empty()) {
      const Code id = rows.ids[0];
      return mentions(graph_, id) == 0 && std::ranges::count(edges_.nodes, id) == 0 &&
             (!parts_.features || std::ranges::count(parts_.features->ids, id) == 0);
    }
    if (parts_.features) return rows.count > parts_.features->count;
    if (!edges_.nodes.empty()) return rows.count > std::ssize(edges_.nodes);
    return rows.count - (checks_.edge_range().low == 0) > checks_.edge_range().high;
  }

  std::vector<Code> choose_nodes() {
    const NodeRows* rows = parts_.features ? &*parts_.features : nullptr;
    if (rows == nullptr && parts_.labels && !keyed_labels()) rows = &*parts_.labels;
    if (rows == nullptr) return edges_.nodes.empty() ? every_named_id() : edges_.nodes;
    node_origin_ = &rows->origin;
    std::vector<Code> nodes = rows->ids.empty() ? ids_by_position(*rows) : rows->ids;
    checks_.check_rows(nodes, *node_origin_);
    return nodes;
  }

  /// The ids of rows that have none of their own.
  std::vector<Code> ids_by_position(const NodeRows& rows) {
    const std::string& file = rows.origin.file();
    if (!edges_.nodes.empty()) {
      if (std::ssize(edges_.nodes) != rows.count) {
        fail("{} has {} rows and no ids, but {} has {} nodes", file, rows.count, edge_file(),
             edges_.nodes.size());
      }
      return edges_.nodes;
    }
    IdRange named = checks_.edge_range();
    if (const NodeRows* labels = keyed_labels()) {
      const IdRange range(labels->ids);
      if (labels->count == rows.count && (range.has_names || range.high > rows.count)) {
        note_same_order(rows.origin, labels->origin, reading_);
        node_origin_ = &labels->origin;
        return labels->ids;
      }
      named.add(labels->ids);
    }
    const bool from_one = !checks_.trusts_edges() && named.low >= 1 && named.high == rows.count;
    if (from_one || rows.origin.has_lines() || keyed_labels()) {
      reading_.note("{} has no ids; its rows are taken to be nodes {} to {}", file, int{from_one},
                    rows.count - 1 + from_one);
    }
    return numbers_from(from_one ? 1 : 0, rows.count);
  }

  std::vector<Code> every_named_id() {
    const NodeRows* labels = keyed_labels();
    const auto label_ids = labels ? std::span(labels->ids) : std::span<const Code>();
    NodeIndex seen(parts_.ids, std::max(checks_.edge_range().high, IdRange(label_ids).high),
                   label_ids.size() + graph_.sources.size());
    seen.mark(graph_.sources);
    seen.mark(graph_.targets);
    if (labels) checks_.check_added_nodes(*labels, seen);
    seen.mark(label_ids);
    auto nodes = seen.codes();
    checks_.note_odd_ids(nodes);
    return nodes;
  }

  Targets take_targets(const Roster& nodes) {
    if (const NodeRows* labels = keyed_labels()) {
      if (node_origin_ == &edges_.origin) {
        checks_.check_labels(*labels, IdRange(nodes.codes()));
      } else {
        check_numbering(labels->ids, labels->origin, nodes.codes(), *node_origin_);
      }
    } else if (parts_.labels && parts_.features && !parts_.features->ids.empty()) {
      note_same_order(parts_.labels->origin, *node_origin_, reading_);
    }
    if (parts_.labels) return nodes.targets(*parts_.labels, parts_.drop_unknown_edges, reading_);
    if (parts_.features && parts_.features->labels) {
      return make_targets(std::move(*parts_.features->labels), reading_);
    }
    if (!edges_.labels) return {};
    const auto first = edges_.nodes.begin();
    NodeRows declared{.origin = Origin(edge_file()),
                      .ids = {first, first + edges_.labels->rows()},
                      .labels = std::move(edges_.labels)};
    return nodes.targets(declared, parts_.drop_unknown_edges, reading_);
  }

  /// Turns the codes into node numbers, in place.
  void resolve_edges(const Roster& nodes) {
    const NodeIndex& index = nodes.index();
    std::set<Code> unknown;
    std::int64_t dropped = 0;
    std::size_t kept = 0;
    for (std::size_t edge = 0; edge < graph_.sources.size(); ++edge) {
      index.look_ahead(graph_.sources, edge);
      index.look_ahead(graph_.targets, edge);
      const std::int32_t source = index.find(graph_.sources[edge]);
      const std::int32_t target = index.find(graph_.targets[edge]);
      if (source != Roster::kUnknown && target != Roster::kUnknown) {
        edges_.put(kept++, source, target, edge);
      } else if (source == target && std::ranges::binary_search(edges_.doubtful_edges, edge)) {
        reading_.note("{}: read as a header, since no node is called {} or {}",
                      edges_.origin.where(edge), parts_.ids.shown(graph_.sources[edge]),
                      parts_.ids.shown(graph_.targets[edge]));
      } else {
        if (source == Roster::kUnknown) unknown.insert(graph_.sources[edge]);
        if (target == Roster::kUnknown) unknown.insert(graph_.targets[edge]);
        if (!parts_.drop_unknown_edges) {
          nodes.refuse_unknown(edges_.origin.where(edge), *unknown.rbegin());
        }
        ++dropped;
      }
    }
    edges_.keep_first(kept);
    if (dropped > 0) {
      reading_.note("{}: dropped {} to {} with no {} in {}, such as {}", edge_file(),
                    counted(dropped, "edge"), counted(std::ssize(unknown), "id"),
                    node_origin_->unit(), node_origin_->file(),
                    parts_.ids.shown(*unknown.rbegin()));
    }
  }

  Parts& parts_;
  EdgeRows& edges_;
  Graph& graph_;
  Reading& reading_;
  IdChecks checks_;
  const Origin* node_origin_ = &edges_.origin;  // Of the file that lists the nodes.
};

}  // namespace

Dataset join(Parts parts, Reading& reading) {
  parts.edges.shift_ids(parts.ids, reading.options);
  return Joiner(parts, reading).run();
}

}  // namespace gcn::io
