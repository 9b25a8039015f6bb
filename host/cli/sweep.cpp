#include "host/cli/sweep.hpp"

#include <fmt/core.h>

#include <set>

#include "host/cli/option_table.hpp"
#include "host/cli/values.hpp"

namespace gcn::cli {
namespace {

const Option& sweepable_option(const std::string& name) {
  std::string known;
  for (const Option& option : option_table()) {
    if (!option.sweepable) continue;
    if (option.name == "--" + name) return option;
    known += (known.empty() ? "" : ", ") + option.name.substr(2);
  }
  throw UsageError(fmt::format("--sweep: '{}' is not one of {}", name, known));
}

}  // namespace

std::vector<Combination> expand_sweep(const Settings& settings, const Options& options) {
  const auto check_count = [&](std::int64_t count) {
    if (count * settings.models_per_combination() <= kMaxModels) return;
    throw UsageError(
        fmt::format("--sweep, --folds and --runs make more than {} models", kMaxModels));
  };
  check_count(1);
  std::vector<Combination> combinations = {{.options = options}};
  std::set<std::string> names;
  for (const std::string_view axis : settings.sweep) {
    const std::vector<std::string_view> sides = split(axis, "=");
    if (sides.size() != 2) {
      throw UsageError(fmt::format("--sweep: '{}' is not of the form NAME=VALUE,VALUE", axis));
    }
    const std::string name(sides[0]);
    const Option& option = sweepable_option(name);
    if (!names.insert(name).second)
      throw UsageError(fmt::format("--sweep: {} is given twice", name));
    const std::vector<std::string_view> values = split(sides[1], ",");
    check_count(std::ssize(combinations) * std::ssize(values));

    std::vector<Combination> extended;
    for (const Combination& shorter : combinations) {
      for (const std::string_view value : values) {
        Settings changed{.options = shorter.options};
        option.apply(changed, value);
        extended.push_back({shorter.choices, changed.options});
        extended.back().choices.emplace_back(name, value);
      }
    }
    combinations = std::move(extended);
  }
  return combinations;
}

}  // namespace gcn::cli
