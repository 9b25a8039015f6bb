// The planner's choices on a GPU that only timing can settle. None changes more than rounding.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace gcn {

/// `tuning_choices()` says what each one means.
struct Tuning {
  int resident_work = 200;
  int resident_blocks = 2;
  int tile_quads = 1024;
  int tiles_per_processor = 16;
  int fused_columns = 128;
  int gather_columns = 128;
  int cache_percent = 50;
  int slice_bytes = 256;
  int streamed_rows = 8192;
  int large_gradient_rows = 8192;
  int split_depth = 1024;
  int window_rows = 1392;
  int window_entries = 6;
  int window_bytes = 64;
  int window_items = 2;
  int window_cache = 75;

  bool operator==(const Tuning&) const = default;
};

struct TuningChoice {
  std::string_view name;
  int Tuning::* value;
  std::string_view meaning;
  int least;
  int most;
  std::vector<int> alternatives;  ///< The values that are worth timing.
  int multiple = 1;               ///< A value must be a multiple of this.
};

std::span<const TuningChoice> tuning_choices();

}  // namespace gcn
#pragma GCC visibility pop
