// Compiled by the host compiler, and again by nvcc through algorithms.cu.
#include "host/graph/thrust/communities.hpp"
#include "host/graph/thrust/coordinates.hpp"
#include "host/graph/thrust/rows.hpp"
#include "host/graph/thrust/windows.hpp"

namespace gcn::GCN_SYSTEM {
namespace {

class ThrustAlgorithms final : public SparseAlgorithms {
 public:
  explicit ThrustAlgorithms(Memory& memory) : memory_(memory) {}

  Memory& memory() const override { return memory_; }
  Csr adjacency(const Graph& graph, const GraphOptions& options) const override {
    return build_adjacency(memory_, graph, options);
  }
  std::vector<double> row_sums(const Csr& matrix) const override {
    return sum_rows(memory_, matrix);
  }
  Csr scaled(const Csr& matrix, std::span<const float> row_factors,
             std::span<const float> column_factors) const override {
    return scale(memory_, matrix, row_factors, column_factors);
  }
  Csr transposed(const Csr& matrix) const override { return transpose(memory_, matrix); }
  Csr shifted(const Csr& matrix, float factor, float diagonal) const override {
    return shift(memory_, matrix, factor, diagonal);
  }
  Csr selected(const Csr& matrix, std::span<const std::int32_t> rows,
               std::span<const std::int32_t> new_columns, std::int64_t columns) const override {
    return select(memory_, matrix, rows, new_columns, columns);
  }
  std::vector<std::uint8_t> rows_touching(
      const Csr& matrix, std::span<const std::uint8_t> marked_columns) const override {
    return find_rows_touching(memory_, matrix, marked_columns);
  }
  Array<std::uint32_t> dropout_keys(const Csr& features, std::span<const std::int32_t> nodes,
                                    bool is_transposed) const override {
    return make_dropout_keys(memory_, features, nodes, is_transposed);
  }
  NodeOrder community_order(const Csr& adjacency) const override {
    return order_by_community(memory_, adjacency);
  }
  std::vector<std::int32_t> count_near_entries(const Csr& matrix,
                                               const Segments& segments) const override {
    return count_near(memory_, matrix, segments);
  }
  Array<StepPart> window_steps(const Csr& matrix, const Segments& segments,
                               std::span<const WindowPass> passes,
                               std::int64_t count) const override {
    return write_steps(memory_, matrix, segments, passes, count);
  }

 private:
  Memory& memory_;
};

}  // namespace

std::unique_ptr<SparseAlgorithms> sparse_algorithms(Memory& memory) {
  return std::make_unique<ThrustAlgorithms>(memory);
}

}  // namespace gcn::GCN_SYSTEM
