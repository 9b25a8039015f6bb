// Element-wise work on a thread's quads.
#pragma once

#include "kernels/block/quads.cuh"
#include "kernels/stage/adam.hpp"
#include "kernels/stage/epilogue.hpp"

namespace gcn::kernels {

/// The rest of an epilogue whose activation has slopes. `key` is the first column's, and `columns`
/// is how many the row has from there on.
GCN_DEVICE_CALL Quad apply_with_slopes(const Epilogue& epilogue, Dropout dropout, Quad quad,
                                       std::int64_t gate, std::uint32_t key, int columns) {
  if (epilogue.read_gates)
    return times(quad, load_global(reinterpret_cast<const Quad*>(epilogue.read_gates.data) + gate));
  Quad slopes;
  GCN_UNROLL
  for (int i = 0; i < kQuad; ++i) {
    float factor = i < columns ? 1 : 0;
    if (draws_dropout(epilogue)) factor *= dropout.factor(element_key(key, i));
    const Activated activated = activate(epilogue.activation, quad.at[i]);
    quad.at[i] = factor * activated.value;
    slopes.at[i] = factor * activated.slope;
  }
  if (epilogue.write_gates) reinterpret_cast<Quad*>(epilogue.write_gates.data)[gate] = slopes;
  return quad;
}

/// An epilogue for one column of quads. A quad's gates are the low bits of a byte of its own, so
/// no two threads share one; or its slopes are a quad.
class QuadEpilogue {
 public:
  /// `width` is that of the whole matrix.
  GCN_DEVICE QuadEpilogue(const Epilogue& epilogue, const Step& step, int width, int column)
      : epilogue_(epilogue),
        dropout_(step, epilogue.dropout_layer),
        bias_(epilogue.bias ? load_quad(epilogue.bias, 0, column) : Quad{}),
        width_(width),
        column_(column) {}

  GCN_DEVICE std::uint32_t read_gates(std::int64_t row) const {
    return epilogue_.read_gates[gate_of(row)];
  }

  /// `gates` are this quad's, if the epilogue reads any. `row` locates everything else.
  GCN_DEVICE Quad apply(Quad quad, std::int64_t row, std::int32_t node, std::uint32_t gates) const {
    if (const Blend& blend = epilogue_.blend) {
      quad = scaled(quad, blend.own);
      if (blend.plus) add_scaled(quad, load_planned_quad(blend.plus, row, column_));
      if (blend.minus) add_scaled(quad, load_planned_quad(blend.minus, row, column_), -1);
    }
    if (epilogue_.gain) quad = times(quad, load_quad(epilogue_.gain, 0, column_));
    add_scaled(quad, bias_);
    if (has_slopes(epilogue_.activation))
      return apply_with_slopes(epilogue_, dropout_, quad, gate_of(row),
                               element_key(node_key(node), column_), width_ - column_);
    if (epilogue_.activation == Activation::kRelu && !epilogue_.read_gates) {
      // NaN passes, so that divergence shows in the loss.
      GCN_UNROLL
      for (float& value : quad.at) value = value < 0 ? 0.0F : value;
    }
    if (draws_dropout(epilogue_)) {
      const std::uint32_t of_node = node_key(node);
      GCN_UNROLL
      for (int i = 0; i < kQuad; ++i)
        quad.at[i] *= dropout_.factor(element_key(of_node, column_ + i));
    }
    if (epilogue_.read_gates) {
      const float open = open_gate_factor(epilogue_, dropout_);
      GCN_UNROLL
      for (int i = 0; i < kQuad; ++i) quad.at[i] *= (gates >> i & 1U) != 0 ? open : 0.0F;
    }
    if (epilogue_.write_gates) {
      std::uint32_t bits = 0;
      GCN_UNROLL
      for (int i = 0; i < kQuad; ++i) bits |= quad.at[i] > 0 ? 1U << i : 0U;
      epilogue_.write_gates[gate_of(row)] = bits;
    }
    return quad;
  }

 private:
  GCN_DEVICE std::int64_t gate_of(std::int64_t row) const {
    return row * divide_up(width_, kQuad) + column_ / kQuad;
  }

  const Epilogue& epilogue_;
  Dropout dropout_;
  Quad bias_;
  int width_;
  int column_;
};

GCN_DEVICE void apply_adam(const Adam& adam, std::int64_t row, int column, const Quad& gradient) {
  const AdamStep step = step_of(adam);
  const std::int64_t at = row * adam.weights.stride + column;
  const auto place = [at](const View& view) { return &quad_at(view.row<float>(0) + at); };
  Quad weights = load_global(place(adam.weights));
  Quad first = load_global(place(adam.first_moments));
  Quad second = load_global(place(adam.second_moments));
  if (step.saves_best) *place(adam.best_weights) = weights;
  GCN_UNROLL
  for (int i = 0; i < kQuad; ++i) {
    adam_update(step, gradient.at[i], weights.at[i], first.at[i], second.at[i]);
  }
  *place(adam.weights) = weights;
  *place(adam.first_moments) = first;
  *place(adam.second_moments) = second;
}

}  // namespace gcn::kernels
