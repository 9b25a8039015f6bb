// Running the programs as a user does.
#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>

#include <string>

#include "host/cli/json_object.hpp"
#include "tests/support/scratch.hpp"

namespace gcn::test {

/// A JSON document's values as text, under pointers such as "/sweep/0/lr".
class Json {
 public:
  explicit Json(const std::string& document) : values_(cli::flatten_json(document)) {}

  bool has(const std::string& key) const { return values_.contains('/' + key); }
  const std::string& text(const std::string& key) const;
  double operator[](const std::string& key) const { return std::stod(text(key)); }

 private:
  cli::Texts values_;
};

struct Finished {
  int status = 0;  ///< 128 plus the signal's number if one ended it.
  std::string out;
  std::string err;
};

class CommandTest : public ScratchTest {
 protected:
  /// Runs a shell command, such as "gcn train ...", in the test's folder.
  Finished run(const std::string& command) const { return finish(start(command)); }
  pid_t start(const std::string& command) const;
  Finished finish(pid_t process) const;

  /// Adds `--json --device cpu`. Throws if the command fails.
  Json run_json(const std::string& command) const;
  void expect_failure(const std::string& command, int status, const std::string& message) const;
};

}  // namespace gcn::test
