#include "host/plan/network.hpp"

#include <algorithm>

#include "host/data/edges.hpp"
#include "host/data/indices.hpp"
#include "host/plan/stage_cost.hpp"

namespace gcn {
namespace {

std::int64_t gathered_width(const NetworkInput& input, int index) {
  const LayerShape& layer = input.architecture.layers[index];
  if (layer.kind == LayerKind::kDense) return 0;
  const bool multiplies_first =
      layer.kind == LayerKind::kChebyshev || (index == 0 && input.features.is_sparse());
  return multiplies_first ? layer.outputs : std::min(layer.inputs, layer.outputs);
}

/// Many graphs are in a good order already, and the columns of samples are gathered in slices.
bool reorders(const Target& target, const NetworkInput& input, int passes) {
  const Task task = input.data.task();
  if (task == Task::kGraph || task == Task::kSample || !input.supports.empty()) return false;
  std::int64_t widest = 0;
  for (int index = 0; index < input.architecture.layer_count(); ++index) {
    widest = std::max(widest, gathered_width(input, index));
  }
  return reordering_pays(target, input.data.graph, widest, passes);
}

Adjacency support_matrix(const SparseAlgorithms& algorithms, const NetworkInput& input, int index) {
  return as_graph(*input.supports[index], input.graph_options,
                  [&](const Graph& graph, const GraphOptions& options) {
                    return normalize(algorithms, graph, options, Factors::kInValues);
                  });
}

Adjacency first_matrix(const SparseAlgorithms& algorithms, const NetworkInput& input,
                       const Target& target) {
  const ModelOptions& options = input.architecture.options;
  if (!input.supports.empty()) return support_matrix(algorithms, input, 0);
  if (options.filter == Filter::kChebyshev) {
    // A batch's own eigenvalue would make a graph's prediction depend on the graphs beside it.
    const bool takes_bound = options.largest_eigenvalue == 0 && input.data.task() == Task::kGraph;
    return rescaled_laplacian(algorithms, input.data.graph, input.graph_options,
                              takes_bound ? 2 : options.largest_eigenvalue);
  }
  // Factors kept apart are multiplied into the rows that are gathered, which a residual needs
  // plain.
  const bool keeps_apart =
      target.fuses() && !options.residual && input.data.task() != Task::kSample;
  return normalize(algorithms, input.data.graph, input.graph_options,
                   keeps_apart ? Factors::kApartIfUnweighted : Factors::kInValues);
}

LayerInput first_input_of(const NetworkInput& input, bool trains) {
  if (input.features.is_sparse()) return LayerInput::kSparseFeatures;
  const bool is_constant =
      !input.architecture.drops_input && input.architecture.layers.front().kind == LayerKind::kSum;
  return trains && is_constant ? LayerInput::kAggregatedFeatures : LayerInput::kChain;
}

LayerBuffers buffers_for(PlanBuilder& builder, const LayerShape& shape, Ref<const RunState> state) {
  const auto parameter = [&](std::int64_t rows) -> Adam {
    const auto matrix = [&] { return builder.matrix(Role::kState, rows, shape.outputs); };
    if (!state) return {matrix()};
    return {matrix(), matrix(), matrix(), matrix(), state};
  };
  LayerBuffers buffers{parameter(shape.weight_rows())};
  for (std::size_t part = 0; part < kVectorBuffers.size(); ++part) {
    if (shape.vectors()[part]) buffers.*kVectorBuffers[part] = parameter(1);
  }
  return buffers;
}

}  // namespace

std::int64_t NetworkInput::edges() const {
  std::int64_t count = supports.empty() ? std::ssize(data.graph.sources) : 0;
  for (const Support* support : supports) {
    const auto* graph = std::get_if<Graph>(&support->matrix);
    count += graph != nullptr ? std::ssize(graph->sources)
                              : std::ssize(std::get<SparseMatrix>(support->matrix).indices);
  }
  return count;
}

double NetworkInput::step_work() const {
  const auto examples = static_cast<double>(data.example_count());
  const double copies = data.task() == Task::kSample ? examples : 1;
  const double nodes = copies * static_cast<double>(data.graph.nodes);
  const double entries = nodes + 2 * copies * static_cast<double>(edges()) /
                                     std::max<double>(1, static_cast<double>(supports.size()));
  double forward = 0;
  for (int index = 0; index < architecture.layer_count(); ++index) {
    const LayerShape& layer = architecture.layers[index];
    const double rows = index < architecture.node_layers ? nodes : examples;
    const double inputs = index == 0 && features.is_sparse()
                              ? static_cast<double>(features.sparse().indices.size())
                              : rows * static_cast<double>(layer.inputs) / kProductsPerGather;
    forward += layer.terms * (entries * static_cast<double>(gathered_width(*this, index)) +
                              inputs * static_cast<double>(layer.outputs));
  }
  return 2 * forward;
}

NetworkPlanner::NetworkPlanner(PlanBuilder& builder, const SparseAlgorithms& algorithms,
                               const NetworkInput& input, int passes, Ref<const RunState> state)
    : builder_(builder),
      algorithms_(algorithms),
      data_(input.data),
      architecture_(input.architecture),
      graph_(builder, algorithms, first_matrix(algorithms, input, builder.target()),
             reorders(builder.target(), input, passes)),
      features_(builder, algorithms, graph_, input.features, data_.task()),
      first_input_(first_input_of(input, static_cast<bool>(state))) {
  for (int index = 1; index < std::ssize(input.supports); ++index)
    graph_.add_support(support_matrix(algorithms, input, index));
  for (const LayerShape& shape : architecture_.layers)
    buffers_.push_back(buffers_for(builder, shape, state));
  buffers_[architecture_.decayed_layer()].weights.decays = true;
}

const Batch& NetworkPlanner::batch_of(std::span<const std::int32_t> examples) {
  Batch& batch = batches_.emplace_back(Batch{{examples.begin(), examples.end()}});
  if (const auto* graphs = std::get_if<Graphs>(&data_.examples)) {
    std::ranges::sort(batch.examples);
    batch.nodes = graph_.set_of(graphs_nodes(*graphs, batch.examples));
  } else if (data_.task() == Task::kSample) {
    std::ranges::sort(batch.examples);
    batch.copies = static_cast<std::int32_t>(examples.size());
  } else {
    batch.nodes = graph_.set_of(examples);
    batch.examples = graph_.nodes(batch.nodes);
  }
  return batch;
}

const Batch& NetworkPlanner::whole_batch() {
  if (whole_batch_ == nullptr) {
    whole_batch_ = &batch_of(
        count_to(data_.task() == Task::kLink ? data_.graph.nodes : data_.example_count()));
  }
  return *whole_batch_;
}

NetworkPlanner::Pass NetworkPlanner::forward(int program, const Batch& batch, bool training) {
  const std::vector<RowSet> rows = needed_rows(batch, training);
  const bool drops_features = training && architecture_.drops_input;
  Pass pass{Chain(builder_, program, {}, {}), batch};
  if (first_input_ == LayerInput::kChain) {
    pass.chain.restart(features_.dense(batch, rows[0]), batch.rows_of(graph_, rows[0]));
    if (drops_features) pass.chain.apply({.dropout_layer = 0});
  }
  for (int index = 0; index < architecture_.layer_count(); ++index) {
    if (index == architecture_.node_layers) readout(batch).forward(pass.chain);
    const LayerSite site{architecture_.layers[index],
                         buffers_[index].weights,
                         graph_,
                         features_,
                         batch,
                         rows[index],
                         rows[index + 1],
                         index == 0 ? first_input_ : LayerInput::kChain,
                         drops_features,
                         training};
    pass.layers.push_back(plan_layer(pass.chain, index, site));
  }
  return pass;
}

NetworkPlanner::PlannedLayer NetworkPlanner::plan_layer(Chain& chain, int index,
                                                        const LayerSite& site) {
  const LayerShape& shape = site.shape;
  PlannedLayer layer{shape.kind == LayerKind::kChebyshev ? chebyshev_filter(site)
                                                         : sum_filter(site)};
  const View input = shape.residual ? chain.stored() : View{};
  layer.filter->forward(chain);
  chain.apply({.blend = {.plus = input}});

  layer.activation.bias = buffers_[index].bias.weights;
  if (shape.is_hidden) layer.activation.activation = architecture_.options.activation;
  if (shape.is_hidden && site.training && architecture_.drops_hidden)
    layer.activation.dropout_layer = index + 1;
  if (shape.normalization != Normalization::kNone) {
    layer.normalization.emplace(shape.normalization, buffers_[index])
        .forward(chain, layer.activation, site.training);
  }
  plan_activation(chain, layer.activation, site.training);
  return layer;
}

void NetworkPlanner::backward(Pass& pass) {
  Chain& chain = pass.chain;
  for (int index = architecture_.layer_count() - 1; index >= 0; --index) {
    const PlannedLayer& layer = pass.layers[index];
    plan_activation_gradient(chain, layer.activation);
    if (layer.normalization) layer.normalization->backward(chain);
    const View gradient = architecture_.layers[index].residual ? chain.stored() : View{};
    layer.filter->backward(chain, layer.normalization ? Adam{} : buffers_[index].bias, index > 0);
    chain.apply({.blend = {.plus = gradient}});
    if (index == architecture_.node_layers && index > 0) readout(pass.batch).backward(chain);
  }
}

InferenceProgram NetworkPlanner::inference() {
  const int program = builder_.add_program();
  const Batch& batch = whole_batch();
  Chain chain = forward(program, batch, false).chain;
  // These are embeddings from before the readout.
  if (!architecture_.reads_out() && data_.task() == Task::kGraph)
    return {program, chain.stored_as_floats(), graph_.nodes(kAllRows)};
  if (!architecture_.reads_out() && data_.task() == Task::kSample) {
    PlannedReadout(builder_, algorithms_, data_, batch, Readout::kFlatten).forward(chain);
  }
  return {program, chain.stored_as_floats(), batch.examples};
}

std::vector<RowSet> NetworkPlanner::needed_rows(const Batch& batch, bool training) {
  std::vector<RowSet> rows(architecture_.layer_count() + 1, batch.nodes);
  if (data_.task() != Task::kNode) return rows;
  for (int index = architecture_.layer_count() - 1; index >= 0; --index) {
    const LayerShape& layer = architecture_.layers[index];
    // A residual needs the same rows in as out, and a batch's statistics need all.
    if (layer.residual || (training && layer.normalization == Normalization::kBatch))
      rows[index + 1] = kAllRows;
    rows[index] = rows[index + 1];
    if (layer.kind == LayerKind::kDense ||
        (index == 0 && first_input_ == LayerInput::kAggregatedFeatures))
      continue;
    for (int steps = layer.kind == LayerKind::kChebyshev ? layer.terms - 1 : 1; steps > 0;
         --steps) {
      rows[index] = graph_.senders_to(rows[index]);
    }
  }
  return rows;
}

PlannedReadout& NetworkPlanner::readout(const Batch& batch) {
  return readouts_
      .try_emplace(&batch, builder_, algorithms_, data_, batch, architecture_.options.readout)
      .first->second;
}

}  // namespace gcn
