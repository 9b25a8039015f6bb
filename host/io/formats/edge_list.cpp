#include "host/io/formats/edge_list.hpp"

#include <algorithm>
#include <map>

#include "host/io/table/table.hpp"

namespace gcn::io {
namespace {

/// Wider tables with no known column names are more likely matrices or lists of neighbours.
constexpr std::size_t kMostUnnamedColumns = 4;
constexpr std::size_t kRowsToSeeAPattern = 8;
/// Unix time since 1973.
constexpr double kSmallestTime = 1e8;

struct EdgeColumns {
  std::size_t source = 0;
  std::size_t target = 0;
  std::optional<std::size_t> weight;
  std::optional<std::size_t> attributes;  ///< NetworkX's {'weight': 2}.
};

std::vector<std::string> sample_cells(const Table& table, std::size_t column) {
  std::vector<std::string> cells;
  for (const Row& row : table.sample()) {
    if (column < row.cells.size()) cells.push_back(row.cells[column]);
  }
  return cells;
}

/// Decides what the one column after the two ids is, where no header says.
void use_third_column(const Table& table, std::size_t column, EdgeColumns& columns,
                      Reading& reading) {
  const auto cells = sample_cells(table, column);
  const auto is_time = [](const std::string& cell) { return parse_integer(cell) >= kSmallestTime; };
  if (std::ranges::all_of(cells, [](const auto& cell) { return cell.starts_with('{'); })) {
    columns.attributes = column;
  } else if (2 * table.profile(column).numbers > cells.size() &&
             !std::ranges::all_of(cells, is_time)) {
    columns.weight = column;
    const auto first = sample_cells(table, columns.source);
    const bool numbered = first.size() >= kRowsToSeeAPattern && counts_up(first);
    reading.note("{}: {} is read as edge weights{}; --edge-columns changes that", table.name(),
                 table.describe(column),
                 numbered ? ", though the first column looks like row numbers" : "");
  }
}

EdgeColumns asked_columns(const Table& table, const std::string& list) {
  const auto asked = table.require(list, "--edge-columns");
  if (asked.size() < 2 || asked.size() > 3 || asked[0] == asked[1]) {
    fail("--edge-columns takes source,target or source,target,weight, not {}", excerpt(list));
  }
  return {asked[0], asked[1], asked.size() == 3 ? std::optional(asked[2]) : std::nullopt};
}

EdgeColumns likely_columns(const Table& table, std::optional<std::size_t> relation,
                           Reading& reading) {
  std::vector<std::size_t> rest = table.columns();
  if (relation && rest.size() > 2) std::erase(rest, *relation);
  auto weight = table.find(ColumnRole::kWeight);
  if (weight == relation) weight.reset();
  if (weight && rest.size() > 2) std::erase(rest, *weight);
  const bool numbered =
      table.has_row_names() || names_role(table.heading(rest[0]), ColumnRole::kId);
  if (numbered && rest.size() > 2) rest.erase(rest.begin());
  if (rest.size() < 2) {
    fail(
        "{} has one column, and an edge list needs two; separate them by commas, semicolons, "
        "tabs or spaces",
        table.name());
  }

  EdgeColumns columns{rest[0], rest[1]};
  const auto source = table.find(ColumnRole::kSource);
  const auto target = table.find(ColumnRole::kTarget);
  if (source && target) {
    columns = {*source, *target};
  } else if (rest.size() > kMostUnnamedColumns) {
    fail("{} has {} columns; say which hold the edges with --edge-columns", table.name(),
         table.columns().size());
  }
  std::erase(rest, columns.source);
  std::erase(rest, columns.target);
  if (weight && table.columns().size() > 2) {
    columns.weight = weight;
  } else if (!table.has_header() && rest.size() == 1) {
    use_third_column(table, rest[0], columns, reading);
    if (columns.weight || columns.attributes) rest.clear();
  }
  if (!rest.empty()) {
    reading.note("{}: edges go from {} to {}; left out {} (--edge-columns can name a weight)",
                 table.name(), table.describe(columns.source), table.describe(columns.target),
                 table.describe_all(rest));
  }
  return columns;
}

float weight_in_attributes(const Table& table, std::size_t column) {
  constexpr std::string_view kKey = "'weight':";
  const std::string_view attributes = table[column];
  const std::size_t key = attributes.find(kKey);
  if (key == std::string_view::npos) return 1;
  const auto pieces = split_at(attributes.substr(key + kKey.size()), ",}");
  const auto weight = pieces.empty() ? std::nullopt : parse_number(pieces[0]);
  if (!weight) fail("{}: the weight in {} is not a number", table.where(), excerpt(attributes));
  return static_cast<float>(*weight);
}

/// Some tools start an edge list with the numbers of nodes and edges.
void note_line_of_counts(const EdgeRows& edges, Reading& reading) {
  const Graph& graph = edges.graph;
  const std::int64_t rest = std::ssize(graph.sources) - 1;
  const auto is_within = [&](const auto& ends) {
    return std::all_of(ends.begin() + 1, ends.end(),
                       [&](Code id) { return id <= graph.sources[0]; });
  };
  if (rest > 2 && graph.targets[0] == rest && is_within(graph.sources) &&
      is_within(graph.targets)) {
    reading.note("{}: read as an edge; if it counts the nodes and edges, put # before it",
                 edges.origin.where(0));
  }
}

/// pandas numbers the columns that have no names.
void note_numbered_header(const Table& table, const File& file, const EdgeRows& edges,
                          Reading& reading) {
  const std::vector<std::string> cells = table.sample().front().cells;
  const std::string name = file.base_name();
  if (cells[0] == "0" && counts_up(cells) && (name.ends_with(".csv") || name.ends_with(".tsv"))) {
    reading.note("{}: read as the edge from 0 to 1; if it numbers the columns, put # before it",
                 edges.origin.where(0));
  }
}

/// Numbers the values of a column as they come, and in sorted order at the end.
class RelationNumbers {
 public:
  std::int16_t of(const Table& table, std::size_t column) {
    const std::string_view name = table[column];
    if (const auto known = numbers_.find(name); known != numbers_.end()) return known->second;
    if (is_missing(name)) fail("{}: the relation is missing", table.where());
    if (std::ssize(names_) == kMaxSupports) {
      fail("{}: {} has more than {} different values, which is the limit on supports",
           table.where(), table.describe(column), kMaxSupports);
    }
    names_.push_back(spelling_.text(spelling_.code(name)));  // "2.0" is "2", as with ids.
    return numbers_.emplace(name, static_cast<std::int16_t>(names_.size() - 1)).first->second;
  }

