#include "host/plan/chain.hpp"

#include <algorithm>
#include <utility>

#include "gcn/operations.hpp"
#include "host/data/reject.hpp"
#include "kernels/stage/epilogue.hpp"

namespace gcn {
namespace {

// Of a row of copies, so many columns at a time keep the source in cache.
constexpr std::int32_t kCopyColumns = 128;

}  // namespace

Chain::Chain(PlanBuilder& builder, int program, const View& source, const RowList& rows)
    : builder_(builder), program_(program), rows_(rows), pending_{.source = source} {}

View Chain::gather(const SparseOperand& operand) {
  if (operand.copies > 1) return gather_copies(operand);
  const Target& target = builder_.target();
  pending_.output_scale = operand.source_scale;
  const View source = stored();

  // Laying out windows takes longer than the one gather of the set-up program.
  if (program_ != kSetupProgram)
    pending_.gather = operand.matrix.windows(builder_, source.width, source.storage);
  if (pending_.gather) {
    is_sliced_ = true;
    pending_.block_columns = kWindowSliceBytes / element_bytes(source.storage);
  } else {
    const int slice = cache_slice_columns(target, operand, source.width);
    is_sliced_ = slice > 0;
    pending_.block_columns = std::min(source.width, is_sliced_ ? slice : target.gather_columns);
    matrix_ = operand.matrix;
  }
  pending_.gather.row_scale = operand.row_scale;
  pending_.rows_by_node = operand.rows_by_node;
  rows_ = operand.rows;
  return source;
}

// A node's copies lie one after another, so they are gathered as one wide row.
View Chain::gather_copies(SparseOperand operand) {
  const std::int32_t copies = std::exchange(operand.copies, 1);
  const auto side_by_side = [copies](View view) {
    view.stride *= copies;
    if (view.stride > kMaxStride) {
      reject("{} samples of width {} are over {} values per node", copies, view.width, kMaxStride);
    }
    view.width = static_cast<std::int32_t>(view.stride);
    return view;
  };
  const View source = stored();
  const RowList rows{operand.rows.count * copies};
  const View sums = builder_.matrix(Role::kScratch, rows.count, source.width, source.storage);
  restart(side_by_side(source), {operand.matrix.columns()});
  gather(operand);
  pending_.block_columns = std::min(pending_.block_columns, kCopyColumns);
  store_in(side_by_side(sums));
  restart(sums, rows);
  return source;
}

void Chain::apply(const Epilogue& epilogue) {
  if (!epilogue) return;
  const auto slot = [&]() -> Epilogue& {
    return pending_.weights ? pending_.after : pending_.before;
  };
  const bool fits = !slot().goes_past_blend() && !(slot().blend && epilogue.blend) &&
                    (!pending_.streams || is_common(epilogue));
  if (!fits || pending_.loss || !builder_.target().fuses()) stored();
  const Blend blend = epilogue.blend ? epilogue.blend : slot().blend;
  slot() = epilogue;
  slot().blend = blend;
}

View Chain::multiply(const View& weights, bool keep) {
  const Target& target = builder_.target();
  // Only rows read straight from memory can pass through the chip in pieces.
  // Several blocks of output columns would each repeat the work before the product.
  const bool fuses = target.fuses() && !pending_.weights && !pending_.loss && !is_sliced_ &&
                     weights.width <= target.tile_columns && width() <= target.tile_columns;
  if (!fuses) stored();

  View operand = pending_.source;
  if (!is_idle() && keep) {
    operand = pending_.kept = builder_.matrix(Role::kScratch, rows(), width(), target.storage);
  }
  pending_.streams = is_idle() && rows() >= target.streamed_rows;
  pending_.weights = weights;
  pending_.block_columns = std::min(weights.width, target.tile_columns);
  return keep ? operand : View{};
}

void Chain::score(const Loss& loss) {
  if (!builder_.target().fuses() || !holds_whole_rows()) {
    store_in(builder_.matrix(Role::kScratch, rows(), width()));
  }
  pending_.loss = loss;
  pending_.block_columns = width();
}

void Chain::restart(const View& source, const RowList& rows) {
  pending_ = {.source = source};
  rows_ = rows;
  matrix_.reset();
  is_sliced_ = false;
}

void Chain::then(const Stage& stage) {
  if (is_idle()) {
    builder_.emit(program_, stage);
  } else {
    waiting_.push_back(stage);
  }
}

View Chain::stored() {
  if (!is_idle()) {
    store_in(builder_.matrix(Role::kScratch, rows(), width(), builder_.target().storage));
  }
  return pending_.source;
}

View Chain::stored_as_floats() {
  if (!is_idle() || pending_.source.storage != Storage::kFp32) {
    store_in(builder_.matrix(Role::kScratch, rows(), width()));
  }
  return pending_.source;
}

void Chain::store_in(const View& output) {
  pending_.output = output;
  emit_pending();
  restart(output, pending_.rows_by_node ? RowList{rows()} : rows_);
}

void Chain::discard_gradient() { store_in({}); }

void Chain::update(const Adam& adam) {
  if (builder_.target().fuses() && !pending_.weights) {
    pending_.adam = adam;
    return discard_gradient();
  }
  const View gradient = stored_as_floats();
  then(ReduceStage{rows(), 1, builder_.target().reduce_item_quads, gradient, {}, adam});
}

bool Chain::is_idle() const {
  return !matrix_ && pending_.passes_source() && !pending_.loss && !pending_.output_scale;
}

bool Chain::holds_whole_rows() const {
  return !is_idle() && !is_sliced_ && !pending_.streams &&
         width() <= builder_.target().tile_columns;
}

// Only now is it known how much each tile has to do besides gathering.
void Chain::tile_pending_gather() {
  const View& source = pending_.source;
  const int columns = pending_.weights ? source.width : pending_.block_columns;
  const PlannedMatrix::Walk& walk = matrix_->walk(builder_, columns, pending_.weights.width);
  const Ref<const float> row_scale = pending_.gather.row_scale;
  pending_.gather = walk.gather;
  pending_.gather.row_scale = row_scale;
  pending_.tiles = walk.tiles;
  if (!walk.pieces) return;
  pending_.gather.hub_pieces = builder_.matrix(Role::kScratch, walk.piece_count, source.width);
  builder_.emit(program_, FusedStage{.rows = walk.piece_count,
                                     .tiles = walk.piece_count,
                                     .block_columns = columns,
                                     .source = source,
                                     .gather = walk.pieces,
                                     .output = pending_.gather.hub_pieces});
}

void Chain::emit_pending() {
  pending_.rows = rows();
  pending_.tiles = divide_up(rows(), kTileRows);
  if (matrix_) tile_pending_gather();
  if (pending_.block_columns == 0) {
    pending_.block_columns = std::min(width(), builder_.target().gather_columns);
  }
  const bool drops =
      pending_.before.dropout_layer != kNoDropout || pending_.after.dropout_layer != kNoDropout;
  if (drops || pending_.rows_by_node) pending_.nodes = rows_.nodes;

  builder_.emit(program_, pending_);
  for (const Stage& stage : waiting_) builder_.emit(program_, stage);
  waiting_.clear();
}

}  // namespace gcn
