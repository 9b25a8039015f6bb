#include "gcn/metrics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "gcn/error.hpp"
#include "host/data/validate.hpp"

namespace gcn {
namespace {

class Mean {
 public:
  void add(std::optional<double> value) {
    if (!value) return;
    sum_ += *value;
    ++count_;
  }
  std::optional<double> value() const {
    return count_ == 0 ? std::nullopt : std::optional(sum_ / count_);
  }

 private:
  double sum_ = 0;
  double count_ = 0;
};

struct Tally {
  double true_positives = 0;
  double mistakes = 0;  ///< False positives and false negatives.

  std::optional<double> f1() const {
    const double total = 2 * true_positives + mistakes;
    return total == 0 ? std::nullopt : std::optional(2 * true_positives / total);
  }
};

using Ranked = std::vector<std::pair<float, bool>>;

/// The chance that a positive outranks a negative, ties counting half.
std::optional<double> area_under_curve(Ranked examples) {
  std::ranges::sort(examples);
  double positives = 0;
  double negatives = 0;
  double wins = 0;
  for (std::size_t i = 0; i < examples.size();) {
    double tied[2] = {0, 0};
    for (const float tie = examples[i].first; i < examples.size() && examples[i].first == tie;
         ++i) {
      ++tied[examples[i].second ? 1 : 0];
    }
    wins += tied[1] * (negatives + tied[0] / 2);
    negatives += tied[0];
    positives += tied[1];
  }
  if (positives == 0 || negatives == 0) return std::nullopt;
  return wins / (positives * negatives);
}

Scores score_classes(const Matrix& predictions, const Targets& targets,
                     std::span<const std::int32_t> examples) {
  Mean accuracy;
  std::vector<Tally> tallies(predictions.columns);
  Ranked ranked;
  for (const std::int32_t example : examples) {
    const std::int32_t label = targets.classes[example];
    if (label < 0 || label >= predictions.columns) {
      throw InputError(
          fmt::format("example {} has class {}, which is not predicted", example, label));
    }
    const std::int32_t guess = predicted_class(predictions.row(example));
    accuracy.add(guess == label ? 1 : 0);
    if (guess == label) {
      ++tallies[label].true_positives;
    } else {
      ++tallies[label].mistakes;
      ++tallies[guess].mistakes;
    }
    if (predictions.columns == 2) ranked.emplace_back(predictions.row(example)[1], label == 1);
  }
  Mean f1;
  for (const Tally& tally : tallies) f1.add(tally.f1());
  return {accuracy.value(), f1.value(), area_under_curve(std::move(ranked))};
}

Scores score_labels(const Matrix& predictions, const Targets& targets,
                    std::span<const std::int32_t> examples) {
  Mean accuracy;
  Mean f1;
  Mean auc;
  for (std::int64_t label = 0; label < predictions.columns; ++label) {
    Tally tally;
    Ranked ranked;
    for (const std::int32_t example : examples) {
      const float target = targets.values.row(example)[label];
      if (std::isnan(target)) continue;
      const auto [probability, positive] =
          ranked.emplace_back(predictions.row(example)[label], target != 0);
      const bool right = (probability > 0.5F) == positive;
      accuracy.add(right ? 1 : 0);
      tally.true_positives += right && positive ? 1 : 0;
      tally.mistakes += right ? 0 : 1;
    }
    f1.add(tally.f1());
    auc.add(area_under_curve(std::move(ranked)));
  }
  return {accuracy.value(), f1.value(), auc.value()};
}

Scores score_values(const Matrix& predictions, const Targets& targets,
                    std::span<const std::int32_t> examples) {
  Mean squares;
  for (const std::int32_t example : examples) {
    for (std::int64_t column = 0; column < predictions.columns; ++column) {
      const double target = targets.values.row(example)[column];
      if (!std::isnan(target)) squares.add(std::pow(predictions.row(example)[column] - target, 2));
    }
  }
  return squares.value() ? Scores{.rmse = std::sqrt(*squares.value())} : Scores{};
}

}  // namespace

std::int32_t predicted_class(std::span<const float> probabilities) {
  return static_cast<std::int32_t>(std::ranges::max_element(probabilities) - probabilities.begin());
}

Scores score(const Matrix& predictions, const Targets& targets,
             std::span<const std::int32_t> examples) {
  validate_shape(predictions, "the matrix of predictions");
  validate_shape(targets.values, "the target matrix");
  if (targets.kind != TargetKind::kClass && predictions.columns != targets.values.columns) {
    throw InputError(fmt::format("there are {} columns of predictions for {} of targets",
                                 predictions.columns, targets.values.columns));
  }
  for (const std::int32_t example : examples) {
    if (example < 0 || example >= predictions.rows || !targets.is_labelled(example) ||
        std::ranges::any_of(
            predictions.row(example), [](float value) { return std::isnan(value); })) {
      throw InputError(fmt::format("example {} lacks a prediction or a label to score", example));
    }
  }
  if (targets.kind == TargetKind::kClass) return score_classes(predictions, targets, examples);
  if (targets.kind == TargetKind::kMultilabel) return score_labels(predictions, targets, examples);
  return score_values(predictions, targets, examples);
}

}  // namespace gcn