  void finish(EdgeRows& edges, Reading& reading) const {
    const Targets sorted = classes_from_names(names_);
    note_lookalikes(sorted.names, "relations", edges.origin.file(), reading);
    for (const std::string& name : sorted.names) edges.relations.push_back({name});
    for (std::int16_t& number : edges.relation_of) {
      number = static_cast<std::int16_t>(sorted.classes[number]);
    }
  }

 private:
  Ids spelling_;
  std::map<std::string, std::int16_t, std::less<>> numbers_;
  std::vector<std::string> names_;
};

}  // namespace

EdgeRows read_edge_list(ByteStream& bytes, const EdgeRequest& request, Ids& ids, Reading& reading) {
  const std::string& asked = reading.options.edge_columns;
  Table table(bytes, reading, {asked, request.relation_column});
  EdgeRows edges{Origin(table.name())};
  if (table.sample().empty()) return edges;
  std::optional<std::size_t> relation;
  if (!request.relation_column.empty()) {
    relation = table.require_one(request.relation_column, "--relation-column");
  }
  const EdgeColumns columns =
      asked.empty() ? likely_columns(table, relation, reading) : asked_columns(table, asked);
  if (relation == columns.source || relation == columns.target) {
    fail("{}: {} cannot hold both ids and relations", table.name(), table.describe(*relation));
  }
  if (table.doubtful_rows() > 0 && table.sample().size() > 1) edges.doubtful_edges = {0};

  RelationNumbers relations;
  Graph& graph = edges.graph;
  while (table.next()) {
    const std::string_view source = table[columns.source];
    const std::string_view target = table[columns.target];
    if (source.empty() || target.empty()) {
      fail("{}: an edge needs two ids, and this row has {} and {}", table.where(), excerpt(source),
           excerpt(target));
    }
    edges.origin.add(std::ssize(graph.sources), table.line());
    ids.append(source, graph.sources);
    ids.append(target, graph.targets);
    if (relation) edges.relation_of.push_back(relations.of(table, *relation));
    if (columns.weight) graph.weights.push_back(table.number(*columns.weight));
    if (columns.attributes) {
      graph.weights.push_back(weight_in_attributes(table, *columns.attributes));
    }
  }
  ids.flush();
  relations.finish(edges, reading);
  if (!table.has_header() && !request.fixed_layout) {
    note_line_of_counts(edges, reading);
    note_numbered_header(table, bytes.file(), edges, reading);
  }
  return edges;
}

}  // namespace gcn::io
