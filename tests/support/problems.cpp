#include "tests/support/problems.hpp"

#include <cmath>
#include <utility>

#include "host/data/edges.hpp"
#include "host/data/ring.hpp"
#include "kernels/stage/pairs.hpp"

namespace gcn::test {
namespace {

float signed_unit(Random& random) { return static_cast<float>(2 * random.uniform() - 1); }

Features random_features(const ProblemShape& shape, Random& random) {
  const int nodes = shape.graph.nodes;
  if (shape.form == FeatureForm::kNone) return NoFeatures{};
  if (shape.form == FeatureForm::kDense) {
    Matrix dense = random_matrix(nodes, shape.features, random.below(1000));
    for (int node = 0; node < nodes; ++node)
      dense.row(node)[node % shape.outputs % shape.features] += 2;
    return dense;
  }
  SparseMatrix sparse{nodes, shape.features};
  for (int node = 0; node < nodes; ++node) {
    for (auto left = random.below(6); left > 0; --left) {
      sparse.indices.push_back(left == 1 ? node % shape.outputs % shape.features
                                         : static_cast<int>(random.below(shape.features)));
      sparse.values.push_back(1 + signed_unit(random) / 2);
    }
    sparse.offsets.push_back(std::ssize(sparse.indices));
  }
  return sparse;
}

Targets random_targets(const ProblemShape& shape, Random& random) {
  Targets targets{shape.target};
  for (int output = 0; output < shape.outputs; ++output)
    targets.names.push_back(std::to_string(output));
  if (shape.target != TargetKind::kClass)
    targets.values = Matrix::zeros(shape.graph.nodes, shape.outputs);
  for (int node = 0; node < shape.graph.nodes; ++node) {
    if (shape.target == TargetKind::kClass) {
      targets.classes.push_back(node % shape.outputs);
      continue;
    }
    const std::span<float> row = targets.values.row(node);
    row[node % shape.outputs] = 1;
    if (shape.target == TargetKind::kValue) {
      for (float& value : row) value = 100 + 10 * (value + signed_unit(random));
    }
    if (node % 5 == 0 && shape.outputs > 1) row.back() = NAN;
  }
  return targets;
}

Dataset with_examples(int count, ProblemShape shape) {
  Dataset data = random_problem(shape);
  Random random(2);
  shape.graph.nodes = count;
  data.targets = random_targets(shape, random);
  data.split = {};
  for (int example = 0; example < count; ++example) {
    (example % 4 == 1   ? data.split.validation
     : example % 8 == 6 ? data.split.test
                        : data.split.train)
        .push_back(example);
  }
  return data;
}

}  // namespace

Matrix random_matrix(std::int64_t rows, std::int64_t columns, std::uint64_t seed) {
  Random random(seed);
  Matrix matrix = Matrix::zeros(rows, columns);
  for (float& value : matrix.values) value = signed_unit(random);
  return matrix;
}

Graph random_graph(const GraphShape& shape, std::uint64_t seed) {
  Random random(seed);
  Graph graph{shape.nodes};
  for (int edge = 0; edge < shape.edges; ++edge) {
    const auto source = static_cast<int>(random.below(shape.nodes));
    auto target = static_cast<int>(random.below(shape.nodes));
    if (edge % 10 != 0) target += source % shape.communities - target % shape.communities;
    graph.sources.push_back(source);
    graph.targets.push_back(target % shape.nodes);
  }
  for (int leaf = 0; leaf < shape.hub; ++leaf) {
    graph.sources.push_back(shape.nodes - 1 - leaf);
    graph.targets.push_back(1);
  }
  for (std::size_t edge = 0; shape.weighted && edge < graph.sources.size(); ++edge) {
    graph.weights.push_back(1.5F + signed_unit(random));
  }
  return graph;
}

Dataset random_problem(const ProblemShape& shape, std::uint64_t seed) {
  Random random(seed);
  Dataset data{.graph = random_graph(shape.graph, seed),
               .features = random_features(shape, random),
               .targets = random_targets(shape, random)};
  for (int node = 0; node < shape.graph.nodes; ++node) {
    if (node < shape.train + shape.validation) {
      (node < shape.train ? data.split.train : data.split.validation).push_back(node);
    } else if (node >= shape.graph.nodes - 10) {
      data.split.test.push_back(node);
    }
  }
  return data;
}

Dataset random_graphs(int count, const ProblemShape& shape) {
  Dataset data = with_examples(count, shape);
  Graphs graphs;
  std::vector<int> owners;
  for (int index = 1; index <= count; ++index) {
    // The first graph has one node, and each later one more than the last.
    graphs.offsets.push_back(index + (shape.graph.nodes - count) * index * (index - 1) /
                                         (count * (count - 1)));
    owners.resize(graphs.offsets.back(), index - 1);
  }
  for (std::size_t edge = 0; edge < data.graph.sources.size(); ++edge) {
    const int owner = owners[data.graph.sources[edge]];
    const int first = graphs.offsets[owner];
    data.graph.targets[edge] =
        first + data.graph.targets[edge] % (graphs.offsets[owner + 1] - first);
  }
  data.examples = graphs;
  return data;
}

Dataset random_samples(int count, const ProblemShape& shape) {
  Dataset data = with_examples(count, shape);
  Samples samples{random_matrix(count, shape.graph.nodes, 3)};
  for (int sample = 0; sample < count; ++sample)
    samples.values.row(sample)[sample % shape.outputs] += 4;
  data.features = NoFeatures{};
  data.examples = samples;
  return data;
}

std::vector<Layer> random_layers(const std::vector<std::int64_t>& widths, bool bias, int terms) {
  std::vector<Layer> like;
  for (std::size_t i = 0; i + 1 < widths.size(); ++i) {
    like.push_back(
        {{terms * widths[i], widths[i + 1]}, std::vector<float>(bias ? widths[i + 1] : 0)});
  }
  return random_layers(like);
}

std::vector<Layer> random_layers(const std::vector<Layer>& like) {
  std::vector<Layer> layers = like;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    Layer& layer = layers[i];
    layer.weight = random_matrix(layer.weight.rows, layer.weight.columns, 10 + i);
    for (float& weight : layer.weight.values)
      weight *= 2 / std::sqrt(static_cast<float>(layer.weight.rows));
    std::uint64_t seed = 20 + i;
    for (const auto vector : kLayerVectors) {
      layer.*vector =
          random_matrix(1, std::ssize(layer.*vector), std::exchange(seed, seed + 100)).values;
      for (float& value : layer.*vector)
        value = value / 10 + (vector == &Layer::gain || vector == &Layer::variance ? 1.0F : 0.0F);
    }
  }
  return layers;
}

