#include "tests/oracle/pass.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace gcn::oracle {
namespace {

Table features_of(const Dataset& data, Scale scale) {
  const std::int64_t nodes = data.graph.nodes;
  Table table;
  if (const auto* dense = std::get_if<Matrix>(&data.features)) {
    table = Table(*dense);
  } else if (const auto* sparse = std::get_if<SparseMatrix>(&data.features)) {
    table = Table(nodes, sparse->columns);
    for (int node = 0; node < nodes; ++node) {
      for (auto i = sparse->offsets[node]; i < sparse->offsets[node + 1]; ++i) {
        table.at(node, sparse->indices[i]) += sparse->values[i];
      }
    }
  } else {
    table = Table(nodes, nodes);
    for (int node = 0; node < nodes; ++node) table.at(node, node) = 1;
  }
  for (int node = 0; scale == Scale::kRow && node < nodes; ++node) {
    double norm = 0;
    for (int column = 0; column < table.columns; ++column) norm += std::abs(table.at(node, column));
    for (int column = 0; norm > 0 && column < table.columns; ++column)
      table.at(node, column) /= norm;
  }
  return table;
}

std::pair<double, double> activated(Activation activation, double x) {
  const double sigmoid = 1 / (1 + std::exp(-x));
  switch (activation) {
    case Activation::kRelu:
      return x > 0 ? std::pair{x, 1.0} : std::pair{0.0, 0.0};
    case Activation::kLeakyRelu:
      return x > 0 ? std::pair{x, 1.0} : std::pair{x / 100, 0.01};
    case Activation::kElu:
      return x > 0 ? std::pair{x, 1.0} : std::pair{std::expm1(x), std::exp(x)};
    case Activation::kTanh:
      return {std::tanh(x), std::pow(std::cosh(x), -2)};
    case Activation::kSigmoid:
      return {sigmoid, sigmoid * (1 - sigmoid)};
    default:
      return {x, 1};
  }
}

Table row_of(const std::vector<double>& values) {
  Table row(1, std::ssize(values));
  row.values = values;
  return row;
}

std::vector<int> count_to(std::int64_t size) {
  std::vector<int> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Weights weights_of(const SparseMatrix& matrix) {
  Weights weights;
  for (int row = 0; row < matrix.rows; ++row) {
    for (auto i = matrix.offsets[row]; i < matrix.offsets[row + 1]; ++i)
      weights[{row, matrix.indices[i]}] += matrix.values[i];
  }
  return weights;
}

}  // namespace

Pass::Pass(const Dataset& data, const Options& options, const Parameters& parameters,
           const Chance* chance)
    : data_(data),
      options_(options),
      chance_(chance),
      examples_(chance != nullptr ? data.split.train : count_to(data.example_count())) {
  const ModelOptions& model = options.model;
  const int count = static_cast<int>(parameters.weights.size());
  const bool reads_out = data.task() == Task::kGraph || data.task() == Task::kSample;
  first_of_head = count - std::max(model.dense_last, reads_out ? 1 : 0);
  Node* rows = &dropped(input(), 0);
  make_supports();
  for (int index = 0; index < count; ++index) {
    if (reads_out && index == first_of_head) rows = &read_out(*rows);
    Parts& layer = layers.emplace_back(Parts{&tape.leaf(parameters.weights[index]),
                                             &tape.leaf(row_of(parameters.biases[index])),
                                             &tape.leaf(row_of(parameters.gains[index]))});
    const bool is_hidden = index + 1 < count;
    Node* sums = index < model.dense_first || index >= first_of_head
                     ? &tape.product(*rows, *layer.weight)
                     : &filtered(*rows, *layer.weight);
    if (model.residual && is_hidden && index > 0 && sums->value.columns == rows->value.columns)
      sums = &tape.sum(1, *sums, 1, *rows);
    if (is_hidden && model.normalization != Normalization::kNone)
      sums = &normalized(*sums, parameters, layer);
    if (model.bias) sums = &tape.sum(1, *sums, 1, tape.spread(*layer.bias, *sums));
    layer.output = &tape.map(*sums, [&](double x) {
      return activated(is_hidden ? model.activation : Activation::kIdentity, x);
    });
    rows = &dropped(*layer.output, index + 1);
  }
}

Node& Pass::input() {
  const auto* samples = std::get_if<Samples>(&data_.examples);
  const auto* graphs = std::get_if<Graphs>(&data_.examples);
  if (samples != nullptr) copies_ = static_cast<int>(examples_.size());
  Table table = samples != nullptr ? Table(data_.graph.nodes * copies_, 1)
                                   : features_of(data_, options_.model.scale);
  for (int place = 0; place < std::ssize(examples_); ++place) {
    const int example = examples_[place];
    for (int node = 0; samples != nullptr && node < data_.graph.nodes; ++node) {
      table.values[members_[example].emplace_back(node * copies_ + place)] =
          samples->values.row(example)[node];
    }
    if (graphs == nullptr) continue;
    for (int node = graphs->offsets[example]; node < graphs->offsets[example + 1]; ++node) {
      counted_.push_back(members_[example].emplace_back(node));
    }
  }
  if (graphs == nullptr) counted_ = count_to(table.rows);
  return tape.leaf(table);
}

void Pass::make_supports() {
  GraphOptions meaning = options_.graph;
  if (options_.model.filter == Filter::kChebyshev) meaning.self_loops = SelfLoops::kNone;
  for (const Support& support : data_.supports) {
    const auto* graph = std::get_if<Graph>(&support.matrix);
    supports_.push_back(graph != nullptr ? adjacency(*graph, meaning)
                                         : weights_of(std::get<SparseMatrix>(support.matrix)));
  }
  if (supports_.empty()) supports_.push_back(adjacency(data_.graph, meaning));
  for (Weights& support : supports_) {
    for (const auto& [ends, weight] : std::exchange(support, {})) {
      for (int copy = 0; copy < copies_; ++copy)
        support[{ends.first * copies_ + copy, ends.second * copies_ + copy}] = weight;
    }
  }
}

Node& Pass::filtered(Node& input, Node& weight) {
  const std::int64_t inputs = input.value.columns;
  const std::int64_t outputs = weight.value.columns;
  const double scale = 2.0 / options_.model.largest_eigenvalue;
  const auto rescaled_laplacian = [&](Node& x) -> Node& {
    return tape.sum(scale - 1, x, -scale, tape.aggregate(supports_[0], x));
  };
  Node* total = &tape.leaf(Table(input.value.rows, outputs));
  for (int term = 0; term < weight.value.rows / inputs; ++term) {
    Node* part = &tape.product(input, tape.pick(weight, inputs, outputs, [&](int row, int column) {
      return (term * inputs + row) * outputs + column;
    }));
    if (options_.model.filter == Filter::kChebyshev) {
      Node* before = nullptr;
      for (int k = 1; k <= term; ++k) {
        Node& next = rescaled_laplacian(*part);
        before = std::exchange(part, k == 1 ? &next : &tape.sum(2, next, -1, *before));
      }
    } else {
      part = &tape.aggregate(supports_[term], *part);
    }
    total = &tape.sum(1, *total, 1, *part);
  }
  return *total;
}

Node& Pass::normalized(Node& sums, const Parameters& parameters, Parts& layer) {
  const bool by_batch = options_.model.normalization == Normalization::kBatch;
  const auto count = static_cast<double>(by_batch ? std::ssize(counted_) : sums.value.columns);
  Table shares = by_batch ? Table(1, sums.value.rows) : Table(sums.value.columns, 1);
  for (const int i : by_batch ? counted_ : count_to(shares.rows)) shares.values[i] = 1 / count;
  const auto mean_of = [&](Node& x, const std::vector<double>& running) -> Node& {
    if (!by_batch) return tape.product(x, tape.leaf(shares));
    return chance_ != nullptr ? tape.product(tape.leaf(shares), x) : tape.leaf(row_of(running));
  };
  Node& mean = mean_of(sums, parameters.means[layers.size() - 1]);
  Node& centred = tape.sum(1, sums, -1, tape.spread(mean, sums));
  Node& variance = mean_of(tape.times(centred, centred), parameters.variances[layers.size() - 1]);
  if (by_batch) {
    layer.mean = mean.value.values;
    for (const double value : variance.value.values)
      layer.variance.push_back(value * count / (count - 1));
  }
  Node& inverse = tape.map(variance, [](double x) {
    return std::pair{std::pow(x + 1e-5, -0.5), -0.5 * std::pow(x + 1e-5, -1.5)};
  });
  return tape.times(tape.times(centred, tape.spread(inverse, sums)),
                    tape.spread(*layer.gain, sums));
}

Node& Pass::read_out(Node& rows) {
  const Readout kind = options_.model.readout;
  const std::int64_t width = rows.value.columns;
  counted_ = examples_;
  if (kind == Readout::kSum || kind == Readout::kMean) {
    Table shares(data_.example_count(), rows.value.rows);
    for (const auto& [example, members] : members_) {
      for (const int row : members)
        shares.at(example, row) =
            kind == Readout::kSum ? 1 : 1 / static_cast<double>(members.size());
    }
    return tape.product(tape.leaf(shares), rows);
  }
  return tape.pick(rows, data_.example_count(),
                   kind == Readout::kMax ? width : width * data_.graph.nodes,
                   [&](int example, int column) -> std::int64_t {
                     if (!members_.contains(example)) return -1;
                     if (kind == Readout::kFlatten)
                       return members_[example][column / width] * width + column % width;
                     return std::ranges::max(members_[example], {},
                                             [&](int row) { return rows.value.at(row, column); }) *
                                width +
                            column;
                   });
}

Node& Pass::dropped(Node& rows, int layer) {
  if (chance_ == nullptr) return rows;
  Table factors = rows.value;
  for (int row = 0; row < factors.rows; ++row) {
    for (int column = 0; column < factors.columns; ++column)
      factors.at(row, column) = chance_->mask(layer, row, column);
  }
  return tape.times(rows, tape.leaf(factors));
}

}  // namespace gcn::oracle
