// What gcn_bench can time and check.
#pragma once

#include "host/cli/inputs.hpp"

namespace gcn::bench {

void time_training(const cli::Settings& settings, cli::Console& console);
void time_operations(const cli::Settings& settings, cli::Console& console);
void profile_step(const cli::Settings& settings, cli::Console& console);
void tune(const cli::Settings& settings, cli::Console& console);
void check_gpu(const cli::Settings& settings, cli::Console& console);

}  // namespace gcn::bench
