#include "host/graph/window_layout.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

namespace gcn {
namespace {

constexpr double kLeastNearShare = 0.25;
// A window's row is loaded once, and should be read several times.
constexpr std::int64_t kLeastUses = 3;
// A block waits for a far unit about as long as it takes over so many near ones.
constexpr int kFarUnitCost = 4;
// Laying a row out reads it once per window, so this keeps the time in proportion to the entries.
constexpr int kMostWindows = 16;
constexpr int kBlockGroups = kWindowWarps * kBundleRows;
// These keep a bundle's counts of units within 16 bits.
constexpr std::int64_t kMostGroupEntries = 1 << 16;
constexpr std::int64_t kMostRowEntries = kMostGroupEntries * kBlockGroups;

/// Consecutive rows that share their windows.
struct Group {
  std::int32_t first_row = 0;
  std::int32_t rows = 0;
  std::int32_t first_window = 0;
  std::int32_t windows = 0;
  std::int64_t first_segment = 0;  ///< Row by row, and within one window by window.
  std::int32_t first_partial_row = 0;
};

/// Every `parts`-th row of a group, from `part` on.
struct Item {
  const Group* group = nullptr;
  int part = 0;
  int parts = 0;
  std::int64_t entries = 0;  ///< Roughly.
};

int units_for(std::int64_t entries, int sharers) {
  return static_cast<int>(divide_up<std::int64_t>(entries, kUnitEntries * sharers));
}

int cost_of(int near_units, int far_units) { return 2 + near_units + kFarUnitCost * far_units; }

class Planner {
 public:
  Planner(const Csr& matrix, const Communities& communities, const WindowSizes& sizes)
      : matrix_(matrix), offsets_(*matrix.host_offsets), communities_(communities), sizes_(sizes) {
    segments_.column_places.assign(matrix.columns, {kAbsent, 0});
  }

  std::optional<WindowLayout> plan(const SparseAlgorithms& algorithms) && {
    form_groups();
    const std::vector<std::int32_t> near = algorithms.count_near_entries(matrix_, segments_);
    layout_.near_entries = std::accumulate(near.begin(), near.end(), std::int64_t{0});
    const std::vector<Item> items = form_items();
    for (const Item& item : items) {
      for (int window = 0; window < item.group->windows; ++window) {
        layout_.passes.push_back(windows_[item.group->first_window + window]);
        layout_.filled_rows += layout_.passes.back().members;
      }
      layout_.item_passes.push_back(static_cast<std::int32_t>(layout_.passes.size()));
    }
    if (!pays(std::ssize(items))) return {};

    for (const Group& group : groups_) share_out_far_entries(group, near);
#pragma omp parallel for schedule(dynamic)
    for (std::size_t index = 0; index < items.size(); ++index) {
      for (int window = 0; window < items[index].group->windows; ++window)
        bundle(items[index], window, layout_.item_passes[index] + window, near);
    }
    std::int64_t steps = 0;
    for (WindowPass& pass : layout_.passes) {
      pass.first_step = steps;
      steps += std::int64_t{pass.warp_steps} * kWindowWarps;
    }
    layout_.steps = algorithms.window_steps(matrix_, segments_, layout_.passes, steps);
    return std::move(layout_);
  }

 private:
  std::int64_t entries_of(std::int32_t first_row, std::int32_t rows) const {
    return offsets_[first_row + rows] - offsets_[first_row];
  }

  /// Small communities share a window.
  void form_groups() {
    const std::vector<std::int32_t>& of_rows = communities_.of_rows;
    const std::vector<std::int32_t>& of_columns = communities_.of_columns;
    std::vector<std::int32_t> columns(of_columns.size());
    std::iota(columns.begin(), columns.end(), 0);
    const auto community_of = [&](std::int32_t column) { return of_columns[column]; };
    if (!std::ranges::is_sorted(of_columns)) std::ranges::stable_sort(columns, {}, community_of);

    auto first_column = columns.begin();
    for (auto first_row = of_rows.begin(); first_row != of_rows.end();) {
      first_column =
          std::ranges::lower_bound(first_column, columns.end(), *first_row, {}, community_of);
      // The first community that would not fit whole, or else the one after this.
      const bool all_fit = columns.end() - first_column <= sizes_.rows;
      const std::int32_t next = std::max(
          *first_row + 1, all_fit ? of_rows.back() + 1 : of_columns[first_column[sizes_.rows]]);
      const auto end_column =
          std::ranges::lower_bound(first_column, columns.end(), next, {}, community_of);
      const auto end_row = std::lower_bound(first_row, of_rows.end(), next);
      add_group(static_cast<std::int32_t>(first_row - of_rows.begin()),
                static_cast<std::int32_t>(end_row - first_row), {first_column, end_column});
      first_row = end_row;
      first_column = end_column;
    }
  }

