// A caller's matrix for the operations, with surroundings that show any stray read or write.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "gcn/operations.hpp"
#include "kernels/stage/view.hpp"

namespace gcn::test {

/// A matrix inside a larger one full of NaN, one column in if it is to be unaligned. Its values are
/// rounded to `Value`.
template <NodeValue Value = float>
class Embedded {
 public:
  Embedded(const Device& device, const Matrix& values, bool unaligned = false)
      : shape_(values),
        stride_(values.columns + kMargin),
        offset_(unaligned ? 1 : 0),
        memory_(device, surround()) {}

  Value* data() const { return reinterpret_cast<Value*>(memory_.data()) + offset_; }
  Rows<const Value> in() const { return {data(), stride_}; }
  Rows<Value> out() const { return {data(), stride_}; }

  /// Also checks that the surroundings are untouched.
  Matrix read() const {
    std::vector<Value> whole = blank();
    std::memcpy(whole.data(), memory_.to_host().values.data(), whole.size() * sizeof(Value));
    Matrix inner = shape_;
    for (int row = 0; row < inner.rows; ++row) {
      const auto part = std::span(whole).subspan(row * stride_ + offset_, inner.columns);
      std::ranges::transform(part, inner.row(row).begin(), widened);
      std::ranges::fill(part, rounded(NAN));
    }
    EXPECT_TRUE(std::ranges::all_of(whole, [](Value value) { return std::isnan(widened(value)); }));
    return inner;
  }

 private:
  static constexpr int kMargin = 16 / sizeof(Value);

  static Value rounded(float value) {
    if constexpr (std::same_as<Value, Bf16>) {
      return {to_bf16(value)};
    } else {
      return value;
    }
  }
  static float widened(Value value) {
    if constexpr (std::same_as<Value, Bf16>) {
      return from_bf16(value.bits);
    } else {
      return value;
    }
  }

  /// It fills a whole number of floats, and is never empty.
  std::vector<Value> blank() const {
    return std::vector<Value>((shape_.rows * stride_ / kMargin + 1) * kMargin, rounded(NAN));
  }

  /// The larger matrix's bytes, in the floats that a DeviceMatrix takes.
  Matrix surround() const {
    std::vector<Value> whole = blank();
    for (int row = 0; row < shape_.rows; ++row)
      std::ranges::transform(shape_.row(row), &whole[row * stride_ + offset_], rounded);
    const std::size_t bytes = whole.size() * sizeof(Value);
    Matrix floats = Matrix::zeros(1, static_cast<std::int64_t>(bytes / sizeof(float)));
    std::memcpy(floats.values.data(), whole.data(), bytes);
    return floats;
  }

  Matrix shape_;
  std::int64_t stride_;
  int offset_;
  DeviceMatrix memory_;
};

}  // namespace gcn::test
