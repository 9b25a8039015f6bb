// A warp as the team of a row stage. Lanes take turns at the elements, so their accesses coalesce.
#pragma once

#include <cstdint>

#include "kernels/instruction/instructions.cuh"

namespace gcn::kernels {

/// All 32 lanes make the same calls.
class RowTeam {
 public:
  GCN_DEVICE bool leads() const { return lane_ == 0; }

  template <class Body>
  GCN_DEVICE void each(int count, const Body& body) const {
    for (int i = lane_; i < count; i += kWarpLanes) body(i);
  }

  template <class Term>
  GCN_DEVICE auto sum(int count, const Term& term) const {
    decltype(term(0)) total = 0;
    each(count, [&](int i) { total += term(i); });
    GCN_UNROLL
    for (int mask = kWarpLanes / 2; mask > 0; mask /= 2) total += exchanged(total, mask);
    return total;
  }

  template <class A, class B, class Advance, class Finish>
  GCN_DEVICE void fold(int count, int rows, A a_at_first, B b_at_first, const Advance& advance,
                       const Finish& finish) const {
    each(count, [&](int i) {
      A a = a_at_first;
      B b = b_at_first;
      for (int row = 0; row < rows; ++row) advance(a, b, row, i);
      finish(a, b, i);
    });
  }

 private:
  struct Halves {
    float low;
    float high;
  };

  GCN_DEVICE static float exchanged(float value, int mask) { return shuffle_xor(value, mask); }
  GCN_DEVICE static double exchanged(double value, int mask) {
    const auto halves = bits_as<Halves>(value);
    return bits_as<double>(Halves{shuffle_xor(halves.low, mask), shuffle_xor(halves.high, mask)});
  }

  int lane_ = thread_index() % kWarpLanes;
};

}  // namespace gcn::kernels
