// Summing up the scores of many models, and telling a difference from noise.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "gcn/io/names.hpp"

namespace gcn::cli {

/// The validation or the test scores of one combination's models.
struct ScoreList {
  std::vector<Scores> models;  ///< Fold by fold, and within one seed by seed.
  int folds = 1;
  std::int64_t examples = 0;  ///< In all folds together.
};

/// Over the folds if there are several, each being the mean of its seeds; else over the seeds.
struct Statistic {
  double mean = 0;
  double deviation = 0;  ///< The sample standard deviation; 0 for one value.
  int count = 0;
  double sampling_error = 0;  ///< The standard error that comes of scoring so few examples.

  /// Two standard errors of the mean, were the job repeated with other random numbers.
  double repeat_noise() const;
  /// Likewise, were it repeated on other examples too.
  double total_noise() const;
};

/// Empty where the score does not apply.
std::optional<Statistic> statistic(const ScoreList& scores, ScoreField field);

/// The score that ranks models: RMSE for values, AUC for links, else accuracy.
Named<ScoreField> main_score(const Dataset& data);
/// The score with the sign that makes higher better.
double merit(double score, ScoreField field);

}  // namespace gcn::cli
