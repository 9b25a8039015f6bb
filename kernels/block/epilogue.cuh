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

/// A thread's quads of one column, from several rows. Working on them together pays for each test
/// of the epilogue's options once, and keeps their loads in flight together.
template <int kCount>
struct QuadBatch {
  Quad quads[kCount];
  int places[kCount];  ///< The rows in the stage's matrices, or kNoRow.
  int nodes[kCount];
  std::uint32_t gates[kCount];  ///< If the epilogue reads bits.
};

/// A quad's gates are the low bits of a byte of its own, so no two threads share one; or its slopes
/// are a quad. `width` is that of the whole matrix.
GCN_DEVICE std::uint64_t gate_index(int width, std::uint32_t row, std::uint32_t column) {
  return std::uint64_t{row} * divide_up<std::uint32_t>(width, kQuad) + column / kQuad;
}

/// Apart from the epilogue, so that the loads can start early.
template <int kCount>
GCN_DEVICE void read_gates(const Epilogue& epilogue, int width, int column,
                           const int (&places)[kCount], std::uint32_t (&gates)[kCount]) {
  if (!epilogue.read_gates || has_slopes(epilogue.activation)) return;
  GCN_UNROLL
  for (int i = 0; i < kCount; ++i)
    gates[i] = load_global(&epilogue.read_gates[gate_index(width, greater(places[i], 0), column)]);
}

/// An epilogue for one column of quads. Without kIsGeneral it must be `is_common`.
template <bool kIsGeneral = true>
class QuadEpilogue {
 public:
  GCN_DEVICE QuadEpilogue(const Epilogue& epilogue, const Dropout& dropout, int width, int column)
      : epilogue_(epilogue),
        dropout_(dropout),
        bias_(epilogue.bias ? load_quad(epilogue.bias, 0, column) : Quad{}),
        width_(width),
        column_(column) {}

  template <int kCount>
  GCN_DEVICE void apply(QuadBatch<kCount>& batch) const {
    const auto each = [&](const auto& work) {
      GCN_UNROLL
      for (int i = 0; i < kCount; ++i) work(batch.quads[i], i);
    };
    if (kIsGeneral && (epilogue_.blend || epilogue_.gain)) blend(batch);
    if (epilogue_.bias) each([&](Quad& quad, int) { add_scaled(quad, bias_); });
    if (kIsGeneral && has_slopes(epilogue_.activation)) {
      return each([&](Quad& quad, int i) {
        if (batch.places[i] == kNoRow) return;
        quad = apply_with_slopes(epilogue_, dropout_, quad, gate_of(batch.places[i]),
                                 element_key(node_key(batch.nodes[i]), column_), width_ - column_);
      });
    }
    if (epilogue_.read_gates) return each([&](Quad& quad, int i) { gate(quad, batch.gates[i]); });
    if (epilogue_.activation == Activation::kRelu) each([](Quad& quad, int) { rectify(quad); });
    if (draws_dropout(epilogue_)) each([&](Quad& quad, int i) { drop(quad, batch.nodes[i]); });
    if (epilogue_.write_gates) each([&](Quad& quad, int i) { write_gates(quad, batch.places[i]); });
  }

 private:
  GCN_DEVICE std::uint64_t gate_of(int row) const { return gate_index(width_, row, column_); }

  template <int kCount>
  GCN_DEVICE void blend(QuadBatch<kCount>& batch) const {
    const Blend& blend = epilogue_.blend;
    const auto add = [&](const View& view, float sign) {
      if (!view) return;
      GCN_UNROLL
      for (int i = 0; i < kCount; ++i)
        add_scaled(batch.quads[i], load_planned_quad(view, greater(batch.places[i], 0), column_), sign);
    };
    GCN_UNROLL
    for (Quad& quad : batch.quads) quad = scaled(quad, blend.own);
    add(blend.plus, 1);
    add(blend.minus, -1);
    if (!epilogue_.gain) return;
    const Quad gain = load_quad(epilogue_.gain, 0, column_);
    GCN_UNROLL
    for (Quad& quad : batch.quads) quad = times(quad, gain);
  }

  /// NaN passes, so that divergence shows in the loss.
  GCN_DEVICE static void rectify(Quad& quad) {
    GCN_UNROLL
    for (float& value : quad.at) value = value < 0 ? 0.0F : value;
  }

  GCN_DEVICE void drop(Quad& quad, int node) const {
    const std::uint32_t key = element_key(node_key(node), column_);
    GCN_UNROLL
    for (int i = 0; i < kQuad; ++i) quad.at[i] *= dropout_.factor(element_key(key, i));
  }

  GCN_DEVICE void gate(Quad& quad, std::uint32_t gates) const {
    const float open = open_gate_factor(epilogue_, dropout_);
    GCN_UNROLL
    for (int i = 0; i < kQuad; ++i) quad.at[i] *= (gates >> i & 1U) != 0 ? open : 0.0F;
  }

  GCN_DEVICE void write_gates(const Quad& quad, int place) const {
    std::uint8_t bits = 0;
    GCN_UNROLL
    for (int i = 0; i < kQuad; ++i) bits |= quad.at[i] > 0 ? 1U << i : 0U;
    if (place != kNoRow) store_global(&epilogue_.write_gates[gate_of(place)], bits);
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
