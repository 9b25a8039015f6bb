#include "host/plan/planned_features.hpp"

#include <utility>

#include "host/data/indices.hpp"
#include "host/plan/chain.hpp"

namespace gcn {

View PlannedFeatures::aggregated(const Batch& batch, RowSet rows, int support) {
  View& part = aggregated_parts_[{key_of(batch), rows, support}];
  if (!part) {
    // The features arrive scaled, since a stage for that would need a second copy of them.
    SparseOperand adjacency = graph_.forward(rows, kAllRows, support);
    const bool scales = static_cast<bool>(std::exchange(adjacency.source_scale, {}));
    adjacency.copies = batch.copies;
    Chain chain(builder_, kSetupProgram, dense(batch, kAllRows, scales),
                batch.rows_of(graph_, kAllRows));
    chain.gather(adjacency);
    part = builder_.matrix(Role::kDerived, chain.rows(), chain.width(), builder_.target().storage);
    chain.store_in(part);
  }
  return part;
}

SparseOperand PlannedFeatures::sparse(RowSet rows, bool transposed, bool dropped) {
  const auto [known, is_new] = sparse_parts_.try_emplace({rows, transposed, dropped});
  if (is_new) {
    if (!whole_sparse_) whole_sparse_ = upload(algorithms_.memory(), features_.sparse());
    const std::vector<std::int32_t>& nodes = graph_.nodes(rows);
    Csr matrix = *whole_sparse_;
    if (graph_.rows(rows).nodes) {
      matrix = algorithms_.selected(matrix, nodes, count_to(matrix.columns), matrix.columns);
    }
    if (transposed) matrix = algorithms_.transposed(matrix);
    known->second = PlannedMatrix(
        builder_, matrix,
        dropped ? algorithms_.dropout_keys(matrix, nodes, transposed) : Array<std::uint32_t>{});
  }
  return {known->second,
          transposed ? RowList{static_cast<std::int32_t>(features_.width())} : graph_.rows(rows)};
}

View PlannedFeatures::dense(const Batch& batch, RowSet rows, bool for_gathering) {
  View& part = dense_parts_[{key_of(batch), rows, for_gathering}];
  if (part) return part;
  if (of_samples_) return part = samples_by_node(batch);
  return part = builder_.constant_matrix(
             graph_.rows(rows).count, features_.width(), builder_.target().storage,
             [&features = features_, nodes = graph_.nodes(rows),
              scale = for_gathering ? graph_.sender_scale() : std::vector<float>()](
                 std::int64_t row, float* out) {
               features.write_row(nodes[row], scale.empty() ? 1 : scale[nodes[row]], out);
             });
}

View PlannedFeatures::samples_by_node(const Batch& batch) {
  Matrix scaled = Matrix::zeros(batch.copies, features_.width());
  for (std::int32_t i = 0; i < batch.copies; ++i)
    features_.write_row(batch.examples[i], 1, scaled.row(i).data());
  const std::int64_t rows = std::ssize(scaled.values);
  return builder_.constant_matrix(rows, 1, builder_.target().storage,
                                  [samples = std::move(scaled)](std::int64_t row, float* out) {
                                    *out = samples.row(row % samples.rows)[row / samples.rows];
                                  });
}

}  // namespace gcn
