#include "gcn/trainer.hpp"

#include "host/data/reject.hpp"
#include "host/train/cohort.hpp"
#include "host/train/pacer.hpp"
#include "host/train/profile.hpp"

namespace gcn {

class Trainer::Impl {
 public:
  Impl(const Dataset& data, const Options& options, std::vector<RunOptions> runs,
       const Device& device)
      : cohort_(device) {
    cohort_.add(data, options, std::move(runs), {});
    cohort_.prepare();
  }

  const Summary& summary() const { return cohort_.summary(); }
  const TrainingJob& job() const { return cohort_.first_job(); }
  std::vector<Result> fit(int runs, const FitOptions& how) {
    return cohort_.fit(runs, how, {.runs = runs});
  }

  double time_step_ms(int steps) {
    if (steps < 1 || steps >= kMaxEpochs) throw InputError("the number of steps is out of range");
    if (!steps_) steps_ = runner().training_loop({slot().bound(network().layout().step)});
    RunOptions endless = job().runs.front();
    endless.epochs = kMaxEpochs;
    slot().start(endless, {});
    const double elapsed = milliseconds_of([&] {
      for (int left = steps; left > 0;) left -= step_pacer_.run_burst(*steps_, left);
    });
    check_divergence(slot().state());
    return elapsed / steps;
  }

  double time_inference_ms(int passes) {
    if (passes < 1) throw InputError("the number of passes is out of range");
    slot().start(job().runs.front(), {});
    const Program program = slot().bound(network().layout().inference.program).program;
    const double elapsed = milliseconds_of([&] {
      for (int pass = 0; pass < passes; ++pass) runner().enqueue(program.stages, {}, kDeviceStream);
    });
    return elapsed / passes;
  }

  Profile profile_step() {
    slot().start(job().runs.front(), {});
    return profile_program(cohort_.device(), network().executable(), network().layout().step,
                           slot().state().step);
  }

 private:
  const PlacedNetwork& network() const { return cohort_.first_network(); }
  Runner& runner() const { return network().executable().runner(); }
  RunSlot slot() const { return {job(), network(), 0}; }

  template <class Work>
  double milliseconds_of(const Work& work) const {
    cohort_.device().synchronize();
    const Stopwatch stopwatch;
    work();
    cohort_.device().synchronize();
    return stopwatch.milliseconds();
  }

  Cohort cohort_;
  std::unique_ptr<TrainingLoop> steps_;
  Pacer step_pacer_;
};

Trainer::Trainer(const Dataset& data, const Options& options, const Device& device)
    : Trainer(data, options, {options.run}, device) {}

Trainer::Trainer(const Dataset& data, const Options& options, std::vector<RunOptions> runs,
                 const Device& device)
    : impl_(std::make_unique<Impl>(data, options, std::move(runs), device)) {}

Trainer::Trainer(const Dataset& data) : Trainer(data, preset(Preset::kStandard, data.task())) {}

Trainer::Trainer(Trainer&&) noexcept = default;
Trainer& Trainer::operator=(Trainer&&) noexcept = default;
Trainer::~Trainer() = default;

Summary Trainer::estimate(const Dataset& data, const Options& options, const Device& device) {
  return TrainingJob(data, options, {options.run}, device).summary;
}

const Summary& Trainer::summary() const { return impl_->summary(); }

const Split& Trainer::split() const { return impl_->job().split; }

Result Trainer::fit(const FitOptions& how) { return std::move(impl_->fit(1, how).front()); }

std::vector<Result> Trainer::fit_all(const FitOptions& how) {
  return impl_->fit(static_cast<int>(impl_->job().runs.size()), how);
}

double Trainer::time_step_ms(int steps) { return impl_->time_step_ms(steps); }

double Trainer::time_inference_ms(int passes) { return impl_->time_inference_ms(passes); }

Profile Trainer::profile_step() { return impl_->profile_step(); }

CrossValidation cross_validate(const Dataset& data, const std::vector<Split>& splits,
                               const Options& options, const std::vector<RunOptions>& runs,
                               const Device& device, const FitOptions& how) {
  if (splits.empty() || std::ssize(splits) > kMaxFolds)
    reject("there are {} splits; use 1 to {}", splits.size(), kMaxFolds);
  const auto folds = static_cast<int>(splits.size());
  const auto run_count = static_cast<int>(runs.size());
  CrossValidation outcome;
  for (auto next = splits.begin(); next != splits.end();) {
    const Stopwatch setup;
    Cohort cohort(device);
    do {
      cohort.add(data, options, runs, {&*next++, folds});
    } while (next != splits.end() && cohort.has_room());
    cohort.prepare();
    outcome.setup_ms += setup.milliseconds();
    if (cohort.summary().device_bytes > outcome.summary.device_bytes)
      outcome.summary = cohort.summary();

    const Stopwatch training;
    const Progress before{static_cast<int>(outcome.results.size()), folds * run_count};
    std::ranges::move(cohort.fit(run_count, how, before), std::back_inserter(outcome.results));
    outcome.train_ms += training.milliseconds();
  }
  return outcome;
}

}  // namespace gcn
