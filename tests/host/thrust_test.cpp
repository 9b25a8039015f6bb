// Thrust's CUDA system against its host system, bit for bit. The backend uses it for large graphs
// only, which a sanitizer has no time for.
#include <gtest/gtest.h>

#include <numeric>

#include "host/backend/backend.hpp"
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
  results.add("local share", std::vector{order.local_share});
  return results;
}

class ThrustOnGpu : public ::testing::Test {
 protected:
  void SetUp() override { GCN_OPEN_OR_SKIP(device_, DeviceOptions{.kind = DeviceKind::kCuda}); }

  void expect_the_hosts_bits(const GraphShape& shape, const GraphOptions& options = {}) {
    const Graph graph = random_graph(shape);
    run_algorithms(*on_cuda::sparse_algorithms(device_->backend().memory()), graph, options)
        .expect_equal_to(
            run_algorithms(*on_host::sparse_algorithms(host_memory()), graph, options));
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
  expect_the_hosts_bits({.nodes = 5000, .edges = 30'000, .hub = 3000, .communities = 20});
}

TEST_F(ThrustOnGpu, GivesTheHostsBitsWithNoEdges) {
  expect_the_hosts_bits({.nodes = 7, .edges = 0});
  expect_the_hosts_bits({.nodes = 7, .edges = 0}, {.self_loops = SelfLoops::kNone});
}

}  // namespace
}  // namespace gcn::test
