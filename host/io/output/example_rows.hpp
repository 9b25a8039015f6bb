// What the writers of one row per example share.
#pragma once

#include <cstdint>
#include <string>

#include "gcn/dataset.hpp"

namespace gcn::output {

/// A label counts as predicted above this probability.
inline constexpr float kLabelThreshold = 0.5F;

/// The user's name for a node, a graph or a sample.
std::string example_id(const Dataset& data, std::int64_t example);

/// Throws InputError unless there is a row per example.
void check_predictions(const Matrix& predictions, const Dataset& data);

/// Whether `embed` gave a row per node, or else a row per graph or sample. Throws InputError for
/// neither.
bool has_row_per_node(const Matrix& embeddings, const Dataset& data);

}  // namespace gcn::output
