// The losses and their gradients, a row at a time.
#pragma once

#include <cmath>

#include "kernels/stage/exponential.hpp"
#include "kernels/stage/stages.hpp"

namespace gcn {

GCN_SHARED_CODE float softplus(float x) {
  return greater(x, 0.0F) + log1pf(exponential(-fabsf(x)).value);
}

/// Softmax without overflow: exp(logit - peak) / total.
struct Softmax {
  int likeliest = 0;
  float peak = 0;
  float total = 0;

  GCN_SHARED_CODE Softmax(const float* logits, int width) : peak(logits[0]) {
    for (int column = 1; column < width; ++column) {
      if (logits[column] > peak) {
        peak = logits[column];
        likeliest = column;
      }
    }
    for (int column = 0; column < width; ++column) total += expf(logits[column] - peak);
  }
  GCN_SHARED_CODE float probability(float logit) const { return expf(logit - peak) / total; }
  GCN_SHARED_CODE float surprise(float logit) const { return logf(total) + (peak - logit); }
};

/// Calls `gradient_of(column)` for each column, and stores the results if the stage has an output.
template <class GradientOf>
GCN_SHARED_CODE void store_gradient_row(const FusedStage& stage, int row, GradientOf gradient_of) {
  const float scale = stage.loss.loss_share * (stage.output_scale ? stage.output_scale[row] : 1.0F);
  const int width = stage.width();
  for (int column = 0; column < width; column += kQuad) {
    Quad quad;
    for (int i = 0; i < kQuad; ++i) {
      quad.at[i] = column + i < width ? scale * gradient_of(column + i) : 0.0F;
    }
    if (stage.output) store_quad(stage.output, row, column, quad);
  }
}

/// Writes the row's share of the loss and of the accuracy, and the gradient of that loss.
GCN_SHARED_CODE void score_row(const FusedStage& stage, int row, const float* logits) {
  const Loss& loss = stage.loss;
  float total = 0;
  float hits = 0;
  if (loss.kind == TargetKind::kClass) {
    const int label = loss.classes[row];
    const float weight = loss.class_weights ? loss.class_weights[label] : 1.0F;
    const Softmax softmax(logits, stage.width());
    total = weight * softmax.surprise(logits[label]);
    hits = softmax.likeliest == label ? 1 : 0;
    if (stage.output) {
      store_gradient_row(stage, row, [&](int column) {
        return weight * (softmax.probability(logits[column]) - (column == label ? 1.0F : 0.0F));
      });
    }
  } else {
    store_gradient_row(stage, row, [&](int column) {
      const float target = loss.values.row<float>(row)[column];
      const float logit = logits[column];
      if (std::isnan(target)) return 0.0F;
      if (loss.kind == TargetKind::kValue) {
        total += (logit - target) * (logit - target);
        return 2 * (logit - target);
      }
      const bool positive = target != 0;
      const float weight = positive && loss.class_weights ? loss.class_weights[column] : 1.0F;
      total += weight * softplus(positive ? -logit : logit);
      hits += (logit > 0) == positive ? 1 : 0;
      return weight * (sigmoid(logit) - target);
    });
  }
  loss.losses[row] = total * loss.loss_share;
  loss.hits[row] = hits;
}

}  // namespace gcn
