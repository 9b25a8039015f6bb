#include "host/cpu/runner.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "host/backend/threads.hpp"
#include "host/cpu/team.hpp"

namespace gcn::cpu {
namespace {

// With less work per stage, a thread costs more in barriers and moved cache lines than it gains.
constexpr double kStageCostPerThread = 100'000;

/// Weight decay drives unused weights to subnormal numbers, on which x86 is many times slower.
class FlushSubnormals {
#ifdef __SSE__
 public:
  FlushSubnormals() : before_(_mm_getcsr()) { _mm_setcsr(before_ | _MM_FLUSH_ZERO_ON); }
  ~FlushSubnormals() { _mm_setcsr(before_); }

 private:
  unsigned before_;
#endif
};

std::int64_t widest_tile(const Program& program) {
  std::int64_t widest = 1;
  for (const Stage& stage : program.stages) {
    if (const auto* fused = std::get_if<FusedStage>(&stage)) {
      widest = std::max<std::int64_t>(
          {widest, fused->block_columns, fused->weights ? fused->source.width : 0});
    } else if (const auto* gradient = std::get_if<WeightGradientStage>(&stage)) {
      widest = std::max<std::int64_t>({widest, gradient->block_rows, gradient->block_columns});
    }
  }
  return widest;
}

template <class Items, class ProgramOf = std::identity>
std::int64_t widest_tile_among(const Items& items, ProgramOf program_of = {}) {
  std::int64_t widest = 1;
  for (const auto& item : items)
    widest = std::max(widest, widest_tile(std::invoke(program_of, item)));
  return widest;
}

/// Working memory for `threads` threads at a time, and the way to run stages on it.
class Workers {
 public:
  Workers(std::int64_t widest, int threads, Memory& memory)
      : widest_(widest),
        blocks_(memory.allocate_all(
            std::vector<std::size_t>(threads, Scratch::floats_for(widest) * sizeof(float)))),
        taken_(threads) {}

  int threads() const { return static_cast<int>(blocks_.size()); }

  /// Calls `work(member, leads)` on as many threads as the stages are worth; on the caller alone
  /// if it is one of several threads already. `leads` is true for one of them.
  template <class Work>
  void share(std::span<const Stage> stages, const Work& work) {
    Team team{omp_in_parallel() != 0 ? 1 : threads_for(stages)};
    const auto join = [&](int index) {
      const Lease lease(*this, index);
      TeamMember member(team, lease.scratch);
      work(member, index == 0);
    };
    if (team.size == 1) return join(0);
#pragma omp parallel num_threads(team.size)
    join(omp_get_thread_num());
  }

 private:
  /// Holds the first free block from `preferred` on.
  struct Lease {
    Lease(Workers& workers, int preferred) {
      int index = preferred;
      while (workers.taken_[index].test_and_set()) index = (index + 1) % workers.threads();
      taken = &workers.taken_[index];
      scratch = Scratch::in(static_cast<float*>(workers.blocks_[index].get()), workers.widest_);
    }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { taken->clear(); }

    std::atomic_flag* taken;
    Scratch scratch;
  };

  int threads_for(std::span<const Stage> stages) const {
    double cost = 0;
    for (const Stage& stage : stages) cost += cost_of(stage);
    const double per_stage = cost / static_cast<double>(std::max<std::size_t>(1, stages.size()));
    return static_cast<int>(std::clamp<double>(per_stage / kStageCostPerThread, 1, threads()));
  }

  std::int64_t widest_;
  std::vector<Block> blocks_;
  std::vector<std::atomic_flag> taken_;
};

class CpuLoop final : public TrainingLoop {
 public:
  CpuLoop(std::vector<BoundProgram> models, int threads, Memory& memory)
      : workers_(widest_tile_among(models, &BoundProgram::program), threads, memory),
        models_(std::move(models)) {}

  void run(int rounds) override {
    std::vector<const BoundProgram*> running;
    for (const BoundProgram& model : models_) {
      if (model.state->status == Status::kRunning) running.push_back(&model);
    }
    parallel_for(std::ssize(running), workers_.threads(),
                 [&](std::int64_t i) { train(*running[i], rounds); });
  }

 private:
  void train(const BoundProgram& model, int rounds) {
    RunState& state = *model.state;
    const Step first = state.step;
    workers_.share(model.program.stages, [&](TeamMember& member, bool leads) {
      [[maybe_unused]] const FlushSubnormals flush;
      Step step = first;
      const auto run_round = [&] {
        return std::ranges::all_of(model.program.stages,
                                   [&](const Stage& stage) { return member.run(stage, step); });
      };
      while (step.round - first.round < rounds && run_round()) ++step.round;
      if (leads) state.step = step;
    });
  }

  Workers workers_;
  std::vector<BoundProgram> models_;
};

class CpuRunner final : public Runner {
 public:
  CpuRunner(const Plan& plan, int threads, Memory& memory)
      : memory_(memory), workers_(widest_tile_among(plan.programs), threads, memory) {}

  void enqueue(std::span<const Stage> stages, const Step& step, Stream /*stream*/) override {
    workers_.share(stages, [&](TeamMember& member, bool /*leads*/) {
      for (const Stage& stage : stages) member.run(stage, step);
    });
  }

  std::unique_ptr<TrainingLoop> training_loop(std::vector<BoundProgram> models) override {
    return std::make_unique<CpuLoop>(std::move(models), workers_.threads(), memory_);
  }

 private:
  Memory& memory_;
  Workers workers_;
};

}  // namespace

std::unique_ptr<Runner> make_runner(const Plan& plan, int threads, Memory& memory) {
  return std::make_unique<CpuRunner>(plan, threads, memory);
}

}  // namespace gcn::cpu
