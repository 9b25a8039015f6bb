#include "host/cli/experiment.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gcn/error.hpp"
#include "gcn/io/advice.hpp"
#include "gcn/io/model_file.hpp"
#include "host/stopwatch.hpp"

namespace gcn::cli {
namespace {

// Combinations that differ in their RunOptions alone share a trainer.
std::vector<std::vector<Combination>> group_by_plan(const std::vector<Combination>& combinations) {
  std::vector<std::vector<Combination>> groups;
  for (const Combination& combination : combinations) {
    auto group = std::ranges::find_if(groups, [&](const auto& members) {
      const Options& options = members.front().options;
      return options.graph == combination.options.graph &&
             options.model == combination.options.model;
    });
    if (group == groups.end()) group = groups.emplace(group);
    group->push_back(combination);
  }
  return groups;
}

std::vector<RunOptions> runs_of(const std::vector<Combination>& group, int seeds) {
  std::vector<RunOptions> runs;
  for (const Combination& combination : group) {
    for (int offset = 0; offset < seeds; ++offset) {
      runs.emplace_back(combination.options.run).seed += offset;
    }
  }
  return runs;
}

// One dense layer on all of a sample's values: logistic regression, or linear for values. It gets
// every combination's training options, so that a sweep favours neither side.
std::vector<Combination> without_graph(std::vector<Combination> combinations) {
  std::vector<Combination> distinct;
  for (Combination& combination : combinations) {
    Options& options = combination.options;
    options.graph = combinations.front().options.graph;
    options.model = {.hidden = {}, .scale = options.model.scale, .readout = Readout::kFlatten};
    if (std::ranges::count(distinct, options, &Combination::options) == 0)
      distinct.push_back(combination);
  }
  return distinct;
}

// Trains combinations, and ranks them into an outcome.
class Tournament {
 public:
  Tournament(const Inputs& inputs, int seeds, Console& console)
      : inputs_(inputs),
        splits_(inputs.folds.empty() ? std::span(&inputs.data.split, 1) : inputs.folds),
        seeds_(seeds),
        field_(main_score(inputs.data).value),
        console_(console) {}

  Outcome run(const std::vector<Combination>& combinations, FitOptions how) && {
    const std::int64_t each = seeds_ * std::ssize(splits_);
    const std::int64_t models = each * std::ssize(combinations);
    how.on_progress = [&, also = std::move(how.on_progress)](const Progress& progress) {
      show_progress(progress, each * std::ssize(outcome_.ranking), models);
      if (also) also(progress);
    };
    for (const std::vector<Combination>& group : group_by_plan(combinations)) {
      CrossValidation trained = train(group, how);
      if (models > 1) outcome_.trainer.reset();
      outcome_.setup_ms += trained.setup_ms;
      outcome_.train_ms += trained.train_ms;
      outcome_.device_bytes = std::max(outcome_.device_bytes, trained.summary.device_bytes);
      outcome_.setup_bytes = std::max(outcome_.setup_bytes, trained.summary.setup_bytes);
      for (std::size_t member = 0; member < group.size(); ++member) {
        record({group[member], trained.summary}, take_runs(trained.results, member));
      }
    }
    console_.clear_progress();
    std::ranges::stable_sort(outcome_.ranking, std::greater{},
                             [&](const Trial& trial) { return merit_of(trial); });
    return std::move(outcome_);
  }

 private:
  CrossValidation train(const std::vector<Combination>& group, const FitOptions& how) {
    const Options& options = group.front().options;
    const std::vector<RunOptions> runs = runs_of(group, seeds_);
    if (!inputs_.folds.empty()) {
      return cross_validate(inputs_.data, inputs_.folds, options, runs, inputs_.device, how);
    }
    const Stopwatch setup;
    Trainer& trainer = outcome_.trainer.emplace(inputs_.data, options, runs, inputs_.device);
    const double setup_ms = setup.milliseconds();
    const Stopwatch training;
    return {trainer.fit_all(how), trainer.summary(), setup_ms, training.milliseconds()};
  }

  // One combination's runs out of its group's, fold by fold.
  std::vector<Result> take_runs(std::vector<Result>& results, std::size_t member) const {
    std::vector<Result> runs;
    for (std::size_t first = member * seeds_; first < results.size();
         first += results.size() / splits_.size()) {
      std::ranges::move(std::span(results).subspan(first, seeds_), std::back_inserter(runs));
    }
    return runs;
  }

