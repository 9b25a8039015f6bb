#include "host/io/join/samples.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "host/io/features.hpp"
#include "host/io/join/id_checks.hpp"
#include "host/io/join/roster.hpp"
#include "host/io/table/words.hpp"

namespace gcn::io {
namespace {

enum class Found { kNone, kSome, kAll };

/// How many of the ids in `lists` are among `codes`. All of no ids are.
Found found_in(std::span<const Code> codes, std::initializer_list<std::span<const Code>> lists) {
  const std::unordered_set<Code> known(codes.begin(), codes.end());
  std::size_t found = 0;
  std::size_t sought = 0;
  for (const auto list : lists) {
    found += std::ranges::count_if(list, [&](Code code) { return known.contains(code); });
    sought += list.size();
  }
  return found == sought ? Found::kAll : found > 0 ? Found::kSome : Found::kNone;
}

/// The side of the table that has the edges' ids has the nodes. Numbers may fit both sides; then
/// the heading of the first column decides, or the side that has the labels' ids.
bool has_nodes_in_rows(const NodeRows& table, std::span<const Code> header, const Parts& parts) {
  const Graph& graph = parts.edges.graph;
  const Found in_header = found_in(header, {graph.sources, graph.targets});
  const Found in_rows = found_in(table.ids, {graph.sources, graph.targets});
  const std::string& file = table.origin.file();
  if (in_header == Found::kNone && in_rows == Found::kNone) {
    fail(
        "no id in {} (such as {}) is in the header of {} (such as {}), or starts a row there. "
        "Letter case counts",
        parts.edges.origin.file(), parts.ids.shown(graph.sources.back()), file,
        parts.ids.shown(header[0]));
  }
  if (table.ids.empty() || in_rows == Found::kNone) return false;
  if (in_header == Found::kNone || names_nodes(table.id_heading)) return true;
  if (table.labels || names_samples(table.id_heading)) return false;

  const auto labelled = parts.labels ? std::span(parts.labels->ids) : std::span<const Code>();
  const bool fits = in_header == Found::kAll && found_in(table.ids, {labelled}) == Found::kAll;
  const bool fits_turned = in_rows == Found::kAll && found_in(header, {labelled}) == Found::kAll;
  if (fits == fits_turned) {
    fail(
        "{}: ids of nodes are both in the header and in the first column. Call that column "
        "'sample' if each row is a sample, or 'node' if each row is a node",
        file);
  }
  return fits_turned;
}

Targets sample_targets(NodeRows& labels, const NodeRows& listed, const Roster& samples,
                       Reading& reading) {
  const auto first_fits_nothing = [&] {
    return labels.ids.empty() ? labels.count > samples.size()
                              : samples.index().find(labels.ids[0]) == Roster::kUnknown;
  };
  skip_label_headers(labels, first_fits_nothing, reading);
  if (labels.ids.empty()) note_same_order(labels.origin, listed.origin, reading);
  check_numbering(labels.ids, labels.origin, samples.codes(), listed.origin);
  return samples.targets(labels, reading.options.drop_unknown_edges, reading);
}

}  // namespace

Dataset join_samples(Parts parts, Reading& reading) {
  NodeRows table = std::move(*parts.features);
  const std::string file = table.origin.file();
  if (std::holds_alternative<NoFeatures>(table.features)) fail("{} has no column of values", file);
  if (table.feature_names.empty()) {
    fail("{}: samples are read from a table whose header holds ids; save them as CSV", file);
  }
  NodeRows columns{.origin = Origin::of_columns(file, table.feature_columns),
                   .count = std::ssize(table.feature_names)};
  for (const std::string& name : std::exchange(table.feature_names, {})) {
    columns.ids.push_back(parts.ids.code(name));
  }
  Matrix values = to_dense(std::exchange(table.features, NoFeatures{}), file);
  const bool turned = has_nodes_in_rows(table, columns.ids, parts);
  if (turned) {
    if (table.labels) fail("{} has a row per node, so no column of it can label the samples", file);
    reading.note("{}: read as a row per node and a column per sample", file);
    values = transposed(values);
    std::swap(table, columns);
  }

  refuse_totals(table.ids, table.origin, parts.ids);
  const Roster samples(table.ids.empty() ? numbers_from(0, table.count) : table.ids, table.origin,
                       parts.ids, 0);
  Targets targets;
  if (auto labels = std::exchange(parts.labels, {})) {
    targets = sample_targets(*labels, table, samples, reading);
  } else if (table.labels) {
    targets = make_targets(std::move(*table.labels), reading);
  }
  std::vector<std::string> names = samples.names();

  parts.features = std::move(columns);
  Dataset data = join(std::move(parts), reading);
  data.examples = Samples{std::move(values)};
  data.example_ids = std::move(names);
  data.targets = std::move(targets);
  return data;
}

}  // namespace gcn::io
