// The layers that a model's options describe.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "gcn/model.hpp"

namespace gcn {

enum class LayerKind {
  kDense,
  kSum,  ///< Of a term per support, or of the adjacency's one.
  kChebyshev,
};

struct LayerShape {
  LayerKind kind = LayerKind::kSum;
  std::int64_t inputs = 0;
  std::int64_t outputs = 0;
  int terms = 1;
  bool is_hidden = false;
  bool bias = false;
  bool residual = false;
  Normalization normalization = Normalization::kNone;

  std::int64_t weight_rows() const { return terms * inputs; }
  /// Which of kLayerVectors it has.
  std::array<bool, kLayerVectors.size()> vectors() const {
    const bool by_batch = normalization == Normalization::kBatch;
    return {bias, normalization != Normalization::kNone, by_batch, by_batch};
  }
};

/// The sizes that the data decides.
struct Dimensions {
  Task task = Task::kNode;
  std::int64_t inputs = 0;
  std::int64_t outputs = 0;  ///< Unused for links.
  std::int64_t nodes = 0;    ///< For a flatten readout.
};

struct Architecture {
  ModelOptions options;
  std::vector<LayerShape> layers;
  int node_layers = 0;  ///< So many come before the readout; all, if there is none.
  bool drops_input = false;
  bool drops_hidden = false;

  /// With no dropout. Throws InputError.
  Architecture(ModelOptions model, const Dimensions& sizes);
  /// Takes the widths and the bias from the layers, so that a model put together by hand need not
  /// repeat them in its options. Throws InputError unless all else fits them.
  explicit Architecture(const Model& model);

  int layer_count() const { return static_cast<int>(layers.size()); }
  bool reads_out() const { return node_layers < layer_count(); }
  bool flattens() const { return reads_out() && options.readout == Readout::kFlatten; }
  /// The layer that weight decay acts on: the first that has a row of weights per input.
  int decayed_layer() const { return flattens() ? node_layers : 0; }
  std::int64_t parameters() const;

  /// Throws InputError unless these are finite, and shaped as the layers.
  void validate(std::span<const Layer> given, std::string_view what) const;
};

}  // namespace gcn
