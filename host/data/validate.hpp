// Checks on what users pass in. Each throws InputError and names the cause.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "gcn/dataset.hpp"

#include "gcn/options.hpp"
#include "gcn/tuning.hpp"

namespace gcn {

void validate_shape(const Matrix& matrix, std::string_view what);
void validate_width(std::int64_t width, std::string_view what);
void validate_dropout(float share, std::string_view what);
void validate(const Tuning& tuning);
void validate(const Graph& graph, const GraphOptions& options,
              std::span<const std::string> ids = {});
/// The graph, its supports, the features and the examples: all that prediction needs.
void validate_inputs(const Dataset& data, const Options& options);
void validate_targets(const Dataset& data);
void validate_split(const Dataset& data, const Split& split);
void validate_class_weights(std::span<const float> weights, const Dataset& data);
void validate(const RunOptions& run);

/// The index of the first value that is not finite, or -1.
std::int64_t find_non_finite(std::span<const float> values);

}  // namespace gcn
