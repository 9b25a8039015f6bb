#include "gcn/dataset.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace gcn {

std::int64_t Targets::outputs() const {
  if (kind != TargetKind::kClass) return values.columns;
  if (!names.empty()) return std::ssize(names);
  return classes.empty() ? 0 : std::int64_t{std::ranges::max(classes)} + 1;
}

bool Targets::is_labelled(std::int64_t example) const {
  if (kind == TargetKind::kClass)
    return example < std::ssize(classes) && classes[example] != kUnlabelled;
  return example < values.rows &&
         !std::ranges::all_of(values.row(example), [](float value) { return std::isnan(value); });
}

Task Dataset::task() const {
  constexpr std::array kByAlternative = {Task::kNode, Task::kGraph, Task::kSample, Task::kLink};
  return kByAlternative[examples.index()];
}

std::int64_t Dataset::example_count() const {
  if (const auto* graphs = std::get_if<Graphs>(&examples)) return std::ssize(graphs->offsets) - 1;
  if (const auto* samples = std::get_if<Samples>(&examples)) return samples->values.rows;
  if (const auto* pairs = std::get_if<Pairs>(&examples)) return std::ssize(pairs->sources);
  return graph.nodes;
}

std::int64_t Dataset::input_width() const {
  if (task() == Task::kSample) return 1;
  if (const auto* dense = std::get_if<Matrix>(&features)) return dense->columns;
  if (const auto* sparse = std::get_if<SparseMatrix>(&features)) return sparse->columns;
  return graph.nodes;
}

}  // namespace gcn
