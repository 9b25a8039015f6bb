// Refusing options that do not go together, or do not suit the data.
#pragma once

#include "host/cli/option_table.hpp"

namespace gcn::cli {

/// Needs no data. Throws UsageError.
void check_usage(const Settings& settings, Commands command);

/// Once the data or the model has shown what is predicted. Throws InputError.
void check_suits(const Settings& settings, Task task);

}  // namespace gcn::cli
