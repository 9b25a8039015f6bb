#include "bench/check_cases.hpp"

#include <numeric>

#include "bench/measure.hpp"
#include "bench/workload.hpp"
#include "gcn/io/load.hpp"
#include "gcn/links.hpp"
#include "gcn/trainer.hpp"
#include "host/data/random.hpp"

namespace gcn::bench {
namespace {

Graph uniform_graph(std::int32_t nodes, std::int64_t edges) {
  Random random(0);
  Graph graph{.nodes = nodes};
  for (std::int64_t edge = 0; edge < edges; ++edge) {
    graph.sources.push_back(static_cast<std::int32_t>(random.below(nodes)));
    graph.targets.push_back(static_cast<std::int32_t>(random.below(nodes)));
  }
  return graph;
}

Dataset sparse_data() { return load_dataset("demo", {.generated_scale = 0.05}); }

Dataset dense_data() { return load_dataset("arxiv-like", {.generated_scale = 0.001}); }

/// Node 0 is joined to all others, which makes its row too long for one tile.
Dataset data_with_a_hub() {
  Dataset data = load_dataset("demo");
  for (std::int32_t node = 1; node < data.graph.nodes; ++node) {
    data.graph.sources.push_back(0);
    data.graph.targets.push_back(node);
  }
  return data;
}

Dataset data_with_supports() {
  Dataset data = dense_data();
  Graph weighted = uniform_graph(data.graph.nodes, data.graph.nodes);
  weighted.weights.resize(weighted.sources.size());
  std::iota(weighted.weights.begin(), weighted.weights.end(), 1.0F);
  data.supports = {{"own", data.graph}, {"weighted", weighted}};
  return data;
}

/// Gives each example three targets, and leaves the split to the trainer.
Dataset with_random_targets(Dataset data, TargetKind kind) {
  Random random(0);
  data.targets = {.kind = kind, .values = Matrix::zeros(data.example_count(), 3)};
  for (float& value : data.targets.values.values) value = static_cast<float>(random.below(2));
  data.split = {};
  return data;
}

/// The nodes are cut into paths of seven.
Dataset many_graphs() {
  Dataset data = dense_data();
  Graphs graphs;
  data.graph = {.nodes = data.graph.nodes};
  for (std::int32_t node = 1; node < data.graph.nodes; ++node) {
    if (node % 7 == 0) {
      graphs.offsets.push_back(node);
    } else {
      data.graph.sources.push_back(node - 1);
      data.graph.targets.push_back(node);
    }
  }
  graphs.offsets.push_back(data.graph.nodes);
  data.examples = graphs;
  return with_random_targets(data, TargetKind::kValue);
}

Dataset many_samples() {
  Matrix values = Matrix::zeros(21, 15);
  Random random(0);
  for (float& value : values.values) value = static_cast<float>(random.uniform());
  return with_random_targets({.graph = uniform_graph(15, 30), .examples = Samples{values}},
                             TargetKind::kMultilabel);
}

/// Adam's first moments are the gradient of the first step, to a constant factor.
std::vector<float> gradient_in(const Checkpoint& after_one_step) {
  std::vector<float> all;
  for (const Layer& layer : after_one_step.first_moments) {
    for (const auto* part : {&layer.weight.values, &layer.bias, &layer.gain}) {
      all.insert(all.end(), part->begin(), part->end());
    }
  }
  return all;
}

CheckCase training_case(std::string name, const Dataset& data, const ModelOptions& model,
                        float input_dropout = 0) {
  const Options options{
      .model = model,
      .run = {.input_dropout = input_dropout, .weight_decay = 5e-4F, .epochs = 2, .patience = 0}};
  const bool has_jumps = model.activation == Activation::kRelu || model.readout == Readout::kMax;
  // Every device predicts with the same weights, so that training's rounding stays out of it.
  const Model trained = Trainer(data, options, Device({.kind = DeviceKind::kCpu})).fit().model;
  return {std::move(name), [=](const Device& device) {
            Quantity gradient{"the gradient", {}, has_jumps};
            const auto keep_first_gradient = [&](const Progress& progress) {
              if (gradient.values.empty()) gradient.values = gradient_in(progress.checkpoint());
            };
            Trainer trainer(data, options, device);
            const Quantity losses{"the losses",
                                  losses_of(trainer.fit({.on_progress = keep_first_gradient}))};
            const int last_layer = static_cast<int>(trained.layers.size()) - 1;
            const Quantity outputs{"the outputs", embed(trained, data, last_layer, device).values};
            return Answer{{outputs, gradient, losses}, trainer.summary().schedule};
          }};
}

Answer answer_of(const Workload& workload, bool has_jumps) {
  workload.run_and_check();
  Answer answer{{{"the output", workload.forward.results.front().to_host().values}}};
  for (const DeviceMatrix& gradient : workload.backward.results) {
    answer.quantities.push_back({"a gradient", gradient.to_host().values, has_jumps});
  }
  return answer;
}

/// The graph is large enough for a GPU to sort and normalise it itself.
Answer multiply_a_large_graph(const Device& device) {
  return answer_of(spmm_workload({uniform_graph(20'000, 1'000'000), {}, 4}, device), false);
}

/// Three edges in four stay within a community.
Answer multiply_communities(const Device& device) {
  constexpr std::int32_t kSize = 24;
  Graph graph = uniform_graph(64 * kSize, 400 * kSize);
  for (std::size_t edge = 0; edge < graph.sources.size(); ++edge) {
    std::int32_t& target = graph.targets[edge];
    if (edge % 4 > 0) target = graph.sources[edge] / kSize * kSize + target % kSize;
  }
  return answer_of(spmm_workload({graph, {}, 32}, device), false);
}

Answer run_a_layer(const Device& device) {
  return answer_of(layer_workload({uniform_graph(150, 600), {.directed = true}, 37}, device), true);
}

Answer multiply_by_edge_values(const Device& device) {
  const Dataset data = dense_data();
  const DeviceMatrix x(device, std::get<Matrix>(data.features));
  const DeviceMatrix y(device, Matrix::zeros(x.rows(), x.columns()));
  const DeviceMatrix dvalues(device, Matrix::zeros(1, std::ssize(data.graph.sources)));
  const Spmm spmm(data.graph, x.columns(), {.values = EdgeValues::kPerCall}, device);
  // There are more features than edges, so the first features serve as the edges' values.
  spmm.forward(x.data(), {x.data()}, {y.data()});
  spmm.values_gradient({x.data()}, {y.data()}, dvalues.data());
  return {{{"the output", y.to_host().values}, {"the gradient", dvalues.to_host().values}}};
}

CheckCase in_every_precision(CheckCase tested) {
  tested.precisions = {Precision::kFp32, Precision::kTf32, Precision::kBf16};
  return tested;
}

CheckCase with_large_products(CheckCase tested) {
  tested.tuning = {.streamed_rows = 1, .large_gradient_rows = 1};
  return tested;
}

}  // namespace

std::vector<CheckCase> check_cases() {
  using enum Activation;
  const Dataset sparse = sparse_data();
  const Dataset dense = dense_data();
  return {
      in_every_precision(training_case("sparse features", sparse, {.hidden = {16}}, 0.5F)),
      in_every_precision(training_case("wide layers", dense, {.hidden = {256, 128}})),
      with_large_products(
          in_every_precision(training_case("large products", dense, {.hidden = {160}}))),
      training_case("odd widths", dense, {.hidden = {70, 5}, .activation = kTanh}, 0.25F),
      training_case("a hub", data_with_a_hub(), {.hidden = {4}, .activation = kSigmoid}),
      training_case("Chebyshev filter", sparse,
                    {.hidden = {8}, .activation = kTanh, .filter = Filter::kChebyshev}),
      training_case("supports", data_with_supports(), {.hidden = {8}, .activation = kElu}),
      training_case("batch normalisation", dense,
                    {.hidden = {12, 12},
                     .activation = kElu,
                     .residual = true,
                     .normalization = Normalization::kBatch}),
      training_case("layer normalisation", dense,
                    {.hidden = {12}, .activation = kTanh, .normalization = Normalization::kLayer}),
      training_case("graphs, mean readout", many_graphs(), {.hidden = {8}, .activation = kTanh}),
      training_case("graphs, max readout", many_graphs(),
                    {.hidden = {8}, .activation = kTanh, .readout = Readout::kMax}),
      training_case("samples", many_samples(),
                    {.hidden = {4}, .activation = kTanh, .readout = Readout::kFlatten}),
      training_case("links", hold_out_links(sparse), {.hidden = {8, 8}, .activation = kTanh}),
      {.name = "FusedLayer", .run = run_a_layer, .trains = false},
      {.name = "Spmm, edge values", .run = multiply_by_edge_values, .trains = false},
      {.name = "Spmm, large graph", .run = multiply_a_large_graph, .trains = false},
      {.name = "Spmm, windows",
       .run = multiply_communities,
       .trains = false,
       .tuning = Tuning{.cache_percent = 0, .window_rows = 32, .window_items = 1}},
  };
}

}  // namespace gcn::bench