oracle::Chance chance_of(const Dataset& data, const RunOptions& run, int round) {
  const Step step{run.seed, round, DropoutRate::of(run.input_dropout),
                  DropoutRate::of(run.dropout)};
  oracle::Chance chance{[step](int layer, int row, int column) {
    return Dropout(step, layer).factor(element_key(node_key(row), column));
  }};
  if (data.task() != Task::kLink) return chance;
  const std::int64_t nodes = data.graph.nodes;
  const std::vector<std::int32_t> ring = ring_of(nodes);
  for (int draw = 0; draw * nodes < std::ssize(linked_pairs(data.graph)); ++draw) {
    for (int place = 0; place < nodes; ++place) {
      chance.drawn.emplace_back(ring[place],
                                ring[(place + ring_distance(step, draw, nodes)) % nodes]);
    }
  }
  return chance;
}

Options quick_options(int epochs) {
  return {.model = {.hidden = {8}, .scale = Scale::kNone},
          .run = {.input_dropout = 0.25F,
                  .weight_decay = 1e-2F,
                  .epochs = epochs,
                  .patience = 0,
                  .stop_rule = StopRule::kNoImprovement,
                  .seed = 7}};
}

Checkpoint first_checkpoint(Trainer& trainer, FitOptions how) {
  struct Interrupted {
    Checkpoint checkpoint;
  };
  how.on_progress = [](const Progress& progress) { throw Interrupted{progress.checkpoint()}; };
  try {
    trainer.fit(how);
  } catch (const Interrupted& interrupted) {
    return interrupted.checkpoint;
  }
  return {};
}

}  // namespace gcn::test
