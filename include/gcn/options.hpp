// What to train and how. The defaults are the `standard` preset for nodes.
#pragma once

#include <cstdint>
#include <vector>

#include "gcn/graph.hpp"

#pragma GCC visibility push(default)
namespace gcn {

inline constexpr std::int64_t kMaxWidth = 1 << 20;  ///< Of a layer's output.
inline constexpr int kMaxLayers = 256;
inline constexpr int kMaxDegree = 64;
inline constexpr int kMaxSupports = 1024;
inline constexpr int kMaxEpochs = 10'000'000;

/// What gets a prediction. `Dataset::examples` decides.
enum class Task { kNode, kGraph, kSample, kLink };

enum class Activation {
  kIdentity,
  kRelu,
  kLeakyRelu,  ///< With slope 0.01 below zero.
  kElu,
  kTanh,
  kSigmoid,
};

/// Of a hidden layer's sums, which are then multiplied by a learnt gain before the bias is added.
enum class Normalization {
  kNone,
  kBatch,  ///< Each column, over all rows in training and by running statistics afterwards.
  kLayer,  ///< Each row.
};

/// How the rows of a graph's or a sample's nodes become one row.
enum class Readout {
  kMean,
  kSum,
  kMax,
  kFlatten,  ///< Side by side, in the order of the nodes. Only for samples.
};

enum class Scale {
  kAuto,      ///< kNone if most feature values are zero, else kStandard.
  kNone,      ///< As given.
  kRow,       ///< Each row over its L1 norm.
  kStandard,  ///< Each column to deviation 1, and to mean 0 unless most values are zero.
};

enum class Filter {
  kGcn,  ///< A H W, with A the normalised adjacency.
  /// The sum of T_k((2 / lambda) L - I) H W_k for k up to the degree. L is I less the normalised
  /// adjacency, to which no loops are added, and lambda is its largest eigenvalue.
  kChebyshev,
};

/// A model is its hidden layers and an output layer. For links there is no output layer: the last
/// hidden width is that of the embeddings, whose dot products are the logits.
struct ModelOptions {
  std::vector<std::int64_t> hidden = {64};  ///< One width per hidden layer.
  Activation activation = Activation::kRelu;
  bool bias = true;
  Scale scale = Scale::kAuto;
  Filter filter = Filter::kGcn;
  int degree = 2;  ///< For kChebyshev.
  /// For kChebyshev. With 0 it is computed, or taken as 2 for a directed graph and for many graphs.
  float largest_eigenvalue = 0;

  int dense_first = 0;  ///< So many of the first layers ignore the graph.
  /// Likewise of the last, the output layer included. For graphs and samples these come after the
  /// readout, and 0 means 1.
  int dense_last = 0;
  /// Each hidden layer but the first adds its input to its sums, if they have one shape.
  bool residual = false;
  Normalization normalization = Normalization::kNone;
  Readout readout = Readout::kMean;
  int supports = 0;  ///< How many the data has. Training fills it in.

  /// How many matrices the weights of a layer that uses the graph stack, one under another.
  int terms() const {
    if (supports > 0) return supports;
    return filter == Filter::kChebyshev ? degree + 1 : 1;
  }

  bool operator==(const ModelOptions&) const = default;
};

/// With no validation examples, every rule runs all epochs and keeps the last weights.
enum class StopRule {
  /// Stops once more than `patience` epochs in a row bring no new best validation score
  /// (accuracy for classes, AUC for links, then loss), and restores the best epoch's weights.
  kRestoreBest,
  /// Stops likewise on validation loss, and keeps the last weights.
  kNoImprovement,
  /// Stops when validation loss plus penalty exceeds its mean over the `patience` epochs
  /// before, from epoch `patience + 2` on, and keeps the last weights.
  kAboveRecentMean,
};

/// What may differ between models that train together.
struct RunOptions {
  float dropout = 0.5F;  ///< On each hidden layer's output.
  float input_dropout = 0;
  float learning_rate = 0.01F;
  /// Adds `weight_decay / 2 * sum(w^2)` to the loss, over the first weight matrix or, with a
  /// flatten readout, over the one after that readout.
  float weight_decay = 0;
  int epochs = 200;
  int patience = 50;  ///< 0 never stops early.
  StopRule stop_rule = StopRule::kRestoreBest;
  std::uint64_t seed = 0;

  bool operator==(const RunOptions&) const = default;
};

struct Options {
  GraphOptions graph;
  ModelOptions model;
  RunOptions run;
  /// One per class, or empty. The loss, in validation too, becomes the weighted mean over
  /// examples. With multi-label targets they weigh each label's positive examples.
  std::vector<float> class_weights;

  bool operator==(const Options&) const = default;
};

enum class Preset {
  kStandard,
  kKeras,  ///< tkipf/keras-gcn.
  kPaper,  ///< Kipf and Welling, 2017.
};

Options preset(Preset which, Task task = Task::kNode);

}  // namespace gcn
#pragma GCC visibility pop
