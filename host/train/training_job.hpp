// A training job: checked input, its plan, and all that is kept of the data for afterwards.
#pragma once

#include <memory>
#include <vector>

#include "gcn/trainer.hpp"
#include "host/plan/training_plan.hpp"

namespace gcn {

/// A job's place among those of a cross-validation.
struct Fold {
  const Split* split = nullptr;  ///< Replaces the data's.
  int count = 1;
};

struct TrainingJob {
  /// `data` must outlive the plan's set-up. Throws InputError.
  TrainingJob(const Dataset& data, const Options& options, std::vector<RunOptions> all_runs,
              const Device& device, const Fold& fold = {});
  TrainingJob(const TrainingJob&) = delete;
  TrainingJob& operator=(const TrainingJob&) = delete;

  /// A run's model, with these weights.
  Model model_with(const RunOptions& run, std::vector<Layer> layers) const;
  /// Glorot-uniform weights, zero biases, and normalisations that start as the identity.
  std::vector<Layer> random_layers(std::uint64_t seed) const;
  /// Throws InputError unless the run can start as `how` says.
  void validate_start(const FitOptions& how, int run_count) const;

  std::vector<RunOptions> runs;
  Architecture architecture;
  Tuning tuning;
  Targets targets;
  Pairs pairs;  ///< For links.
  Split split;
  float summed_rows = 1;  ///< How many a sum readout adds up, on average.
  Model blank_model;
  std::unique_ptr<ScaledFeatures> features;  ///< Needed until the plan is placed.
  NetworkPlan plan;
  Summary summary;  ///< For one model at a time.
};

}  // namespace gcn
