// The right answers, in float64, as plainly as they can be written. It shares no code with the
// library: only the structs that describe a problem.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "gcn/model.hpp"

namespace gcn::oracle {

struct Table {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<double> values;

  Table() = default;
  Table(std::int64_t height, std::int64_t width)
      : rows(height), columns(width), values(height * width) {}
  explicit Table(const Matrix& matrix)
      : rows(matrix.rows),
        columns(matrix.columns),
        values(matrix.values.begin(), matrix.values.end()) {}
  double& at(std::int64_t row, std::int64_t column) { return values[row * columns + column]; }
  double at(std::int64_t row, std::int64_t column) const { return values[row * columns + column]; }
};

/// By (receiver, sender).
using Weights = std::map<std::pair<int, int>, double>;

Weights adjacency(const Graph& graph, const GraphOptions& options);
Table aggregate(const Weights& weights, const Table& rows, bool transposed = false);
Table product(const Table& left, const Table& right);
Table transposed(const Table& table);
Table times(Table table, const Table& factors);
Table plus_row(Table table, std::span<const double> row);
std::vector<double> column_sums(const Table& table);

/// ||actual - expected|| / ||expected||; infinite if sizes differ or anything is NaN.
double relative_error(std::span<const float> actual, std::span<const double> expected);

struct Parameters {
  std::vector<Table> weights;
  std::vector<std::vector<double>> biases;
  std::vector<std::vector<double>> gains;
  std::vector<std::vector<double>> means;
  std::vector<std::vector<double>> variances;

  explicit Parameters(const std::vector<Layer>& layers);
  /// Every number that has a gradient, layer by layer.
  std::vector<double*> all();
};

/// What is random in a step.
struct Chance {
  /// What dropout multiplies an element of a layer's input by. A row is a node or, after the
  /// readout, an example; before that, row `node * samples + i` is in the i-th training sample.
  std::function<double(int layer, int row, int column)> mask;
  std::vector<std::pair<int, int>> drawn;  ///< For links.
};

/// Features are taken as they are, or row-normalised for Scale::kRow. Value targets are
/// standardised over the training examples. Chebyshev needs its eigenvalue given.
class Network {
 public:
  Network(const Dataset& data, const Options& options) : data_(data), options_(options) {}

  /// Each layer's output for all examples, out of training.
  std::vector<Table> forward(const Parameters& parameters) const;
  /// `outputs` is the last layer's.
  double loss(const Table& outputs, std::span<const std::int32_t> examples,
              Table* gradient = nullptr) const;
  /// The training loss with its penalty.
  double objective(const Parameters& parameters, const Chance& chance) const;
  /// Its means and variances are the batch's, the variances unbiased.
  Parameters gradient(const Parameters& parameters, const Chance& chance) const;

 private:
  double training_loss(const Table& outputs, const Chance& chance, Table* gradient) const;
  double target(int example, int column) const;

  const Dataset& data_;
  const Options& options_;
};

class Adam {
 public:
  void step(Parameters& parameters, Parameters gradient, double rate);

 private:
  int steps_ = 0;
  std::vector<double> first_;
  std::vector<double> second_;
};

}  // namespace gcn::oracle
