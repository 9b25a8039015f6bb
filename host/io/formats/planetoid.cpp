// The rows of `allx` are nodes 0, 1, 2, ...; row i of `tx` is the node on line i of `test.index`.
// The first nodes, as many as `y` has rows, train; the next 500 validate.
#include "host/io/formats/planetoid.hpp"

#include <algorithm>

#include "host/io/features.hpp"
#include "host/io/formats/node_numbers.hpp"
#include "host/io/formats/pickle.hpp"
#include "host/io/ids.hpp"
#include "host/io/targets.hpp"

namespace gcn::io {
namespace {

constexpr std::int64_t kValidationNodes = 500;

SparseMatrix read_matrix(const File& file, const LoadOptions& options) {
  ByteStream bytes(file, options);
  const Pickle pickle(bytes);
  return pickle.sparse_matrix(pickle.root());
}

/// From a dictionary of each node's neighbours.
Graph read_graph(const File& file, const LoadOptions& options) {
  ByteStream bytes(file, options);
  const Pickle pickle(bytes);
  Graph graph;
  const auto node = [&](Pickle::Value value) {
    const std::int64_t number = pickle.integer(value);
    if (number < 0 || number >= kMaxNodes) fail("{} names the node {}", pickle.name(), number);
    graph.nodes = std::max(graph.nodes, number + 1);
    return static_cast<std::int32_t>(number);
  };
  const auto items = pickle.items(pickle.root());
  for (std::size_t at = 0; at + 1 < items.size(); at += 2) {
    const std::int32_t source = node(items[at]);
    for (const Pickle::Value target : pickle.items(items[at + 1])) {
      graph.sources.push_back(source);
      graph.targets.push_back(node(target));
    }
    // A pickle can refer to one long list any number of times.
    if (std::ssize(graph.sources) > pickle.size()) {
      fail("{} gives more edges than it has bytes", pickle.name());
    }
  }
  return graph;
}

/// The rows of `known` in order, and those of `test` at `test_nodes`.
SparseMatrix interleave(SparseMatrix known, SparseMatrix test,
                        std::span<const std::int32_t> test_nodes, std::int64_t nodes,
                        const std::string& where) {
  if (test.rows != std::ssize(test_nodes) || test.columns != known.columns) {
    fail("{} is {} x {}, where the other files need {} x {}", where, test.rows, test.columns,
         test_nodes.size(), known.columns);
  }
  Entries all = to_entries(std::move(known));
  const Graph more = to_entries(std::move(test)).list;
  for (std::size_t entry = 0; entry < more.sources.size(); ++entry) {
    all.list.sources.push_back(test_nodes[more.sources[entry]]);
    all.list.targets.push_back(more.targets[entry]);
    all.list.weights.push_back(more.weights[entry]);
  }
  all.rows = nodes;
  return to_sparse(all, where);
}

}  // namespace

Dataset read_planetoid(const std::function<File(const std::string&)>& file_of, Reading& reading) {
  const auto matrix = [&](const std::string& part) {
    return read_matrix(file_of(part), reading.options);
  };
  const auto name = [&](const std::string& part) { return file_of(part).name(); };
  Dataset data{.graph = read_graph(file_of("graph"), reading.options)};
  auto& test = data.split.test = read_node_numbers(file_of("test.index"), reading);
  SparseMatrix features = matrix("allx");
  SparseMatrix labels = matrix("ally");
  const std::int64_t known = features.rows;
  const std::int64_t train = matrix("y").rows;
  if (labels.rows != known || train > known) {
    fail("{} has {} rows, but ally has {} and y has {}", name("allx"), known, labels.rows, train);
  }
  if (!test.empty() && std::ranges::min(test) < known) {
    fail("{} names node {}, which is a row of allx", name("test.index"), std::ranges::min(test));
  }
  const std::int64_t nodes = test.empty() ? known : std::ranges::max(test) + std::int64_t{1};
  const std::int64_t rowless = std::max(nodes, data.graph.nodes) - known - std::ssize(test);
  data.graph.nodes = std::max(nodes, data.graph.nodes);
  if (rowless > 0) {
    reading.note("{}: {} with no features and no label", name("graph"), counted(rowless, "node"));
  }

  data.features = checked_features(
      interleave(std::move(features), matrix("tx"), test, data.graph.nodes, name("tx")),
      name("tx"));
  labels = interleave(std::move(labels), matrix("ty"), test, data.graph.nodes, name("ty"));
  Labels flags = labels_from(to_dense(std::move(labels), name("ally")), name("ally"));
  flags.custom = LabelCustom::kOneHot;
  data.targets = make_targets(std::move(flags), reading);

  data.split.train = numbers_from(0, train);
  data.split.validation = numbers_from(train, std::min(kValidationNodes, known - train));
  return data;
}

}  // namespace gcn::io
