// A graph, and what is known about its nodes, its parts, its samples or pairs of its nodes.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "gcn/graph.hpp"
#include "gcn/matrix.hpp"
#include "gcn/options.hpp"

#pragma GCC visibility push(default)
namespace gcn {

inline constexpr std::int64_t kMaxFeatures = 1 << 28;
inline constexpr int kMaxFolds = 1000;

/// Stands for the identity matrix: the model learns one row of weights per node.
struct NoFeatures {
  bool operator==(const NoFeatures&) const = default;
};

/// One row per node. The form given does not change the result, beyond rounding.
using Features = std::variant<NoFeatures, Matrix, SparseMatrix>;

/// Each node is an example.
struct Nodes {
  bool operator==(const Nodes&) const = default;
};

/// Each example is a graph of its own: graph g has the nodes from `offsets[g]` up to
/// `offsets[g + 1]`. No edge may join two of them.
struct Graphs {
  std::vector<std::int32_t> offsets = {0};

  bool operator==(const Graphs&) const = default;
};

/// Each example gives every node one value. They take the place of features.
struct Samples {
  Matrix values;  ///< A row per sample, and a column per node.

  bool operator==(const Samples&) const = default;
};

/// Each example is a pair of nodes that may be linked. Training learns from the graph's edges,
/// and uses pairs only to validate and test. `hold_out_links` makes such data.
struct Pairs {
  std::vector<std::int32_t> sources;
  std::vector<std::int32_t> targets;

  bool operator==(const Pairs&) const = default;
};

/// What is predicted. Targets, splits and predictions have a row or number per example.
using Examples = std::variant<Nodes, Graphs, Samples, Pairs>;

/// One of several matrices that each layer aggregates through: act([S0 H, S1 H, ...] W + b).
struct Support {
  std::string name;
  /// A graph is normalised as `Options::graph` says. A matrix is used as it is: its row t holds
  /// the weights of the messages that node t receives.
  std::variant<Graph, SparseMatrix> matrix;
};

enum class TargetKind {
  kClass,       ///< One class per example: softmax and cross-entropy.
  kMultilabel,  ///< A 0 or 1 per label: sigmoid and binary cross-entropy.
  kValue,       ///< Real numbers: squared error.
};

inline constexpr std::int32_t kUnlabelled = -1;

struct Targets {
  TargetKind kind = TargetKind::kClass;
  std::vector<std::int32_t> classes;  ///< For kClass: a number or kUnlabelled per example.
  Matrix values;                      ///< Otherwise: a row per example, all NaN if unlabelled.
  std::vector<std::string> names;     ///< Of the classes or columns. May be empty.

  /// The number of classes or columns.
  std::int64_t outputs() const;
  bool is_labelled(std::int64_t example) const;
};

/// Numbers of examples. The parts are disjoint and labelled.
struct Split {
  std::vector<std::int32_t> train;
  std::vector<std::int32_t> validation;
  std::vector<std::int32_t> test;

  bool empty() const { return train.empty() && validation.empty() && test.empty(); }
  bool operator==(const Split&) const = default;
};

struct Dataset {
  std::string name;
  Graph graph;
  Features features;
  Targets targets;
  Split split;                             ///< If empty, training uses `stratified_split`.
  std::vector<std::string> node_ids;       ///< The user's ids. Empty means 0, 1, 2, ...
  std::vector<std::string> feature_names;  ///< May be empty.
  std::vector<std::string> notes;          ///< What a reader assumed, dropped or found odd.
  bool generated = false;                  ///< Made by a generator: not real data.

  Examples examples;
  std::vector<std::string> example_ids;  ///< Of graphs or samples. Empty means 0, 1, 2, ...
  /// If there are any, layers aggregate through them and not through `graph`.
  std::vector<Support> supports;
  /// So many of the first features are 1 where a node is in a category. In prediction, a category
  /// that only the model or only the data has is one that no node is in.
  std::int64_t category_features = 0;

  Task task() const;
  std::int64_t example_count() const;
  /// The width of the first layer's input: 1 with Samples, else the node count with NoFeatures.
  std::int64_t input_width() const;
};

/// Relative sizes of a split's parts.
struct SplitShares {
  double train = 60;
  double validation = 20;
  double test = 20;
};

/// Divides the labelled examples at random, class by class. Every class gets a training example.
Split stratified_split(const Targets& targets, const SplitShares& shares = {},
                       std::uint64_t seed = 0);

/// Splits for cross-validation: each labelled example is in the test set of exactly one. A tenth
/// of each split's other examples validates.
std::vector<Split> stratified_folds(const Targets& targets, int folds, std::uint64_t seed = 0);

}  // namespace gcn
#pragma GCC visibility pop
