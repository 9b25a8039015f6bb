// Full-batch training of one model, or of many at once.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gcn/dataset.hpp"
#include "gcn/device.hpp"
#include "gcn/epoch.hpp"
#include "gcn/metrics.hpp"
#include "gcn/model.hpp"
#include "gcn/options.hpp"

#pragma GCC visibility push(default)
namespace gcn {

/// All that a run needs to continue to the same bits, on the same data, options and device.
struct Checkpoint {
  Model model;                        ///< With the latest weights.
  std::vector<Layer> first_moments;   ///< Adam's, shaped as the layers.
  std::vector<Layer> second_moments;  ///< Likewise.
  std::vector<Layer> best_layers;     ///< Likewise: the weights of `best_epoch`.
  int best_epoch = 0;
  /// Entry e is epoch e, and entry 0 the untrained model. The last has only its `train_loss`.
  std::vector<Epoch> history;
  Tuning tuning;  ///< Of the device. With another, the run goes on with other rounding.

  bool operator==(const Checkpoint&) const = default;
};

struct Result {
  Model model;
  std::vector<Epoch> history;  ///< Entry 0 is epoch 1.
  int model_epoch = 0;         ///< The epoch whose weights `model` has; 0 is the untrained model.
  Scores validation;
  Scores test;
};

struct Progress {
  int finished_runs = 0;
  int runs = 0;
  int epoch = 0;  ///< Of the first run that is still training.
  int epochs = 0;
  Epoch latest;
  /// Copies that run's state from the device. Valid during the callback only.
  std::function<Checkpoint()> checkpoint;
};

struct FitOptions {
  /// Replaces the random initial weights. Shapes must match.
  std::optional<std::vector<Layer>> initial_layers;
  /// Continues a single run.
  std::optional<Checkpoint> resume;
  /// Called between epochs, about ten times a second. It may throw to end training; the
  /// exception reaches the caller of `fit`, and the trainer stays usable.
  std::function<void(const Progress&)> on_progress;
};

/// The work of one stage of a step.
struct StageProfile {
  std::string description;  ///< For people to read. Its wording may change.
  std::int64_t rows = 0;
  std::int64_t bytes = 0;  ///< Of its buffers: the least that it moves through memory.
  std::int64_t entries = 0;
  std::int64_t gathered_bytes = 0;  ///< The source rows that its entries make it load.
  std::int64_t operations = 0;      ///< Of its dense product.
  double ms = 0;                    ///< Only in a Profile.
};

/// What a trainer planned.
struct Summary {
  std::int64_t nodes = 0;
  std::int64_t entries = 0;          ///< Of the normalised adjacency, or of the Laplacian.
  std::vector<std::int64_t> widths;  ///< The input's, then each layer's output's.
  std::int64_t parameters = 0;
  std::string schedule;           ///< "threads", "graph", "resident" or "baseline".
  int concurrent_runs = 0;        ///< How many models train at once.
  int barriers_per_epoch = 0;     ///< Dependent phases of an epoch, validation included.
  std::int64_t device_bytes = 0;  ///< All that is held during a step.
  std::int64_t setup_bytes = 0;   ///< Held besides that, and only while setting up.
  std::vector<StageProfile> stages;
};

struct Profile {
  std::vector<StageProfile> stages;
  /// What the library reaches on the device, in a large copy and a large product.
  double bytes_per_ms = 0;
  double operations_per_ms = 0;
};

class Trainer {
 public:
  /// Checks the input, plans the step and takes all the memory that it needs. `data` is not
  /// needed afterwards. Throws InputError or OutOfMemory.
  Trainer(const Dataset& data, const Options& options, const Device& device = Device());
  /// With the standard preset for the data's task.
  explicit Trainer(const Dataset& data);
  /// For one model per entry of `runs`, which replace `options.run`. They train together, each
  /// stops on its own, and each gives the result that it gives alone, to rounding.
  Trainer(const Dataset& data, const Options& options, std::vector<RunOptions> runs,
          const Device& device = Device());
  Trainer(Trainer&&) noexcept;
  Trainer& operator=(Trainer&&) noexcept;
  ~Trainer();

  /// Plans without taking the plan's memory, so it also answers for a job that does not fit.
  static Summary estimate(const Dataset& data, const Options& options,
                          const Device& device = Device());

  const Summary& summary() const;
  const Split& split() const;

  /// Trains the first run, from the start each time. Throws Diverged.
  Result fit(const FitOptions& how = {});
  /// Trains every run, and returns the results in their order.
  std::vector<Result> fit_all(const FitOptions& how = {});

  /// The mean time of `steps` steps (forward, backward and Adam) of one fresh model.
  double time_step_ms(int steps);
  /// The mean time of a forward pass over all examples, logits left on the device.
  double time_inference_ms(int passes);
  /// Times each stage of a step alone.
  Profile profile_step();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

struct CrossValidation {
  std::vector<Result> results;  ///< Split by split, and within one run by run.
  Summary summary;              ///< Its bytes and concurrent runs are of all that train together.
  double setup_ms = 0;
  double train_ms = 0;
};

/// Trains every run on every split, as many at once as the device has room for. Each result is
/// what a Trainer gives for that split alone, to rounding.
CrossValidation cross_validate(const Dataset& data, const std::vector<Split>& splits,
                               const Options& options, const std::vector<RunOptions>& runs,
                               const Device& device = Device(), const FitOptions& how = {});

}  // namespace gcn
#pragma GCC visibility pop
