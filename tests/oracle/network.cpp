#include <algorithm>
#include <cmath>
#include <set>

#include "tests/oracle/pass.hpp"

namespace gcn::oracle {
namespace {

/// Adds `share` of a pair's binary cross-entropy, and of its gradient.
double pair_loss(const Table& embeddings, std::pair<int, int> pair, bool is_link, double share,
                 Table& gradient) {
  double logit = 0;
  for (int c = 0; c < embeddings.columns; ++c)
    logit += embeddings.at(pair.first, c) * embeddings.at(pair.second, c);
  const double p = 1 / (1 + std::exp(-logit));
  for (int c = 0; c < embeddings.columns; ++c) {
    gradient.at(pair.first, c) += share * (is_link ? p - 1 : p) * embeddings.at(pair.second, c);
    gradient.at(pair.second, c) += share * (is_link ? p - 1 : p) * embeddings.at(pair.first, c);
  }
  return share * std::log1p(std::exp(is_link ? -logit : logit));
}

int decayed_layer(const Dataset& data, const Options& options, const Pass& pass) {
  return data.task() == Task::kSample && options.model.readout == Readout::kFlatten
             ? pass.first_of_head
             : 0;
}

}  // namespace

Parameters::Parameters(const std::vector<Layer>& layers) {
  for (const Layer& layer : layers) {
    weights.emplace_back(layer.weight);
    biases.emplace_back(layer.bias.begin(), layer.bias.end());
    gains.emplace_back(layer.gain.begin(), layer.gain.end());
    means.emplace_back(layer.mean.begin(), layer.mean.end());
    variances.emplace_back(layer.variance.begin(), layer.variance.end());
  }
}

std::vector<double*> Parameters::all() {
  std::vector<double*> numbers;
  for (std::size_t layer = 0; layer < weights.size(); ++layer) {
    for (auto* values : {&weights[layer].values, &biases[layer], &gains[layer]}) {
      for (double& value : *values) numbers.push_back(&value);
    }
  }
  return numbers;
}

std::vector<Table> Network::forward(const Parameters& parameters) const {
  const Pass pass(data_, options_, parameters, nullptr);
  std::vector<Table> outputs;
  outputs.reserve(pass.layers.size());
  for (const Pass::Parts& layer : pass.layers) outputs.push_back(layer.output->value);
  return outputs;
}

double Network::target(int example, int column) const {
  const Matrix& values = data_.targets.values;
  if (data_.targets.kind != TargetKind::kValue) return values.row(example)[column];
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (const int other : data_.split.train) {
    const double value = values.row(other)[column];
    if (std::isnan(value)) continue;
    ++count;
    sum += value;
    squares += value * value;
  }
  return (values.row(example)[column] - sum / count) /
         std::sqrt(squares / count - std::pow(sum / count, 2));
}

double Network::loss(const Table& outputs, std::span<const std::int32_t> examples,
                     Table* gradient) const {
  const auto weight_of = [&](int label) {
    return options_.class_weights.empty() ? 1.0 : options_.class_weights[label];
  };
  Table slopes(outputs.rows, outputs.columns);
  double total = 0;
  if (const auto* pairs = std::get_if<Pairs>(&data_.examples)) {
    for (const int pair : examples) {
      total += pair_loss(outputs, {pairs->sources[pair], pairs->targets[pair]},
                         target(pair, 0) == 1, 1 / static_cast<double>(examples.size()), slopes);
    }
    return total;
  }
  double count = 0;
  for (const int example : examples) {
    if (data_.targets.kind == TargetKind::kClass) {
      const int label = data_.targets.classes[example];
      double partition = 0;
      for (int c = 0; c < outputs.columns; ++c) partition += std::exp(outputs.at(example, c));
      for (int c = 0; c < outputs.columns; ++c) {
        slopes.at(example, c) = weight_of(label) * (std::exp(outputs.at(example, c)) / partition -
                                                    (c == label ? 1 : 0));
      }
      total += weight_of(label) * (std::log(partition) - outputs.at(example, label));
      count += weight_of(label);
      continue;
    }
    for (int c = 0; c < outputs.columns; ++c) {
      const double y = target(example, c);
      const double z = outputs.at(example, c);
      const double p = 1 / (1 + std::exp(-z));
      if (std::isnan(y)) continue;
      ++count;
      if (data_.targets.kind == TargetKind::kValue) {
        total += (z - y) * (z - y);
        slopes.at(example, c) = 2 * (z - y);
      } else {
        total -= y == 1 ? weight_of(c) * std::log(p) : std::log(1 - p);
        slopes.at(example, c) = y == 1 ? weight_of(c) * (p - 1) : p;
      }
    }
  }
  for (double& slope : slopes.values) slope /= count;
  if (gradient != nullptr) *gradient = slopes;
  return total / count;
}

double Network::training_loss(const Table& outputs, const Chance& chance, Table* gradient) const {
  if (data_.task() != Task::kLink) return loss(outputs, data_.split.train, gradient);
  std::set<std::pair<int, int>> edges;
  for (const auto& [ends, weight] : adjacency(data_.graph, {})) {
    if (ends.first < ends.second) edges.insert(ends);
  }
  double total = 0;
  for (const auto& edge : edges)
    total += pair_loss(outputs, edge, true, 0.5 / static_cast<double>(edges.size()), *gradient);
  for (const auto& pair : chance.drawn) {
    if (edges.contains(std::minmax(pair.first, pair.second))) continue;
    total +=
        pair_loss(outputs, pair, false, 0.5 / static_cast<double>(chance.drawn.size()), *gradient);
  }
  return total;
}

double Network::objective(const Parameters& parameters, const Chance& chance) const {
  const Pass pass(data_, options_, parameters, &chance);
  double squares = 0;
  for (const double weight : parameters.weights[decayed_layer(data_, options_, pass)].values)
    squares += weight * weight;
  Node& output = *pass.layers.back().output;
  return training_loss(output.value, chance, &output.slope) +
         options_.run.weight_decay * squares / 2;
}

Parameters Network::gradient(const Parameters& parameters, const Chance& chance) const {
  Pass pass(data_, options_, parameters, &chance);
  Node& output = *pass.layers.back().output;
  training_loss(output.value, chance, &output.slope);
  Node& decayed = *pass.layers[decayed_layer(data_, options_, pass)].weight;
  decayed.slope = decayed.value;
  for (double& slope : decayed.slope.values) slope *= options_.run.weight_decay;
  pass.tape.run_backward();

  Parameters result({});
  for (const Pass::Parts& layer : pass.layers) {
    result.weights.push_back(layer.weight->slope);
    result.biases.push_back(layer.bias->slope.values);
    result.gains.push_back(layer.gain->slope.values);
    result.means.push_back(layer.mean);
    result.variances.push_back(layer.variance);
  }
  return result;
}

void Adam::step(Parameters& parameters, Parameters gradient, double rate) {
  const std::vector<double*> values = parameters.all();
  const std::vector<double*> slopes = gradient.all();
  first_.resize(values.size());
  second_.resize(values.size());
  ++steps_;
  for (std::size_t i = 0; i < values.size(); ++i) {
    first_[i] += (*slopes[i] - first_[i]) / 10;
    second_[i] += (*slopes[i] * *slopes[i] - second_[i]) / 1000;
    *values[i] -= rate * first_[i] / (1 - std::pow(0.9, steps_)) /
                  (std::sqrt(second_[i] / (1 - std::pow(0.999, steps_))) + 1e-8);
  }
}

}  // namespace gcn::oracle
