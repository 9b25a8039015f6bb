#include <algorithm>
#include <cmath>

#include "gcn/error.hpp"
#include "host/plan/objective.hpp"

namespace gcn {
namespace {

class LabelObjective final : public Objective {
 public:
  LabelObjective(PlanBuilder& builder, NetworkPlanner& network, const Supervision& supervision)
      : network_(network),
        supervision_(supervision),
        training_(network.batch_of(supervision.split.train)),
        training_labels_(builder, supervision, training_.examples) {}

  const Batch& training_batch() override { return training_; }
  const Batch& validation_batch() override {
    if (validation_ == nullptr) validation_ = &network_.batch_of(supervision_.split.validation);
    return *validation_;
  }
  Terms train(Chain& chain) override { return training_labels_.score(chain).losses; }
  Validation validate(Chain& chain) override {
    const Validation scores =
        LabelledRows(chain.builder(), supervision_, validation_batch().examples).score(chain);
    chain.discard_gradient();
    return scores;
  }

 private:
  NetworkPlanner& network_;
  const Supervision& supervision_;
  const Batch& training_;
  LabelledRows training_labels_;
  const Batch* validation_ = nullptr;
};

}  // namespace

LabelledRows::LabelledRows(PlanBuilder& builder, const Supervision& supervision,
                           const std::vector<std::int32_t>& examples) {
  const Targets& targets = supervision.data.targets;
  const std::vector<float>& class_weights = supervision.class_weights;
  loss_.kind = targets.kind;
  if (!class_weights.empty()) loss_.class_weights = builder.constant(class_weights);

  double answers = 0;
  double weight = 0;
  if (targets.kind == TargetKind::kClass) {
    std::vector<std::int32_t> classes;
    for (const std::int32_t example : examples) {
      classes.push_back(targets.classes[example]);
      weight += class_weights.empty() ? 1 : class_weights[classes.back()];
    }
    loss_.classes = builder.constant(classes);
    answers = static_cast<double>(examples.size());
  } else {
    for (const std::int32_t example : examples) {
      answers += static_cast<double>(std::ranges::count_if(
          targets.values.row(example), [](float value) { return !std::isnan(value); }));
    }
    weight = answers;
    loss_.values = builder.constant_matrix(
        std::ssize(examples), targets.outputs(), Storage::kFp32,
        [&targets, &scaling = supervision.target_scaling, examples](std::int64_t row, float* out) {
          std::ranges::copy(targets.values.row(examples[row]), out);
          standardize(scaling, out);
        });
  }
  if (weight == 0)
    throw InputError(
        "the class weights are 0 for the whole training set or the whole validation set");
  loss_.loss_share = static_cast<float>(1 / weight);
  hit_share_ = static_cast<float>(1 / answers);
}

Objective::Validation LabelledRows::score(Chain& chain) const {
  Loss loss = loss_;
  loss.losses = chain.builder().array<float>(Role::kScratch, chain.rows());
  loss.hits = chain.builder().array<float>(Role::kScratch, chain.rows());
  chain.score(loss);
  return {
      {for_reading(loss.losses), chain.rows()}, {for_reading(loss.hits), chain.rows()}, hit_share_};
}

std::unique_ptr<Objective> label_objective(PlanBuilder& builder, NetworkPlanner& network,
                                           const Supervision& supervision) {
  return std::make_unique<LabelObjective>(builder, network, supervision);
}

}  // namespace gcn
