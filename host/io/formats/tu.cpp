#include "host/io/formats/tu.hpp"

#include <algorithm>
#include <utility>

#include "host/io/formats/graph_files.hpp"
#include "host/io/formats/node_numbers.hpp"

namespace gcn::io {
namespace {

class TuReader {
 public:
  TuReader(std::span<const File> files, const File& indicator, Reading& reading)
      : files_(files),
        indicator_(indicator),
        reading_(reading),
        graph_of_(read_node_numbers(indicator, reading)) {}

  Dataset run() && {
    gather_graphs();
    read_edges();
    read_features();
    read_targets();
    note_unused_edge_data(find("edge_labels"), reading_);
    note_unused_edge_data(find("edge_attributes"), reading_);
    return std::move(data_);
  }

 private:
  std::string file_name(std::string_view part) const {
    const std::string own = indicator_.base_name();
    return fmt::format("{}_{}.txt", own.substr(0, own.size() - kTuIndicator.size()), part);
  }
  const File* find(std::string_view part) const {
    return find_file(files_, indicator_.folder(), file_name(part));
  }

  /// Numbers the nodes graph by graph, and leaves out graphs that have none.
  void gather_graphs() {
    if (graph_of_.empty()) fail("{} holds no nodes", indicator_.name());
    const auto [lowest, highest] = std::ranges::minmax(graph_of_);
    check_declared(highest, std::ssize(graph_of_), "graphs", indicator_.name());
    std::vector<std::int32_t> next_node(highest + 1);
    for (const std::int32_t graph : graph_of_) ++next_node[graph];
    auto& offsets = data_.examples.emplace<Graphs>().offsets;
    for (std::int32_t graph = std::min(lowest, 1); graph <= highest; ++graph) {
      const std::int32_t size = std::exchange(next_node[graph], offsets.back());
      example_of_row_.push_back(size == 0 ? -1 : static_cast<std::int32_t>(offsets.size() - 1));
      if (size == 0) continue;
      offsets.push_back(offsets.back() + size);
      data_.example_ids.push_back(std::to_string(graph));
    }
    if (const auto empty = std::ranges::count(example_of_row_, -1); empty > 0) {
      reading_.note("{}: left out {} with no nodes", indicator_.name(), counted(empty, "graph"));
    }
    node_of_row_.reserve(graph_of_.size());
    for (const std::int32_t graph : graph_of_) node_of_row_.push_back(next_node[graph]++);
  }

  void read_edges() {
    EdgeRows edges =
        read_numbered_edges(require_file(files_, indicator_.folder(), file_name("a")), reading_);
    Graph& graph = edges.graph;
    graph.nodes = std::ssize(graph_of_);
    for (std::size_t edge = 0; edge < graph.sources.size(); ++edge) {
      const auto row_of = [&](Code id) {
        if (id >= 1 && id <= graph.nodes) return id - 1;
        fail("{}: there is no node {}; {} has nodes 1 to {}{}", edges.origin.where(edge), id,
             indicator_.name(), graph.nodes,
             id == 0 ? ". If the edges count from 0, use --edge-id-shift 1" : "");
      };
      const std::int32_t source = row_of(graph.sources[edge]);
      const std::int32_t target = row_of(graph.targets[edge]);
      if (graph_of_[source] != graph_of_[target]) {
        fail("{}: node {} is in graph {} and node {} in graph {}, so no edge can join them",
             edges.origin.where(edge), source + 1, graph_of_[source], target + 1,
             graph_of_[target]);
      }
      edges.put(edge, node_of_row_[source], node_of_row_[target], edge);
    }
    data_.graph = std::move(graph);
  }

  void read_features() {
    const std::int64_t nodes = data_.graph.nodes;
    std::vector<NodeColumn> columns;
    if (const File* file = find("node_labels")) {
      columns = read_node_columns(*file, nodes, "label", Holds::kCodes, reading_);
      if (columns.size() == 1) columns[0].name = "label";
    }
    const File* attributes = find("node_attributes");
    if (attributes != nullptr && reading_.options.node_attributes) {
      std::ranges::move(
          read_node_columns(*attributes, nodes, "attribute", Holds::kAmounts, reading_),
          std::back_inserter(columns));
    }
    for (NodeColumn& column : columns) {
      const std::vector<float> by_row = column.values;
      for (std::int64_t row = 0; row < nodes; ++row) column.values[node_of_row_[row]] = by_row[row];
    }
    set_node_features(data_, std::move(columns), reading_);
  }

  void read_targets() {
    const File* labels = find("graph_labels");
    const File* values = find("graph_attributes");
    const bool by_value =
        values != nullptr && (labels == nullptr || reading_.options.target == TargetKind::kValue);
    if (!by_value && labels == nullptr) return;
    if (!by_value && values != nullptr) {
      reading_.note("{} is left out; --target value predicts it", values->name());
    }
    const Targets by_row =
        read_graph_targets(by_value ? *values : *labels, std::ssize(example_of_row_),
                           by_value ? LabelCustom::kValues : LabelCustom::kTasks, reading_);
    if (by_row.names.empty()) return;
    data_.targets = spread_targets(by_row, example_of_row_, data_.example_count());
  }

  std::span<const File> files_;
  const File& indicator_;
  Reading& reading_;
  std::vector<std::int32_t> graph_of_;        // By row of the files of nodes.
  std::vector<std::int32_t> node_of_row_;     // Likewise.
  std::vector<std::int32_t> example_of_row_;  // By row of the files of graphs; -1 if left out.
  Dataset data_;
};

}  // namespace

Dataset read_tu(std::span<const File> files, const File& indicator, Reading& reading) {
  return TuReader(files, indicator, reading).run();
}

}  // namespace gcn::io
