// The tensor cores' twins against NVIDIA's own account of which lane holds which element. The
// twins and our kernels could otherwise share a mistake.
#include <gtest/gtest.h>

#ifdef GCN_HAS_CUTLASS

#include <cute/atom/mma_traits_sm80.hpp>

#include "kernels/instruction/instructions.cuh"
#include "tests/support/problems.hpp"

namespace gcn::kernels {
namespace {

/// CuTe's layouts take a lane and one of its values to a place in a column-major matrix: a is
/// m x k, b is n x k, and c is m x n.
struct Operands {
  const float* a;
  const float* b;
  float* c;
};

template <class Layout>
int place_of(int value) {
  return Layout{}(thread_index(), value);
}

/// A register holds one tf32 value, or two of bf16 with the first in its low half.
template <class Layout, std::size_t kCount>
void load_fragment(const float* matrix, float (&registers)[kCount]) {
  static_assert(cute::size<1>(Layout{}) == kCount);
  for (std::size_t i = 0; i < kCount; ++i) registers[i] = matrix[place_of<Layout>(i)];
}
template <class Layout, std::size_t kCount>
void load_fragment(const float* matrix, std::uint32_t (&registers)[kCount]) {
  float values[2 * kCount];
  load_fragment<Layout>(matrix, values);
  for (std::size_t i = 0; i < kCount; ++i)
    registers[i] = pack_bf16(values[2 * i], values[2 * i + 1]);
}

template <class Traits, class Register, auto kMultiply>
void product_kernel(Operands operands) {
  if (thread_index() >= kWarpLanes) return;
  Register a[4];
  Register b[2];
  float c[4];
  load_fragment<typename Traits::ALayout>(operands.a, a);
  load_fragment<typename Traits::BLayout>(operands.b, b);
  load_fragment<typename Traits::CLayout>(operands.c, c);
  kMultiply(c, a, b);
  for (int i = 0; i < 4; ++i) operands.c[place_of<typename Traits::CLayout>(i)] = c[i];
}

/// They are so small that both precisions hold them, and their products' sums, exactly.
std::vector<float> whole_numbers(int count, std::uint64_t seed) {
  std::vector<float> values = test::random_matrix(1, count, seed).values;
  for (float& value : values) value = std::round(40 * value);
  return values;
}

template <class Instruction, class Register, auto kMultiply>
void expect_the_product() {
  using Traits = cute::MMA_Traits<Instruction>;
  constexpr int kRows = cute::size<0>(typename Traits::Shape_MNK{});
  constexpr int kColumns = cute::size<1>(typename Traits::Shape_MNK{});
  constexpr int kDepth = cute::size<2>(typename Traits::Shape_MNK{});
  const std::vector<float> a = whole_numbers(kRows * kDepth, 1);
  const std::vector<float> b = whole_numbers(kColumns * kDepth, 2);
  std::vector<float> c = whole_numbers(kRows * kColumns, 3);
  std::vector<float> expected = c;
  for (int i = 0; i < kRows * kColumns; ++i) {
    for (int k = 0; k < kDepth; ++k)
      expected[i] += a[i % kRows + k * kRows] * b[i / kRows + k * kColumns];
  }

  cuda::runtime::select(simt::kHopper);
  const simt::DirectLaunches direct_launches;
  launch({1, 0}, product_kernel<Traits, Register, kMultiply>,
         Operands{a.data(), b.data(), c.data()});
  EXPECT_EQ(c, expected);
}

TEST(FragmentLayouts, OfTf32MatchCutlass) {
  expect_the_product<cute::SM80_16x8x8_F32TF32TF32F32_TN, float, multiply_tf32>();
}

TEST(FragmentLayouts, OfBf16MatchCutlass) {
  expect_the_product<cute::SM80_16x8x16_F32BF16BF16F32_TN, std::uint32_t, multiply_bf16>();
}

}  // namespace
}  // namespace gcn::kernels

#else

TEST(FragmentLayouts, MatchCutlass) {
  GTEST_SKIP() << "needs a CUDA toolkit, and CUTLASS's headers in GCN_CUTLASS_DIR";
}

#endif
