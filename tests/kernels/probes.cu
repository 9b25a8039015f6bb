#include "tests/kernels/probes.hpp"

#include "kernels/block/team.cuh"
#include "kernels/instruction/instructions.cuh"

namespace gcn::test {
namespace {

using namespace kernels;

constexpr int kCopyGroups = 3;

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

/// Gives `update` this lane's part of a 16 x 8 matrix.
template <class Update>
GCN_DEVICE void update_fragment(float* matrix, const Update& update) {
  float* top = matrix + 2 * thread_index();
  float c[4] = {top[0], top[1], top[64], top[65]};
  update(c);
  for (int i = 0; i < 4; ++i) top[i / 2 * 64 + i % 2] = c[i];
}

GCN_DEVICE void multiply(const float* in, float* out) {
  const int g = thread_index() / 4;
  const int t = thread_index() % 4;
  const float a[4] = {in[8 * g + t], in[8 * (g + 8) + t], in[8 * g + t + 4],
                      in[8 * (g + 8) + t + 4]};
  const float b[2] = {in[128 + 8 * t + g], in[128 + 8 * (t + 4) + g]};
  update_fragment(out, [&](float (&c)[4]) { multiply_tf32(c, a, b); });
}

GCN_DEVICE void multiply_pairs(const float* in, float* out) {
  const int g = thread_index() / 4;
  const int t = thread_index() % 4;
  const auto left = [&](int row, int k) {
    return pack_bf16(in[16 * row + k], in[16 * row + k + 1]);
  };
  const auto right = [&](int k) {
    return pack_bf16(in[256 + 8 * k + g], in[256 + 8 * (k + 1) + g]);
  };
  const std::uint32_t a[4] = {left(g, 2 * t), left(g + 8, 2 * t), left(g, 2 * t + 8),
                              left(g + 8, 2 * t + 8)};
  const std::uint32_t b[2] = {right(2 * t), right(2 * t + 8)};
  update_fragment(out, [&](float (&c)[4]) { multiply_bf16(c, a, b); });
}

GCN_DEVICE void pack(const float* in, float* out) {
  const int first = 2 * thread_index();
  const std::uint32_t pair = pack_bf16(in[first], in[first + 1]);
  out[first] = from_bf16(join_halves(0, pair, 0) >> 16);
  out[first + 1] = from_bf16(join_halves(pair, 0, 1));
}

GCN_DEVICE void pick_lane(const float* in, float* out) {
  const int source = 3 * thread_index() + 1;
  out[thread_index()] = shuffle(in[thread_index()], source);
  out[kThreads + thread_index()] =
      static_cast<float>(shuffle<8>(static_cast<int>(in[thread_index()]), source));
}

GCN_DEVICE void reverse_within_warp(const float* in, float* out) {
  auto* shared = reinterpret_cast<float*>(shared_memory());
  shared[thread_index()] = in[thread_index()];
  sync_warp();
  out[thread_index()] = shared[thread_index() ^ (kWarpLanes - 1)];
}

GCN_DEVICE void divide(const float* in, float* out) {
  for (int i = thread_index(); i < kProbeFloats / 2; i += kThreads) {
    out[i] = static_cast<float>(
        divide_small(static_cast<int>(in[2 * i]), static_cast<int>(in[2 * i + 1])));
  }
}

GCN_DEVICE void measure_stride(float* out) {
  auto* first = reinterpret_cast<std::byte*>(out);
  const std::byte* row = stride_from(first, thread_index(), 1U << 31);
  out[thread_index()] = static_cast<float>((row - first) >> 30);
}

/// If the empty group did not count, each wait would end a group too early.
GCN_DEVICE void copy_in_groups(const float* in, float* out) {
  auto* shared = reinterpret_cast<float*>(shared_memory());
  const auto place = [](int group) { return group * kThreads + thread_index(); };
  for (int group = 0; group < kCopyGroups; ++group) {
    copy_async(&shared[place(group)], &in[place(group)]);
    end_copy_group();
  }
  end_copy_group();
  wait_for_copy_groups<3>();
  out[place(0)] = shared[place(0)];
  wait_for_copy_groups<2>();
  out[place(1)] = shared[place(1)];
  wait_for_copy_groups<1>();
  out[place(2)] = shared[place(2)];
  wait_for_copies();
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
  if (probe == Probe::kMultiplyBf16 && thread_index() < kWarpLanes) multiply_pairs(in, out);
  if (probe == Probe::kPack) pack(in, out);
  if (probe == Probe::kPickLane) pick_lane(in, out);
  if (probe == Probe::kWarpSync) reverse_within_warp(in, out);
  if (probe == Probe::kDivide) divide(in, out);
  if (probe == Probe::kCopyGroups) copy_in_groups(in, out);
  if (probe == Probe::kClamp) out[thread_index()] = at_least_zero(in[thread_index()]);
  if (probe == Probe::kStride) measure_stride(out);
  if (probe == Probe::kBarrier) swap_between_blocks(in, out);
}

}  // namespace

bool run_probe(Probe probe, const float* in, float* out) {
  const bool pair = probe == Probe::kBarrier;
  return launch({pair ? 2 : 1, kCopyGroups * sizeof(float) * kThreads, nullptr, pair}, probe_kernel,
                Arguments{probe, in, out});
}

}  // namespace gcn::test
