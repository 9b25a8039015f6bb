#include "tests/kernels/probes.hpp"

#include "kernels/block/team.cuh"
#include "kernels/instruction/instructions.cuh"

namespace gcn::test {
namespace {

using namespace kernels;

struct Arguments {
  Probe probe;
  const float* in;
  float* out;
};

template <class Unit>
GCN_DEVICE void reverse_through_shared(const float* in, float* out) {
  if (thread_index() < static_cast<int>(kThreads * sizeof(float) / sizeof(Unit))) {
    copy_async(reinterpret_cast<Unit*>(shared_memory()) + thread_index(),
               reinterpret_cast<const Unit*>(in) + thread_index());
  }
  wait_for_copies();
  sync_block();
  out[thread_index()] = reinterpret_cast<float*>(shared_memory())[kThreads - 1 - thread_index()];
  sync_block();
}

GCN_DEVICE void multiply(const float* in, float* out) {
  const int g = thread_index() / 4;
  const int t = thread_index() % 4;
  const float a[4] = {in[8 * g + t], in[8 * (g + 8) + t], in[8 * g + t + 4],
                      in[8 * (g + 8) + t + 4]};
  const float b[2] = {in[128 + 8 * t + g], in[128 + 8 * (t + 4) + g]};
  float* top = out + 8 * g + 2 * t;
  float c[4] = {top[0], top[1], top[64], top[65]};
  multiply_tf32(c, a, b);
  for (int i = 0; i < 4; ++i) top[i / 2 * 64 + i % 2] = c[i];
}

/// Each swap adds 1 to what the other block wrote, so a stale read shows in the total.
GCN_DEVICE void swap_between_blocks(const float* in, float* out) {
  const Team team(reinterpret_cast<std::uint32_t*>(out + 2 * kThreads), 2);
  float value = in[thread_index()] + static_cast<float>(block_index());
  for (int swap = 0; swap < kBarrierSwaps; ++swap) {
    out[block_index() * kThreads + thread_index()] = value;
    team.arrive();
    team.wait_for(4 * swap + 2);
    value = load_global(&quad_at(out + (1 - block_index()) * kThreads + thread_index() / 4 * 4))
                .at[thread_index() % 4] +
            1;
    team.arrive();
    team.wait_for(4 * swap + 4);
  }
  out[block_index() * kThreads + thread_index()] = value;
}

GCN_KERNEL(1) void probe_kernel(Arguments arguments) {
  const auto [probe, in, out] = arguments;
  if (probe == Probe::kShuffle) out[thread_index()] = shuffle_xor(in[thread_index()], 5);
  if (probe == Probe::kCopies) {
    reverse_through_shared<float>(in, out);
    reverse_through_shared<Bf16Quad>(in + kThreads, out + kThreads);
    reverse_through_shared<Quad>(in + 2 * kThreads, out + 2 * kThreads);
  }
  if (probe == Probe::kRound) {
    out[thread_index()] = round_to_tf32(in[thread_index()]);
    if (thread_index() == 0) out[kThreads] = has_tf32() ? 1 : 0;
  }
  if (probe == Probe::kMultiply && thread_index() < kWarpLanes) multiply(in, out);
  if (probe == Probe::kBarrier) swap_between_blocks(in, out);
}

}  // namespace

bool run_probe(Probe probe, const float* in, float* out) {
  const bool pair = probe == Probe::kBarrier;
  return launch({pair ? 2 : 1, kThreads * sizeof(float), nullptr, pair}, probe_kernel,
                Arguments{probe, in, out});
}

}  // namespace gcn::test
