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

  /// Lets `windows` lay the matrix out, for as long as the graph is being planned.
  using WindowMaker = std::function<std::optional<WindowLayout>()>;
  void offer_windows(WindowMaker make) {
    windows_ = std::make_shared<LazyWindows>(std::move(make));
  }
  /// For gathering rows of `width`. Absent if windows do not pay.
  Gather windows(PlanBuilder& builder, int width, Storage storage) const;

  std::int64_t entries() const { return arrays_.entries; }
  std::int32_t columns() const { return arrays_.source_rows; }

 private:
  using Walks = std::map<std::pair<int, int>, Walk>;
  struct LazyWindows {
    explicit LazyWindows(WindowMaker maker) : make(std::move(maker)) {}

    WindowMaker make;  ///< Empty once it has been called.
    Windows placed;
    std::int32_t partial_rows = 0;
  };

  Gather arrays_;
  std::shared_ptr<const std::vector<std::int64_t>> offsets_;
  std::shared_ptr<Walks> walks_ = std::make_shared<Walks>();
  std::shared_ptr<LazyWindows> windows_;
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