  /// The columns that are named most get windows, for as long as a window is worth its pass.
  void add_group(std::int32_t first_row, std::int32_t rows, std::span<std::int32_t> columns) {
    const auto degree_of = [&](std::int32_t column) { return communities_.column_degrees[column]; };
    const auto volume_of = [&](std::span<const std::int32_t> some) {
      return std::transform_reduce(some.begin(), some.end(), 0.0, std::plus(), degree_of);
    };
    if (std::ssize(columns) > sizes_.rows)
      std::ranges::stable_sort(columns, std::greater(), degree_of);
    const double row_entries_per_volume = communities_.local_share *
                                          static_cast<double>(entries_of(first_row, rows)) / rows /
                                          std::max(1.0, volume_of(columns));
    Group group{first_row,
                rows,
                static_cast<std::int32_t>(windows_.size()),
                0,
                std::ssize(segments_.list),
                layout_.partial_rows};
    do {
      const auto members = columns.first(std::min<std::size_t>(columns.size(), sizes_.rows));
      if (group.windows > 0 && volume_of(members) * row_entries_per_volume < sizes_.entries) break;
      add_window(members);
      ++group.windows;
      columns = columns.subspan(members.size());
    } while (!columns.empty() && group.windows < kMostWindows);

    for (std::int32_t row = 0; row < rows; ++row) {
      for (std::int32_t window = 0; window < group.windows; ++window) {
        segments_.list.push_back({.row = first_row + row,
                                  .partial_row = group.first_partial_row + row,
                                  .window = group.first_window + window,
                                  .first_window = group.first_window,
                                  .windows = group.windows});
      }
    }
    if (group.windows > 1) layout_.partial_rows += rows;
    groups_.push_back(group);
  }

  void add_window(std::span<const std::int32_t> members) {
    for (std::int32_t place = 0; place < std::ssize(members); ++place)
      segments_.column_places[members[place]] = {static_cast<std::int32_t>(windows_.size()), place};
    windows_.push_back({.first_member = static_cast<std::int32_t>(layout_.members.size()),
                        .members = static_cast<std::int32_t>(members.size())});
    layout_.members.insert(layout_.members.end(), members.begin(), members.end());
  }

  /// The longest come first, so that the device does not end on one of them.
  std::vector<Item> form_items() const {
    std::vector<Item> items;
    for (const Group& group : groups_) {
      const std::int64_t entries = entries_of(group.first_row, group.rows);
      const std::int64_t wanted =
          std::max(matrix_.entries() / sizes_.items, 4 * kLeastUses * sizes_.rows * group.windows);
      const auto parts =
          static_cast<int>(std::clamp<std::int64_t>(divide_up(entries, wanted), 1, group.rows));
      for (int part = 0; part < parts; ++part)
        items.push_back({&group, part, parts, entries / parts});
    }
    std::ranges::stable_sort(items, std::greater(), &Item::entries);
    return items;
  }

  bool pays(std::int64_t items) const {
    std::int64_t longest = 0;
    for (std::int32_t row = 0; row < matrix_.rows(); ++row)
      longest = std::max(longest, entries_of(row, 1));
    const auto near = static_cast<double>(layout_.near_entries);
    return near > kLeastNearShare * static_cast<double>(matrix_.entries()) &&
           layout_.near_entries >= kLeastUses * layout_.filled_rows && 4 * items >= sizes_.items &&
           longest <= std::min(kMostRowEntries, 8 * matrix_.entries() / sizes_.items);
  }

