#include "host/cli/inputs.hpp"

#include <fmt/core.h>

#include "gcn/error.hpp"
#include "gcn/io/advice.hpp"
#include "gcn/io/names.hpp"
#include "gcn/links.hpp"
#include "host/cli/usage_checks.hpp"
#include "host/stopwatch.hpp"

namespace gcn::cli {
namespace {

void check_task(Task asked, const Dataset& data) {
  const Task found = data.task();
  if (asked == found || (asked == Task::kLink && found == Task::kNode)) return;
  constexpr std::array kNeeds = {"one graph with no --samples",
                                 "many graphs, in the TU or OGB layout", "--samples",
                                 "one graph with no --samples"};
  throw InputError(fmt::format("--task {} needs {}, and this data is about {}", name_of(asked),
                               kNeeds.at(static_cast<std::size_t>(asked)),
                               counted(data.example_count(), example_noun(found))));
}

void choose_split(const Settings& settings, Inputs& inputs) {
  Dataset& data = inputs.data;
  const std::uint64_t seed = settings.split_seed.value_or(settings.options.run.seed);
  if (settings.task == Task::kLink) {
    inputs.before_hold_out = std::move(data);
    data =
        hold_out_links(*inputs.before_hold_out, settings.split_shares.value_or(kLinkShares), seed);
  } else if (settings.folds > 0) {
    inputs.folds = stratified_folds(data.targets, settings.folds, seed);
    data.split = inputs.folds.front();
  } else if (!settings.split_file.empty()) {
    data.split = load_split(settings.split_file, data);
  } else if (settings.split_shares || data.split.empty()) {
    data.split =
        stratified_split(data.targets, settings.split_shares.value_or(SplitShares()), seed);
  }
}

std::string features_text(const Dataset& data) {
  if (std::holds_alternative<NoFeatures>(data.features)) return "no features";
  return counted(data.input_width(), "feature");
}

std::string targets_text(const Targets& targets) {
  if (targets.outputs() == 0) return "no labels";
  if (targets.kind == TargetKind::kClass) return counted(targets.outputs(), "class");
  return counted(targets.outputs(), targets.kind == TargetKind::kValue ? "target value" : "label");
}

std::string content_text(const Dataset& data) {
  const Task task = data.task();
  std::string text = counted(data.graph.nodes, "node");
  if (task == Task::kGraph || task == Task::kSample) {
    text = fmt::format("{}, {}", counted(data.example_count(), example_noun(task)), text);
  }
  if (!data.supports.empty()) text += ", " + counted(std::ssize(data.supports), "support");
  if (task != Task::kSample) text += ", " + features_text(data);
  return task == Task::kLink ? text : fmt::format("{}, {}", text, targets_text(data.targets));
}

}  // namespace

Device open_device(const Settings& settings, Console& console) {
  Device device(settings.device);
  if (!device.reason().empty()) {
    console.message("note", fmt::format("using {}: {}", device.name(), device.reason()));
  }
  return device;
}

Device retuned(const Device& device, const Tuning& tuning) {
  DeviceOptions options = device.options();
  options.tuning = tuning;
  return Device(options);
}

Inputs read_inputs(const Settings& settings, const Device& device, Console& console) {
  LoadOptions load = settings.load;
  load.task = settings.task;
  load.on_progress = [&](std::string_view what, std::int64_t bytes, std::int64_t total) {
    console.progress(fmt::format("{} of {}", bytes_text(bytes), what), bytes, total);
  };
  const Stopwatch stopwatch;
  Dataset data =
      settings.data.empty() ? load_files(settings.files, load) : load_dataset(settings.data, load);
  const double load_ms = stopwatch.milliseconds();

  console.clear_progress();
  for (const std::string& note : data.notes) console.message("note", note);
  return {device, std::move(data), load_ms};
}

Inputs read_training_inputs(const Settings& settings, const Device& device, Console& console) {
  Inputs inputs = read_inputs(settings, device, console);
  const Dataset& data = inputs.data;
  const Task task = settings.task.value_or(data.task());
  check_task(task, data);
  check_suits(settings, task);
  const Stopwatch stopwatch;
  choose_split(settings, inputs);
  inputs.load_ms += stopwatch.milliseconds();
  inputs.options = options_for(settings, task);
  if (settings.balance_classes) {
    inputs.options.class_weights = balanced_class_weights(data.targets, data.split);
  }
  return inputs;
}

JsonObject introduce(const Inputs& inputs, Console& console) {
  const Dataset& data = inputs.data;
  const std::string precision(name_of(inputs.device.options().precision));
  console.fact("Device", fmt::format("{}, {}", inputs.device.name(), precision));
  console.fact(
      "Data", fmt::format("{}{}: {}", data.name,
                          data.generated ? " (generated, not real data)" : "", content_text(data)));
  JsonObject json;
  json.set("dataset", data.name)
      .set("generated", data.generated)
      .set("notes", data.notes)
      .set("task", std::string(name_of(data.task())))
      .set("device", inputs.device.name())
      .set("precision", precision)
      .set("nodes", data.graph.nodes)
      .set("graphs", data.task() == Task::kGraph ? data.example_count() : 1)
      .set("samples", data.task() == Task::kSample ? data.example_count() : 0)
      .set("supports", std::ssize(data.supports))
      .set("load_ms", inputs.load_ms);
  return json;
}

JsonObject stage_json(const StageProfile& stage) {
  return JsonObject()
      .set("stage", stage.description)
      .set("rows", stage.rows)
      .set("bytes", stage.bytes)
      .set("entries", stage.entries)
      .set("gathered_bytes", stage.gathered_bytes)
      .set("operations", stage.operations);
}

void print_split(const Inputs& inputs, Console& console) {
  const Split& split = inputs.data.split;
  const std::string held_out =
      fmt::format("{} validation, {} test", count_text(std::ssize(split.validation)),
                  count_text(std::ssize(split.test)));
  if (inputs.data.task() == Task::kLink) {
    return console.fact("Split", held_out + " pairs; half are links, taken out of the graph");
  }
  const std::string folds =
      inputs.folds.empty() ? "" : fmt::format("{} folds; the first has ", inputs.folds.size());
  console.fact("Split", fmt::format("{}{} training, {}", folds, count_text(std::ssize(split.train)),
                                    held_out));
}

}  // namespace gcn::cli
