#include "host/io/join/id_checks.hpp"

#include <algorithm>
#include <map>

#include "host/io/stream/text.hpp"
#include "host/io/table/words.hpp"

namespace gcn::io {
namespace {

/// Under one id in so many that is no number is more likely a stray than a name.
constexpr std::int64_t kNumbersPerStray = 10;

[[noreturn]] void refuse_off_by_one(const std::string& start, const IdRange& edges,
                                    const std::string& other_file, const IdRange& other,
                                    int shift) {
  fail(
      "{} the ids look off by one: the edges use {} to {}, and {} has {} to {}. "
      "--edge-id-shift {} renumbers the edges; 0 keeps them",
      start, edges.low, edges.high, other_file, other.low, other.high, shift);
}

}  // namespace

std::int64_t mentions(const Graph& graph, Code code) {
  return std::ranges::count(graph.sources, code) + std::ranges::count(graph.targets, code);
}

void check_numbering(std::span<const Code> ids, const Origin& origin, std::span<const Code> listed,
                     const Origin& listed_origin) {
  const IdRange range(ids);
  const IdRange outer(listed);
  if (range.misfit(outer) == 0) return;
  fail("the ids look off by one: {} has {} to {}, and {} has {} to {}", origin.file(), range.low,
       range.high, listed_origin.file(), outer.low, outer.high);
}

void refuse_totals(std::span<const Code> codes, const Origin& origin, const Ids& ids,
                   const Graph& edges) {
  if (codes.size() < 3 || !names_totals(ids.text(codes.back())) ||
      mentions(edges, codes.back()) > 0) {
    return;
  }
  fail("{}: {} looks like a {} of totals. Remove it, or move it from the end if it is not one",
       origin.where(std::ssize(codes) - 1), ids.shown(codes.back()), origin.unit());
}

IdChecks::IdChecks(const Ids& ids, const EdgeRows& edges, Reading& reading)
    : ids_(ids),
      edges_(edges),
      graph_(edges.graph),
      reading_(reading),
      edge_range_(graph_.sources) {
  edge_range_.add(graph_.targets);
}

void IdChecks::check_rows(std::span<const Code> nodes, const Origin& origin) {
  if (!trusts_edges()) check_edge_numbering(IdRange(nodes), origin);
  note_stray_ids(nodes, origin.file());
  refuse_totals(nodes, origin, ids_, graph_);
}

void IdChecks::check_edge_numbering(const IdRange& nodes, const Origin& origin) {
  const IdRange edges = edges_.nodes.empty() ? edge_range_ : IdRange(edges_.nodes);
  const int shift = edges.misfit(nodes);
  if (shift == 0) return note_unused_zero(nodes, origin.file());
  std::string start = edge_file() + ":";
  if (edges_.nodes.empty()) {
    // Name the first edge that has no row, as any other unknown id is named.
    const Code stray = shift < 0 ? edges.high : edges.low;
    const auto place = [&](const auto& ends) {
      return std::ranges::find(ends, stray) - ends.begin();
    };
    start = fmt::format("{}: the id {} has no {}, and",
                        edges_.origin.where(std::min(place(graph_.sources), place(graph_.targets))),
                        ids_.shown(stray), origin.unit());
  }
  refuse_off_by_one(start, edges, origin.file(), nodes, shift);
}

/// Edges that count from 1 fit rows that count from 0, if the last node has no edge.
void IdChecks::note_unused_zero(const IdRange& rows, const std::string& file) {
  if (rows.low == 0 && edge_range_.low == 1 && !edge_range_.has_names) {
    reading_.note(
        "{} counts from 0, but no edge in {} uses 0; if the edges count from 1, use "
        "--edge-id-shift -1",
        file, edge_file());
  }
}

void IdChecks::check_labels(const NodeRows& labels, const IdRange& nodes) {
  const IdRange range(labels.ids);
  if (const int shift = range.misfit(nodes); shift != 0 && !trusts_edges()) {
    refuse_off_by_one(edge_file() + ":", nodes, labels.origin.file(), range, -shift);
  }
}

void IdChecks::check_added_nodes(const NodeRows& labels, const NodeIndex& linked) {
  check_labels(labels, edge_range_);
  const auto has_no_edge = [&](Code code) { return linked.find(code) == NodeIndex::kUnknown; };
  const auto extra = std::ranges::count_if(labels.ids, has_no_edge);
  if (extra == labels.count && !graph_.sources.empty()) {
    fail("no id in {} (such as {}) is in {} (such as {}); see --id-column", labels.origin.file(),
         ids_.shown(labels.ids[0]), edge_file(), ids_.shown(graph_.sources[0]));
  }
  const auto stray = std::ranges::find_if_not(labels.ids, is_number);
  if (stray != labels.ids.end() && !edge_range_.has_names && edge_range_.high >= 0 &&
      !parse_integer(ids_.text(*stray))) {
    fail("{}: the id {} is not a whole number, as all ids in {} are",
         labels.origin.where(stray - labels.ids.begin()), ids_.shown(*stray), edge_file());
  }
  if (extra == 0) return;
  reading_.note("{}: added {} that no edge names, such as {}", labels.origin.file(),
                counted(extra, "node"), ids_.shown(*std::ranges::find_if(labels.ids, has_no_edge)));
  if (!trusts_edges()) note_unused_zero(IdRange(labels.ids), labels.origin.file());
}

/// A row of totals or a gap among numbered nodes would otherwise pass as one more node.
void IdChecks::note_stray_ids(std::span<const Code> nodes, const std::string& file) {
  std::vector<std::string> words;
  for (const Code code : nodes) {
    if (is_number(code)) continue;
    std::string id = ids_.text(code);
    if (!std::ranges::all_of(id, is_digit)) words.push_back(std::move(id));
    if (kNumbersPerStray * std::ssize(words) > std::ssize(nodes)) return;
  }
  if (words.empty()) return;
  reading_.note("{}: most ids are whole numbers, but not {}", file, listed(words));
}

void IdChecks::note_odd_ids(std::span<const Code> nodes) {
  note_stray_ids(nodes, edge_file());
  std::vector<std::string> names;
  for (const Code code : nodes) {
    if (is_number(code)) continue;
    if (is_missing(names.emplace_back(ids_.text(code)))) {
      reading_.note("{}: {} is read as a node's id, not as a gap", edge_file(),
                    excerpt(names.back()));
    }
  }
  note_lookalikes(names, "ids", edge_file(), reading_);
  note_headers_read_as_edges();
}

void IdChecks::note_headers_read_as_edges() {
  if (edges_.doubtful_edges.empty()) return;
  // Several files may have the same header, so their mentions of it do not count.
  std::map<Code, std::int64_t> other_mentions;
  for (const auto* ends : {&graph_.sources, &graph_.targets}) {
    for (const std::int64_t edge : edges_.doubtful_edges) --other_mentions[(*ends)[edge]];
  }
  for (const auto* ends : {&graph_.sources, &graph_.targets}) {
    for (const Code end : *ends) {
      if (const auto found = other_mentions.find(end); found != other_mentions.end()) {
        ++found->second;
      }
    }
  }
  for (const std::int64_t edge : edges_.doubtful_edges) {
    const Code source = graph_.sources[edge];
    const Code target = graph_.targets[edge];
    if (other_mentions[source] + other_mentions[target] > 0) continue;
    reading_.note(
        "{}: read as an edge, though no other edge names {} or {}; if it is a header, "
        "put # before it",
        edges_.origin.where(edge), ids_.shown(source), ids_.shown(target));
  }
}

}  // namespace gcn::io