  /// Each pass gets its share of a row's far entries, in whole units.
  void share_out_far_entries(const Group& group, std::span<const std::int32_t> near) {
    for (std::int32_t row = 0; row < group.rows; ++row) {
      const std::int64_t first = group.first_segment + std::int64_t{row} * group.windows;
      const std::int64_t far = entries_of(group.first_row + row, 1) -
                               std::reduce(&near[first], &near[first] + group.windows);
      const auto far_before = [&](std::int64_t window) {
        const auto units = divide_up<std::int64_t>(units_for(far, 1) * window, group.windows);
        return static_cast<std::int32_t>(std::min(far, units * kUnitEntries));
      };
      for (int window = 0; window < group.windows; ++window) {
        Segment& segment = segments_.list[first + window];
        segment.first_far = far_before(window);
        segment.far_entries = far_before(window + 1) - segment.first_far;
      }
    }
  }

  /// Deals one pass's rows out to the warps, each bundle to the one that has least so far.
  void bundle(const Item& item, int window, std::int32_t pass, std::span<const std::int32_t> near) {
    struct Row {
      int sharers, far_units, near_units;
      std::int64_t segment;
      auto operator<=>(const Row&) const = default;
    };
    const Group& group = *item.group;
    const auto row_of = [&](std::int64_t segment, int sharers) {
      return Row{sharers, units_for(segments_.list[segment].far_entries, sharers),
                 units_for(near[segment], sharers), segment};
    };
    std::vector<Row> rows;
    std::int64_t total = 0;
    for (std::int64_t row = item.part; row < group.rows; row += item.parts) {
      rows.push_back(row_of(group.first_segment + row * group.windows + window, 1));
      total += cost_of(rows.back().near_units, rows.back().far_units);
    }
    // A row that would take over half of a group's fair share is split among more groups.
    const std::int64_t most = std::clamp<std::int64_t>(total / kBlockGroups / 2, cost_of(2, 2),
                                                       kMostGroupEntries / kUnitEntries);
    for (Row& row : rows) {
      for (const int sharers : {kBundleRows, kBlockGroups}) {
        if (cost_of(row.near_units, row.far_units) > most) row = row_of(row.segment, sharers);
      }
    }
    // That puts the rows of the whole block first, where all warps are still in step.
    std::ranges::sort(rows, std::greater());

    std::array<std::int64_t, kWindowWarps> costs{};
    std::array<std::int32_t, kWindowWarps> steps{};
    const bool has_values = static_cast<bool>(matrix_.values);
    for (std::span left(rows); !left.empty();) {
      const int sharers = left.front().sharers;
      const auto members =
          left.first(sharers > 1 ? 1 : std::min<std::size_t>(kBundleRows, left.size()));
      left = left.subspan(members.size());
      const int far_units = members.front().far_units;
      const int near_units = std::ranges::max(members, {}, &Row::near_units).near_units;
      const auto warp = static_cast<int>(std::ranges::min_element(costs) - costs.begin());
      for (int place = 0; place < std::ssize(members); ++place) {
        Segment& segment = segments_.list[members[place].segment];
        segment.pass = pass;
        segment.step = steps[warp];
        segment.first_group = static_cast<std::uint16_t>(warp * kBundleRows + place);
        segment.sharers = static_cast<std::uint16_t>(sharers);
        segment.far_units = static_cast<std::uint16_t>(far_units);
        segment.near_units = static_cast<std::uint16_t>(near_units);
      }
      for (int taker = warp; taker < warp + divide_up(sharers, kBundleRows); ++taker) {
        costs[taker] += cost_of(near_units, far_units);
        steps[taker] +=
            1 + near_units * near_unit_steps(has_values) + far_units * far_unit_steps(has_values);
      }
    }
    layout_.passes[pass].warp_steps = round_up(std::ranges::max(steps), kStepsPerFetch);
  }

  const Csr& matrix_;
  const std::vector<std::int64_t>& offsets_;
  const Communities& communities_;
  const WindowSizes& sizes_;
  std::vector<Group> groups_;
  std::vector<WindowPass> windows_;  ///< Only their members.
  Segments segments_;
  WindowLayout layout_;
};

}  // namespace

std::optional<WindowLayout> lay_out_windows(const SparseAlgorithms& algorithms, const Csr& matrix,
                                            const Communities& communities,
                                            const WindowSizes& sizes) {
  if (communities.local_share < kLeastNearShare || matrix.entries() == 0) return {};
  return Planner(matrix, communities, sizes).plan(algorithms);
}

}  // namespace gcn
