#include "host/cli/tuning_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gcn/error.hpp"
#include "host/cli/json_object.hpp"
#include "host/cli/values.hpp"

namespace gcn::cli {

void save_tuning(const std::filesystem::path& path, const Tuning& tuning, Overwrite overwrite) {
  JsonObject json;
  for (const TuningChoice& choice : tuning_choices())
    json.set(std::string(choice.name), std::int64_t{tuning.*choice.value});
  save_text(path, json.dump(), overwrite);
}

Tuning load_tuning(const std::filesystem::path& path) {
  Tuning tuning;
  std::string place = path.string();
  try {
    for (const auto& [pointer, text] : read_json(path)) {
      // An empty object has only the pointer to itself.
      if (pointer.empty()) continue;
      place = fmt::format("{}, {}", path.string(), pointer.substr(1));
      const auto choices = tuning_choices();
      const auto choice = std::ranges::find(choices, pointer.substr(1), &TuningChoice::name);
      if (choice == choices.end()) throw InputError("it is not one of " + alternatives(choices));
      tuning.*choice->value = number(text, choice->least, choice->most);
    }
  } catch (const std::runtime_error& error) {
    throw UsageError(fmt::format("{}: {}", place, error.what()));
  }
  return tuning;
}

}  // namespace gcn::cli
