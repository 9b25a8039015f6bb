#include "host/plan/sparse_operand.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "host/graph/tiles.hpp"

namespace gcn {
namespace {

// A longer tile would leave the other processors idle at the end of a stage.
constexpr std::int64_t kLongestTile = kMaxTileEntries / 4;
// A row with fewer quads to gather takes less time than the extra stage that hubs need.
constexpr std::int64_t kMinHubQuads = kMaxTileEntries / 2;
// Every tile reads all the weights, so it should have several times as much to gather.
constexpr std::int64_t kGatheredPerWeight = 8;
// Up to this share of misses, the cache's own bandwidth is the bound rather than memory's.
constexpr double kHarmlessMisses = 0.4;

}  // namespace

PlannedMatrix::PlannedMatrix(PlanBuilder& builder, const Csr& matrix,
                             const Array<std::uint32_t>& keys)
    : arrays_{.offsets = builder.constant(matrix.offsets),
              .indices = builder.constant(matrix.indices),
              .values = builder.constant(matrix.values),
              .keys = builder.constant(keys),
              .entries = matrix.entries(),
              .source_rows = static_cast<std::int32_t>(matrix.columns)},
      offsets_(matrix.host_offsets) {}

PlannedMatrix::PlannedMatrix(PlanBuilder& builder, const std::vector<std::int64_t>& offsets,
                             std::int32_t columns, Ref<std::int32_t> indices, Ref<float> values)
    : arrays_{.offsets = builder.constant(offsets),
              .indices = for_reading(indices),
              .values = for_reading(values),
              .entries = offsets.back(),
              .source_rows = columns,
              .changes = true},
      offsets_(std::make_shared<std::vector<std::int64_t>>(offsets)) {}

const PlannedMatrix::Walk& PlannedMatrix::walk(PlanBuilder& builder, int columns,
                                               int products) const {
  const int quads = divide_up(columns, kQuad);
  const auto [known, is_new] = walks_->try_emplace({quads, products});
  Walk& walk = known->second;
  if (!is_new) return walk;

  const Target& target = builder.target();
  const std::int64_t tile_entries = std::min(
      kLongestTile, std::max<std::int64_t>({divide_up<std::int64_t>(entries(), target.tiles_wanted),
                                            divide_up(target.min_tile_quads, quads),
                                            kGatheredPerWeight * products}));
  const std::int64_t hub_entries = target.fuses() || arrays_.changes
                                       ? std::max(2 * tile_entries, kMinHubQuads / quads)
                                       : std::numeric_limits<std::int64_t>::max();
  const Tiling tiling = make_tiles(*offsets_, tile_entries, hub_entries);
  walk.gather = arrays_;
  walk.gather.tiles = builder.constant(tiling.tiles);
  walk.tiles = static_cast<std::int32_t>(tiling.tiles.size());
  walk.piece_count = static_cast<std::int32_t>(tiling.hub_pieces.size());
  if (walk.piece_count > 0) {
    walk.pieces = arrays_;
    walk.pieces.tiles = builder.constant(tiling.hub_pieces);
  }
  return walk;
}

Gather PlannedMatrix::windows(PlanBuilder& builder, int width, Storage storage) const {
  const Target& target = builder.target();
  if (!windows_ || width * element_bytes(storage) < target.window_row_bytes) return {};
  const WindowMaker make = std::exchange(windows_->make, {});
  if (const std::optional<WindowLayout> layout = make ? make() : std::nullopt) {
    windows_->partial_rows = layout->partial_rows;
    windows_->placed = {
        .item_passes = builder.constant(layout->item_passes),
        .passes = builder.constant(layout->passes),
        .members = builder.constant(layout->members),
        .steps = builder.constant(layout->steps),
        .near_entries = layout->near_entries,
        .filled_rows = layout->filled_rows,
        .items = static_cast<std::int32_t>(layout->item_passes.size()) - 1,
        .most_members = std::ranges::max(layout->passes, {}, &WindowPass::members).members,
        .has_values = static_cast<bool>(arrays_.values),
        .slice_by_slice = std::int64_t{columns()} * kWindowSliceBytes <= target.window_slice_bytes};
  }
  Gather gather{.windows = windows_->placed, .entries = entries(), .source_rows = columns()};
  if (windows_->partial_rows > 0)
    gather.windows.partial_sums = builder.matrix(Role::kScratch, windows_->partial_rows, width);
  return gather;
}

int cache_slice_columns(const Target& target, const SparseOperand& operand, int width) {
  const double row_bytes = width * element_bytes(target.storage);
  const double slice_bytes = target.slice_bytes;
  if (slice_bytes == 0 || row_bytes < 2 * slice_bytes) return 0;

  const auto missed_share = [&](double bytes) {
    const double held =
        static_cast<double>(target.cache_bytes) / (operand.matrix.columns() * bytes);
    return std::max(kHarmlessMisses, (1 - operand.local_share) * (1 - held));
  };
  const auto entries = static_cast<double>(operand.matrix.entries());
  const double saved = entries * row_bytes * (missed_share(row_bytes) - missed_share(slice_bytes));
  // The sums are written and read back, the indices are read once per slice, and the gather no
  // longer hides behind the product. The last is counted as doubling the rest.
  const double cost = 2 * operand.rows.count * row_bytes + entries * 4 * (row_bytes / slice_bytes);
  return saved > 2 * cost ? target.slice_bytes / element_bytes(target.storage) : 0;
}

}  // namespace gcn
