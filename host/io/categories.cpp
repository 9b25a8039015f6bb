#include "host/io/categories.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "host/io/edge_groups.hpp"

namespace gcn::io {
namespace {

/// From here on, a category covers the degrees from one power of two to the next.
constexpr std::uint64_t kFirstPooledDegree = 64;

NodeColumn degree_column(const Graph& graph) {
  NodeColumn column{"degree", true};
  for (const std::uint64_t degree : count_edges(graph).degrees) {
    column.values.push_back(
        static_cast<float>(degree < kFirstPooledDegree ? degree : std::bit_floor(degree)));
  }
  return column;
}

std::string category_name(const std::string& column, std::int64_t code, bool is_degree) {
  return is_degree && code >= std::int64_t{kFirstPooledDegree}
             ? fmt::format("{}={}-{}", column, code, 2 * code - 1)
             : fmt::format("{}={}", column, code);
}

using FeatureOfCode = std::unordered_map<std::int64_t, std::int32_t>;

/// Appends the column's categories to `names`, in rising order.
FeatureOfCode name_categories(const NodeColumn& column, bool is_degree,
                              std::vector<std::string>& names) {
  FeatureOfCode features;
  std::vector<std::int64_t> codes;
  for (const float value : column.values) {
    const auto code = static_cast<std::int64_t>(value);
    if (features.try_emplace(code).second) codes.push_back(code);
  }
  if (std::ssize(names) + std::ssize(codes) > kMaxFeatures) {
    fail("the nodes are in more than {} categories", kMaxFeatures);
  }
  std::ranges::sort(codes);
  for (const std::int64_t code : codes) {
    features[code] = static_cast<std::int32_t>(names.size());
    names.push_back(category_name(column.name, code, is_degree));
  }
  return features;
}

}  // namespace

void set_node_features(Dataset& data, std::vector<NodeColumn> columns, Reading& reading) {
  const bool by_degree = columns.empty();
  if (by_degree) {
    reading.note("the nodes have no features, so each is given its degree as a category");
    columns.push_back(degree_column(data.graph));
  }
  const auto amounts = std::ranges::stable_partition(columns, &NodeColumn::holds_codes);
  std::vector<FeatureOfCode> categories;
  for (const NodeColumn& column : std::span(columns.begin(), amounts.begin())) {
    categories.push_back(name_categories(column, by_degree, data.feature_names));
  }
  data.category_features = std::ssize(data.feature_names);
  for (const NodeColumn& column : amounts) data.feature_names.push_back(column.name);

  const std::int64_t nodes = data.graph.nodes;
  if (categories.empty()) {
    Matrix dense = Matrix::zeros(nodes, std::ssize(columns));
    for (std::int64_t node = 0; node < nodes; ++node) {
      std::ranges::transform(columns, dense.row(node).begin(),
                             [&](const NodeColumn& column) { return column.values[node]; });
    }
    data.features = std::move(dense);
    return;
  }
  SparseMatrix sparse{nodes, std::ssize(data.feature_names)};
  sparse.offsets.reserve(nodes + 1);
  sparse.indices.reserve(nodes * columns.size());
  sparse.values.reserve(nodes * columns.size());
  for (std::int64_t node = 0; node < nodes; ++node) {
    for (std::size_t index = 0; index < categories.size(); ++index) {
      const auto code = static_cast<std::int64_t>(columns[index].values[node]);
      sparse.indices.push_back(categories[index][code]);
      sparse.values.push_back(1);
    }
    for (std::int64_t index = 0; index < std::ssize(amounts); ++index) {
      if (amounts[index].values[node] == 0) continue;
      sparse.indices.push_back(static_cast<std::int32_t>(data.category_features + index));
      sparse.values.push_back(amounts[index].values[node]);
    }
    sparse.offsets.push_back(std::ssize(sparse.indices));
  }
  data.features = std::move(sparse);
}

}  // namespace gcn::io
