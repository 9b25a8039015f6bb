// A sparse matrix laid out for a gather that keeps the most wanted source rows on chip.
//
// The rows of a community gather mostly from each other. So a block takes some of them and one
// slice of the columns, and copies a *window* of the community's source rows to shared memory.
// Entries that name those are *near*, and the rest, which come from global memory, are *far*. A
// community that fills several windows takes a pass for each, with the far entries spread over the
// passes so that both kinds of memory stay busy.
//
// Each warp reads its own list of *steps*. A step has 16 bytes for each of the warp's four groups
// of lanes, and a group sums one row, so rows of about equal length are *bundled* in fours:
//
//     header, then rounds of: a far unit, if any is left; up to `near_per_round` near units
//
// A unit is eight entries for each group: their indices, then their values if the matrix has any.
// Near indices are places in the window, of 16 bits, and far ones are source rows. Both count from
// 1, and 0 stands for no entry.
#pragma once

#include <cstdint>

#include "kernels/stage/view.hpp"

namespace gcn {

inline constexpr int kWindowWarps = 16;
inline constexpr int kBundleRows = 4;
inline constexpr int kUnitEntries = 8;
/// A warp's steps are fetched so many at a time, and padded to that.
inline constexpr int kStepsPerFetch = 8;
/// The bytes of a source row that one block gathers.
inline constexpr int kWindowSliceBytes = 128;
inline constexpr int kMaxWindowRows = 4096;

/// One group's part of a step.
struct alignas(16) StepPart {
  std::uint32_t words[4];
};

/// Only the first group's has the last four fields.
struct alignas(16) BundleHeader {
  std::int32_t row = 0;  ///< Counted from 1; 0 if the group has no result.
  std::int32_t partial_row = 0;
  std::uint16_t far_units = 0;
  std::uint16_t near_units = 0;
  std::uint16_t near_per_round = 0;
  /// The groups that share a row: 1, the warp's, or the block's. 0 ends the warp's steps.
  std::uint16_t sharers = 0;
};

GCN_SHARED_CODE constexpr int near_unit_steps(bool has_values) { return has_values ? 3 : 1; }
GCN_SHARED_CODE constexpr int far_unit_steps(bool has_values) { return has_values ? 4 : 2; }

struct WindowPass {
  std::int64_t first_step = 0;
  std::int32_t warp_steps = 0;  ///< The warps' steps lie one after another, so far apart.
  std::int32_t first_member = 0;
  std::int32_t members = 0;
};

struct Windows {
  Ref<const std::int32_t> item_passes;  ///< Where each item's passes start, and the last one's end.
  Ref<const WindowPass> passes;
  Ref<const std::int32_t> members;  ///< The source rows of the windows.
  Ref<const StepPart> steps;
  View partial_sums;  ///< Of the rows that take several passes.
  std::int64_t near_entries = 0;
  std::int64_t filled_rows = 0;  ///< Over all passes.
  std::int32_t items = 0;
  std::int32_t most_members = 0;
  bool has_values = false;
  /// All items of one slice run before those of the next, which keeps that slice in cache.
  /// Otherwise an item's slices run side by side, and share its steps and its pages of memory.
  bool slice_by_slice = false;

  GCN_SHARED_CODE explicit operator bool() const { return static_cast<bool>(passes); }
};

}  // namespace gcn
