// Element-wise work on a thread's quads.
#pragma once

#include "kernels/block/quads.cuh"
#include "kernels/stage/adam.hpp"
#include "kernels/stage/epilogue.hpp"

namespace gcn::kernels {

/// A quad's gates are the low bits of a byte of its own, so no two threads share one; or its slopes
/// are a quad. `width` is that of the whole matrix.
template <class Gate>
GCN_DEVICE Gate* gate_at(const Gate* gates, unsigned width, int row, unsigned column) {
  auto* first = reinterpret_cast<std::byte*>(const_cast<Gate*>(gates) + column / kQuad);
  return reinterpret_cast<Gate*>(
      stride_from(first, row, divide_up<unsigned>(width, kQuad) * sizeof(Gate)));
}

/// The rest of an epilogue whose activation has slopes.
GCN_DEVICE_CALL Quad apply_with_slopes(const Epilogue& epilogue, Dropout dropout, Quad quad,
                                       std::uint32_t of_node, int width, int row, int column) {
  const auto slopes_in = [&](const std::uint8_t* gates) {
    return gate_at(reinterpret_cast<const Quad*>(gates), width, row, column);
  };
  if (epilogue.read_gates) return times(quad, load_global(slopes_in(epilogue.read_gates.data)));
  Quad slopes;
  GCN_UNROLL
  for (int i = 0; i < kQuad; ++i) {
    float factor = column + i < width ? 1 : 0;
    if (draws_dropout(epilogue)) factor *= dropout.factor(element_key(of_node, column + i));
    const Activated activated = activate(epilogue.activation, quad.at[i]);
    quad.at[i] = factor * activated.value;
    slopes.at[i] = factor * activated.slope;
  }
  if (epilogue.write_gates) store_global(slopes_in(epilogue.write_gates.data), slopes);
  return quad;
}

/// A thread's quads of one column, from several rows. Working on them together pays for each test
/// of the epilogue's options once, and keeps their loads in flight together.
template <int kCount>
struct QuadBatch {
  Quad quads[kCount];
  int places[kCount];  ///< The rows in the stage's matrices, or kNoRow.
  std::uint32_t node_keys[kCount];
  std::uint32_t gates;  ///< As `read_gates` gives them.
};

/// Four bits for each row, the first row's lowest. This is apart from the epilogue so that the
/// loads can start early.
template <int kCount>
GCN_DEVICE std::uint32_t read_gates(const Epilogue& epilogue, int width, int column,
                                    const int (&places)[kCount]) {
  static_assert(kCount * kQuad <= 32);
  if (!epilogue.read_gates || has_slopes(epilogue.activation)) return 0;
  std::uint32_t gates = 0;
  GCN_UNROLL
  for (int i = 0; i < kCount; ++i) {
    const std::uint32_t bits =
        load_global(gate_at(epilogue.read_gates.data, width, greater(places[i], 0), column));
    gates |= bits << kQuad * i;
  }
  return gates;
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
        quad = apply_with_slopes(epilogue_, dropout_, quad, batch.node_keys[i], width_,
                                 batch.places[i], column_);
      });
    }
    if (epilogue_.read_gates)
      return each([&](Quad& quad, int i) { gate(quad, batch.gates >> kQuad * i); });
    if (epilogue_.activation == Activation::kRelu) each([](Quad& quad, int) { rectify(quad); });
    if (draws_dropout(epilogue_)) each([&](Quad& quad, int i) { drop(quad, batch.node_keys[i]); });
    if (epilogue_.write_gates) each([&](Quad& quad, int i) { write_gates(quad, batch.places[i]); });
  }

 private:
  template <int kCount>
  GCN_DEVICE void blend(QuadBatch<kCount>& batch) const {
    const Blend& blend = epilogue_.blend;
    const auto add = [&](const View& view, float sign) {
      if (!view) return;
      Quad terms[kCount];
      load_quads<false>(view, batch.places, column_, terms);
      GCN_UNROLL
      for (int i = 0; i < kCount; ++i) add_scaled(batch.quads[i], terms[i], sign);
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

  GCN_DEVICE static void rectify(Quad& quad) {
    GCN_UNROLL
    for (float& value : quad.at) value = at_least_zero(value);
  }

  GCN_DEVICE void drop(Quad& quad, std::uint32_t of_node) const {
    const std::uint32_t key = element_key(of_node, column_);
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
    if (place != kNoRow)
      store_global(gate_at(epilogue_.write_gates.data, width_, place, column_), bits);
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
