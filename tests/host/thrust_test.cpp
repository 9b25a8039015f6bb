// Thrust's CUDA system against its host system, bit for bit. The backend uses it for large graphs
// only, which a sanitizer has no time for.
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "host/backend/backend.hpp"
#include "host/data/indices.hpp"
#include "host/graph/window_layout.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/problems.hpp"

namespace gcn::test {
namespace {

/// Every result of one system as bytes, under the name of the step that made it.
class Results {
 public:
  template <class T>
  void add(const std::string& name, const std::vector<T>& values) {
    const auto bytes = std::as_bytes(std::span(values));
    steps_.emplace_back(name, std::vector(bytes.begin(), bytes.end()));
  }
  void add(const std::string& name, const Csr& matrix) {
    add(name + " offsets", matrix.offsets.to_host());
    add(name + " host offsets", *matrix.host_offsets);
    add(name + " indices", matrix.indices.to_host());
    add(name + " values", matrix.values.to_host());
  }

  void expect_equal_to(const Results& expected) const {
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      ASSERT_TRUE(steps_[step] == expected.steps_.at(step)) << steps_[step].first;
    }
  }

 private:
  std::vector<std::pair<std::string, std::vector<std::byte>>> steps_;
};

Results run_algorithms(const SparseAlgorithms& algorithms, const Graph& graph,
                       const GraphOptions& options) {
  std::vector<std::int32_t> reversed(graph.nodes);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  std::vector<std::int32_t> even_nodes;
  std::vector<std::int32_t> even_columns(graph.nodes, kAbsent);
  std::vector<std::uint8_t> marks(graph.nodes);
  for (std::int32_t node = 0; node < graph.nodes; node += 2) {
    even_nodes.push_back(node);
    even_columns[node] = node / 2;
    marks[node] = node % 10 == 0 ? 1 : 0;
  }
  const std::vector<float> factors = random_matrix(1, graph.nodes, 1).values;

  const Csr adjacency = algorithms.adjacency(graph, options);
  const Csr scaled = algorithms.scaled(adjacency, factors, factors);
  Results results;
  results.add("adjacency", adjacency);
  results.add("scaled", scaled);
  results.add("scaled rows", algorithms.scaled(adjacency, factors, {}));
  results.add("row sums", algorithms.row_sums(scaled));
  results.add("transposed", algorithms.transposed(scaled));
  results.add("shifted", algorithms.shifted(scaled, -1.1F, 0.3F));
  results.add("reordered", algorithms.selected(scaled, reversed, reversed, graph.nodes));
  results.add("selected",
              algorithms.selected(adjacency, even_nodes, even_columns, std::ssize(even_nodes)));
  results.add("rows touching", algorithms.rows_touching(adjacency, marks));
  for (const bool is_transposed : {false, true}) {
    results.add("keys", algorithms.dropout_keys(scaled, reversed, is_transposed).to_host());
  }
  const NodeOrder order = algorithms.community_order(adjacency);
  results.add("order", order.nodes);
  results.add("communities", order.communities);
  results.add("local share", std::vector{order.local_share});
  return results;
}

constexpr GraphShape kCommunities{.nodes = 5000, .edges = 30'000, .hub = 3000, .communities = 20};
/// A community fits one window of the first size, and takes several of the second.
constexpr WindowSizes kOneWindow{.rows = 1000, .entries = 6, .items = 8};
constexpr WindowSizes kSeveralWindows{.rows = 60, .entries = 1, .items = 8};

/// Of the adjacency in the order of its communities, as the planner has it. Throws if it gets none.
WindowLayout windows_of(const SparseAlgorithms& algorithms, bool weighted,
                        const WindowSizes& sizes) {
  GraphShape shape = kCommunities;
  shape.weighted = weighted;
  const Csr adjacency = algorithms.adjacency(random_graph(shape), {});
  const NodeOrder order = algorithms.community_order(adjacency);
  Communities communities{order.communities, order.communities, {}, order.local_share};
  std::ranges::sort(communities.of_rows);
  const std::vector<std::int64_t>& offsets = *adjacency.host_offsets;
  for (int node = 0; node < shape.nodes; ++node)
    communities.column_degrees.push_back(
        static_cast<std::int32_t>(offsets[node + 1] - offsets[node]));
  Csr matrix = algorithms.selected(adjacency, order.nodes, count_to(shape.nodes), shape.nodes);
  if (!weighted) matrix.values = {};
  return lay_out_windows(algorithms, matrix, communities, sizes).value();
}

Results lay_out_all_windows(const SparseAlgorithms& algorithms) {
  Results results;
  for (const bool weighted : {false, true}) {
    for (const WindowSizes& sizes : {kOneWindow, kSeveralWindows}) {
      const WindowLayout layout = windows_of(algorithms, weighted, sizes);
      results.add("near entries", std::vector{layout.near_entries});
      results.add("items' passes", layout.item_passes);
      results.add("members", layout.members);
      results.add("steps", layout.steps.to_host());
    }
  }
  return results;
}

// This runs without a GPU too, so the comparison below cannot quietly lose its subject.
TEST(ThrustOnHost, LaysOutTheComparedGraphsInOneWindowAndInSeveral) {
  const auto algorithms = on_host::sparse_algorithms(host_memory());
  for (const bool weighted : {false, true}) {
    const WindowLayout one = windows_of(*algorithms, weighted, kOneWindow);
    EXPECT_GT(one.near_entries, 0);
    EXPECT_GT(one.steps.size(), 0);
    EXPECT_GT(windows_of(*algorithms, weighted, kSeveralWindows).partial_rows, one.partial_rows);
  }
}

class ThrustOnGpu : public ::testing::Test {
 protected:
  void SetUp() override { GCN_OPEN_OR_SKIP(device_, DeviceOptions{.kind = DeviceKind::kCuda}); }

  void expect_the_same_from(const std::function<Results(const SparseAlgorithms&)>& run) {
    run(*on_cuda::sparse_algorithms(device_->backend().memory()))
        .expect_equal_to(run(*on_host::sparse_algorithms(host_memory())));
  }
  void expect_the_hosts_bits(const GraphShape& shape, const GraphOptions& options = {}) {
    expect_the_same_from([&](const SparseAlgorithms& algorithms) {
      return run_algorithms(algorithms, random_graph(shape), options);
    });
  }

 private:
  std::optional<Device> device_;
};

TEST_F(ThrustOnGpu, GivesTheHostsBitsForEveryMeaningOfAGraph) {
  for (const bool weighted : {false, true}) {
    for (const GraphOptions& options :
         {GraphOptions{},
          {.self_loops = SelfLoops::kFill, .directed = true},
          {.self_loops = SelfLoops::kNone, .repeats = Repeats::kSum}}) {
      // So many edges on so few nodes repeat often.
      expect_the_hosts_bits({.nodes = 30, .edges = 900, .weighted = weighted}, options);
    }
  }
}

TEST_F(ThrustOnGpu, GivesTheHostsBitsWithCommunitiesAndAHub) {
  expect_the_hosts_bits(kCommunities);
}

TEST_F(ThrustOnGpu, LaysOutTheHostsWindows) { expect_the_same_from(lay_out_all_windows); }

TEST_F(ThrustOnGpu, GivesTheHostsBitsWithNoEdges) {
  expect_the_hosts_bits({.nodes = 7, .edges = 0});
  expect_the_hosts_bits({.nodes = 7, .edges = 0}, {.self_loops = SelfLoops::kNone});
}

}  // namespace
}  // namespace gcn::test
