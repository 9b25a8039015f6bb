#include "host/cli/json_object.hpp"

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "gcn/error.hpp"

namespace gcn::cli {

// The JSON library finds this by the type of its argument.
void to_json(nlohmann::ordered_json& table, const JsonObject& object) {
  table = nlohmann::ordered_json::object();
  for (const auto& entry : object.entries()) {
    std::visit([&](const auto& value) { table[entry.first] = value; }, entry.second);
  }
}

JsonObject& JsonObject::set(std::string key, Value value) {
  entries_.emplace_back(std::move(key), std::move(value));
  return *this;
}

std::string JsonObject::dump() const {
  // A file's name need not be UTF-8.
  return nlohmann::ordered_json(*this).dump(2, ' ', false,
                                            nlohmann::json::error_handler_t::replace) +
         '\n';
}

Texts flatten_json(const std::string& document) {
  constexpr int kMaxDepth = 16;  // Flattening recurses.
  const auto check_depth = [](int depth, auto /*event*/, const auto& /*value*/) {
    if (depth > kMaxDepth) throw InputError("it is nested too deeply");
    return true;
  };
  const auto tree = nlohmann::ordered_json::parse(document, check_depth, false);
  if (!tree.is_object()) throw InputError("it is not a JSON object");
  Texts texts;
  const nlohmann::ordered_json flat = tree.flatten();
  for (const auto& entry : flat.items()) {
    const auto& value = entry.value();
    texts[entry.key()] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return texts;
}

Texts read_json(const std::string& path) {
  const std::ifstream file(path);
  if (!file) throw IoError("cannot read " + path);
  return flatten_json((std::ostringstream() << file.rdbuf()).str());
}

}  // namespace gcn::cli
