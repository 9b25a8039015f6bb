#include "host/cli/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gcn::cli {
namespace {

// As for normal errors, or for a share of successes, of which one example always moves it.
double sampling_error(double mean, ScoreField field, double examples) {
  if (field == &Scores::rmse) return mean / std::sqrt(2 * examples);
  return std::max(std::sqrt(mean * (1 - mean) / examples), 1 / examples);
}

}  // namespace

double Statistic::repeat_noise() const {
  // Fewer values say too little about their spread.
  constexpr int kEnough = 5;
  return count < kEnough ? total_noise() : 2 * deviation / std::sqrt(count);
}

double Statistic::total_noise() const {
  return 2 * std::max(sampling_error, deviation / std::sqrt(count));
}

std::optional<Statistic> statistic(const ScoreList& scores, ScoreField field) {
  if (scores.models.empty()) return std::nullopt;
  std::vector<double> values(scores.folds > 1 ? scores.folds : scores.models.size());
  const std::size_t group = scores.models.size() / values.size();
  for (std::size_t model = 0; model < scores.models.size(); ++model) {
    const std::optional<double>& value = scores.models[model].*field;
    if (!value) return std::nullopt;
    values[model / group] += *value / static_cast<double>(group);
  }
  const auto count = static_cast<int>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += std::pow(value - mean, 2);
  return Statistic{mean, std::sqrt(squares / std::max(1, count - 1)), count,
                   sampling_error(mean, field, static_cast<double>(scores.examples))};
}

Named<ScoreField> main_score(const Dataset& data) {
  ScoreField field = data.targets.kind == TargetKind::kValue ? &Scores::rmse : &Scores::accuracy;
  if (data.task() == Task::kLink) field = &Scores::auc;
  return *std::ranges::find(kScoreFields, field, &Named<ScoreField>::value);
}

double merit(double score, ScoreField field) { return field == &Scores::rmse ? -score : score; }

}  // namespace gcn::cli
