// The combinations of settings that `--sweep` asks for.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "host/cli/settings.hpp"

namespace gcn::cli {

struct Combination {
  std::vector<std::pair<std::string, std::string>> choices;  ///< Names and values as typed.
  Options options;
};

/// The last name varies fastest. With no sweep, it is `options` alone. Throws UsageError.
std::vector<Combination> expand_sweep(const Settings& settings, const Options& options);

}  // namespace gcn::cli
