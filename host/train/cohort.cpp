#include "host/train/cohort.hpp"

#include <algorithm>

#include "host/backend/threads.hpp"
#include "host/train/pacer.hpp"

namespace gcn {
namespace {

PlacedNetwork place(TrainingJob& job, const Device& device) {
  const int models =
      std::min(job.plan.plan.target.concurrent_runs, static_cast<int>(job.runs.size()));
  return {device, std::move(job.plan), models};
}

}  // namespace

Cohort::Member::Member(const Dataset& data, const Options& options, std::vector<RunOptions> runs,
                       const Device& device, const Fold& fold)
    : job(data, options, std::move(runs), device, fold), network(place(job, device)) {
  job.features.reset();
}

void Cohort::add(const Dataset& data, const Options& options, std::vector<RunOptions> runs,
                 const Fold& fold) {
  const Member& member = members_.emplace_back(data, options, std::move(runs), device_, fold);
  const Executable& executable = member.network.executable();
  const std::int64_t held = summary_.device_bytes;
  summary_ = member.job.summary;
  summary_.concurrent_runs = models() * static_cast<int>(members_.size());
  summary_.device_bytes = held + Footprint(executable.plan()).during_step(executable.models());
}

bool Cohort::has_room() const {
  const Executable& last = members_.back().network.executable();
  const std::int64_t limit = device_.options().memory_limit;
  const std::int64_t spare = last.memory().free_bytes();
  const std::int64_t needed =
      Footprint(last.plan()).during_step(last.models()) + summary_.setup_bytes;
  return summary_.concurrent_runs + std::ssize(first_job().runs) <=
             last.plan().target.concurrent_runs &&
         2 * needed < (limit > 0 ? std::min(spare, limit - summary_.device_bytes) : spare);
}

void Cohort::prepare() {
  std::vector<BoundProgram> bound;
  for (const Member& member : members_) {
    for (int model = 0; model < models(); ++model) {
      bound.push_back(
          RunSlot(member.job, member.network, model).bound(member.network.layout().round));
    }
  }
  rounds_ = first_network().executable().runner().training_loop(std::move(bound));
  const Plan& plan = first_network().executable().plan();
  if (plan.target.schedule == Schedule::kResident && !rounds_->is_resident()) {
    summary_.schedule = "graph";
    summary_.barriers_per_epoch =
        static_cast<int>(plan.programs[first_network().layout().round].stages.size());
  }
}

std::vector<Result> Cohort::fit(int runs, const FitOptions& how, Progress before) {
  first_job().validate_start(how, before.runs);
  const int threads = device_.options().threads;
  std::vector<Result> results(runs * members_.size());
  for (int first = 0; first < runs; first += models()) {
    const int count = std::min(models(), runs - first);
    std::vector<RunSlot> slots;
    for (const Member& member : members_) {
      for (int model = 0; model < models(); ++model) {
        const RunSlot slot(member.job, member.network, model);
        model < count ? slots.push_back(slot) : slot.leave_idle();
      }
    }
    parallel_for(std::ssize(slots), threads,
                 [&](std::int64_t i) { slots[i].start(first_job().runs[first + i % count], how); });
    train(slots, before, how);
    parallel_for(std::ssize(slots), threads, [&](std::int64_t i) {
      results[i / count * runs + first + i % count] = slots[i].result();
    });
    before.finished_runs += static_cast<int>(slots.size());
  }
  return results;
}

int Cohort::models() const {
  const auto models_of = [](const Member& member) { return member.network.executable().models(); };
  return models_of(*std::ranges::min_element(members_, {}, models_of));
}

void Cohort::train(const std::vector<RunSlot>& slots, const Progress& before,
                   const FitOptions& how) {
  Pacer pacer;
  // Slots before `watched` have stopped, so each burst needs few reads from the device.
  for (int watched = 0, rounds_left = 1;;) {
    pacer.run_burst(*rounds_, rounds_left);
    RunState state = slots[watched].state();
    while (state.status != Status::kRunning) {
      check_divergence(state);
      if (++watched == std::ssize(slots)) return;
      state = slots[watched].state();
    }
    rounds_left = state.options.epochs + 1 - state.step.round;
    if (!how.on_progress) continue;
    const int epoch = state.step.round - 1;
    how.on_progress({before.finished_runs + watched, before.runs, epoch, state.options.epochs,
                     slots[watched].record(epoch), [&] { return slots[watched].checkpoint(); }});
  }
}

}  // namespace gcn
