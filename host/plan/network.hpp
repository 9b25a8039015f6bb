// A stack of layers on a graph with features: its forward and backward passes, each on just the
// rows that can reach the examples asked for.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "host/plan/filter.hpp"
#include "host/plan/normalization.hpp"
#include "host/plan/readout.hpp"

namespace gcn {

/// What a network is planned from. The features must outlive the plan's set-up.
struct NetworkInput {
  const Dataset& data;
  std::vector<const Support*> supports;  ///< In the order of the weights' terms.
  const GraphOptions& graph_options;
  const ScaledFeatures& features;
  const Architecture& architecture;

  /// Of the graph or its supports, as listed.
  std::int64_t edges() const;
  /// Roughly, the floats that one training step gathers.
  double step_work() const;
};

/// The last layer's output for all examples.
struct InferenceProgram {
  int program = 0;
  View output;
  std::vector<std::int32_t> order;  ///< Which example or node each row of the output is.
};

class NetworkPlanner {
 public:
  /// `passes` is how often the network will run. Without `state` it cannot be trained.
  NetworkPlanner(PlanBuilder& builder, const SparseAlgorithms& algorithms,
                 const NetworkInput& input, int passes, Ref<const RunState> state);

  PlannedGraph& graph() { return graph_; }
  const std::vector<LayerBuffers>& buffers() const { return buffers_; }

  /// Of nodes, for links too, or of graphs or samples. It lives as long as the planner.
  const Batch& batch_of(std::span<const std::int32_t> examples);
  const Batch& whole_batch();

  struct PlannedLayer {
    std::unique_ptr<LayerFilter> filter;
    std::optional<PlannedNormalization> normalization;
    LayerPlan activation;
  };
  struct Pass {
    Chain chain;
    const Batch& batch;
    std::vector<PlannedLayer> layers;
  };
  /// Leaves the chain at the last layer's output.
  Pass forward(int program, const Batch& batch, bool training);
  /// Takes the chain from the gradient of that output to the update of every parameter.
  void backward(Pass& pass);
  InferenceProgram inference();

 private:
  /// Of each layer's input, then of the output.
  std::vector<RowSet> needed_rows(const Batch& batch, bool training);
  PlannedLayer plan_layer(Chain& chain, int index, const LayerSite& site);
  PlannedReadout& readout(const Batch& batch);

  PlanBuilder& builder_;
  const SparseAlgorithms& algorithms_;
  const Dataset& data_;
  const Architecture& architecture_;
  PlannedGraph graph_;
  PlannedFeatures features_;
  LayerInput first_input_;
  std::vector<LayerBuffers> buffers_;
  std::deque<Batch> batches_;
  const Batch* whole_batch_ = nullptr;
  std::map<const Batch*, PlannedReadout> readouts_;
};

}  // namespace gcn
