#include "host/cli/result_folder.hpp"

#include <fmt/core.h>

#include <array>

#include "gcn/error.hpp"
#include "gcn/io/results.hpp"
#include "host/cli/embedding_layer.hpp"
#include "host/cli/outcome_output.hpp"

namespace gcn::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCheckpoint = "checkpoint.safetensors";
constexpr const char* kModel = "model.safetensors";
constexpr const char* kHistory = "history.csv";
constexpr const char* kMetrics = "metrics.json";
constexpr const char* kPredictions = "predictions.csv";
constexpr const char* kOutOfFold = "out_of_fold_predictions.csv";
constexpr const char* kReport = "report.html";
constexpr std::array kCompanions = {kHistory, kMetrics, kPredictions, kOutOfFold, kReport};

// Each example's row comes from a model that did not see its label.
Matrix out_of_fold(Matrix predictions, const Outcome& outcome, const Inputs& inputs) {
  for (std::size_t fold = 0; fold < inputs.folds.size(); ++fold) {
    if (fold == outcome.chosen_fold) continue;
    const Matrix own = predict(outcome.fold_models[fold], inputs.data, inputs.device);
    for (const std::int32_t example : inputs.folds[fold].test) {
      std::ranges::copy(own.row(example), predictions.row(example).begin());
    }
  }
  return predictions;
}

}  // namespace

ResultFolder::ResultFolder(const Settings& settings)
    : path_(settings.out),
      history_copy_(settings.history),
      top_links_(settings.top_links),
      overwrite_(settings.overwrite) {
  std::error_code error;
  created_ = fs::create_directories(path_, error);
  if (error) {
    throw IoError(fmt::format("cannot create the folder {}: {}", path_.string(), error.message()));
  }
  has_checkpoint_ = fs::exists(checkpoint_path(), error);
  if (has_checkpoint_ && overwrite_ == Overwrite::kNo) {
    if (!settings.resume) {
      throw IoError(fmt::format(
          "{} holds an unfinished run: --resume continues it, and --overwrite starts again",
          path_.string()));
    }
    // The run that left the checkpoint was allowed to write here, and may have begun to.
    overwrite_ = Overwrite::kYes;
  }
  check_writable(path_ / kModel, overwrite_);
  for (const char* name : kCompanions) check_writable(path_ / name, overwrite_);
}

ResultFolder::~ResultFolder() {
  std::error_code not_empty;
  if (created_) fs::remove(path_, not_empty);
}

fs::path ResultFolder::checkpoint_path() const { return path_ / kCheckpoint; }

void ResultFolder::save_checkpoint(const Checkpoint& checkpoint, const Job& job) {
  gcn::save_checkpoint(checkpoint_path(), checkpoint, job,
                       has_checkpoint_ ? Overwrite::kYes : overwrite_);
  has_checkpoint_ = true;
}

void ResultFolder::save_results(const Outcome& outcome, const Inputs& inputs,
                                const JsonObject& metrics) {
  const Result& result = outcome.chosen;
  // The model goes first, since the rest can be made again from it. If a later file fails, none
  // from an earlier model may stay beside it.
  save_model(path_ / kModel, result.model, overwrite_);
  if (overwrite_ == Overwrite::kYes) {
    for (const char* name : kCompanions) fs::remove(path_ / name);
  }
  save_history(path_ / kHistory, result, overwrite_);
  save_text(path_ / kMetrics, metrics.dump(), overwrite_);
  save_predictions_and_report(outcome, inputs);
  std::error_code missing;
  if (!history_copy_.empty() && !fs::equivalent(history_copy_, path_ / kHistory, missing)) {
    save_history(history_copy_, result, overwrite_);
  }
  if (has_checkpoint_) fs::remove(checkpoint_path());
}

void ResultFolder::save_predictions_and_report(const Outcome& outcome, const Inputs& inputs) const {
  const Dataset& data = inputs.data;
  const Model& model = outcome.chosen.model;
  const Matrix predictions = predict(model, data, inputs.device);
  std::vector<Link> links;
  if (data.task() == Task::kLink) {
    links = missing_links(model, inputs.as_read(), top_links_, inputs.device);
    save_links(path_ / kPredictions, data, links, overwrite_);
  } else {
    save_predictions(path_ / kPredictions, model, data, predictions, overwrite_);
  }
  if (!inputs.folds.empty()) {
    save_predictions(path_ / kOutOfFold, model, data, out_of_fold(predictions, outcome, inputs),
                     overwrite_);
  }
  const Matrix embeddings = embed(model, data, default_embedding_layer(model), inputs.device);
  const Split& split = inputs.folds.empty() ? data.split : inputs.folds[outcome.chosen_fold];
  save_report(
      path_ / kReport,
      {data, split, outcome.chosen, predictions, embeddings, remarks_on(outcome, data), links},
      overwrite_);
}

}  // namespace gcn::cli
