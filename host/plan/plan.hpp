// A plan: programs of stages, and the buffers that they use. It holds no addresses yet.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "host/backend/memory.hpp"
#include "host/plan/target.hpp"
#include "kernels/stage/any_stage.hpp"

namespace gcn {

enum class Role {
  kConstant,  ///< Has its content from planning. Shared by all models.
  kDerived,   ///< Computed by the set-up program. Shared by all models.
  kState,     ///< One per model, kept from run to run of a program.
  kScratch,   ///< One per model, alive from its first stage to its last.
  kExternal,  ///< The caller's.
};

struct Buffer {
  Role role = Role::kScratch;
  std::size_t bytes = 0;
  /// A constant's content is either in some memory already, or is written to host memory on demand.
  Block content;
  Memory* content_memory = nullptr;
  std::function<void(void*)> write_content;

  bool is_used = false;
  bool only_for_setup = false;
  int scratch_block = -1;
};

struct Program {
  std::vector<Stage> stages;
  /// One per stage, never falling. The stages of a phase are independent of each other.
  std::vector<int> phases;

  int phase_count() const { return phases.empty() ? 0 : phases.back() + 1; }
};

/// Runs once, before the others. It may be empty.
inline constexpr int kSetupProgram = 0;

struct Plan {
  Target target;
  std::vector<Buffer> buffers;
  std::vector<Program> programs = {{}};
  std::vector<std::size_t> scratch_blocks;  ///< Sizes. Buffers that never meet share a block.
};

}  // namespace gcn
