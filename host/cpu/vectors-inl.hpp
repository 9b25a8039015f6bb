// Covering rows with vectors. Highway includes each -inl file once per instruction set, hence the
// guard that toggles.
#if defined(GCN_CPU_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GCN_CPU_VECTORS_INL
#undef GCN_CPU_VECTORS_INL
#else
#define GCN_CPU_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstring>
#include <type_traits>

#include "kernels/stage/stages.hpp"

HWY_BEFORE_NAMESPACE();
namespace gcn::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Rows of floats, in a tile or in a matrix.
struct FloatRows {
  float* data;
  std::int64_t stride;

  float* operator[](std::int64_t row) const { return data + row * stride; }
};

/// The columns that may be read: padding included where there is any, so that no scalar is left.
inline int readable_width(const View& view) {
  return view.whole_quads ? round_up(view.width, kQuad) : view.width;
}

template <int kCount>
using Count = std::integral_constant<int, kCount>;

/// Covers `width` columns with strips of up to kMost vectors, then with ever shorter vectors, so
/// that no instruction set needs masks or reads past a row. Calls `strip(tag, count, column)`.
template <int kMost, class Strip>
HWY_INLINE void for_each_strip(int width, const Strip& strip) {
  int column = 0;
  const auto take = [&](auto tag, auto count) HWY_ATTR {
    const int columns = static_cast<int>(hn::Lanes(tag)) * count;
    for (; width - column >= columns; column += columns) strip(tag, count, column);
  };
  const hn::ScalableTag<float> full;
  if constexpr (kMost >= 8) take(full, Count<8>());
  if constexpr (kMost >= 4) take(full, Count<4>());
  if constexpr (kMost >= 3) take(full, Count<3>());
  take(full, Count<2>());
  take(full, Count<1>());
  if constexpr (hn::MaxLanes(full) > 8) take(hn::CappedTag<float, 8>(), Count<1>());
  if constexpr (hn::MaxLanes(full) > 4) take(hn::CappedTag<float, 4>(), Count<1>());
  take(hn::CappedTag<float, 1>(), Count<1>());
}

/// A loop of fixed length over the shared arithmetic, which the compiler makes whole vectors.
template <int kLength, class Body>
HWY_INLINE void in_run(const Body& body) {
#pragma omp simd
  for (int i = 0; i < kLength; ++i) body(i);
}

inline constexpr int kLongRun = 16;

/// Covers whole quads with a stretch of long runs and up to two short ones. Calls
/// `stretch(run length, first column, end)`.
template <class Stretch>
HWY_INLINE void for_each_stretch(int width, const Stretch& stretch) {
  const int end = width / kLongRun * kLongRun;
  if (end > 0) stretch(Count<kLongRun>(), 0, end);
  if ((width & 2 * kQuad) != 0) stretch(Count<2 * kQuad>(), end, end + 2 * kQuad);
  if ((width & kQuad) != 0)
    stretch(Count<kQuad>(), width / kQuad * kQuad - kQuad, width / kQuad * kQuad);
}

template <class Body>
HWY_INLINE void for_each_column(int width, const Body& body) {
  for_each_stretch(width, [&]<int kRun>(Count<kRun>, int first, int end) HWY_ATTR {
    for (; first < end; first += kRun) in_run<kRun>([&](int i) HWY_ATTR { body(first + i); });
  });
  for (int column = width / kQuad * kQuad; column < width; ++column) body(column);
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> load_floats(Tag tag, const float* from) {
  return hn::LoadU(tag, from);
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> load_floats(Tag tag, const std::uint16_t* bf16) {
  const auto bits = hn::LoadU(hn::Rebind<std::uint16_t, Tag>(), bf16);
  return hn::BitCast(tag, hn::ShiftLeft<16>(hn::PromoteTo(hn::Rebind<std::uint32_t, Tag>(), bits)));
}

using MaskBytes = std::array<std::uint8_t, 8>;
template <class Tag>
using MaskBits = std::conditional_t<(hn::MaxLanes(Tag()) > 8), std::uint16_t, std::uint8_t>;

template <class Tag>
HWY_INLINE MaskBits<Tag> bits_of(Tag tag, hn::Mask<Tag> mask) {
  MaskBytes bytes = {};
  hn::StoreMaskBits(tag, mask, bytes.data());
  MaskBits<Tag> bits = 0;
  std::memcpy(&bits, bytes.data(), sizeof(bits));
  return bits;
}

}  // namespace gcn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
