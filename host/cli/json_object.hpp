// Writing and reading JSON. It keeps the slow-to-compile JSON library in one file.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace gcn::cli {

/// Values as text, by key or by pointer.
using Texts = std::map<std::string, std::string>;

class JsonObject {
 public:
  using Value = std::variant<bool, std::int64_t, double, std::string, std::vector<std::string>,
                             std::vector<JsonObject>, Texts>;

  /// Keys keep the order in which they were first set.
  JsonObject& set(std::string key, Value value);
  const std::vector<std::pair<std::string, Value>>& entries() const { return entries_; }
  /// Ends with a newline.
  std::string dump() const;

 private:
  std::vector<std::pair<std::string, Value>> entries_;
};

/// A document's values under pointers such as "/sweep/0/lr". Throws InputError if it is not JSON.
Texts flatten_json(const std::string& document);
/// The same for a file. Also throws IoError.
Texts read_json(const std::string& path);

}  // namespace gcn::cli
