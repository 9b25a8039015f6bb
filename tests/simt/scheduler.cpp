#include "tests/simt/scheduler.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <deque>
#include <mutex>
#include <numeric>
#include <random>
#include <vector>

#include "tests/simt/fiber.hpp"

namespace gcn::simt {
namespace {

using kernels::kWarpLanes;

constexpr auto kNanByte = std::byte{0xff};
constexpr int kMostIdleTurns = 1000;

enum class Waits : std::uint8_t { kNothing, kWarp, kBlock, kOtherBlocks, kForever };

struct Copy {
  void* to;
  const void* from;
  std::size_t bytes;
  std::int64_t group;
};

void run_current_thread();

struct Thread {
  explicit Thread(std::size_t number) : fiber(run_current_thread, number) {}

  Fiber fiber;
  int index = 0;
  int block = 0;
  std::byte* shared = nullptr;
  Waits waits = Waits::kNothing;
  void (*resolve)(const Lanes&) = nullptr;
  void* operands = nullptr;
  std::vector<Copy> copies;
  std::int64_t copy_groups = 0;
};

std::mutex launch_mutex;
std::optional<Order> fixed_order;
unsigned launches = 0;
const std::function<void()>* kernel_thread = nullptr;
Thread* current = nullptr;

/// Never destroyed: that would unwind fibers by exception.
Thread& pooled_thread(std::size_t index) {
  static auto* const pool = new std::deque<Thread>;
  while (pool->size() <= index) pool->emplace_back(pool->size());
  return (*pool)[index];
}

void run_current_thread() {
  (*kernel_thread)();
  if (!current->copies.empty()) fail("a thread ended without waiting for its copies");
  current->waits = Waits::kForever;
}

void wait_for(Waits what) {
  current->waits = what;
  current->fiber.suspend();
}

class Turns {
 public:
  Turns(Order order, unsigned seed) : order_(order), random_(seed) {}

  std::vector<int> of(std::int64_t count) {
    std::vector<int> turns(count);
    std::iota(turns.begin(), turns.end(), 0);
    if (order_ == Order::kReverse) std::ranges::reverse(turns);
    if (order_ == Order::kShuffled) std::ranges::shuffle(turns, random_);
    return turns;
  }

 private:
  Order order_;
  std::minstd_rand random_;
};

class RunningBlock {
 public:
  /// `place` numbers the blocks that are alive together.
  RunningBlock(int index, int place, const kernels::LaunchConfig& config, Turns& turns)
      : shared_(config.shared_bytes, kNanByte),
        warps_(turns.of(config.threads / kWarpLanes)),
        lanes_(turns.of(kWarpLanes)),
        threads_(config.threads) {
    for (int i = 0; i < config.threads; ++i) {
      Thread& thread = *(threads_[i] = &pooled_thread(place * config.threads + i));
      thread.index = i;
      thread.block = index;
      thread.shared = shared_.data();
      thread.waits = Waits::kNothing;
    }
  }

  bool is_done() const { return count(threads_, Waits::kForever) == std::ssize(threads_); }

  /// Until it ends or waits for other blocks. Returns whether it did more than that wait.
  bool run() {
    bool advanced = false;
    release(threads_, Waits::kOtherBlocks);
    for (;; advanced = true) {
      for (const int warp : warps_)
        run_warp(std::span(threads_).subspan(warp * kWarpLanes, kWarpLanes));
      if (is_done()) return true;
      if (count(threads_, Waits::kOtherBlocks) > 0) return advanced;
      if (count(threads_, Waits::kForever) > 0)
        fail("some threads ended while others wait at a barrier");
      release(threads_, Waits::kBlock);
    }
  }

 private:
  using Threads = std::span<Thread* const>;

  static int count(Threads threads, Waits what) {
    return static_cast<int>(std::ranges::count(threads, what, &Thread::waits));
  }
  static void release(Threads threads, Waits what) {
    for (Thread* thread : threads) {
      if (thread->waits == what) thread->waits = Waits::kNothing;
    }
  }

  void run_warp(Threads warp) const {
    for (;; release(warp, Waits::kWarp)) {
      for (const int lane : lanes_) {
        current = warp[lane];
        if (current->waits == Waits::kNothing) current->fiber.resume();
      }
      if (count(warp, Waits::kWarp) == 0 || count(warp, Waits::kOtherBlocks) > 0) return;
      Lanes operands;
      for (int lane = 0; lane < kWarpLanes; ++lane) {
        if (warp[lane]->waits != Waits::kWarp || warp[lane]->resolve != warp[0]->resolve) {
          fail("a warp diverged at a collective instruction");
        }
        operands[lane] = warp[lane]->operands;
      }
      warp[0]->resolve(operands);
    }
  }

  std::vector<std::byte> shared_;
  std::vector<int> warps_;
  std::vector<int> lanes_;
  std::vector<Thread*> threads_;
};

void run_together(std::span<const int> indices, const kernels::LaunchConfig& config, Turns& turns) {
  std::deque<RunningBlock> blocks;
  for (const int index : indices) blocks.emplace_back(index, blocks.size(), config, turns);
  for (int idle_turns = 0; !std::ranges::all_of(blocks, &RunningBlock::is_done); ++idle_turns) {
    if (idle_turns == kMostIdleTurns) fail("deadlock: blocks wait for a block that is not running");
    for (RunningBlock& block : blocks) {
      if (!block.is_done() && block.run()) idle_turns = 0;
    }
  }
}

}  // namespace

void fail(const char* message) {
  std::fprintf(stderr, "emulated GPU: %s\n", message);
  std::abort();
}

void run_grid(const kernels::LaunchConfig& config, const std::function<void()>& thread) {
  const std::scoped_lock lock(launch_mutex);
  // Counting in fours keeps a stage from meeting one order in every round.
  ++launches;
  Turns turns(fixed_order.value_or(static_cast<Order>((launches + launches / 4) % 3)), launches);
  kernel_thread = &thread;
  const std::vector<int> blocks = turns.of(config.blocks);
  const std::size_t at_once = config.cooperative ? blocks.size() : 1;
  for (std::size_t first = 0; first < blocks.size(); first += at_once) {
    run_together(std::span(blocks).subspan(first, at_once), config, turns);
  }
}

void fix_order(std::optional<Order> order) { fixed_order = order; }

int thread_index() { return current->index; }

int block_index() { return current->block; }

std::byte* shared_memory() { return current->shared; }

void sync_block() { wait_for(Waits::kBlock); }

void yield() { wait_for(Waits::kOtherBlocks); }

// The copy may land at any time until the wait, so nobody may count on what is there meanwhile.
void copy_later(void* shared, const void* global, std::size_t bytes) {
  std::fill_n(static_cast<std::byte*>(shared), bytes, kNanByte);
  current->copies.push_back({shared, global, bytes, current->copy_groups});
}

void end_copy_group() { ++current->copy_groups; }

void finish_copies(int pending) {
  std::erase_if(current->copies, [&](const Copy& copy) {
    const bool is_due = copy.group < current->copy_groups - pending;
    if (is_due) std::memcpy(copy.to, copy.from, copy.bytes);
    return is_due;
  });
}

void meet_warp(void (*resolve)(const Lanes&), void* operands) {
  current->resolve = resolve;
  current->operands = operands;
  wait_for(Waits::kWarp);
}

}  // namespace gcn::simt
