#include "tests/cli/command.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

namespace gcn::test {

const std::string& Json::text(const std::string& key) const {
  if (!has(key)) throw std::out_of_range("the JSON has no " + key);
  return values_.at('/' + key);
}

pid_t CommandTest::start(const std::string& command) const {
  const std::string script =
      fmt::format(R"(cd "$1" && PATH="$2:$PATH" && exec >stdout 2>stderr && exec {})", command);
  const std::string folder = path();
  const std::array<const char*, 7> arguments = {"sh", "-c",           script.c_str(),
                                                "sh", folder.c_str(), GCN_PROGRAM_DIR};
  pid_t process = 0;
  if (::posix_spawnp(&process, "sh", nullptr, nullptr, const_cast<char* const*>(arguments.data()),
                     environ) != 0) {
    throw std::runtime_error("cannot start " + command);
  }
  return process;
}

Finished CommandTest::finish(pid_t process) const {
  int status = 0;
  ::waitpid(process, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read("stdout"),
          read("stderr")};
}

Json CommandTest::run_json(const std::string& command) const {
  const Finished finished = run(command + " --json --device cpu");
  if (finished.status != 0) throw std::runtime_error(command + " failed: " + finished.err);
  return Json(finished.out);
}

void CommandTest::expect_failure(const std::string& command, int status,
                                 const std::string& message) const {
  const Finished finished = run(command);
  EXPECT_EQ(finished.status, status) << command;
  EXPECT_THAT(finished.err, ::testing::HasSubstr(message)) << command;
}

}  // namespace gcn::test
