// Every option of every command, independent of the library that parses the command line.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "host/cli/settings.hpp"

namespace gcn::cli {

/// A set of commands.
using Commands = unsigned;
inline constexpr Commands kBench = 1;
inline constexpr Commands kInspect = 2;
inline constexpr Commands kTrain = 4;
inline constexpr Commands kPredict = 8;

struct Option {
  std::string name;        ///< With its dashes, or in capitals for a positional argument.
  std::string value_name;  ///< Empty for a flag, whose value is "yes". Ends in "..." for several.
  std::string help;
  std::function<void(Settings&, std::string_view value)> set;
  Commands commands = 0;
  std::string_view group;
  bool sweepable = false;

  /// Calls `set`, and names the option in a UsageError.
  void apply(Settings& settings, std::string_view value) const;
};

/// Options are applied in this order, whatever their order on the command line.
const std::vector<Option>& option_table();

/// How a model from PyG was trained. `gcn predict` takes them for no other model.
inline constexpr std::string_view kPygGroup = "For weights from PyG, which cannot say";

}  // namespace gcn::cli
