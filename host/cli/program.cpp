#include "host/cli/program.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "host/cli/usage_checks.hpp"

namespace gcn::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;

void declare_options(CLI::App& app, Commands command) {
  for (const Option& option : option_table()) {
    if ((option.commands & command) == 0) continue;
    CLI::Option* declared = nullptr;
    if (option.value_name.empty()) {
      declared = app.add_flag(option.name)->disable_flag_override();
    } else if (option.value_name.ends_with(" ...")) {
      declared = app.add_option(option.name)->expected(1, -1)->allow_extra_args()->take_all();
      declared->option_text(option.value_name);
    } else {
      declared = app.add_option(option.name)->type_name(option.value_name)->take_last();
    }
    declared->description(option.help);
    if (option.name.starts_with("--")) declared->group(std::string(option.group));
  }
}

Settings read_settings(const CLI::App& app, Commands command) {
  Settings settings;
  for (const Option& option : option_table()) {
    if ((option.commands & command) == 0) continue;
    for (const std::string& value : app.get_option(option.name)->reduced_results()) {
      settings.given.emplace_back(&option, option.value_name.empty() ? "yes" : value);
      option.apply(settings, settings.given.back().second);
    }
  }
  check_usage(settings, command);
  if (settings.data.empty() && !settings.has_files()) {
    settings.data = kDefaultData;
  }
  return settings;
}

int parse_and_run(CLI::App& app, std::span<const Command> commands, int argc,
                  const char* const* argv, Console& console) {
  app.set_version_flag("--version", GCN_VERSION);
  app.get_formatter()->column_width(36);
  std::vector<CLI::App*> parsers;
  for (const Command& command : commands) {
    parsers.push_back(command.name.empty() ? &app
                                           : app.add_subcommand(std::string(command.name),
                                                                std::string(command.help)));
    declare_options(*parsers.back(), command.options);
  }
  if (parsers.front() != &app) app.require_subcommand(0, 1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }

  for (std::size_t index = 0; index < commands.size(); ++index) {
    if (!parsers[index]->parsed()) continue;
    const Settings settings = read_settings(*parsers[index], commands[index].options);
    if (settings.json) console.use_json();
    commands[index].run(settings, console);
    return 0;
  }
  std::fputs(app.help().c_str(), stderr);
  return kBadUsage;
}

}  // namespace

int run_program(std::string_view name, std::string_view help, std::span<const Command> commands,
                int argc, const char* const* argv) {
  // Past a file size limit, a write should fail with a message instead of killing the program.
  std::signal(SIGXFSZ, SIG_IGN);
  Console console;
  try {
    CLI::App app{std::string(help), std::string(name)};
    return parse_and_run(app, commands, argc, argv, console);
  } catch (const UsageError& error) {
    console.message("error", fmt::format("{}\n--help lists the options.", error.what()));
    return kBadUsage;
  } catch (const std::bad_alloc&) {
    console.message("error", "the host ran out of memory");
  } catch (const std::exception& error) {
    console.message("error", error.what());
  }
  return kFailure;
}

}  // namespace gcn::cli
