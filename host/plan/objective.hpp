// What a network learns from its last layer's output, and how that is validated.
#pragma once

#include <memory>

#include "host/plan/network.hpp"

namespace gcn {

struct Supervision {
  const Dataset& data;
  const ColumnScaling& target_scaling;
  const Split& split;
  const std::vector<float>& class_weights;
};

class Objective {
 public:
  struct Validation {
    Terms losses;
    Terms hits;
    float hit_share = 0;  ///< Makes their sum an accuracy.
  };

  virtual ~Objective() = default;
  virtual const Batch& training_batch() = 0;
  virtual const Batch& validation_batch() = 0;
  /// Returns the terms of the loss. The chain goes on with its gradient.
  virtual Terms train(Chain& chain) = 0;
  /// Ends the chain.
  virtual Validation validate(Chain& chain) = 0;
};

/// For labelled nodes, graphs or samples.
std::unique_ptr<Objective> label_objective(PlanBuilder& builder, NetworkPlanner& network,
                                           const Supervision& supervision);
std::unique_ptr<Objective> link_objective(PlanBuilder& builder, NetworkPlanner& network,
                                          const Supervision& supervision);

/// The labels of some examples, in that order.
class LabelledRows {
 public:
  LabelledRows(PlanBuilder& builder, const Supervision& supervision,
               const std::vector<std::int32_t>& examples);

  /// Scores the chain's rows. It goes on with the gradient of the loss.
  Objective::Validation score(Chain& chain) const;

 private:
  Loss loss_;
  float hit_share_;
};

}  // namespace gcn
