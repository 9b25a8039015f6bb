// How a stage refers to memory. The planner fills in buffer numbers; binding fills in addresses.
#pragma once

#include <cstdint>
#include <cstring>

#include "kernels/stage/portable.hpp"

namespace gcn {

inline constexpr std::int32_t kNoBuffer = -1;

/// A flat array. If absent, `buffer` is kNoBuffer and `data` stays null.
template <class T>
struct Ref {
  T* data = nullptr;
  std::int32_t buffer = kNoBuffer;

  GCN_SHARED_CODE explicit operator bool() const { return buffer != kNoBuffer; }
  GCN_SHARED_CODE T& operator[](std::int64_t index) const { return data[index]; }
};

enum class Storage : std::uint8_t { kFp32, kBf16 };

GCN_SHARED_CODE constexpr int element_bytes(Storage storage) {
  return storage == Storage::kBf16 ? 2 : 4;
}

/// A row-major matrix, whose stage knows the row count.
struct View {
  void* data = nullptr;
  std::int64_t stride = 0;  ///< In elements.
  std::int32_t buffer = kNoBuffer;
  std::int32_t width = 0;
  Storage storage = Storage::kFp32;
  /// Every row is aligned quads, the last padded with zeros. Only a caller's matrix may not be.
  bool whole_quads = true;
  std::int64_t first_row = 0;  ///< In a buffer of floats. Binding adds that to `data`.

  GCN_SHARED_CODE explicit operator bool() const { return buffer != kNoBuffer; }
  template <class T>
  GCN_SHARED_CODE T* row(std::int64_t index) const {
    return static_cast<T*>(data) + index * stride;
  }
};

inline constexpr int kQuad = 4;

/// Four neighbouring columns: the unit of every load, store and epilogue.
struct alignas(16) Quad {
  float at[kQuad];
};

struct alignas(8) Bf16Quad {
  std::uint32_t pairs[2];
};

template <class To, class From>
GCN_SHARED_CODE To bits_as(From from) {
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

GCN_SHARED_CODE float from_bf16(std::uint32_t bits) { return bits_as<float>(bits << 16); }

/// Rounds to nearest even.
GCN_SHARED_CODE std::uint16_t to_bf16(float value) {
  const auto bits = bits_as<std::uint32_t>(value);
  const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
  return is_nan ? 0x7fc0U : (bits + 0x7fffU + ((bits >> 16) & 1U)) >> 16;
}

GCN_SHARED_CODE std::uint32_t to_bf16_pair(float first, float second) {
  return to_bf16(first) | std::uint32_t{to_bf16(second)} << 16;
}

GCN_SHARED_CODE Quad widen(Bf16Quad packed) {
  return {{from_bf16(packed.pairs[0]), from_bf16(packed.pairs[0] >> 16), from_bf16(packed.pairs[1]),
           from_bf16(packed.pairs[1] >> 16)}};
}

GCN_SHARED_CODE Quad as_floats(const Quad& quad) { return quad; }
GCN_SHARED_CODE Quad as_floats(const Bf16Quad& quad) { return widen(quad); }

GCN_SHARED_CODE Quad& quad_at(float* address) { return *reinterpret_cast<Quad*>(address); }

/// Reads a quad of a matrix that is not `whole_quads`; columns past the width are zero.
GCN_SHARED_CODE Quad load_ragged_quad(const View& view, std::int64_t row, int column) {
  Quad quad;
  if (view.storage == Storage::kBf16) {
    const std::uint16_t* bits = view.row<std::uint16_t>(row) + column;
    for (int i = 0; i < kQuad; ++i) quad.at[i] = from_bf16(i < view.width - column ? bits[i] : 0);
    return quad;
  }
  const float* values = view.row<float>(row) + column;
  for (int i = 0; i < kQuad; ++i) quad.at[i] = i < view.width - column ? values[i] : 0.0F;
  return quad;
}

GCN_SHARED_CODE void store_ragged_quad(const View& view, std::int64_t row, int column, Quad quad) {
  for (int i = 0; i < kQuad; ++i) {
    if (column + i >= view.width) continue;
    if (view.storage == Storage::kBf16) {
      view.row<std::uint16_t>(row)[column + i] = to_bf16(quad.at[i]);
    } else {
      view.row<float>(row)[column + i] = quad.at[i];
    }
  }
}

GCN_SHARED_CODE void store_quad(const View& view, std::int64_t row, int column, Quad quad) {
  if (!view.whole_quads) {
    store_ragged_quad(view, row, column, quad);
  } else if (view.storage == Storage::kBf16) {
    *reinterpret_cast<Bf16Quad*>(view.row<std::uint16_t>(row) + column) = {
        {to_bf16_pair(quad.at[0], quad.at[1]), to_bf16_pair(quad.at[2], quad.at[3])}};
  } else {
    quad_at(view.row<float>(row) + column) = quad;
  }
}

}  // namespace gcn
