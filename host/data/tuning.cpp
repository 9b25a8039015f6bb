#include "gcn/tuning.hpp"

#include <limits>

#include "host/data/reject.hpp"
#include "host/data/validate.hpp"
#include "kernels/shapes.hpp"

namespace gcn {

std::span<const TuningChoice> tuning_choices() {
  using kernels::kMedium;
  using kernels::kNarrow;
  constexpr int kNever = std::numeric_limits<int>::max();
  // clang-format off
  static const std::vector<TuningChoice> choices = {
      {"resident_work", &Tuning::resident_work,
       "The most millions of gathered floats in a step of the resident schedule",
       0, kNever, {0, 200, 2000}},
      {"resident_blocks", &Tuning::resident_blocks,
       "The resident kernel's most blocks per processor",
       1, 8, {1, 2}},
      {"tile_quads", &Tuning::tile_quads,
       "The fewest gathered quads that pay for a tile",
       1, 1 << 16, {256, 512, 1024, 2048, 4096}},
      {"tiles_per_processor", &Tuning::tiles_per_processor,
       "How many tiles a large stage aims at",
       1, 1024, {8, 16, 64}},
      {"fused_columns", &Tuning::fused_columns,
       "The widest rows that are gathered and multiplied in one stage",
       kNarrow, kMedium, {kNarrow, kMedium}, kNarrow},
      {"gather_columns", &Tuning::gather_columns,
       "The columns of a tile that is not multiplied",
       kNarrow, kMedium, {kNarrow, kMedium}, kNarrow},
      {"cache_percent", &Tuning::cache_percent,
       "How much of the L2 cache holds gathered rows; large GPUs keep a line in both of its halves",
       0, 100, {10, 50, 100}},
      {"slice_bytes", &Tuning::slice_bytes,
       "The bytes of a row that tiles gather at a time, where that keeps the source in cache; 0 for never",
       0, 256, {0, 128, 256}, 64},
      {"streamed_rows", &Tuning::streamed_rows,
       "The fewest rows that stream past weights held on chip",
       1, kNever, {2048, 8192, kNever}},
      {"large_gradient_rows", &Tuning::large_gradient_rows,
       "The fewest rows for which a wide weight gradient takes blocks of 128 x 256",
       1, kNever, {8192, kNever}},
      {"split_depth", &Tuning::split_depth,
       "The least depth at which a product of few rows is shared by depth",
       kNarrow, kNever, {1024, kNever}},
      {"window_rows", &Tuning::window_rows,
       "The most source rows that a gather keeps on chip; 0 for none",
       0, kMaxWindowRows, {0, 1136, 1392, 1648}},
      {"window_entries", &Tuning::window_entries,
       "The entries per row that pay for another window",
       1, kNever, {3, 6, 24}},
      {"window_bytes", &Tuning::window_bytes,
       "The fewest bytes of a row that is gathered through windows",
       32, kNever, {32, 64, 256}},
      {"window_items", &Tuning::window_items,
       "How many items per processor a gather through windows aims at",
       1, 1024, {1, 2, 4}},
      {"window_cache", &Tuning::window_cache,
       "The largest slice, in percent of the L2 cache, for which windows go slice by slice",
       0, kNever, {0, 75, kNever}}};
  // clang-format on
  return choices;
}

void validate(const Tuning& tuning) {
  for (const TuningChoice& choice : tuning_choices()) {
    const int value = tuning.*choice.value;
    if (value < choice.least || value > choice.most)
      reject("the tuning's {} is {}; it must be {} to {}", choice.name, value, choice.least,
             choice.most);
    if (value % choice.multiple != 0)
      reject("the tuning's {} is {}; it must be a multiple of {}", choice.name, value,
             choice.multiple);
  }
}

}  // namespace gcn
