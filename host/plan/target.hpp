// What the planner must know of a device: plain numbers, chosen by the backend.
#pragma once

#include <cstdint>
#include <limits>

#include "gcn/device.hpp"
#include "host/graph/window_layout.hpp"
#include "kernels/stage/view.hpp"

namespace gcn {

inline Storage storage_for(Precision precision) {
  return precision == Precision::kBf16 ? Storage::kBf16 : Storage::kFp32;
}

inline constexpr int kNever = std::numeric_limits<int>::max();

/// How a weight gradient is divided.
struct GradientBlocks {
  int rows = 0;
  int columns = 0;
  int items_wanted = 0;
};

struct Target {
  Schedule schedule = Schedule::kAuto;
  Storage storage = Storage::kFp32;  ///< Of activations and their gradients.
  int concurrent_runs = 1;           ///< How many models are worth training at once.

  int tile_columns = 0;    ///< The widest row that a fused stage holds on chip.
  int gather_columns = 0;  ///< The column block of a stage with no product.
  int tiles_wanted = 0;    ///< So many tiles keep the device busy.
  int min_tile_quads = 0;  ///< Fewer gathered quads do not pay for a tile.

  int streamed_rows = kNever;  ///< A product of so many rows is best streamed, unfused.
  int split_depth = kNever;    ///< Sharing so deep a product is worth a pass to transpose its rows.

  GradientBlocks gradient;
  GradientBlocks large_gradient;  ///< For a result that fills over half of it both ways.
  int large_gradient_rows = kNever;
  int min_slot_rows = 0;
  int reduce_item_quads = 0;

  std::int64_t cache_bytes = 0;         ///< Of the cache that serves gathered rows.
  int slice_bytes = 0;                  ///< Gathering so much of each row at a time may pay.
  WindowSizes windows;                  ///< With no rows, there are none.
  int window_row_bytes = 0;             ///< Narrower rows leave too many of a window's lanes idle.
  std::int64_t window_slice_bytes = 0;  ///< Slices up to this size go one after another.

  bool fuses() const { return schedule != Schedule::kBaseline; }
  /// Independent stages run side by side, which saves barriers and costs memory.
  bool overlaps() const { return schedule == Schedule::kResident; }
};

}  // namespace gcn
