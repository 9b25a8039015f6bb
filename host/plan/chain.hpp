// Fusion. A chain takes operations on a matrix one by one, packs as many as the device allows into
// each fused stage, and stores the rows in between only where it must.
#pragma once

#include <optional>
#include <vector>

#include "host/plan/builder.hpp"
#include "host/plan/sparse_operand.hpp"

namespace gcn {

class Chain {
 public:
  Chain(PlanBuilder& builder, int program, const View& source, const RowList& rows);

  PlanBuilder& builder() const { return builder_; }
  int program() const { return program_; }
  const RowList& row_list() const { return rows_; }
  std::int32_t rows() const { return rows_.count; }
  int width() const { return pending_.width(); }

  /// Returns the matrix that is gathered from: the rows so far, times the operand's source scale.
  View gather(const SparseOperand& operand);
  void apply(const Epilogue& epilogue);
  /// With `keep`, returns the rows that are multiplied.
  View multiply(const View& weights, bool keep);
  /// The chain goes on with the gradient of the loss.
  void score(const Loss& loss);

  /// A new chain in the same program. It must use only what is already computed.
  Chain branch(const View& source, const RowList& rows) const {
    return {builder_, program_, source, rows};
  }
  /// Goes on from other rows. The rows so far must be stored.
  void restart(const View& source, const RowList& rows);

  /// Emits a stage as soon as everything that the chain has returned so far is computed.
  void then(const Stage& stage);
  /// Stores the rows so far, unless they are in memory already, and goes on from there.
  View stored();
  View stored_as_floats();
  /// Each of these ends the chain.
  void store_in(const View& output);
  void update(const Adam& adam);
  void discard_gradient();

 private:
  View gather_copies(SparseOperand operand);
  bool is_idle() const;
  /// True if the pending stage has all of each row in one place.
  bool holds_whole_rows() const;
  void tile_pending_gather();
  void emit_pending();

  PlanBuilder& builder_;
  int program_;
  RowList rows_;
  FusedStage pending_;
  std::optional<PlannedMatrix> matrix_;  ///< That the pending stage gathers through in tiles.
  bool is_sliced_ = false;
  std::vector<Stage> waiting_;
};

}  // namespace gcn
