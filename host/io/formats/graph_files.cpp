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

struct Lines {
  std::int64_t count = 0;
  std::vector<std::int32_t> filled;  ///< The places of those that are not blank.
};

Lines survey_lines(const File& file, const LoadOptions& options) {
  ByteStream bytes(file, options);
  LineReader reader(bytes);
  Lines lines;
  for (std::string_view line; reader.next(line); ++lines.count) {
    if (has_cells(line)) lines.filled.push_back(static_cast<std::int32_t>(lines.count));
  }
  return lines;
}

/// A separator at the end of each line would otherwise make one more task.
void drop_empty_last_columns(Labels& labels) {
  const std::int64_t columns = labels.columns;
  std::int64_t used = 1;
  for (std::int64_t cell = 0; cell < std::ssize(labels.numbers); ++cell) {
    if (!std::isnan(labels.numbers[cell])) used = std::max(used, cell % columns + 1);
  }
  if (used == columns || !labels.column_names.empty()) return;
  std::size_t kept = 0;
  for (std::int64_t cell = 0; cell < std::ssize(labels.numbers); ++cell) {
    if (cell % columns < used) labels.numbers[kept++] = labels.numbers[cell];
  }
  labels.numbers.resize(kept);
  labels.columns = used;
}

}  // namespace

std::vector<NodeColumn> read_node_columns(const File& file, std::int64_t nodes,
                                          const std::string& name, Holds holds, Reading& reading) {
  ByteStream bytes(file, reading.options);
  Table table(bytes, reading);
  const auto places = table.named_columns();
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
  const auto whole_amounts = std::ranges::find_if(columns, [](const NodeColumn& column) {
    return !column.holds_codes && std::ranges::all_of(column.values, is_code);
  });
  if (holds == Holds::kCodesIfIntegers && whole_amounts != columns.end()) {
    reading.note("{}: {} is read as amounts; if it holds categories, write them as 1, not 1.0",
                 table.name(), table.describe(places[whole_amounts - columns.begin()]));
  }
  return columns;
}

EdgeRows read_numbered_edges(const File& file, Reading& reading) {
  Ids ids;
  ByteStream bytes(file, reading.options);
  EdgeRows edges = read_edge_list(bytes, {.fixed_layout = true}, ids, reading);
  if (edges.graph.sources.empty()) reading.note("{} gives no edges", file.name());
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
  const Lines lines = survey_lines(file, reading.options);
  if (lines.filled.empty()) {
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
  drop_empty_last_columns(*rows.labels);
  if (rows.count == graphs) return make_targets(std::move(*rows.labels), reading);
  // Tables pass over blank lines, which here keep the places of graphs.
  if (std::ssize(lines.filled) != rows.count || lines.count < graphs ||
      lines.filled.back() >= graphs) {
    fail("{} has {}, for {}", file.name(), counted(rows.count, "row"), counted(graphs, "graph"));
  }
  reading.note("{}: {} read as no label", file.name(), counted(graphs - rows.count, "blank line"));
  return spread_targets(make_targets(std::move(*rows.labels), reading), lines.filled, graphs);
}

void note_unused_edge_data(const File* file, Reading& reading) {
  if (file != nullptr) reading.note("{} is left out: edges carry no features", file->name());
}

}  // namespace gcn::io