  ScoreList scores_of(const std::vector<Result>& runs, Scores Result::* part,
                      std::vector<std::int32_t> Split::* examples) const {
    ScoreList list{.folds = static_cast<int>(splits_.size())};
    for (const Result& run : runs) list.models.push_back(run.*part);
    for (const Split& split : splits_) list.examples += std::ssize(split.*examples);
    return list;
  }

  double merit_of(const Trial& trial) const {
    return merit(statistic(trial.validation, field_).value_or(Statistic()).mean, field_);
  }

  // Keeps a run of the best trial, and of equals the earliest.
  void record(Trial trial, std::vector<Result> runs) {
    trial.validation = scores_of(runs, &Result::validation, &Split::validation);
    trial.test = scores_of(runs, &Result::test, &Split::test);
    if (outcome_.ranking.empty() || merit_of(trial) > best_merit_) {
      best_merit_ = merit_of(trial);
      choose_run(std::move(runs));
    }
    outcome_.ranking.push_back(std::move(trial));
  }

  void choose_run(std::vector<Result> runs) {
    const std::size_t best =
        std::ranges::max_element(runs, {},
                                 [&](const Result& run) {
                                   return merit((run.validation.*field_).value_or(0), field_);
                                 }) -
        runs.begin();
    std::int64_t doubtful = 0;
    outcome_.fold_models.clear();
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const auto warnings =
          training_warnings(runs[run], inputs_.data.targets, splits_[run / seeds_]);
      doubtful += warnings.empty() ? 0 : 1;
      if (run == best) outcome_.warnings = warnings;
      if (splits_.size() > 1 && run % seeds_ == best % seeds_)
        outcome_.fold_models.push_back(runs[run].model);
    }
    if (runs.size() > 1 && doubtful > 0) {
      outcome_.warnings.push_back(fmt::format(
          "{} of {} runs ended as the untrained model, or no better than one answer for every {}",
          doubtful, runs.size(), example_noun(inputs_.data.task())));
    }
    outcome_.chosen = std::move(runs[best]);
    outcome_.chosen_fold = best / seeds_;
  }

  void show_progress(const Progress& progress, std::int64_t earlier, std::int64_t models) const {
    std::string text = fmt::format("epoch {} of {}", progress.epoch, progress.epochs);
    if (progress.epoch > 0) text += fmt::format(", loss {:.4f}", progress.latest.train_loss);
    if (models == 1) return console_.progress(text, progress.epoch, progress.epochs);
    const std::int64_t done = earlier + progress.finished_runs;
    console_.progress(fmt::format("{} of {} models; {}", done, models, text), done, models);
  }

  const Inputs& inputs_;
  std::span<const Split> splits_;
  int seeds_;
  ScoreField field_;
  Console& console_;
  Outcome outcome_;
  double best_merit_ = 0;
};

}  // namespace

Experiment::Experiment(const Settings& settings) : settings_(settings) {
  expand_sweep(settings, {});
  if (!settings.history.empty()) check_writable(settings.history, settings.overwrite);
  if (!settings.initial_weights.empty())
    start_.initial_layers = load_layers(settings.initial_weights);
}

Outcome Experiment::run(const Inputs& inputs, FitOptions how, Console& console) const {
  const Dataset& data = inputs.data;
  if (data.task() == Task::kNode && data.targets.outputs() == 0) {
    throw InputError(
        "the data has no labels: give --labels, or --task link to learn from the edges");
  }
  if (!settings_.sweep.empty() && data.split.validation.empty()) {
    throw InputError(
        fmt::format("--sweep ranks by validation score, and the split has no validation {}s",
                    example_noun(data.task())));
  }
  const std::vector<Combination> combinations = expand_sweep(settings_, inputs.options);
  // The small job goes first, so that its memory is free again and no long run's result waits on
  // it. It flattens, whatever the model does, so it has that readout's limit.
  std::optional<Trial> no_graph;
  if (data.task() == Task::kSample && data.graph.nodes <= kMaxWidth) {
    no_graph = Tournament(inputs, settings_.runs, console)
                   .run(without_graph(combinations), {})
                   .ranking.front();
  }
  Outcome outcome = Tournament(inputs, settings_.runs, console).run(combinations, std::move(how));
  outcome.no_graph = std::move(no_graph);
  return outcome;
}

}  // namespace gcn::cli
