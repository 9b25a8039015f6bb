// How good predictions are.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "gcn/dataset.hpp"

#pragma GCC visibility push(default)
namespace gcn {

/// Fractions, apart from `rmse`. What does not apply, or has no examples, is left empty.
struct Scores {
  std::optional<double> accuracy;  ///< For multi-label targets, over all labels at 0.5.
  std::optional<double> macro_f1;  ///< Over the classes that occur or are predicted.
  std::optional<double> auc;       ///< For two classes, or the mean over labels.
  std::optional<double> rmse;

  bool operator==(const Scores&) const = default;
};

/// Scores what `predict` returned, on the given labelled examples.
Scores score(const Matrix& predictions, const Targets& targets,
             std::span<const std::int32_t> examples);

/// The first of a row's largest probabilities.
std::int32_t predicted_class(std::span<const float> probabilities);

}  // namespace gcn
#pragma GCC visibility pop
