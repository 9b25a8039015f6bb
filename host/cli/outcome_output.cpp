#include "host/cli/outcome_output.hpp"

#include <fmt/core.h>

#include <cmath>

namespace gcn::cli {
namespace {

using Table = std::vector<std::vector<std::string>>;

// Of the main test score over the model without the graph. Positive is better.
struct Gain {
  double amount = 0;
  double noise = 0;

  bool is_within_noise() const { return std::abs(amount) <= noise; }
};

std::optional<Gain> gain_of_graph(const Outcome& outcome, ScoreField field) {
  if (!outcome.no_graph) return std::nullopt;
  const auto with = statistic(outcome.ranking.front().test, field);
  const auto without = statistic(outcome.no_graph->test, field);
  if (!with || !without) return std::nullopt;
  return Gain{merit(with->mean - without->mean, field),
              std::hypot(with->total_noise(), without->total_noise())};
}

std::string amount_text(double amount, ScoreField field) {
  if (field == &Scores::rmse) return fmt::format("{:.4g}", amount);
  return field == &Scores::auc ? fmt::format("{:.4f}", amount)
                               : fmt::format("{:.2f}%", 100 * amount);
}

std::string score_text(const ScoreList& scores, ScoreField field) {
  const std::optional<Statistic> value = statistic(scores, field);
  if (!value) return "-";
  return amount_text(value->mean, field) +
         (value->count > 1 ? " +- " + amount_text(value->deviation, field) : "");
}

std::int64_t seeds_of(const Trial& trial) {
  return std::ssize(trial.test.models) / trial.test.folds;
}

void print_ranking(const std::vector<Trial>& ranking, const Dataset& data, Console& console) {
  const auto [score, field] = main_score(data);
  Table table = {{"Rank"}};
  for (const auto& [name, value] : ranking.front().combination.choices) table[0].push_back(name);
  const std::size_t left_columns = table[0].size();
  table[0].insert(table[0].end(),
                  {fmt::format("Validation {}", score), fmt::format("Test {}", score)});
  for (const Trial& trial : ranking) {
    std::vector<std::string> row = {std::to_string(table.size())};
    for (const auto& [name, value] : trial.combination.choices) row.push_back(value);
    row.insert(row.end(), {score_text(trial.validation, field), score_text(trial.test, field)});
    table.push_back(std::move(row));
  }
  console.line();
  console.table(table, left_columns);
  console.line("\nRanked by validation score. What follows is about rank 1.");
}

void print_plan(const Summary& summary, const Model& model, Console& console) {
  console.fact("Adjacency", count_text(summary.entries) + " entries, normalised");
  console.fact("Schedule",
               summary.schedule + (summary.concurrent_runs > 1
                                       ? fmt::format(", {} models at once", summary.concurrent_runs)
                                       : ""));
  const ModelOptions& options = model.options.model;
  Table table = {{"Layer", "Weights", "Activation", "Parameters"}};
  for (const Layer& layer : model.layers) {
    const std::string norm =
        layer.gain.empty() ? "" : fmt::format("{} norm, ", name_of(options.normalization));
    table.push_back({std::to_string(table.size() - 1),
                     fmt::format("{} x {}{}", layer.weight.rows, layer.weight.columns,
                                 layer.bias.empty() ? "" : " + bias"),
                     &layer == &model.layers.back()
                         ? ""
                         : fmt::format("{}{}", norm, name_of(options.activation)),
                     count_text(Model{.layers = {layer}}.parameters())});
  }
  table.push_back({"Total", "", "", count_text(summary.parameters)});
  console.line();
  console.table(table, 3);
  console.line();
  if (model.task == Task::kGraph || model.task == Task::kSample) {
    console.fact("Readout", name_of(options.readout));
    console.line();
  }
}

std::string averaging_text(const Trial& trial) {
  const std::int64_t seeds = seeds_of(trial);
  if (trial.test.folds == 1) return seeds > 1 ? fmt::format("Mean of {} runs", seeds) : "Score";
  return fmt::format("Mean of {} folds{}", trial.test.folds,
                     seeds > 1 ? fmt::format(" x {} runs", seeds) : "");
}

void print_scores(const Outcome& outcome, Task task, Console& console) {
  const Trial& trial = outcome.ranking.front();
  Table table = {{averaging_text(trial), "Validation", "Test"}};
  if (outcome.no_graph) table[0].emplace_back("Test, no graph");
  for (const auto& [name, field] : kScoreFields) {
    if (!applies(field, task) ||
        !(statistic(trial.validation, field) || statistic(trial.test, field)))
      continue;
    table.push_back(
        {std::string(name), score_text(trial.validation, field), score_text(trial.test, field)});
    if (outcome.no_graph) table.back().push_back(score_text(outcome.no_graph->test, field));
  }
  if (table.size() == 1) return console.line("Nothing is held out, so there is no score.");
  console.table(table);
}

void add_scores(JsonObject& json, std::string_view prefix, const Trial& trial, Task task) {
  for (const auto& [part, scores] :
       {std::pair{"test", &trial.test}, {"validation", &trial.validation}}) {
    for (const auto& [name, field] : kScoreFields) {
      const std::optional<Statistic> value = statistic(*scores, field);
      if (!value || !applies(field, task)) continue;
      const std::string key = fmt::format("{}{}_{}", prefix, part, name);
      json.set(key, value->mean).set(key + "_std", value->deviation);
      if (scores == &trial.test) json.set(key + "_noise", value->repeat_noise());
    }
  }
}

}  // namespace

std::vector<std::string> remarks_on(const Outcome& outcome, const Dataset& data) {
  const Trial& best = outcome.ranking.front();
  const auto [score, field] = main_score(data);
  std::vector<std::string> remarks;
  if (best.test.folds > 1) {
    remarks.push_back(
        fmt::format("Test {} over {} folds is {}. The model is that of fold {}, which had the best "
                    "validation score.",
                    score, best.test.folds, score_text(best.test, field), outcome.chosen_fold + 1));
  }
  if (const std::optional<Gain> gain = gain_of_graph(outcome, field); gain && outcome.no_graph) {
    remarks.push_back(fmt::format(
        "With no graph, {} regression has test {} {}. The graph's {} of {} is {} the noise of {}.",
        field == &Scores::rmse ? "linear" : "logistic", score,
        score_text(outcome.no_graph->test, field), gain->amount < 0 ? "loss" : "gain",
        amount_text(std::abs(gain->amount), field), gain->is_within_noise() ? "within" : "beyond",
        amount_text(gain->noise, field)));
  }
  return remarks;
}

void print_outcome(const Outcome& outcome, const Inputs& inputs, Console& console) {
  const Trial& best = outcome.ranking.front();
  const Result& chosen = outcome.chosen;
  if (!best.combination.choices.empty()) print_ranking(outcome.ranking, inputs.data, console);
  print_plan(best.summary, chosen.model, console);
  print_scores(outcome, inputs.data.task(), console);
  for (const std::string& remark : remarks_on(outcome, inputs.data)) console.line('\n' + remark);
  console.line();
  console.fact(best.test.models.size() > 1 ? "Best run" : "Run",
               fmt::format("seed {}, {}, the weights of epoch {}", chosen.model.options.run.seed,
                           counted(std::ssize(chosen.history), "epoch"), chosen.model_epoch));
  console.fact("Time", fmt::format("load {}, set-up {}, training {}", time_text(inputs.load_ms),
                                   time_text(outcome.setup_ms), time_text(outcome.train_ms)));
  for (const std::string& warning : outcome.warnings) console.message("warning", warning);
}

void add_outcome(JsonObject& json, const Outcome& outcome, const Dataset& data) {
  const Trial& best = outcome.ranking.front();
  json.set("entries", best.summary.entries)
      .set("parameters", best.summary.parameters)
      .set("schedule", best.summary.schedule)
      .set("runs", seeds_of(best))
      .set("epochs", std::ssize(outcome.chosen.history))
      .set("model_epoch", outcome.chosen.model_epoch);
  if (best.test.folds > 1) {
    json.set("folds", best.test.folds)
        .set("model_fold", static_cast<std::int64_t>(outcome.chosen_fold) + 1);
  }
  add_scores(json, "", best, data.task());
  if (outcome.no_graph) add_scores(json, "no_graph_", *outcome.no_graph, data.task());
  if (const std::optional<Gain> gain = gain_of_graph(outcome, main_score(data).value)) {
    json.set("graph_gain", gain->amount)
        .set("graph_gain_noise", gain->noise)
        .set("graph_gain_is_within_noise", gain->is_within_noise());
  }
  json.set("warnings", outcome.warnings)
      .set("setup_ms", outcome.setup_ms)
      .set("train_ms", outcome.train_ms);
  if (best.combination.choices.empty()) return;

  std::vector<JsonObject> rows;
  for (const Trial& trial : outcome.ranking) {
    JsonObject& row = rows.emplace_back();
    for (const auto& [name, value] : trial.combination.choices) row.set(name, value);
    add_scores(row, "", trial, data.task());
  }
  json.set("sweep", std::move(rows));
}

}  // namespace gcn::cli
