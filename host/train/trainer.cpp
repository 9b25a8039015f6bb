#include "gcn/trainer.hpp"

#include <algorithm>

#include "gcn/error.hpp"
#include "host/backend/threads.hpp"
#include "host/stopwatch.hpp"
#include "host/train/run_slot.hpp"

namespace gcn {
namespace {

template <class Work>
double milliseconds_of(const Work& work) {
  const Stopwatch stopwatch;
  work();
  return stopwatch.milliseconds();
}

/// Runs a loop in bursts of about a tenth of a second: long enough to hide the host's part, short
/// enough for progress, Ctrl-C and a display's watchdog. Burst lengths never change a result.
class Pacer {
 public:
  /// Returns how many rounds it ran.
  int run_burst(TrainingLoop& loop, int most) {
    constexpr double kBurstMs = 100;
    constexpr double kMostGrowth = 64;
    const int rounds = std::min(rounds_, most);
    const double elapsed = milliseconds_of([&] { loop.run(rounds); });
    rounds_ = static_cast<int>(
        std::clamp<double>(rounds * std::min(kMostGrowth, kBurstMs / elapsed), 1, kMaxEpochs));
    return rounds;
  }

 private:
  int rounds_ = 1;
};

}  // namespace

class Trainer::Impl {
 public:
  Impl(const Dataset& data, const Options& options, std::vector<RunOptions> runs,
       const Device& device)
      : device_(device),
        job_(data, options, std::move(runs), device),
        network_(place(job_, device)) {
    const Executable& executable = network_.executable();
    job_.summary.concurrent_runs = executable.models();
    job_.summary.device_bytes = Footprint(executable.plan()).during_step(executable.models());
    job_.features.reset();
    rounds_ = loop_of(network_.layout().round, executable.models());
  }

  const TrainingJob& job() const { return job_; }

  std::vector<Result> fit(int runs, const FitOptions& how) {
    job_.validate_start(how, runs);
    const int slots = network_.executable().models();
    const int threads = device_.options().threads;
    std::vector<Result> results(runs);
    for (int first = 0; first < runs; first += slots) {
      const int count = std::min(slots, runs - first);
      parallel_for(count, threads, [&](int i) { slot(i).start(job_.runs[first + i], how); });
      for (int i = count; i < slots; ++i) slot(i).leave_idle();
      train_slots(count, {.finished_runs = first, .runs = runs}, how);
      parallel_for(count, threads, [&](int i) { results[first + i] = slot(i).result(); });
    }
    return results;
  }

  double time_step_ms(int steps) {
    if (steps < 1 || steps >= kMaxEpochs) throw InputError("the number of steps is out of range");
    if (!steps_) steps_ = loop_of(network_.layout().step, 1);
    RunOptions endless = job_.runs.front();
    endless.epochs = kMaxEpochs;
    slot(0).start(endless, {});
    device_.synchronize();
    const double elapsed = milliseconds_of([&] {
      for (int left = steps; left > 0;) left -= step_pacer_.run_burst(*steps_, left);
    });
    check_divergence(slot(0).state());
    return elapsed / steps;
  }

  double time_inference_ms(int passes) {
    if (passes < 1) throw InputError("the number of passes is out of range");
    slot(0).start(job_.runs.front(), {});
    const Program program = slot(0).bound(network_.layout().inference.program).program;
    device_.synchronize();
    const double elapsed = milliseconds_of([&] {
      for (int pass = 0; pass < passes; ++pass) {
        network_.executable().runner().enqueue(program.stages, {}, nullptr);
      }
      device_.synchronize();
    });
    return elapsed / passes;
  }

 private:
  static PlacedNetwork place(TrainingJob& job, const Device& device) {
    const int models = job.plan.plan.target.concurrent_runs;
    return {device, std::move(job.plan), models};
  }

  RunSlot slot(int model) const { return {job_, network_, model}; }

  std::unique_ptr<TrainingLoop> loop_of(int program, int models) const {
    std::vector<BoundProgram> bound;
    bound.reserve(models);
    for (int model = 0; model < models; ++model) bound.push_back(slot(model).bound(program));
    return network_.executable().runner().training_loop(std::move(bound));
  }

  /// Until the first `count` slots have all stopped.
  void train_slots(int count, const Progress& before, const FitOptions& how) {
    Pacer pacer;
    // Slots before `watched` have stopped, so each burst needs few reads from the device.
    for (int watched = 0, rounds_left = 1;;) {
      pacer.run_burst(*rounds_, rounds_left);
      RunState state = slot(watched).state();
      while (state.status != Status::kRunning) {
        check_divergence(state);
        if (++watched == count) return;
        state = slot(watched).state();
      }
      rounds_left = state.options.epochs + 1 - state.step.round;
      if (!how.on_progress) continue;
      const int epoch = state.step.round - 1;
      how.on_progress({before.finished_runs + watched, before.runs, epoch, state.options.epochs,
                       slot(watched).record(epoch), [&] { return slot(watched).checkpoint(); }});
    }
  }

  Device device_;
  TrainingJob job_;
  PlacedNetwork network_;
  std::unique_ptr<TrainingLoop> rounds_;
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

const Summary& Trainer::summary() const { return impl_->job().summary; }

const Split& Trainer::split() const { return impl_->job().split; }

Result Trainer::fit(const FitOptions& how) { return std::move(impl_->fit(1, how).front()); }

std::vector<Result> Trainer::fit_all(const FitOptions& how) {
  return impl_->fit(static_cast<int>(impl_->job().runs.size()), how);
}

double Trainer::time_step_ms(int steps) { return impl_->time_step_ms(steps); }

double Trainer::time_inference_ms(int passes) { return impl_->time_inference_ms(passes); }

}  // namespace gcn
