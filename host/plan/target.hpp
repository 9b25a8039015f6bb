// What the planner must know of a device: plain numbers, chosen by the backend.
#pragma once

#include <cstdint>

#include "gcn/device.hpp"
#include "kernels/stage/view.hpp"

namespace gcn {

inline Storage storage_for(Precision precision) {
  return precision == Precision::kBf16 ? Storage::kBf16 : Storage::kFp32;
}

struct Target {
  Schedule schedule = Schedule::kAuto;
  Storage storage = Storage::kFp32;  ///< Of activations and their gradients.
  int concurrent_runs = 1;           ///< How many models are worth training at once.

  int tile_columns = 0;    ///< The widest row that a fused stage holds on chip.
  int gather_columns = 0;  ///< The column block of a stage with no product.
  int tiles_wanted = 0;    ///< So many tiles keep the device busy.
  int min_tile_quads = 0;  ///< Fewer gathered quads do not pay for a tile.

  int gradient_block_rows = 0;
  int gradient_block_columns = 0;
  int gradient_items_wanted = 0;
  int min_slot_rows = 0;
  int reduce_item_quads = 0;

  std::int64_t cache_bytes = 0;  ///< Of the cache that serves gathered rows.
  bool tiles_columns = false;    ///< Gathering a slice of columns at a time may pay.
  bool packs_zeros = false;      ///< It has Storage::kPacked.
  bool splits_depth = false;     ///< Sharing a deep product is worth a pass to transpose its rows.

  bool fuses() const { return schedule != Schedule::kBaseline; }
  /// Independent stages run side by side, which saves barriers and costs memory.
  bool overlaps() const { return schedule == Schedule::kResident; }
};

}  // namespace gcn
