#include "host/plan/schedule.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include "host/plan/buffer_uses.hpp"

namespace gcn {
namespace {

/// Moves each stage to the first phase after all that it depends on.
void overlap_stages(Program& program, std::size_t buffers) {
  std::vector<int> last_read(buffers, -1);
  std::vector<int> last_write(buffers, -1);
  std::multimap<int, Stage> by_phase;
  for (Stage& stage : program.stages) {
    int phase = 0;
    for_each_use(stage, [&](const auto& use, Access access) {
      phase = std::max(phase, last_write[use.buffer] + 1);
      if (access == Access::kWrite) phase = std::max(phase, last_read[use.buffer] + 1);
    });
    for_each_use(stage, [&](const auto& use, Access access) {
      int& last = (access == Access::kWrite ? last_write : last_read)[use.buffer];
      last = std::max(last, phase);
    });
    by_phase.emplace(phase, stage);
  }
  std::size_t index = 0;
  for (const auto& [phase, stage] : by_phase) {
    program.phases[index] = phase;
    program.stages[index++] = stage;
  }
}

struct Lifetime {
  int first = std::numeric_limits<int>::max();
  int last = -1;

  bool meets(const Lifetime& other) const { return first <= other.last && other.first <= last; }
};

/// In phases, counted through all programs as if they ran one after another.
std::vector<Lifetime> find_lifetimes(Plan& plan) {
  std::vector<Lifetime> lifetimes(plan.buffers.size());
  int start = 0;
  for (Program& program : plan.programs) {
    for (std::size_t i = 0; i < program.stages.size(); ++i) {
      for_each_use(program.stages[i], [&](const auto& use, Access) {
        Lifetime& lifetime = lifetimes[use.buffer];
        lifetime.last = start + program.phases[i];
        lifetime.first = std::min(lifetime.first, lifetime.last);
      });
    }
    start += program.phase_count();
  }
  return lifetimes;
}

/// When a block of scratch memory is taken.
class Tenancy {
 public:
  bool is_free(const Lifetime& wanted) {
    // Buffers come roughly in order of time, so one obstacle usually turns many away.
    if (obstacle_.meets(wanted)) return false;
    const auto next = by_last_.lower_bound(wanted.first);
    if (next == by_last_.end() || !next->second.meets(wanted)) return true;
    obstacle_ = next->second;
    return false;
  }
  void take(const Lifetime& lifetime) { by_last_.emplace(lifetime.last, lifetime); }

 private:
  Lifetime obstacle_;
  std::map<int, Lifetime> by_last_;
};

void share_scratch(Plan& plan, const std::vector<Lifetime>& lifetimes) {
  std::vector<int> largest_first(plan.buffers.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater(),
                           [&](int id) { return plan.buffers[id].bytes; });
  std::vector<Tenancy> blocks;
  for (const int id : largest_first) {
    Buffer& buffer = plan.buffers[id];
    if (buffer.role != Role::kScratch || !buffer.is_used) continue;
    const auto block =
        std::ranges::find_if(blocks, [&](Tenancy& some) { return some.is_free(lifetimes[id]); });
    buffer.scratch_block = static_cast<int>(block - blocks.begin());
    if (block == blocks.end()) {
      blocks.emplace_back();
      plan.scratch_blocks.push_back(buffer.bytes);
    }
    blocks[buffer.scratch_block].take(lifetimes[id]);
  }
}

}  // namespace

void schedule(Plan& plan) {
  for (Program& program : plan.programs) {
    program.phases.resize(program.stages.size());
    std::iota(program.phases.begin(), program.phases.end(), 0);
    if (plan.target.overlaps()) overlap_stages(program, plan.buffers.size());
  }
  const std::vector<Lifetime> lifetimes = find_lifetimes(plan);
  for (std::size_t id = 0; id < plan.buffers.size(); ++id) {
    Buffer& buffer = plan.buffers[id];
    buffer.is_used = lifetimes[id].last >= 0;
    buffer.only_for_setup = lifetimes[id].last < plan.programs[kSetupProgram].phase_count();
  }
  share_scratch(plan, lifetimes);
}

}  // namespace gcn
