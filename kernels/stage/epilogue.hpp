// An epilogue's arithmetic on one element. Gates are left to the backends.
#pragma once

#include "kernels/stage/exponential.hpp"
#include "kernels/stage/stages.hpp"

namespace gcn {

/// Such an activation's gates are slopes rather than bits.
GCN_SHARED_CODE bool has_slopes(Activation activation) {
  return activation != Activation::kIdentity && activation != Activation::kRelu;
}

/// It has no more than bias, ReLU and dropout, or their gradient.
GCN_SHARED_CODE bool is_common(const Epilogue& epilogue) {
  return !epilogue.blend && !epilogue.gain && !has_slopes(epilogue.activation);
}

/// So are its epilogues, its loss is that of classes, and its matrices are whole quads. A GPU has
/// smaller kernels for such a stage.
GCN_SHARED_CODE bool is_common(const FusedStage& stage) {
  return is_common(stage.before) && is_common(stage.after) &&
         stage.loss.kind == TargetKind::kClass && stage.source.whole_quads &&
         stage.weights.whole_quads && stage.output.whole_quads;
}

struct Activated {
  float value;
  float slope;
};

/// For an activation that has slopes.
GCN_SHARED_CODE Activated activate(Activation activation, float x) {
  if (activation == Activation::kLeakyRelu) {
    const float slope = x > 0 ? 1 : 0.01F;
    return {slope * x, slope};
  }
  if (activation == Activation::kElu) {
    const Exponential below = exponential(x > 0 ? 0 : x);
    return {x > 0 ? x : below.less_one, below.value};
  }
  if (activation == Activation::kTanh) {
    const float less_one = exponential(x < 0 ? 2 * x : -2 * x).less_one;
    const float size = -less_one / (2 + less_one);
    return {x < 0 ? -size : size, 1 - size * size};
  }
  const float value = sigmoid(x);
  return {value, value * (1 - value)};
}

/// What a gradient is multiplied by at an open gate.
GCN_SHARED_CODE float open_gate_factor(const Epilogue& epilogue, const Dropout& dropout) {
  return epilogue.dropout_layer == kNoDropout ? 1.0F : dropout.scale();
}

/// Gates already say what was dropped, so reading them needs no draws.
GCN_SHARED_CODE bool draws_dropout(const Epilogue& epilogue) {
  return epilogue.dropout_layer != kNoDropout && !epilogue.read_gates;
}

GCN_SHARED_CODE std::int64_t gate_row_bytes(Activation activation, int width) {
  return std::int64_t{divide_up(width, kQuad)} * (has_slopes(activation) ? sizeof(Quad) : 1);
}

}  // namespace gcn
