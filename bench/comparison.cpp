#include "bench/comparison.hpp"

#include <fmt/core.h>

#include <cmath>
#include <fstream>

#include "gcn/error.hpp"
#include "gcn/io/model_file.hpp"
#include "host/cli/option_table.hpp"
#include "host/cli/values.hpp"

namespace gcn::bench {
namespace {

using cli::Texts;

struct Change {
  std::string name;
  double before = 0;
  double now = 0;
  double limit = 0;  ///< The worst that noise explains.
  bool is_loss = false;
};

// The name "cpu" does not tell two machines apart.
std::string processor_name() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    if (line.starts_with("model name") || line.starts_with("CPU part")) {
      return line.substr(std::min(line.size(), line.find(':') + 2));
    }
  }
  return {};
}

Texts job_of(const cli::Settings& settings, const cli::Inputs& inputs) {
  const DeviceOptions& device = inputs.device.options();
  Texts job = describe(Job{inputs.data, inputs.options, device.precision});
  job["device"] = inputs.device.name();
  job["processor"] = inputs.device.is_gpu() ? "" : processor_name();
  job["runs"] = std::to_string(settings.runs);
  job["folds"] = std::to_string(settings.folds);
  for (const std::string name : {"sweep", "schedule", "init", "ops", "widths"}) {
    std::string& text = job[name];
    for (const auto& [option, value] : settings.given) {
      if (option->name == "--" + name) text += (text.empty() ? "" : " ") + value;
    }
  }
  return job;
}

double number_at(const Texts& texts, const std::string& key) try {
  return cli::number(texts.at(key), 0.0);
} catch (const std::exception&) {
  throw InputError(fmt::format("the earlier benchmark has no valid {}", key.substr(1)));
}

// Such as "step_ms", or "spmm_forward at width 16" for "/operations/0/ms".
std::string name_of_key(const Texts& texts, const std::string& key) {
  const std::string row = key.substr(0, key.rfind('/') + 1);
  if (row == "/") return key.substr(1);
  return fmt::format("{} at width {}", texts.at(row + "operation"), texts.at(row + "width"));
}

Change change_of(const std::string& key, const Texts& earlier, const Texts& latest) {
  Change change{name_of_key(latest, key), number_at(earlier, key), number_at(latest, key)};
  const double earlier_noise = number_at(earlier, key + "_noise");
  double latest_noise = number_at(latest, key + "_noise");
  const bool is_time = key.ends_with("ms");
  // A time's noise is a share of it, and a slower run must not widen its own limit.
  if (is_time) latest_noise *= change.before / change.now;
  const double worse = is_time || key.ends_with("rmse") ? 1 : -1;
  change.limit = change.before + worse * std::hypot(earlier_noise, latest_noise);
  change.is_loss = !(worse * change.now <= worse * change.limit);
  return change;
}

std::vector<Change> changes_between(const Texts& earlier, const Texts& latest) {
  std::vector<Change> changes;
  for (const auto& [key, value] : latest) {
    if (latest.contains(key + "_noise") && (key.starts_with("/test_") || key.ends_with("ms"))) {
      changes.push_back(change_of(key, earlier, latest));
    }
  }
  return changes;
}

}  // namespace

Comparison::Comparison(const cli::Settings& settings) : settings_(settings) {
  const std::string path = settings.earlier_json.string();
  if (path.empty()) return;
  try {
    earlier_ = cli::read_json(path);
    if (!earlier_.contains("/job/data")) {
      throw InputError("it does not record its job; make it again with gcn_bench --json");
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot compare with {}: {}", path, error.what()));
  }
}

void Comparison::start(const cli::Inputs& inputs, cli::JsonObject& json) const {
  const Texts job = job_of(settings_, inputs);
  json.set("job", job);
  std::string differences;
  for (const auto& [name, value] : job) {
    // An option that is newer than the file cannot have been given.
    const auto before = earlier_.find("/job/" + name);
    if (before == earlier_.end() || before->second == value) continue;
    differences += differences.empty() ? "" : "; ";
    differences += name == "data" ? "the data or its split differs"
                                  : fmt::format("{} was '{:.80}' and is now '{:.80}'", name,
                                                before->second, value);
  }
  if (differences.empty()) return;
  throw InputError(fmt::format("cannot compare with {}, which is about another job: {}",
                               settings_.earlier_json.string(), differences));
}

void Comparison::finish(cli::JsonObject& json, cli::Console& console) const {
  if (earlier_.empty()) return console.json(json);
  std::vector<std::vector<std::string>> table = {{"Compared", "Before", "Now", "Limit", ""}};
  std::vector<std::string> losses;
  std::string names;
  for (const Change& change : changes_between(earlier_, cli::flatten_json(json.dump()))) {
    table.push_back({change.name});
    for (const double value : {change.before, change.now, change.limit})
      table.back().push_back(fmt::format("{:.4g}", value));
    if (!change.is_loss) continue;
    table.back().emplace_back("worse");
    losses.push_back(change.name);
    names += fmt::format("{}{} went from {:.4g} to {:.4g}", names.empty() ? "" : "; ", change.name,
                         change.before, change.now);
  }
  console.line();
  console.table(table);
  console.json(json.set("regressions", losses));
  if (!losses.empty()) throw Error("worse than before, beyond the noise: " + names);
}

}  // namespace gcn::bench
