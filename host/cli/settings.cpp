#include "host/cli/settings.hpp"

#include "host/cli/option_table.hpp"

namespace gcn::cli {

bool Settings::has(std::string_view option_name) const {
  return std::ranges::any_of(given,
                             [&](const auto& entry) { return entry.first->name == option_name; });
}

Options with_given_options(Options options, const Settings& settings) {
  Settings replayed{.options = std::move(options)};
  for (const auto& [option, value] : settings.given) option->apply(replayed, value);
  return replayed.options;
}

Options options_for(const Settings& settings, Task task) {
  // A named data set's own recipe is for its nodes.
  const Preset usual = task == Task::kNode ? default_preset(settings.data) : Preset::kStandard;
  return with_given_options(preset(settings.preset.value_or(usual), task), settings);
}

}  // namespace gcn::cli
