// What the warp-wide instructions compute.
#include "kernels/instruction/instructions.cuh"
#include "tests/simt/scheduler.hpp"

namespace gcn::simt {
namespace {

double tf32_bits_of(float value) {
  return std::isnan(value) ? value : bits_as<float>(bits_as<std::uint32_t>(value) & ~0x1fffU);
}

/// Tensor cores truncate their sums.
float toward_zero(double value) {
  const auto nearest = static_cast<float>(value);
  return std::abs(nearest) > std::abs(value) ? std::nextafter(nearest, 0.0F) : nearest;
}

/// `element(word, part)` is one of the kParts depths that an operand's register holds.
template <class Word, int kParts, class Element>
void multiply(const Lanes& lanes, const Element& element) {
  double a[16][8 * kParts];
  double b[8][8 * kParts];
  for (int lane = 0; lane < kernels::kWarpLanes; ++lane) {
    const auto& mine = *static_cast<MultiplyOperands*>(lanes[lane]);
    for (int part = 0; part < kParts; ++part) {
      const auto depth = [&](int half) { return (lane % 4 + 4 * half) * kParts + part; };
      for (int i = 0; i < 4; ++i)
        a[lane / 4 + 8 * (i % 2)][depth(i / 2)] =
            element(static_cast<const Word*>(mine.a)[i], part);
      for (int i = 0; i < 2; ++i)
        b[lane / 4][depth(i)] = element(static_cast<const Word*>(mine.b)[i], part);
    }
  }
  for (int lane = 0; lane < kernels::kWarpLanes; ++lane) {
    float* c = static_cast<MultiplyOperands*>(lanes[lane])->c;
    for (int i = 0; i < 4; ++i) {
      const double* row = a[lane / 4 + 8 * (i / 2)];
      const double* column = b[2 * (lane % 4) + i % 2];
      double sum = c[i];
      for (int k = 0; k < 8 * kParts; ++k) sum += row[k] * column[k];
      c[i] = toward_zero(sum);
    }
  }
}

}  // namespace

void require(bool holds, const char* otherwise) {
  if (!holds) fail(otherwise);
}

void require_alignment(const void* address, std::size_t bytes) {
  if (reinterpret_cast<std::uintptr_t>(address) % bytes != 0) fail("a misaligned address");
}

void resolve_nothing(const Lanes& /*lanes*/) {}

void resolve_shuffle(const Lanes& lanes) {
  for (void* lane : lanes) {
    auto& mine = *static_cast<ShuffleOperands*>(lane);
    mine.result = static_cast<ShuffleOperands*>(lanes[mine.source])->value;
  }
}

void resolve_multiply_tf32(const Lanes& lanes) {
  multiply<float, 1>(lanes, [](float value, int /*part*/) { return tf32_bits_of(value); });
}

void resolve_multiply_bf16(const Lanes& lanes) {
  multiply<std::uint32_t, 2>(
      lanes, [](std::uint32_t pair, int part) { return from_bf16(pair >> 16 * part); });
}

}  // namespace gcn::simt
