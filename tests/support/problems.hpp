// Seeded random graphs and data sets.
#pragma once

#include "gcn/trainer.hpp"
#include "tests/oracle/oracle.hpp"

namespace gcn::test {

Matrix random_matrix(std::int64_t rows, std::int64_t columns, std::uint64_t seed);

struct GraphShape {
  int nodes = 100;
  int edges = 250;  ///< Random ones, loops and repeats among them.
  int hub = 0;      ///< So many more join node 1 to as many others.
  int communities = 1;
  bool weighted = false;
};

/// Node v is in community `v % communities`, which nine edges in ten stay within.
Graph random_graph(const GraphShape& shape, std::uint64_t seed = 1);

enum class FeatureForm : std::uint8_t { kSparse, kDense, kNone };

struct ProblemShape {
  GraphShape graph;
  FeatureForm form = FeatureForm::kSparse;
  int features = 40;
  int outputs = 3;
  TargetKind target = TargetKind::kClass;
  int train = 12;
  int validation = 10;
};

/// The features hint at the targets, so that there is something to learn. The last ten nodes test.
Dataset random_problem(const ProblemShape& shape = {}, std::uint64_t seed = 1);

/// The graph, as `count` graphs of uneven sizes. Each has a target.
Dataset random_graphs(int count, const ProblemShape& shape = {});
/// Likewise, `count` samples on the graph.
Dataset random_samples(int count, const ProblemShape& shape = {});

/// With biases that are not zero, unlike a fresh model's.
std::vector<Layer> random_layers(const std::vector<std::int64_t>& widths, bool bias, int terms = 1);
/// Likewise, with every vector that the layers of `like` have.
std::vector<Layer> random_layers(const std::vector<Layer>& like);

/// The library's dropout masks and drawn pairs, which are an input to the oracle.
oracle::Chance chance_of(const Dataset& data, const RunOptions& run, int round);

/// Small, quick and with dropout on.
Options quick_options(int epochs);

/// The state after the first update.
Checkpoint first_checkpoint(Trainer& trainer, FitOptions how = {});

}  // namespace gcn::test
