// Element-wise work on a row, as plain loops over the shared arithmetic that the compiler
// vectorises for each instruction set.
#if defined(GCN_CPU_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GCN_CPU_ROWS_INL
#undef GCN_CPU_ROWS_INL
#else
#define GCN_CPU_ROWS_INL
#endif

#include "host/cpu/items.hpp"
#include "host/cpu/vectors-inl.hpp"
#include "kernels/stage/adam.hpp"
#include "kernels/stage/epilogue.hpp"

HWY_BEFORE_NAMESPACE();
namespace gcn::cpu::HWY_NAMESPACE {

template <int kLength, class Body>
HWY_INLINE void take_runs(int& first, int width, const Body& body) {
  for (; first + kLength <= width; first += kLength) {
#pragma omp simd
    for (int i = 0; i < kLength; ++i) body(first + i);
  }
}

/// In runs of fixed lengths, which become whole vectors even in a short row.
template <class Body>
HWY_INLINE void for_each_column(int width, const Body& body) {
  int first = 0;
  take_runs<16>(first, width, body);
  take_runs<kQuad>(first, width, body);
  for (; first < width; ++first) body(first);
}

/// Loops over whole quads need the columns past the width to be zero.
HWY_INLINE void zero_padding(float* row, int width) {
  for (int column = width; column % kQuad != 0; ++column) row[column] = 0;
}

HWY_INLINE void load_row(const View& view, std::int64_t row, int first, int width, float* out) {
  if (view.storage == Storage::kBf16) {
    const std::uint16_t* from = view.row<std::uint16_t>(row) + first;
    for_each_column(width, [&](int column) HWY_ATTR { out[column] = from_bf16(from[column]); });
  } else {
    const float* from = view.row<float>(row) + first;
    for_each_column(width, [&](int column) HWY_ATTR { out[column] = from[column]; });
  }
  zero_padding(out, width);
}

/// Some rows and columns of a matrix as floats: in place if they are floats, else in `spare`.
inline FloatRows as_floats(const View& view, std::int64_t first_row, int rows, int first_column,
                           int width, float* spare) {
  if (view.storage == Storage::kFp32)
    return {view.row<float>(first_row) + first_column, view.stride};
  const FloatRows copy{spare, tile_pitch(width)};
  for (int row = 0; row < rows; ++row)
    load_row(view, first_row + row, first_column, width, copy[row]);
  return copy;
}

HWY_INLINE void store_row(const View& view, std::int64_t row, const float* values, float scale) {
  const int width = readable_width(view);
  if (view.storage == Storage::kBf16) {
    std::uint16_t* out = view.row<std::uint16_t>(row);
    for_each_column(width,
                    [&](int column) HWY_ATTR { out[column] = to_bf16(values[column] * scale); });
  } else {
    float* out = view.row<float>(row);
    for_each_column(width, [&](int column) HWY_ATTR { out[column] = values[column] * scale; });
  }
}

/// Bit j of a row's byte q is the gate of column j * quads + q, so that both run contiguously.
HWY_INLINE void write_gates(const float* values, int quads, std::uint8_t* gates) {
  for_each_column(quads, [&](int q) HWY_ATTR {
    int bits = 0;
#pragma GCC unroll 4
    for (int j = 0; j < kQuad; ++j) bits |= opens_gate(values[j * quads + q]) ? 1 << j : 0;
    gates[q] = bits;
  });
}

HWY_INLINE void pass_gates(const std::uint8_t* gates, int quads, float factor, float* values) {
  for_each_column(quads, [&](int q) HWY_ATTR {
#pragma GCC unroll 4
    for (int j = 0; j < kQuad; ++j) {
      values[j * quads + q] *= (gates[q] & 1 << j) != 0 ? factor : 0.0F;
    }
  });
}

HWY_INLINE void add_row(const View& view, std::int64_t row, float sign, float* values) {
  if (!view) return;
  if (view.storage == Storage::kBf16) {
    const std::uint16_t* from = view.row<std::uint16_t>(row);
    for_each_column(readable_width(view),
                    [&](int column) HWY_ATTR { values[column] += sign * from_bf16(from[column]); });
  } else {
    const float* from = view.row<float>(row);
    for_each_column(readable_width(view),
                    [&](int column) HWY_ATTR { values[column] += sign * from[column]; });
  }
}

template <Activation kActivation>
HWY_INLINE void activate_row(const Epilogue& epilogue, const Dropout dropout, std::int32_t node,
                             int width, float* values, float* slopes) {
  const bool drops = draws_dropout(epilogue);
  const std::uint32_t of_node = node_key(node);
  for_each_column(round_up(width, kQuad), [&](int column) HWY_ATTR {
    const float drawn = dropout.factor(element_key(of_node, column));
    const float factor = column < width ? (drops ? drawn : 1.0F) : 0.0F;
    const Activated activated = activate(kActivation, values[column]);
    slopes[column] = factor * activated.slope;
    values[column] = factor * activated.value;
  });
}

inline void apply_with_slopes(const Epilogue& epilogue, const Dropout dropout, std::int64_t row,
                              std::int32_t node, int width, float* values, float* spare) {
  const std::int64_t first = row * round_up(width, kQuad);
  if (epilogue.read_gates) {
    const float* slopes = reinterpret_cast<const float*>(epilogue.read_gates.data) + first;
    for_each_column(round_up(width, kQuad),
                    [&](int column) HWY_ATTR { values[column] *= slopes[column]; });
    return;
  }
  float* slopes =
      epilogue.write_gates ? reinterpret_cast<float*>(epilogue.write_gates.data) + first : spare;
  switch (epilogue.activation) {
    case Activation::kLeakyRelu:
      return activate_row<Activation::kLeakyRelu>(epilogue, dropout, node, width, values, slopes);
    case Activation::kElu:
      return activate_row<Activation::kElu>(epilogue, dropout, node, width, values, slopes);
    case Activation::kTanh:
      return activate_row<Activation::kTanh>(epilogue, dropout, node, width, values, slopes);
    default:
      return activate_row<Activation::kSigmoid>(epilogue, dropout, node, width, values, slopes);
  }
}

/// `row` locates the gates and what is blended in; `node` chooses what is dropped.
HWY_INLINE void apply_epilogue(const Epilogue& epilogue, const Dropout dropout, std::int64_t row,
                               std::int32_t node, int width, float* values, float* spare) {
  const int quads = divide_up(width, kQuad);
  if (const Blend& blend = epilogue.blend) {
    for_each_column(quads * kQuad, [&](int column) HWY_ATTR { values[column] *= blend.own; });
    add_row(blend.plus, row, 1, values);
    add_row(blend.minus, row, -1, values);
  }
  if (epilogue.gain) {
    const float* gains = epilogue.gain.row<float>(0);
    for_each_column(quads * kQuad, [&](int column) HWY_ATTR { values[column] *= gains[column]; });
  }
  add_row(epilogue.bias, 0, 1, values);
  if (has_slopes(epilogue.activation))
    return apply_with_slopes(epilogue, dropout, row, node, width, values, spare);
  if (epilogue.activation == Activation::kRelu && !epilogue.read_gates) {
    for_each_column(quads * kQuad,
                    [&](int column) HWY_ATTR { values[column] = relu(values[column]); });
  }
  if (draws_dropout(epilogue)) {
    const std::uint32_t of_node = node_key(node);
    for_each_column(quads * kQuad, [&](int column) HWY_ATTR {
      values[column] *= dropout.factor(element_key(of_node, column));
    });
  }
  if (epilogue.read_gates) {
    pass_gates(&epilogue.read_gates[row * quads], quads, open_gate_factor(epilogue, dropout),
               values);
  }
  if (epilogue.write_gates) write_gates(values, quads, &epilogue.write_gates[row * quads]);
}

/// One thread's vector lanes as the team of a row stage. Its callers are compiled for no particular
/// instruction set, so it cannot force its own inlining.
struct RowTeam {
  static bool leads() { return true; }

