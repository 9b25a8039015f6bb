// The losses and their gradients, a row at a time. The team that scores a row offers `sum`,
// `largest`, `leads`, and `store(count, gradient_of)`, which stores the row's gradient.
#pragma once

#include <cmath>

#include "kernels/stage/exponential.hpp"
#include "kernels/stage/stages.hpp"

namespace gcn {

struct RowScore {
  float loss;
  float hits;
};

/// Works on whole quads, so that no vector code has a scalar tail.
template <class Team>
GCN_SHARED_CODE RowScore score_class(const FusedStage& stage, int row, const float* logits,
                                     float scale, const Team& team) {
  const int width = stage.width();
  const int count = round_up(width, kQuad);
  const int label = stage.loss.classes[row];
  const float weight = stage.loss.class_weights ? stage.loss.class_weights[label] : 1.0F;
  // Softmax without overflow is exp(logit - peak) / total. Padding counts as minus infinity.
  const auto logit = [=](int i) { return logits[i] - (i < width ? 0 : INFINITY); };
  const float peak = team.largest(count, logit);
  const auto odds = [=](int i) { return exponential(logit(i) - peak).value; };
  const float total = team.sum(count, odds);
  const float own = logits[label];
  // Of equal logits, the first is the prediction.
  const float earlier_peaks =
      team.sum(count, [=](int i) { return ((logits[i] == peak) & (i < label)) ? 1.0F : 0.0F; });
  if (stage.output) {
    team.store(count, [=](int i) {
      return scale * weight * (odds(i) / total - (i == label ? 1.0F : 0.0F));
    });
  }
  return {weight * (logf(total) + (peak - own)), own == peak && earlier_peaks == 0 ? 1.0F : 0.0F};
}

template <class Team>
GCN_SHARED_CODE RowScore score_values(const FusedStage& stage, int row, const float* logits,
                                      float scale, const Team& team) {
  const float* targets = stage.loss.values.row<float>(row);
  const auto error = [=](int i) {
    const float difference = logits[i] - targets[i];
    return std::isnan(targets[i]) ? 0.0F : difference;
  };
  const float loss = team.sum(stage.width(), [=](int i) { return error(i) * error(i); });
  if (stage.output) team.store(stage.width(), [=](int i) { return 2 * scale * error(i); });
  return {loss, 0};
}

template <class Team>
GCN_SHARED_CODE RowScore score_labels(const FusedStage& stage, int row, const float* logits,
                                      float scale, const Team& team) {
  const float* targets = stage.loss.values.row<float>(row);
  const bool is_weighted = static_cast<bool>(stage.loss.class_weights);
  // A positive's target is 1, which serves as its weight if there are none.
  const float* weights = is_weighted ? stage.loss.class_weights.data : targets;
  const auto weight = [=](int i) {
    const float of_positive = weights[i];
    return targets[i] == 1 ? of_positive : (targets[i] == 0 ? 1.0F : 0.0F);
  };
  const auto sign = [=](int i) { return targets[i] == 1 ? -1.0F : 1.0F; };
  const RowScore score{
      team.sum(stage.width(), [=](int i) { return weight(i) * softplus(sign(i) * logits[i]); }),
      team.sum(stage.width(),
               [=](int i) { return targets[i] == (logits[i] > 0 ? 1.0F : 0.0F) ? 1.0F : 0.0F; })};
  if (stage.output)
    team.store(stage.width(),
               [=](int i) { return scale * weight(i) * sign(i) * sigmoid(sign(i) * logits[i]); });
  return score;
}

/// Writes the row's share of the loss and of the accuracy, and the gradient of that loss. The
/// gradient may replace the logits.
template <bool kMayHaveValues = true, class Team>
GCN_SHARED_CODE void score_row(const FusedStage& stage, int row, const float* logits,
                               const Team& team) {
  const Loss& loss = stage.loss;
  const float scale = loss.loss_share * (stage.output_scale ? stage.output_scale[row] : 1.0F);
  const RowScore score = !kMayHaveValues || loss.kind == TargetKind::kClass
                             ? score_class(stage, row, logits, scale, team)
                         : loss.kind == TargetKind::kValue
                             ? score_values(stage, row, logits, scale, team)
                             : score_labels(stage, row, logits, scale, team);
  if (!team.leads()) return;
  loss.losses[row] = score.loss * loss.loss_share;
  loss.hits[row] = score.hits;
}

}  // namespace gcn
