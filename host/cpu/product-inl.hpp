// Dense products on a tile, which skip the zeros that ReLU and dropout leave where that pays.
#if defined(GCN_CPU_PRODUCT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GCN_CPU_PRODUCT_INL
#undef GCN_CPU_PRODUCT_INL
#else
#define GCN_CPU_PRODUCT_INL
#endif

#include <bit>

#include "host/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gcn::cpu::HWY_NAMESPACE {

/// out (+)= left * right, where left may be stored either way round.
struct ProductJob {
  const float* left;
  std::int64_t left_row_step;
  std::int64_t left_depth_step;
  FloatRows right;
  FloatRows out;
  int rows;
  int depth;
  int width;
  bool accumulates;
};

/// The part of a product that is at most `most` deep from `first` on.
inline ProductJob layer_of(ProductJob job, int first, int most) {
  job.left += first * job.left_depth_step;
  job.right.data = job.right[first];
  job.depth = lesser(most, job.depth - first);
  job.accumulates |= first > 0;
  return job;
}

/// Rows that lie far apart would compete for a few sets of the cache.
template <int kColumns>
HWY_INLINE FloatRows packed_into(float* packed, const FloatRows& rows, int count) {
  for (int k = 0; k < count; ++k) {
    in_run<kColumns>([to = packed + k * kColumns, from = rows[k]](int i)
                         HWY_ATTR { to[i] = from[i]; });
  }
  return {packed, kColumns};
}

inline constexpr int kProductRows = 6;

/// kProductRows x kCount vectors of the result, held in registers over the whole depth.
template <class Tag, int kCount>
HWY_INLINE void multiply_block(const ProductJob& job, int first_row) {
  constexpr int kLanes = hn::MaxLanes(Tag());
  const Tag tag;
  const int rows = lesser(kProductRows, job.rows - first_row);
  const float* left[kProductRows];
  hn::Vec<Tag> sums[kProductRows][kCount];
#pragma GCC unroll 8
  for (int r = 0; r < kProductRows; ++r) {
    // Rows past the end repeat the last one and are not stored.
    left[r] = job.left + (first_row + lesser(r, rows - 1)) * job.left_row_step;
    for (auto& sum : sums[r]) sum = hn::Zero(tag);
  }

  // A narrow product of long rows waits for memory, so it asks for what the next tile will read.
  constexpr int kLongRow = 128;
  const std::int64_t stride = greater(job.left_row_step, job.left_depth_step);
  const bool prefetches = kCount <= 2 && stride >= kLongRow;
  for (std::int64_t k = 0, at = 0; k < job.depth; ++k, at += job.left_depth_step) {
    if (prefetches) {
      const std::int64_t row = job.left_depth_step == 1 ? k % kProductRows : 0;
      __builtin_prefetch(left[0] + at + (kTileRows + row) * stride, 0, 2);
    }
    hn::Vec<Tag> right[kCount];
#pragma GCC unroll 8
    for (int i = 0; i < kCount; ++i) {
      right[i] = hn::LoadU(tag, job.right[k] + i * kLanes);
    }
#pragma GCC unroll 8
    for (int r = 0; r < kProductRows; ++r) {
      const auto factor = hn::Set(tag, left[r][at]);
#pragma GCC unroll 8
      for (int i = 0; i < kCount; ++i) sums[r][i] = hn::MulAdd(factor, right[i], sums[r][i]);
    }
  }
#pragma GCC unroll 8
  for (int r = 0; r < kProductRows; ++r) {
    if (r >= rows) break;
#pragma GCC unroll 8
    for (int i = 0; i < kCount; ++i) {
      float* out = job.out[first_row + r] + i * kLanes;
      hn::StoreU(job.accumulates ? hn::Add(sums[r][i], hn::LoadU(tag, out)) : sums[r][i], tag, out);
    }
  }
}

/// A strip this deep fits the first-level cache, and keeps each chain of additions short.
inline constexpr int kProductDepth = 128;

template <class Tag, int kCount>
HWY_NOINLINE void multiply_strip(ProductJob job, int column) {
  constexpr int kColumns = kCount * hn::MaxLanes(Tag());
  job.right.data += column;
  job.out.data += column;
  HWY_ALIGN float packed[kProductDepth * kColumns];
  if (job.right.stride > 2 * kColumns && job.rows > 2 * kProductRows) {
    job.right = packed_into<kColumns>(packed, job.right, job.depth);
  }
  for (int row = 0; row < job.rows; row += kProductRows) multiply_block<Tag, kCount>(job, row);
}

inline void multiply_all(const ProductJob& whole) {
  // Six rows of four vectors fill 32 registers; of two, 16.
  constexpr int kVectors = HWY_ARCH_X86 && HWY_MAX_BYTES < 64 ? 2 : 4;
  for (int first = 0; first < whole.depth; first += kProductDepth) {
    const ProductJob job = layer_of(whole, first, kProductDepth);
    for_each_strip<kVectors>(job.width, [&]<class Tag, int kCount>(Tag, Count<kCount>, int column)
                                            HWY_ATTR { multiply_strip<Tag, kCount>(job, column); });
  }
}

