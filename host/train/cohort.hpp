// The models that are on a device at once: some runs of each of one or more jobs.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "host/train/run_slot.hpp"

namespace gcn {

class Cohort {
 public:
  explicit Cohort(Device device) : device_(std::move(device)) {}

  /// All jobs have the same runs. `data` is not needed afterwards.
  void add(const Dataset& data, const Options& options, std::vector<RunOptions> runs,
           const Fold& fold);
  /// Whether a further job like the last is worth training beside these, and fits comfortably.
  bool has_room() const;

  /// Comes once, after the last job.
  void prepare();

  const Device& device() const { return device_; }
  const Summary& summary() const { return summary_; }
  const TrainingJob& first_job() const { return members_.front().job; }
  const PlacedNetwork& first_network() const { return members_.front().network; }

  /// Trains the first `runs` runs of each job. The results are job by job. `before` counts the runs
  /// of other cohorts.
  std::vector<Result> fit(int runs, const FitOptions& how, Progress before);

 private:
  struct Member {
    Member(const Dataset& data, const Options& options, std::vector<RunOptions> runs,
           const Device& device, const Fold& fold);

    TrainingJob job;
    PlacedNetwork network;
  };

  /// Of each job.
  int models() const;
  /// Until all of them have stopped.
  void train(const std::vector<RunSlot>& slots, const Progress& before, const FitOptions& how);

  Device device_;
  std::deque<Member> members_;
  Summary summary_;
  std::unique_ptr<TrainingLoop> rounds_;
};

}  // namespace gcn
