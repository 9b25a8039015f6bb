// The host's build of the Thrust source stands in for CUDA's.
#include "host/graph/sparse_algorithms.hpp"

#include "tests/simt/memory.hpp"
#include "tests/simt/streams.hpp"

namespace gcn {
namespace {

/// Opens the device's memory for each call and no longer, so the planner cannot read it in between.
class EmulatedAlgorithms final : public SparseAlgorithms {
 public:
  explicit EmulatedAlgorithms(Memory& memory) : host_(on_host::sparse_algorithms(memory)) {}

  Memory& memory() const override { return host_->memory(); }
  Csr adjacency(const Graph& graph, const GraphOptions& options) const override {
    return on_device()->adjacency(graph, options);
  }
  std::vector<double> row_sums(const Csr& matrix) const override {
    return on_device()->row_sums(matrix);
  }
  Csr scaled(const Csr& matrix, std::span<const float> row_factors,
             std::span<const float> column_factors) const override {
    return on_device()->scaled(matrix, row_factors, column_factors);
  }
  Csr transposed(const Csr& matrix) const override { return on_device()->transposed(matrix); }
  Csr shifted(const Csr& matrix, float factor, float diagonal) const override {
    return on_device()->shifted(matrix, factor, diagonal);
  }
  Csr selected(const Csr& matrix, std::span<const std::int32_t> rows,
               std::span<const std::int32_t> new_columns, std::int64_t columns) const override {
    return on_device()->selected(matrix, rows, new_columns, columns);
  }
  std::vector<std::uint8_t> rows_touching(
      const Csr& matrix, std::span<const std::uint8_t> marked_columns) const override {
    return on_device()->rows_touching(matrix, marked_columns);
  }
  Array<std::uint32_t> dropout_keys(const Csr& features, std::span<const std::int32_t> nodes,
                                    bool is_transposed) const override {
    return on_device()->dropout_keys(features, nodes, is_transposed);
  }
  NodeOrder community_order(const Csr& adjacency) const override {
    return on_device()->community_order(adjacency);
  }
  std::vector<std::int32_t> count_near_entries(const Csr& matrix,
                                               const Segments& segments) const override {
    return on_device()->count_near_entries(matrix, segments);
  }
  Array<StepPart> window_steps(const Csr& matrix, const Segments& segments,
                               std::span<const WindowPass> passes,
                               std::int64_t count) const override {
    return on_device()->window_steps(matrix, segments, passes, count);
  }

 private:
  /// The memory is open for as long as the result lives, which is to the end of the statement.
  std::shared_ptr<const SparseAlgorithms> on_device() const {
    simt::synchronize(memory().stream());
    return {std::make_shared<simt::DeviceAccess>(), host_.get()};
  }

  std::unique_ptr<SparseAlgorithms> host_;
};

}  // namespace

std::unique_ptr<SparseAlgorithms> on_cuda::sparse_algorithms(Memory& memory) {
  return std::make_unique<EmulatedAlgorithms>(memory);
}

}  // namespace gcn
