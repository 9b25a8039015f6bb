// Moving rows between matrices and tiles, and a row stage's team.
#if defined(GCN_CPU_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GCN_CPU_ROWS_INL
#undef GCN_CPU_ROWS_INL
#else
#define GCN_CPU_ROWS_INL
#endif

#include <algorithm>

#include "host/cpu/items.hpp"
#include "host/cpu/vectors-inl.hpp"
#include "kernels/stage/adam.hpp"

HWY_BEFORE_NAMESPACE();
namespace gcn::cpu::HWY_NAMESPACE {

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

HWY_INLINE void store_row(const View& view, std::int64_t row, const float* values) {
  const int width = readable_width(view);
  if (view.storage == Storage::kBf16) {
    std::uint16_t* out = view.row<std::uint16_t>(row);
    for_each_column(width, [&](int column) HWY_ATTR { out[column] = to_bf16(values[column]); });
  } else {
    float* out = view.row<float>(row);
    for_each_column(width, [&](int column) HWY_ATTR { out[column] = values[column]; });
  }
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
    using Number = decltype(term(0));
    return reduce(count, Number{0}, term, [](Number a, Number b) { return a + b; });
  }

  template <class Term>
  static float largest(int count, const Term& term) {
    return reduce(count, -INFINITY, term, [](float a, float b) { return greater(a, b); });
  }

  template <class Number, class Term, class Join>
  static Number reduce(int count, Number none, const Term& term, const Join& join) {
    Number total = none;
    for_each_stretch(count, [&]<int kRun>(Count<kRun>, int first, int end) HWY_ATTR {
      HWY_ALIGN Number lanes[kRun];
      in_run<kRun>([&](int i) HWY_ATTR { lanes[i] = term(first + i); });
      while ((first += kRun) < end)
        in_run<kRun>([&](int i) HWY_ATTR { lanes[i] = join(lanes[i], term(first + i)); });
      if constexpr (kRun > 8)
        in_run<8>([&](int i) HWY_ATTR { lanes[i] = join(lanes[i], lanes[i + 8]); });
      if constexpr (kRun > 4)
        in_run<4>([&](int i) HWY_ATTR { lanes[i] = join(lanes[i], lanes[i + 4]); });
      total = join(total, join(join(lanes[0], lanes[2]), join(lanes[1], lanes[3])));
    });
    for (int i = count / kQuad * kQuad; i < count; ++i) total = join(total, term(i));
    return total;
  }

  template <class A, class B, class Advance, class Finish>
  static void fold(int count, int rows, A a_at_first, B b_at_first, const Advance& advance,
                   const Finish& finish) {
    constexpr int kRun = 256;
    HWY_ALIGN A a[kRun];
    HWY_ALIGN B b[kRun];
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
