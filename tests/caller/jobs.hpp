// Work whose results must not depend on where its memory comes from, or on its stream or thread.
#pragma once

#include "gcn/links.hpp"
#include "gcn/operations.hpp"
#include "tests/support/problems.hpp"

namespace gcn::test {

/// A layer's forward and backward pass on fixed inputs.
class LayerJob {
 public:
  explicit LayerJob(const Device& device)
      : layer_(random_graph({.nodes = kNodes}),
               {.inputs = kWidth, .outputs = kWidth, .dropout = 0.5F}, device),
        x_(device, random_matrix(kNodes, kWidth, 1)),
        saved_(device, Matrix::zeros(1, static_cast<std::int64_t>(layer_.saved_bytes()))),
        results_(device, untouched()) {}

  static Matrix untouched() { return Matrix::zeros(2 * kNodes + kWidth + 1, kWidth); }

  /// With no argument, the operations get their default for the stream.
  void enqueue(auto... stream) const {
    float* x = x_.data();
    float* y = results_.data();
    float* dx = y + kNodes * kWidth;
    float* dweight = dx + kNodes * kWidth;
    layer_.forward({{x}, {x}, x, {y}, saved_.data()}, stream...);
    layer_.backward({{x}, {x}, {y}, saved_.data(), 0, {dx}, {dweight}, dweight + kWidth * kWidth},
                    stream...);
  }
  Matrix results() const { return results_.to_host(); }

 private:
  static constexpr int kNodes = 100;
  static constexpr int kWidth = 8;

  FusedLayer layer_;
  DeviceMatrix x_;
  DeviceMatrix saved_;
  DeviceMatrix results_;
};

/// Trains for nodes, folds of graphs and links, predicts, and runs a layer. Returns the results.
inline std::vector<float> use_everything(const Device& device,
                                         const Dataset& data = random_problem()) {
  const Options options = quick_options(2);
  std::vector<RunOptions> runs(2, options.run);
  ++runs[1].seed;
  Trainer trainer(data, options, runs, device);
  const std::vector<Result> results = trainer.fit_all();
  trainer.time_inference_ms(1);

  const Dataset graphs = random_graphs(12);
  const CrossValidation folds =
      cross_validate(graphs, stratified_folds(graphs.targets, 2), options, {options.run}, device);
  const Dataset pairs = hold_out_links(random_problem());
  const Model linker = Trainer(pairs, options, device).fit().model;

  const LayerJob layer(device);
  layer.enqueue();
  std::vector<float> all = layer.results().values;
  all.push_back(missing_links(linker, pairs, 1, device).at(0).probability);
  for (const Matrix& part :
       {results[0].model.layers[0].weight, results[1].model.layers[0].weight,
        folds.results[1].model.layers[0].weight, predict(results[1].model, data, device)}) {
    all.insert(all.end(), part.values.begin(), part.values.end());
  }
  return all;
}

}  // namespace gcn::test
