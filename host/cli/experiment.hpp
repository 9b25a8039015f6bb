// Training all the models that the settings ask for: each combination, on each fold, with each
// seed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gcn/trainer.hpp"
#include "host/cli/inputs.hpp"
#include "host/cli/statistics.hpp"
#include "host/cli/sweep.hpp"

namespace gcn::cli {

/// The runs of one combination.
struct Trial {
  Combination combination;
  Summary summary;
  ScoreList validation;
  ScoreList test;
};

struct Outcome {
  std::vector<Trial> ranking;  ///< Best mean validation score first.
  Result chosen;               ///< The first trial's run with the best validation score.
  std::size_t chosen_fold = 0;
  std::vector<Model> fold_models;  ///< With `--folds`: that trial's, with the chosen run's seed.
  std::optional<Trial> no_graph;   ///< With samples: the best model that ignores the graph.
  std::vector<std::string> warnings;
  double setup_ms = 0;
  double train_ms = 0;
  std::int64_t device_bytes = 0;  ///< The most that any trainer held.
  std::int64_t setup_bytes = 0;
  std::optional<Trainer> trainer;  ///< Kept if there was one model only.
};

class Experiment {
 public:
  /// Checks all that it can before the data is read.
  explicit Experiment(const Settings& settings);

  /// `--init`'s weights.
  const FitOptions& start() const { return start_; }

  /// Shows progress, and calls `how.on_progress` too.
  Outcome run(const Inputs& inputs, FitOptions how, Console& console) const;

 private:
  const Settings& settings_;
  FitOptions start_;
};

}  // namespace gcn::cli
