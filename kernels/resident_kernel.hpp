// One persistent kernel that trains small models for many epochs.
//
// Each model has a team of blocks. A block waits until the earlier phases are done, runs its tasks
// of a phase, and reports its arrival. Teams never wait for each other.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include "gcn/device.hpp"
#include "kernels/shapes.hpp"
#include "kernels/stage/any_stage.hpp"

namespace gcn::kernels {

/// Its tiles are no wider than this.
inline constexpr int kResidentColumns = kNarrow;

/// A stage that device code can read, which a std::variant is not.
struct StageSlot {
  explicit StageSlot(const Stage& stage) : kind(static_cast<std::int32_t>(stage.index())) {
    std::visit([&]<class Kind>(const Kind& typed) { new (bytes) Kind(typed); }, stage);
  }

  alignas(Stage) std::byte bytes[sizeof(Stage)] = {};
  std::int32_t kind;  ///< Its index in Stage.
};

inline constexpr std::int32_t kNoStage = -1;

/// One item of one stage. The models of one plan share the tasks, as they share the graph.
struct Task {
  std::int32_t stage = kNoStage;
  std::int32_t item = 0;  ///< For a fused stage, the block of columns.
  TileEntries entries;    ///< For a fused stage. Only the tile, if the entries change.

  std::int32_t earlier_arrivals = 0;  ///< In the round's phases before this task's.
  bool starts_phase = false;          ///< Of its block's tasks in the phase, it is the first.
  bool ends_phase = false;
  bool follows_control = false;  ///< The block first learns whether the run goes on.
};

/// Counters lie this many words apart, each in a cache line of its own.
inline constexpr int kCounterSpacing = 32;

struct ResidentModel {
  const StageSlot* stages = nullptr;
  RunState* state = nullptr;
  const Task* tasks = nullptr;                 ///< Block by block of a team, each block's by phase.
  const std::int32_t* task_offsets = nullptr;  ///< `team_size + 1`.
  int stage_count = 0;
  int round_arrivals = 0;
};

struct ResidentJob {
  const ResidentModel* models = nullptr;
  std::uint32_t* counters = nullptr;  ///< One per model, zero at launch.
  int model_count = 0;
  int team_size = 0;
  int rounds = 0;        ///< With none, the launch only shows whether there is room.
  int shared_bytes = 0;  ///< What stages do not need holds the tables and the matrices' entries.
  bool allows_tf32 = false;
  bool is_general = false;  ///< Some stage `needs_general_kernel`.
};

/// The other kernel leaves out row stages and all that is not `is_common`, and so is much smaller.
bool needs_general_kernel(const Stage& stage);

/// Once per device. Returns how many blocks fit a processor.
int load_resident_kernel(int shared_bytes);

/// Returns false, having run nothing, if the device cannot hold all teams at once.
bool launch_resident(const ResidentJob& job, Stream stream);

}  // namespace gcn::kernels
