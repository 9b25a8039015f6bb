#include "host/backend/executable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "gcn/error.hpp"
#include "host/backend/threads.hpp"
#include "host/plan/buffer_uses.hpp"

namespace gcn {
namespace {

bool is_shared(const Buffer& buffer) {
  return buffer.is_used && (buffer.role == Role::kConstant || buffer.role == Role::kDerived);
}

std::string in_mib(std::int64_t bytes) {
  return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / (1 << 20));
}

std::int64_t within_limit(const Device& device, std::int64_t bytes) {
  const std::int64_t limit = device.options().memory_limit;
  return limit > 0 ? std::min(limit, bytes) : bytes;
}

std::int64_t available_bytes(const Device& device, const Plan& plan) {
  Memory& memory = device.backend().memory();
  std::int64_t bytes = memory.free_bytes();
  for (const Buffer& buffer : plan.buffers) {
    if (is_shared(buffer) && buffer.content_memory == &memory) {
      bytes += static_cast<std::int64_t>(buffer.bytes);
    }
  }
  return within_limit(device, bytes);
}

[[noreturn]] void refuse(const Device& device, const Plan& plan, std::int64_t available) {
  const Footprint size(plan);
  const std::int64_t needed = size.during_step(1) + size.setup;
  const std::int64_t room = available - size.shared - size.setup;
  std::string remedies = fmt::format("{} more memory", in_mib(needed - available));
  if (plan.target.storage == Storage::kFp32 && size.state + size.scratch / 2 < room) {
    remedies += ", or with bf16 precision";
  }
  if (const auto percent = 100 * room / std::max<std::int64_t>(1, size.state + size.scratch);
      percent > 0) {
    remedies += fmt::format(", or with layers at most about {}% as wide", percent);
  }
  if (device.is_gpu() && needed < host_memory().free_bytes()) remedies += ", or on the CPU";
  throw OutOfMemory(fmt::format(
      "the job needs {} on {} ({} for the graph and features, {} for parameters, {} for "
      "activations), but {} is available. It would fit with {}",
      in_mib(needed), device.name(), in_mib(size.shared + size.setup), in_mib(size.state),
      in_mib(size.scratch), in_mib(available), remedies));
}

void fill(const Device& device, void* address, const Buffer& buffer) {
  Memory& memory = device.backend().memory();
  if (buffer.content) {
    memory.upload(address, buffer.content.get(), buffer.bytes);
  } else if (buffer.write_content && !device.is_gpu()) {
    buffer.write_content(address);
  } else if (buffer.write_content) {
    const Block staging = host_memory().allocate(buffer.bytes);
    buffer.write_content(staging.get());
    memory.upload(address, staging.get(), buffer.bytes);
  }
}

}  // namespace

Footprint::Footprint(const Plan& plan) {
  for (const Buffer& buffer : plan.buffers) {
    const auto bytes = static_cast<std::int64_t>(buffer.bytes);
    if (is_shared(buffer)) (buffer.only_for_setup ? setup : shared) += bytes;
    if (buffer.role == Role::kState) state += bytes;
  }
  for (const std::size_t bytes : plan.scratch_blocks) scratch += static_cast<std::int64_t>(bytes);
}

Executable::Executable(const Device& device, Plan plan, int models)
    : device_(device), plan_(std::move(plan)) {
  const ProfilerRange range("place");
  const Footprint size(plan_);
  const std::int64_t needed = size.during_step(1) + size.setup;
  const std::int64_t available = available_bytes(device, plan_);
  // What a caching allocator holds is not free, so only asking it tells whether the job fits.
  const std::int64_t most = device.options().allocator
                                ? within_limit(device, std::numeric_limits<std::int64_t>::max())
                                : available;
  if (needed > most) refuse(device, plan_, most);
  // More models only save time, so they take no more than half of what is left.
  const std::int64_t spare = std::max<std::int64_t>(0, available - needed) / 2;
  const std::int64_t fitting = 1 + spare / std::max<std::int64_t>(1, size.state + size.scratch);

  const ThreadLimit threads(device.options().threads);
  addresses_.emplace_back(plan_.buffers.size());
  const std::vector<Block> setup_blocks = place_shared_buffers();
  place_models(static_cast<int>(std::min<std::int64_t>(models, fitting)));
  runner_ = device.backend().runner(plan_);
  runner_->enqueue(bound(kSetupProgram, 0).stages, {}, kDeviceStream);
  device.synchronize();
}

Program Executable::bound(int program, int model) const {
  Program result = plan_.programs[program];
  for (Stage& stage : result.stages) {
    for_each_use(stage, [&]<class Use>(Use& use, Access) {
      use.data = static_cast<decltype(use.data)>(address(use.buffer, model));
      if constexpr (std::is_same_v<Use, View>) use.data = use.template row<float>(use.first_row);
    });
  }
  return result;
}

/// Returns the blocks that only the set-up program needs.
std::vector<Block> Executable::place_shared_buffers() {
  std::vector<Block> setup_blocks;
  for (const bool for_setup : {false, true}) {
    std::vector<Block>& owners = for_setup ? setup_blocks : blocks_;
    std::vector<std::size_t> missing;
    std::vector<std::size_t> sizes;
    for (std::size_t id = 0; id < plan_.buffers.size(); ++id) {
      const Buffer& buffer = plan_.buffers[id];
      if (!is_shared(buffer) || buffer.only_for_setup != for_setup) continue;
      if (buffer.content_memory == &memory()) {
        addresses_[0][id] = owners.emplace_back(buffer.content).get();
      } else {
        missing.push_back(id);
        sizes.push_back(buffer.bytes);
      }
    }
    const std::vector<Block> fresh = memory().allocate_all(sizes);
    for (std::size_t i = 0; i < missing.size(); ++i) {
      addresses_[0][missing[i]] = owners.emplace_back(fresh[i]).get();
      fill(device_, fresh[i].get(), plan_.buffers[missing[i]]);
    }
  }
  for (Buffer& buffer : plan_.buffers) {
    buffer.content = nullptr;
    buffer.write_content = nullptr;
  }
  return setup_blocks;
}

void Executable::place_models(int models) {
  std::vector<std::size_t> model_sizes = plan_.scratch_blocks;
  std::vector<std::int64_t> block_of(plan_.buffers.size());
  for (std::size_t id = 0; id < plan_.buffers.size(); ++id) {
    const Buffer& buffer = plan_.buffers[id];
    block_of[id] = buffer.role == Role::kState ? std::ssize(model_sizes) : buffer.scratch_block;
    if (buffer.role == Role::kState) model_sizes.push_back(buffer.bytes);
  }
  std::vector<std::size_t> sizes;
  for (int model = 0; model < models; ++model) {
    sizes.insert(sizes.end(), model_sizes.begin(), model_sizes.end());
  }
  const std::vector<Block> fresh = memory().allocate_all(sizes);
  blocks_.insert(blocks_.end(), fresh.begin(), fresh.end());

  addresses_.resize(models, std::vector<void*>(addresses_.front()));
  for (int model = 0; model < models; ++model) {
    for (std::size_t id = 0; id < block_of.size(); ++id) {
      if (block_of[id] < 0) continue;
      addresses_[model][id] = fresh[model * model_sizes.size() + block_of[id]].get();
    }
  }
}

}  // namespace gcn
