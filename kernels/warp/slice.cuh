// Operands of the tensor cores in each precision, and one step of a product with them.
//
// A step is kDepthStep deep. The four lanes of a group share a row of the left operand and a column
// of the right, and each holds four of its values: a slice. Which four does not matter as long as
// both operands agree, so every caller picks those that it can load fastest.
#pragma once

#include "kernels/shapes.hpp"
#include "kernels/warp/lanes.cuh"

namespace gcn::kernels {

template <Math kMath>
struct Slice;

template <>
struct alignas(16) Slice<Math::kTf32> {
  float values[kQuad];

  GCN_DEVICE static Slice of(const Quad& quad) {
    return {{round_to_tf32(quad.at[0]), round_to_tf32(quad.at[1]), round_to_tf32(quad.at[2]),
             round_to_tf32(quad.at[3])}};
  }
};

template <>
struct alignas(8) Slice<Math::kBf16> {
  std::uint32_t pairs[2];

  /// One column of four stored quads.
  GCN_DEVICE static Slice across(const Bf16Quad (&quads)[kQuad], int column) {
    const auto pair = [&](int first) {
      return join_halves(quads[first].pairs[column / 2], quads[first + 1].pairs[column / 2],
                         column % 2);
    };
    return {{pair(0), pair(2)}};
  }
  GCN_DEVICE static Slice of(const Quad& quad) {
    return {{pack_bf16(quad.at[0], quad.at[1]), pack_bf16(quad.at[2], quad.at[3])}};
  }
};

/// A value is its tf32 part plus a rest, which is 2^-11 of it at most.
template <>
struct Slice<Math::kSplit> {
  Slice<Math::kTf32> high;
  Slice<Math::kBf16> rest;
  Slice<Math::kBf16> rough;  ///< The whole value, to multiply the other operand's rest by.

  GCN_DEVICE static Slice of(const Quad& quad) {
    const auto high = Slice<Math::kTf32>::of(quad);
    Quad rest;
    GCN_UNROLL
    for (int i = 0; i < kQuad; ++i) rest.at[i] = quad.at[i] - high.values[i];
    return {high, Slice<Math::kBf16>::of(rest), Slice<Math::kBf16>::of(quad)};
  }
};

// Each adds to a 16 x 8 fragment, laid out as `multiply_tf32` says. `upper` and `lower` are of the
// lane's two rows. The whole warp calls.

GCN_DEVICE void add_step(float (&sums)[4], const Slice<Math::kTf32>& upper,
                         const Slice<Math::kTf32>& lower, const Slice<Math::kTf32>& right) {
  GCN_UNROLL
  for (int i = 0; i < kQuad; i += 2) {
    multiply_tf32(sums,
                  {upper.values[i], lower.values[i], upper.values[i + 1], lower.values[i + 1]},
                  {right.values[i], right.values[i + 1]});
  }
}

GCN_DEVICE void add_step(float (&sums)[4], const Slice<Math::kBf16>& upper,
                         const Slice<Math::kBf16>& lower, const Slice<Math::kBf16>& right) {
  multiply_bf16(sums, {upper.pairs[0], lower.pairs[0], upper.pairs[1], lower.pairs[1]},
                right.pairs);
}

/// The two products with a rest are so small that bf16, at twice the rate, is exact enough for
/// them. Tensor cores truncate their sums, which would bias a long one, so steps are added outside.
GCN_DEVICE void add_step(float (&sums)[4], const Slice<Math::kSplit>& upper,
                         const Slice<Math::kSplit>& lower, const Slice<Math::kSplit>& right) {
  float step[4] = {};
  add_step(step, upper.rest, lower.rest, right.rough);
  add_step(step, upper.rough, lower.rough, right.rest);
  add_step(step, upper.high, lower.high, right.high);
  GCN_UNROLL
  for (int i = 0; i < 4; ++i) sums[i] += step[i];
}

/// Adds each lane's eight bf16 to its own sums. Widening and adding them takes 16 instructions, and
/// multiplying them by an identity matrix takes two. One that is not finite spoils those of the
/// lane's group too.
GCN_DEVICE void add_own_bf16(Quad& first, Quad& second, const std::uint32_t (&pairs)[4]) {
  constexpr std::uint32_t kOne = 0x3f80;
  const int column = lane_index() / 4;
  const std::uint32_t identity = column / 2 == lane_index() % 4 ? kOne << column % 2 * 16 : 0;
  multiply_bf16(first.at, pairs, {identity, 0});
  multiply_bf16(second.at, pairs, {0, identity});
}

}  // namespace gcn::kernels
