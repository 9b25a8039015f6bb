#include "host/io/output/example_rows.hpp"

#include <fmt/core.h>

#include "gcn/error.hpp"
#include "gcn/io/names.hpp"
#include "host/data/names.hpp"

namespace gcn::output {
namespace {

void check_rows(std::string_view what, const Matrix& matrix, std::int64_t rows, Task task) {
  if (matrix.rows != rows || matrix.columns < 1 ||
      std::ssize(matrix.values) != matrix.rows * matrix.columns) {
    throw InputError(fmt::format("the {} are {} x {} with {} values, and the data has {} {}s", what,
                                 matrix.rows, matrix.columns, matrix.values.size(), rows,
                                 example_noun(task)));
  }
}

}  // namespace

std::string example_id(const Dataset& data, std::int64_t example) {
  return name_or_number(data.task() == Task::kNode ? data.node_ids : data.example_ids, example);
}

void check_predictions(const Matrix& predictions, const Dataset& data) {
  check_rows("predictions", predictions, data.example_count(), data.task());
}

bool has_row_per_node(const Matrix& embeddings, const Dataset& data) {
  const Task task = data.task();
  const bool per_example =
      task == Task::kSample || (task == Task::kGraph && embeddings.rows == data.example_count());
  check_rows("embeddings", embeddings, per_example ? data.example_count() : data.graph.nodes,
             per_example ? task : Task::kNode);
  return !per_example;
}

}  // namespace gcn::output
