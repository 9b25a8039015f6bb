// The plans for training a network and for applying one.
#pragma once

#include "host/backend/backend.hpp"
#include "host/plan/objective.hpp"

namespace gcn {

struct NetworkPlan {
  Plan plan;
  std::int64_t entries = 0;
  std::vector<LayerShape> shapes;
  std::vector<LayerBuffers> layers;
  InferenceProgram inference;

  // For training only.
  int round = 0;  ///< The program that validates, then makes a step.
  int step = 0;   ///< The same without validation.
  Ref<RunState> state;
  Ref<Epoch> history;
};

NetworkPlan plan_inference(Backend& backend, const NetworkInput& input);

/// For one of `runs` models that train together, of up to `epochs` epochs.
NetworkPlan plan_training(Backend& backend, const NetworkInput& input,
                          const Supervision& supervision, int epochs, int runs);

}  // namespace gcn
