// Sums of gathered rows.
#if defined(GCN_CPU_GATHER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GCN_CPU_GATHER_INL
#undef GCN_CPU_GATHER_INL
#else
#define GCN_CPU_GATHER_INL
#endif

#include <tuple>

#include "host/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gcn::cpu::HWY_NAMESPACE {

/// sums[r] = scales[r] * sum over the row's entries of factor * source[index].
struct GatherJob {
  const TileEntries& entries;
  const float* factors;  ///< Per entry; null if all are 1.
  const float* scales;   ///< Per row; likewise.
  const View& source;
  FloatRows sums;
};

/// kCount vectors of each of the rows [first_row, end_row). With kPrefetches, asks for each source
/// row a few entries before it is needed.
template <class Element, bool kPrefetches, class Tag, int kCount>
HWY_NOINLINE void gather_strip(const GatherJob& job, int first_row, int end_row, int column) {
  constexpr int kLookAhead = 8;
  constexpr int kLine = 64 / sizeof(Element);
  constexpr int kLanes = hn::MaxLanes(Tag());
  const Tag tag;
  // Copies, since for all the compiler knows a vector store changes the job.
  const TileEntries entries = job.entries;
  const auto [factors, scales, out] = std::tuple(job.factors, job.scales, job.sums);
  const Element* source = job.source.row<Element>(0) + column;
  const std::int64_t stride = job.source.stride;

  const auto add = [&](hn::Vec<Tag>(&sums)[kCount], int entry) HWY_ATTR {
    if constexpr (kPrefetches) {
      const int later = entries.indices[lesser(entry + kLookAhead, entries.tile.entries - 1)];
      for (int i = 0; i < kCount * kLanes; i += kLine)
        __builtin_prefetch(source + later * stride + i);
    }
    const Element* from = source + entries.indices[entry] * stride;
    const auto factor = factors == nullptr ? hn::Set(tag, 1.0F) : hn::Set(tag, factors[entry]);
#pragma GCC unroll 8
    for (int i = 0; i < kCount; ++i)
      sums[i] = hn::MulAdd(factor, load_floats(tag, from + i * kLanes), sums[i]);
  };

  for (int row = first_row, entry = entries.row_start(row); row < end_row; ++row) {
    const int end = entries.row_start(row + 1);
    hn::Vec<Tag> sums[kCount];
    for (auto& sum : sums) sum = hn::Zero(tag);
    // Each addition waits for the last, so a long, narrow row gets a second chain of them.
    if constexpr (kCount <= 2) {
      hn::Vec<Tag> others[kCount];
      for (auto& sum : others) sum = hn::Zero(tag);
      for (; entry + 4 <= end; entry += 4) {
        add(sums, entry);
        add(others, entry + 1);
        add(sums, entry + 2);
        add(others, entry + 3);
      }
      for (int i = 0; i < kCount; ++i) sums[i] = hn::Add(sums[i], others[i]);
    }
    for (; entry < end; ++entry) add(sums, entry);
    const auto scale = hn::Set(tag, scales == nullptr ? 1.0F : scales[row]);
#pragma GCC unroll 8
    for (int i = 0; i < kCount; ++i) {
      hn::StoreU(hn::Mul(sums[i], scale), tag, out[row] + column + i * kLanes);
    }
  }
}

template <class Element, bool kPrefetches>
void gather_rows(const GatherJob& job) {
  // Long rows that come from memory are read whole, while their pages are open.
  const int rows = job.entries.tile.rows;
  const int at_once = kPrefetches && job.source.width > 64 ? 1 : rows;
  for (int row = 0; row < rows; row += at_once) {
    for_each_strip<8>(readable_width(job.source), [&]<class Tag, int kCount>(Tag, Count<kCount>,
                                                                             int column) HWY_ATTR {
      gather_strip<Element, kPrefetches, Tag, kCount>(job, row, row + at_once, column);
    });
  }
}

}  // namespace gcn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
