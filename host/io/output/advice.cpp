#include "gcn/io/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "gcn/error.hpp"
#include "gcn/io/names.hpp"

namespace gcn {
namespace {

using Part = std::span<const std::int32_t>;

// Per class or label, the share of `examples` that have it; per value, its mean. Gaps do not
// count, and a column of nothing else gets 0.
std::vector<double> means(const Targets& targets, Part examples) {
  std::vector<double> sums(targets.outputs());
  std::vector counts(sums.size(), examples.size());
  for (const std::int32_t example : examples) {
    if (example < 0 || !targets.is_labelled(example)) {
      throw InputError(fmt::format("example {} is in the split but has no label", example));
    }
    if (targets.kind == TargetKind::kClass) {
      sums.at(targets.classes[example]) += 1;
      continue;
    }
    for (std::size_t column = 0; column < sums.size(); ++column) {
      const float value = targets.values.row(example)[column];
      if (std::isnan(value)) {
        --counts[column];
      } else {
        sums[column] += value;
      }
    }
  }
  for (std::size_t column = 0; column < sums.size(); ++column) {
    if (counts[column] > 0) sums[column] /= static_cast<double>(counts[column]);
  }
  return sums;
}

// The scores on `examples` of one answer for all: what the training examples have on average.
Scores scores_of_guessing(const Targets& targets, Part train, Part examples) {
  const std::vector<double> guess = means(targets, train);
  if (targets.kind == TargetKind::kClass) {
    return {.accuracy = means(targets, examples)[std::ranges::max_element(guess) - guess.begin()]};
  }
  Matrix answers = Matrix::zeros(targets.values.rows, targets.values.columns);
  for (const std::int32_t example : examples)
    std::ranges::copy(guess, answers.row(example).begin());
  return score(answers, targets, examples);
}

}  // namespace

std::vector<float> balanced_class_weights(const Targets& targets, const Split& split) {
  if (targets.kind == TargetKind::kValue) {
    throw InputError("class weights need classes or labels, and these targets are values");
  }
  const std::vector<double> shares = means(targets, split.train);
  const auto present = std::ranges::count_if(shares, [](double share) { return share > 0; });
  std::vector<float> weights;
  for (const double share : shares) {
    const double others =
        targets.kind == TargetKind::kClass ? 1 / static_cast<double>(present) : 1 - share;
    weights.push_back(share > 0 && share < 1 ? static_cast<float>(others / share) : 1);
  }
  return weights;
}

std::vector<std::string> training_warnings(const Result& result, const Targets& targets,
                                           const Split& split) {
  std::vector<std::string> warnings;
  if (result.model_epoch == 0 && !result.history.empty()) {
    warnings.push_back(fmt::format(
        "no epoch did better on the validation {}s than the untrained model, so the result is "
        "the untrained model",
        example_noun(result.model.task)));
  }
  const bool has_test = !split.test.empty();
  const Part held_out = has_test ? split.test : split.validation;
  const std::string_view part = has_test ? "test" : "validation";
  const Scores& model = has_test ? result.test : result.validation;
  if (result.model.task == Task::kLink && model.auc && *model.auc <= 0.5) {
    warnings.push_back(fmt::format("the model ranks links no better than chance: {} AUC {:.4f}",
                                   part, *model.auc));
  }
  if (held_out.empty() || split.train.empty()) return warnings;

  const Scores guess = scores_of_guessing(targets, split.train, held_out);
  constexpr double kRounding = 1e-9;
  if (model.accuracy && guess.accuracy && *model.accuracy <= *guess.accuracy + kRounding) {
    warnings.push_back(fmt::format(
        "the model does no better than always answering the majority class: {} accuracy {:.2f}% "
        "against {:.2f}%",
        part, 100 * *model.accuracy, 100 * *guess.accuracy));
  }
  if (model.rmse && guess.rmse && *model.rmse >= *guess.rmse) {
    warnings.push_back(fmt::format(
        "the model does no better than always answering the mean: {} RMSE {:.4g} against {:.4g}",
        part, *model.rmse, *guess.rmse));
  }
  return warnings;
}

}  // namespace gcn