  template <class Body>
  static void each(int count, const Body& body) {
    for_each_column(count, body);
  }

  template <class Term>
  static auto sum(int count, const Term& term) {
    decltype(term(0)) total = 0;
#pragma omp simd reduction(+ : total)
    for (int i = 0; i < count; ++i) total += term(i);
    return total;
  }

  template <class A, class B, class Advance, class Finish>
  static void fold(int count, int rows, A a_at_first, B b_at_first, const Advance& advance,
                   const Finish& finish) {
    constexpr int kRun = 256;
    A a[kRun];
    B b[kRun];
    for (int first = 0; first < count; first += kRun) {
      const int run = lesser(kRun, count - first);
      std::fill_n(a, run, a_at_first);
      std::fill_n(b, run, b_at_first);
      for (int row = 0; row < rows; ++row) {
        for_each_column(run, [&](int i) HWY_ATTR { advance(a[i], b[i], row, first + i); });
      }
      for_each_column(run, [&](int i) HWY_ATTR { finish(a[i], b[i], first + i); });
    }
  }
};

HWY_INLINE void apply_adam(const Adam& adam, const AdamStep step, std::int64_t row, int first,
                           int width, const float* gradient) {
  float* weights = adam.weights.row<float>(row) + first;
  float* first_moments = adam.first_moments.row<float>(row) + first;
  float* second_moments = adam.second_moments.row<float>(row) + first;
  if (step.saves_best)
    load_row(adam.weights, row, first, width, adam.best_weights.row<float>(row) + first);
  for_each_column(width, [&](int column) HWY_ATTR {
    adam_update(step, gradient[column], weights[column], first_moments[column],
                second_moments[column]);
  });
}

}  // namespace gcn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
