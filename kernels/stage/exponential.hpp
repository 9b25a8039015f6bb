// The exponential and its relatives, in plain arithmetic: a library call would keep CPU loops from
// being vectorised.
#pragma once

#include <cstdint>

#include "kernels/stage/view.hpp"

namespace gcn {

struct Exponential {
  float value;
  float less_one;  ///< Accurate near zero too.
};

/// For x <= 0 or NaN. With x = n ln 2 + r, it is 2^n times a Taylor series in r.
GCN_SHARED_CODE Exponential exponential(float x) {
  constexpr float kLowest = -87;         // Below it, the result is not a normal number.
  constexpr float kRounder = 0x1.8p23F;  // Adding it leaves a whole number in the low bits.
  const bool vanishes = x < kLowest;
  x = vanishes ? kLowest : x;
  const float shifted = x * 1.44269504F + kRounder;
  const float n = shifted - kRounder;
  // ln 2 in two parts, the first with few enough bits for an exact product.
  const float r = (x - n * 0.693359375F) + n * 2.12194440e-4F;
  float series = 1.0F / 720 + r * (1.0F / 5040);
  series = 1.0F / 2 + r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * series)));
  series = r + r * r * series;
  const float power =
      vanishes ? 0.0F : bits_as<float>((bits_as<std::uint32_t>(shifted) + 127) << 23);
  return {power + power * series, (power - 1) + power * series};
}

GCN_SHARED_CODE float sigmoid(float x) {
  const float small = exponential(x < 0 ? x : -x).value;
  return (x < 0 ? small : 1.0F) / (1 + small);
}

/// ln(1 + e^x). For y in [0, 1], ln(1 + y) is twice the series of artanh(y / (2 + y)).
GCN_SHARED_CODE float softplus(float x) {
  const float small = exponential(x < 0 ? x : -x).value;
  const float s = small / (2 + small);
  const float q = s * s;
  const float tail = 1.0F / 7 + q * (1.0F / 9 + q * (1.0F / 11 + q * (1.0F / 13)));
  return (x > 0 ? x : 0.0F) + 2 * s * (1 + q * (1.0F / 3 + q * (1.0F / 5 + q * tail)));
}

}  // namespace gcn
