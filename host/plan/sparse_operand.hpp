// A sparse matrix as the planner hands it to a stage, and how it is best walked.
#pragma once

#include <map>
#include <memory>

#include "host/graph/sparse_algorithms.hpp"
#include "host/plan/builder.hpp"

namespace gcn {

/// The rows of a dense matrix.
struct RowList {
  std::int32_t count = 0;
  Ref<const std::int32_t> nodes;  ///< If absent, row i is node i, or the rows are not nodes.
};

/// A sparse matrix in a plan's buffers. Copies share its tiles.
class PlannedMatrix {
 public:
  PlannedMatrix() = default;
  PlannedMatrix(PlanBuilder& builder, const Csr& matrix, const Array<std::uint32_t>& keys = {});

  /// One whose entries a stage writes.
  PlannedMatrix(PlanBuilder& builder, const std::vector<std::int64_t>& offsets,
                std::int32_t columns, Ref<std::int32_t> indices, Ref<float> values);

  Ref<const std::int64_t> offsets() const { return arrays_.offsets; }

  struct Walk {
    Gather gather;
    std::int32_t tiles = 0;
    Gather pieces;  ///< Sums the hubs' pieces, a tile and a row each. Absent with no hubs.
    std::int32_t piece_count = 0;
  };
  /// Balanced for gathering `columns` at a time, and multiplying them into `products`, if any.
  const Walk& walk(PlanBuilder& builder, int columns, int products) const;

  std::int64_t entries() const { return arrays_.entries; }
  std::int32_t columns() const { return arrays_.source_rows; }

 private:
  using Walks = std::map<std::pair<int, int>, Walk>;

  Gather arrays_;
  std::shared_ptr<const std::vector<std::int64_t>> offsets_;
  std::shared_ptr<Walks> walks_ = std::make_shared<Walks>();
};

/// diag(row_scale) * matrix * diag(source_scale).
struct SparseOperand {
  PlannedMatrix matrix;
  RowList rows;
  Ref<const float> row_scale;
  Ref<const float> source_scale;
  /// The matrix's rows are in the order of `rows`, but dense rows stay in the order of nodes.
  bool rows_by_node = false;
  double local_share = 0;  ///< Of the gathered rows, those that the order keeps in cache.
  /// Each node has so many dense rows, one after another. With more than one, there are no scales.
  std::int32_t copies = 1;
};

/// The width of the column slices to gather one after another so that the source stays in cache,
/// or 0 if that saves less memory traffic than giving up fusion costs.
int cache_slice_columns(const Target& target, const SparseOperand& operand, int width);

}  // namespace gcn
