// The folder that gcn train fills.
#pragma once

#include <filesystem>

#include "gcn/io/model_file.hpp"
#include "host/cli/experiment.hpp"

namespace gcn::cli {

class ResultFolder {
 public:
  /// Creates it. Throws, before any work is done, if it cannot be written or holds an earlier
  /// result that the settings do not allow replacing.
  explicit ResultFolder(const Settings& settings);
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;
  /// Removes a folder that it created and that stayed empty.
  ~ResultFolder();

  std::filesystem::path checkpoint_path() const;
  bool has_checkpoint() const { return has_checkpoint_; }
  void save_checkpoint(const Checkpoint& checkpoint, const Job& job);

  /// Writes the model and all that follows from it, then removes the checkpoint.
  void save_results(const Outcome& outcome, const Inputs& inputs, const JsonObject& metrics);

 private:
  void save_predictions_and_report(const Outcome& outcome, const Inputs& inputs) const;

  std::filesystem::path path_;
  std::filesystem::path history_copy_;
  std::int64_t top_links_;
  Overwrite overwrite_;
  bool created_ = false;
  bool has_checkpoint_ = false;
};

}  // namespace gcn::cli
