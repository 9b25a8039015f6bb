#include "host/io/formats/graph_files.hpp"

#include <algorithm>

#include "host/io/formats/edge_list.hpp"
#include "host/io/formats/node_table.hpp"
#include "host/io/table/table.hpp"

namespace gcn::io {
namespace {

/// Past this, a float no longer keeps neighbouring codes apart.
constexpr float kFirstInexactCode = 0x1p24F;

bool is_code(float value) { return is_whole(value) && std::abs(value) < kFirstInexactCode; }

/// The places of the lines that are not blank. Empty unless there are `least` lines or more.
std::vector<std::int32_t> filled_lines(const File& file, std::int64_t least,
                                       const LoadOptions& options) {
  ByteStream bytes(file, options);
  LineReader lines(bytes);
  std::vector<std::int32_t> places;
  for (std::string_view line; lines.next(line);) {
    if (line.find_first_not_of(" \t,;|") == std::string_view::npos) continue;
    if (lines.number() > least) return {};
    places.push_back(static_cast<std::int32_t>(lines.number() - 1));
  }
  if (lines.number() < least) return {};
  return places;
}

bool is_blank_file(const File& file, const LoadOptions& options) {
  ByteStream bytes(file, options);
  LineReader lines(bytes);
  for (std::string_view line; lines.next(line);) {
    if (line.find_first_not_of(" \t,;|") != std::string_view::npos) return false;
  }
  return true;
}

}  // namespace

std::vector<NodeColumn> read_node_columns(const File& file, std::int64_t nodes,
                                          const std::string& name, Holds holds, Reading& reading) {
  ByteStream bytes(file, reading.options);
  Table table(bytes, reading);
  const auto places = std::span(table.columns()).subspan(table.has_row_names() ? 1 : 0);
  std::vector<NodeColumn> columns;
  while (columns.size() < places.size()) {
    columns.push_back({fmt::format("{}{}", name, columns.size()), holds != Holds::kAmounts});
  }
  std::int64_t rows = 0;
  for (; table.next(); ++rows) {
    for (std::size_t index = 0; index < places.size(); ++index) {
      NodeColumn& column = columns[index];
      const std::string_view cell = table[places[index]];
      const float value = column.values.emplace_back(table.number(places[index]));
      if (holds == Holds::kCodes && !is_code(value)) {
        fail("{}: {} is not the code of a category, a whole number under {}", table.where(),
             excerpt(cell), kFirstInexactCode);
      }
      if (holds == Holds::kCodesIfIntegers && column.holds_codes) {
        column.holds_codes = is_code(value) && (cell.size() == 1 || parse_integer(cell));
      }
    }
  }
  if (rows != nodes) {
    fail("{} has {}, for {}", table.name(), counted(rows, "row"), counted(nodes, "node"));
  }
  return columns;
}

EdgeRows read_numbered_edges(const File& file, Reading& reading) {
  Ids ids;
  ByteStream bytes(file, reading.options);
  EdgeRows edges = read_edge_list(bytes, {.fixed_layout = true}, ids, reading);
  edges.shift_ids(ids, reading.options);
  for (const auto* ends : {&edges.graph.sources, &edges.graph.targets}) {
    const auto name = std::ranges::find_if_not(*ends, is_number);
    if (name == ends->end()) continue;
    fail("{}: {} is not the number of a node", edges.origin.where(name - ends->begin()),
         ids.shown(*name));
  }
  return edges;
}

Targets read_graph_targets(const File& file, std::int64_t graphs, LabelCustom custom,
                           Reading& reading) {
  if (is_blank_file(file, reading.options)) {
    reading.note("{} holds no labels", file.name());
    return {};
  }
  Ids ids;
  ByteStream bytes(file, reading.options);
  const NodeRequest request{NodeRequest::Wanted::kLabels, std::string(kNoIdColumn),
                            reading.options.label_column, true, Task::kGraph};
  NodeRows rows = read_node_table(bytes, request, ids, reading);
  if (!rows.labels) fail("{} has no column of labels", file.name());
  rows.labels->custom = custom;
  if (rows.count == graphs) return make_targets(std::move(*rows.labels), reading);
  // Tables pass over blank lines, which here keep the places of graphs.
  const auto places = filled_lines(file, graphs, reading.options);
  if (std::ssize(places) != rows.count) {
    fail("{} has {}, for {}", file.name(), counted(rows.count, "row"), counted(graphs, "graph"));
  }
  reading.note("{}: {} read as no label", file.name(), counted(graphs - rows.count, "blank line"));
  return spread_targets(make_targets(std::move(*rows.labels), reading), places, graphs);
}

void note_unused_edge_data(const File* file, Reading& reading) {
  if (file != nullptr) reading.note("{} is left out: edges carry no features", file->name());
}

}  // namespace gcn::io
