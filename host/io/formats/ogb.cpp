#include "host/io/formats/ogb.hpp"

#include <algorithm>
#include <numeric>

#include "host/io/formats/edge_list.hpp"
#include "host/io/formats/graph_files.hpp"
#include "host/io/formats/node_numbers.hpp"
#include "host/io/formats/node_table.hpp"
#include "host/io/join/join.hpp"

namespace gcn::io {
namespace {

Split read_split(std::span<const File> files, const std::filesystem::path& root, Reading& reading) {
  std::vector<std::filesystem::path> folders;
  for (const File& file : files) {
    if (file.base_name() == "train.csv" && file.folder().parent_path() == root / "split") {
      folders.push_back(file.folder());
    }
  }
  if (folders.empty()) return {};
  const int index = reading.options.split_index;
  if (index < 0 || index >= std::ssize(folders)) {
    fail("{} holds {}, so --split-index cannot be {}", (root / "split").string(),
         counted(std::ssize(folders), "split"), index);
  }
  if (folders.size() > 1) {
    reading.note("of {} splits, {} is used (--split-index)", folders.size(),
                 folders[index].string());
  }
  const auto part = [&](const std::string& name) {
    return read_node_numbers(require_file(files, folders[index], name), reading);
  };
  return {part("train.csv"), part("valid.csv"), part("test.csv")};
}

/// Refuses counts that do not fit the edges that were read. One graph needs none.
std::vector<std::int32_t> read_edge_counts(std::span<const File> files, const File& node_counts,
                                           std::size_t graphs, const EdgeRows& edges,
                                           Reading& reading) {
  const std::string name = "num-edge-list.csv";
  const std::int64_t total = std::ssize(edges.graph.sources);
  if (graphs == 1 && find_file(files, node_counts.folder(), name) == nullptr) {
    return {static_cast<std::int32_t>(total)};
  }
  const File file = require_file(files, node_counts.folder(), name);
  auto counts = read_node_numbers(file, reading);
  if (counts.size() != graphs) {
    fail("{} lists {}, and {} lists {}", file.name(), counted(std::ssize(counts), "graph"),
         node_counts.name(), graphs);
  }
  if (std::accumulate(counts.begin(), counts.end(), std::int64_t{0}) != total) {
    fail("{} has {} edges, which is not what {} says", edges.origin.file(), total, file.name());
  }
  return counts;
}

Dataset read_one_graph(std::span<const File> files, const File& node_counts, std::int32_t nodes,
                       Reading& reading) {
  const LoadOptions& options = reading.options;
  const std::filesystem::path raw = node_counts.folder();
  Parts parts{.drop_unknown_edges = options.drop_unknown_edges};
  ByteStream edge_bytes(require_file(files, raw, "edge.csv"), options);
  parts.edges = read_edge_list(edge_bytes, {options.relation_column, true}, parts.ids, reading);
  const auto edges = read_edge_counts(files, node_counts, 1, parts.edges, reading);
  check_declared(nodes, edges[0], "nodes", node_counts.name());
  parts.edges.nodes = numbers_from(0, nodes);

  const auto read_rows = [&](const std::string& name, NodeRequest::Wanted wanted) {
    const File* file = find_file(files, raw, name);
    if (file == nullptr) return std::optional<NodeRows>();
    ByteStream bytes(*file, options);
    const NodeRequest request{wanted, std::string(kNoIdColumn), options.label_column, true};
    return std::optional(read_node_table(bytes, request, parts.ids, reading));
  };
  parts.features = read_rows("node-feat.csv", NodeRequest::Wanted::kFeatures);
  parts.labels = read_rows("node-label.csv", NodeRequest::Wanted::kLabels);
  return join(std::move(parts), reading);
}

Graphs graphs_of(std::span<const std::int32_t> sizes, std::int64_t edges, const std::string& name) {
  check_declared(std::accumulate(sizes.begin(), sizes.end(), 0.0), edges + std::ssize(sizes),
                 "nodes", name);
  if (const auto empty = std::ranges::find(sizes, 0); empty != sizes.end()) {
    fail("{}: graph {} (from 0) has no nodes", name, empty - sizes.begin());
  }
  Graphs graphs;
  std::partial_sum(sizes.begin(), sizes.end(), std::back_inserter(graphs.offsets));
  return graphs;
}

/// Each graph's edges count its nodes from 0.
void number_across_graphs(EdgeRows& edges, std::span<const std::int32_t> edge_counts,
                          const Graphs& graphs) {
  std::size_t edge = 0;
  for (std::size_t graph = 0; graph < edge_counts.size(); ++graph) {
    const std::int32_t first = graphs.offsets[graph];
    const std::int32_t size = graphs.offsets[graph + 1] - first;
    for (const std::size_t end = edge + edge_counts[graph]; edge < end; ++edge) {
      for (Code* node : {&edges.graph.sources[edge], &edges.graph.targets[edge]}) {
        if (*node >= size) {
          fail("{}: there is no node {}; graph {} (from 0) has nodes 0 to {}",
               edges.origin.where(edge), *node, graph, size - 1);
        }
        *node += first;
      }
    }
  }
  edges.graph.nodes = graphs.offsets.back();
}

Dataset read_graphs(std::span<const File> files, const File& node_counts,
                    std::span<const std::int32_t> sizes, Reading& reading) {
  const std::filesystem::path raw = node_counts.folder();
  EdgeRows edges = read_numbered_edges(require_file(files, raw, "edge.csv"), reading);
  Graphs graphs = graphs_of(sizes, std::ssize(edges.graph.sources), node_counts.name());
  number_across_graphs(edges, read_edge_counts(files, node_counts, sizes.size(), edges, reading),
                       graphs);
  Dataset data{.graph = std::move(edges.graph), .examples = std::move(graphs)};

  std::vector<NodeColumn> columns;
  if (const File* file = find_file(files, raw, "node-feat.csv")) {
    columns = read_node_columns(*file, data.graph.nodes, "x", Holds::kCodesIfIntegers, reading);
    if (!reading.options.node_attributes) {
      std::erase_if(columns, [](const NodeColumn& column) { return !column.holds_codes; });
    }
  }
  set_node_features(data, std::move(columns), reading);
  if (const File* file = find_file(files, raw, "graph-label.csv")) {
    data.targets = read_graph_targets(*file, std::ssize(sizes), LabelCustom::kTasks, reading);
  }
  return data;
}

}  // namespace

Dataset read_ogb(std::span<const File> files, const File& node_counts, Reading& reading) {
  const std::filesystem::path raw = node_counts.folder();
  const auto sizes = read_node_numbers(node_counts, reading);
  if (sizes.empty()) fail("{} lists no graphs", node_counts.name());
  const bool of_graphs = sizes.size() > 1 || reading.options.task == Task::kGraph ||
                         find_file(files, raw, "graph-label.csv") != nullptr;
  Dataset data = of_graphs ? read_graphs(files, node_counts, sizes, reading)
                           : read_one_graph(files, node_counts, sizes[0], reading);
  note_unused_edge_data(find_file(files, raw, "edge-feat.csv"), reading);
  if (!data.targets.names.empty()) data.split = read_split(files, raw.parent_path(), reading);
  return data;
}

}  // namespace gcn::io
