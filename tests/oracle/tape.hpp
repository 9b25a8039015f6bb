// Tables that remember how they were made, so that a gradient can be passed back through them.
#pragma once

#include <deque>

#include "tests/oracle/oracle.hpp"

namespace gcn::oracle {

struct Node {
  Table value;
  Table slope;
  std::function<void(const Table& slope)> pass_back;
};

class Tape {
 public:
  Node& leaf(Table value) { return add(std::move(value), {}); }
  /// From the slopes that have been set, fills in those of all earlier nodes.
  void run_backward();

  Node& sum(double a, Node& x, double b, Node& y);
  Node& product(Node& left, Node& right);
  /// `weights` must outlive the tape.
  Node& aggregate(const Weights& weights, Node& x);
  /// Element by element.
  Node& times(Node& x, Node& y);
  /// `function` gives the value and the derivative.
  Node& map(Node& x, const std::function<std::pair<double, double>(double)>& function);
  /// Element (row, column) is x's element number `source(row, column)`, or 0 if that is negative.
  Node& pick(Node& x, std::int64_t rows, std::int64_t columns,
             const std::function<std::int64_t(int, int)>& source);
  /// One row or column, repeated to the shape of `like`.
  Node& spread(Node& x, const Node& like);

 private:
  Node& add(Table value, std::function<void(const Table&)> pass_back);

  std::deque<Node> nodes_;
};

}  // namespace gcn::oracle
