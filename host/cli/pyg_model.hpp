// What weights from PyG cannot say about their model, and the command line must.
#pragma once

#include "gcn/model.hpp"
#include "host/cli/console.hpp"
#include "host/cli/settings.hpp"

namespace gcn::cli {

/// For any other model, which holds its own options. Throws UsageError if there are any.
void refuse_pyg_options(const Settings& settings);

/// Applies the user's options, and says what is assumed for the rest.
void complete_pyg_model(Model& model, const Settings& settings, Console& console);

/// Gives the graph the meaning that it has in PyG. Throws InputError if that depends on whether it
/// is directed, and the user has not said.
void adapt_to_pyg(Dataset& data, const Model& model, const Settings& settings);

}  // namespace gcn::cli
