// Operations whose edges get their values with each call.
#include <cmath>

#include "gcn/operations.hpp"
#include "tests/oracle/oracle.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/problems.hpp"

namespace gcn::test {
namespace {

using oracle::relative_error;
using oracle::Table;

constexpr double kTolerance = 1e-5;

oracle::Weights weights_of(const Graph& graph, const Matrix& values) {
  oracle::Weights weights;
  for (std::size_t edge = 0; edge < graph.sources.size(); ++edge) {
    weights[{graph.targets[edge], graph.sources[edge]}] += values.values[edge];
  }
  return weights;
}

std::vector<double> edge_products(const Graph& graph, const Table& at_targets,
                                  const Table& at_sources) {
  std::vector<double> products(graph.sources.size());
  for (std::size_t edge = 0; edge < products.size(); ++edge) {
    for (int column = 0; column < at_sources.columns; ++column) {
      products[edge] +=
          at_targets.at(graph.targets[edge], column) * at_sources.at(graph.sources[edge], column);
    }
  }
  return products;
}

class EdgeValuesOn : public OnDevice {
 protected:
  DeviceMatrix random(std::int64_t rows, std::int64_t columns) {
    return {device(), random_matrix(rows, columns, ++seed_)};
  }
  static void expect_close(const DeviceMatrix& actual, const std::vector<double>& expected) {
    EXPECT_LT(relative_error(actual.to_host().values, expected), kTolerance);
  }

  void expect_products(const Graph& graph, int width) {
    SCOPED_TRACE(testing::Message() << graph.nodes << " nodes, width " << width);
    const Spmm spmm(graph, width, {.values = EdgeValues::kPerCall}, device());
    const DeviceMatrix x = random(graph.nodes, width);
    const DeviceMatrix y = random(graph.nodes, width);
    const Table rows(x.to_host());
    for (const bool backward : {false, true}) {
      const DeviceMatrix values = random(std::ssize(graph.sources), 1);
      backward ? spmm.backward(values.data(), {x.data()}, {y.data()})
               : spmm.forward(values.data(), {x.data()}, {y.data()});
      expect_close(y,
                   oracle::aggregate(weights_of(graph, values.to_host()), rows, backward).values);
    }
    const DeviceMatrix dvalues = random(std::ssize(graph.sources), 1);
    spmm.values_gradient({x.data()}, {y.data()}, dvalues.data());
    expect_close(dvalues, edge_products(graph, Table(y.to_host()), rows));
  }

  void expect_layer(const Graph& graph, int inputs, int outputs) {
    SCOPED_TRACE(testing::Message() << inputs << " to " << outputs);
    const FusedLayer layer(
        graph, {inputs, outputs, Activation::kRelu, false, 0.5F, {}, {}, EdgeValues::kPerCall},
        device());
    const DeviceMatrix x = random(graph.nodes, inputs);
    const DeviceMatrix dx = random(graph.nodes, inputs);
    const DeviceMatrix weight = random(inputs, outputs);
    const DeviceMatrix dweight = random(inputs, outputs);
    const DeviceMatrix y = random(graph.nodes, outputs);
    const DeviceMatrix dy = random(graph.nodes, outputs);
    const DeviceMatrix values = random(std::ssize(graph.sources), 1);
    const DeviceMatrix dvalues = random(values.rows(), 1);
    const DeviceMatrix saved =
        random(1, static_cast<std::int64_t>(layer.saved_bytes() / sizeof(float)));
    layer.forward(
        {{x.data()}, {weight.data()}, nullptr, {y.data()}, saved.data(), 9, values.data()});
    layer.backward({{x.data()},
                    {weight.data()},
                    {dy.data()},
                    saved.data(),
                    9,
                    {dx.data()},
                    {dweight.data()},
                    nullptr,
                    values.data(),
                    dvalues.data()});

    Table mask(y.to_host());
    for (double& value : mask.values) value = value == 0 ? 0 : 2;
    const oracle::Weights adjacency = weights_of(graph, values.to_host());
    const Table rows(x.to_host());
    const Table weights(weight.to_host());
    const Table aggregated = oracle::aggregate(adjacency, rows);
    const Table slopes = oracle::times(Table(dy.to_host()), mask);
    const Table passed = oracle::product(slopes, oracle::transposed(weights));
    EXPECT_GT(std::ranges::count(mask.values, 2), 0);
    expect_close(y, oracle::times(oracle::product(aggregated, weights), mask).values);
    expect_close(dweight, oracle::product(oracle::transposed(aggregated), slopes).values);
    expect_close(dx, oracle::aggregate(adjacency, passed, true).values);
    expect_close(dvalues, edge_products(graph, passed, rows));
  }

 private:
  std::uint64_t seed_ = 0;
};

TEST_P(EdgeValuesOn, SpmmMatchesTheOracle) {
  for (const int width : {1, 5, 16, 129}) {
    expect_products(random_graph({.nodes = 70, .edges = 300, .hub = 60, .weighted = true}), width);
  }
}

TEST_P(EdgeValuesOn, SpmmTakesEmptyGraphsAndHubs) {
  expect_products({}, 4);
  expect_products({130}, 5);
  expect_products(random_graph({.nodes = 1500, .edges = 100, .hub = 1400}), 132);
}

TEST_P(EdgeValuesOn, ValuesFollowTheirEdgesThroughReordering) {
  const int nodes = nodes_past_the_cache(132);
  expect_products(random_graph({.nodes = nodes, .edges = 5 * nodes, .communities = nodes / 40}),
                  132);
}

TEST_P(EdgeValuesOn, LayerMatchesTheOracleInBothForms) {
  const Graph graph = random_graph({.nodes = 90, .edges = 300, .hub = 70});
  expect_layer(graph, 7, 12);
  expect_layer(graph, 33, 5);
}

TEST_P(EdgeValuesOn, ValuesAreGivenIfAndOnlyIfPlannedFor) {
  const Graph graph{2, {0}, {1}};
  const DeviceMatrix x = random(2, 1);
  const Spmm fixed(graph, 1, {}, device());
  GCN_EXPECT_ERROR(fixed.forward(x.data(), {x.data()}, {x.data()}), InputError, "values is given");
  GCN_EXPECT_ERROR(fixed.values_gradient({x.data()}, {x.data()}, x.data()), InputError,
                   "dvalues is given");
  const Spmm per_call(graph, 1, {.values = EdgeValues::kPerCall}, device());
  GCN_EXPECT_ERROR(per_call.forward({x.data()}, {x.data()}), InputError, "values is null");
}

GCN_ON_DEVICES(EdgeValuesOn, operation_devices());

}  // namespace
}  // namespace gcn::test
