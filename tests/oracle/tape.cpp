#include "tests/oracle/tape.hpp"

#include <ranges>

namespace gcn::oracle {
namespace {

void add_to(Table& sum, const Table& term, double factor = 1) {
  for (std::size_t i = 0; i < sum.values.size(); ++i) sum.values[i] += factor * term.values[i];
}

}  // namespace

void Tape::run_backward() {
  for (Node& node : std::views::reverse(nodes_)) {
    if (node.pass_back) node.pass_back(node.slope);
  }
}

Node& Tape::sum(double a, Node& x, double b, Node& y) {
  Table value(x.value.rows, x.value.columns);
  add_to(value, x.value, a);
  add_to(value, y.value, b);
  return add(value, [a, &x, b, &y](const Table& slope) {
    add_to(x.slope, slope, a);
    add_to(y.slope, slope, b);
  });
}

Node& Tape::product(Node& left, Node& right) {
  return add(oracle::product(left.value, right.value), [&left, &right](const Table& slope) {
    add_to(left.slope, oracle::product(slope, transposed(right.value)));
    add_to(right.slope, oracle::product(transposed(left.value), slope));
  });
}

Node& Tape::aggregate(const Weights& weights, Node& x) {
  return add(oracle::aggregate(weights, x.value), [&weights, &x](const Table& slope) {
    add_to(x.slope, oracle::aggregate(weights, slope, true));
  });
}

Node& Tape::times(Node& x, Node& y) {
  return add(oracle::times(x.value, y.value), [&x, &y](const Table& slope) {
    add_to(x.slope, oracle::times(slope, y.value));
    add_to(y.slope, oracle::times(slope, x.value));
  });
}

Node& Tape::map(Node& x, const std::function<std::pair<double, double>(double)>& function) {
  Table value = x.value;
  Table derivative = x.value;
  for (std::size_t i = 0; i < value.values.size(); ++i)
    std::tie(value.values[i], derivative.values[i]) = function(x.value.values[i]);
  return add(value, [&x, derivative](const Table& slope) {
    add_to(x.slope, oracle::times(slope, derivative));
  });
}

Node& Tape::pick(Node& x, std::int64_t rows, std::int64_t columns,
                 const std::function<std::int64_t(int, int)>& source) {
  Table value(rows, columns);
  std::vector<std::int64_t> sources;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      if (sources.emplace_back(source(row, column)) >= 0)
        value.at(row, column) = x.value.values[sources.back()];
    }
  }
  return add(value, [&x, sources](const Table& slope) {
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (sources[i] >= 0) x.slope.values[sources[i]] += slope.values[i];
    }
  });
}

Node& Tape::spread(Node& x, const Node& like) {
  return pick(x, like.value.rows, like.value.columns, [&](int row, int column) {
    return row % x.value.rows * x.value.columns + column % x.value.columns;
  });
}

Node& Tape::add(Table value, std::function<void(const Table&)> pass_back) {
  Table slope(value.rows, value.columns);
  return nodes_.emplace_back(Node{std::move(value), std::move(slope), std::move(pass_back)});
}

}  // namespace gcn::oracle
