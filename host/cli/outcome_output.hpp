// An experiment's outcome as text and as JSON.
#pragma once

#include "host/cli/experiment.hpp"

namespace gcn::cli {

void print_outcome(const Outcome& outcome, const Inputs& inputs, Console& console);
void add_outcome(JsonObject& json, const Outcome& outcome, const Dataset& data);

/// Sentences on what the chosen run alone does not show: the other folds, and the graph's gain.
std::vector<std::string> remarks_on(const Outcome& outcome, const Dataset& data);

}  // namespace gcn::cli