// Skipping zeros goes a row at a time, so it takes eight vectors to hide the additions' latency.
inline constexpr int kSkippingVectors = 8;
inline constexpr int kSkippingColumns = kSkippingVectors * hn::MaxLanes(hn::ScalableTag<float>());
inline constexpr int kMaskDepth = 64;
inline constexpr int kMaskedRows = 256;

/// Bit k of a row's mask says that its k-th factor is not zero. The job is at most kMaskDepth deep.
inline void find_nonzeros(const ProductJob& job, std::uint64_t* masks) {
  if (job.left_depth_step == 1) {
    const hn::ScalableTag<float> tag;
    constexpr int kLanes = hn::MaxLanes(tag);
    for (int row = 0; row < job.rows; ++row) {
      const float* values = job.left + row * job.left_row_step;
      std::uint64_t mask = 0;
      int k = 0;
      for (; k + kLanes <= job.depth; k += kLanes) {
        mask |=
            std::uint64_t{bits_of(tag, hn::Not(hn::Eq(hn::LoadU(tag, values + k), hn::Zero(tag))))}
            << k;
      }
      for (; k < job.depth; ++k) mask |= std::uint64_t{values[k] != 0} << k;
      masks[row] = mask;
    }
    return;
  }
  constexpr int kHalf = kMaskDepth / 2;
  std::uint32_t halves[2][kMaskedRows] = {};
  for (int k = 0; k < job.depth; ++k) {
    for_each_column(job.rows, [values = job.left + k * job.left_depth_step,
                               half = halves[k / kHalf], bit = 1U << k % kHalf](int row)
                                  HWY_ATTR { half[row] |= values[row] != 0 ? bit : 0; });
  }
  for (int row = 0; row < job.rows; ++row)
    masks[row] = std::uint64_t{halves[1][row]} << kHalf | halves[0][row];
}

HWY_NOINLINE inline void multiply_nonzeros(ProductJob job, const std::uint64_t* masks, int column) {
  const hn::ScalableTag<float> tag;
  constexpr int kLanes = kSkippingColumns / kSkippingVectors;
  HWY_ALIGN float packed[kMaskDepth * kSkippingColumns];
  packed_into<kSkippingColumns>(packed, {job.right.data + column, job.right.stride}, job.depth);
  for (int row = 0; row < job.rows; ++row) {
    const float* left = job.left + row * job.left_row_step;
    float* out = job.out[row] + column;
    hn::Vec<decltype(tag)> sums[kSkippingVectors];
    for (auto& sum : sums) sum = hn::Zero(tag);
    for (std::uint64_t mask = masks[row]; mask != 0; mask &= mask - 1) {
      const std::int64_t k = std::countr_zero(mask);
      const auto factor = hn::Set(tag, left[k * job.left_depth_step]);
      const float* right = packed + k * kSkippingColumns;
#pragma GCC unroll 8
      for (int i = 0; i < kSkippingVectors; ++i)
        sums[i] = hn::MulAdd(factor, hn::Load(tag, right + i * kLanes), sums[i]);
    }
#pragma GCC unroll 8
    for (int i = 0; i < kSkippingVectors; ++i) {
      hn::StoreU(job.accumulates ? hn::Add(sums[i], hn::LoadU(tag, out + i * kLanes)) : sums[i],
                 tag, out + i * kLanes);
    }
  }
}

/// By a sample of the left factors. A factor that is not skipped costs about twice as much.
inline bool skipping_pays(const ProductJob& whole) {
  constexpr int kSampledRows = 16;
  constexpr int kLeastDepth = 32;
  constexpr double kMostNonzeros = 0.4;
  if (whole.width < kSkippingColumns || whole.rows < kSampledRows || whole.rows > kMaskedRows ||
      whole.depth < kLeastDepth)
    return false;
  ProductJob sample = layer_of(whole, 0, kMaskDepth);
  sample.rows = kSampledRows;
  std::uint64_t masks[kSampledRows];
  find_nonzeros(sample, masks);
  int nonzeros = 0;
  for (const std::uint64_t mask : masks) nonzeros += std::popcount(mask);
  return nonzeros < kMostNonzeros * kSampledRows * sample.depth;
}

inline void multiply(const ProductJob& whole) {
  const int skipping = skipping_pays(whole) ? whole.width / kSkippingColumns * kSkippingColumns : 0;
  for (int first = 0; skipping > 0 && first < whole.depth; first += kMaskDepth) {
    const ProductJob job = layer_of(whole, first, kMaskDepth);
    std::uint64_t masks[kMaskedRows];
    find_nonzeros(job, masks);
    for (int column = 0; column < skipping; column += kSkippingColumns)
      multiply_nonzeros(job, masks, column);
  }
  ProductJob rest = whole;
  rest.right.data += skipping;
  rest.out.data += skipping;
  rest.width -= skipping;
  if (rest.width > 0) multiply_all(rest);
}

}  // namespace gcn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
