// A plan whose stages work on the caller's matrices.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "gcn/operations.hpp"
#include "host/backend/executable.hpp"
#include "host/ops/operation_graph.hpp"

namespace gcn {

class OperationPlan {
 public:
  /// The caller's matrices. Their buffers come first in the plan, in this order.
  struct Parameter {
    const char* name;
    std::int64_t width;
    bool per_edge = false;  ///< It has a row per edge, so it may be null if there are none.
  };
  /// Gets a view per parameter, and adds programs. They are numbered from kFirstProgram. Scratch
  /// buffers that it makes external go into the caller's `saved` memory.
  using Planner = std::function<void(PlanBuilder&, OperationGraph&, std::span<const View>)>;
  static constexpr int kFirstProgram = kSetupProgram + 1;

  struct Call {
    int program = kFirstProgram;
    std::span<const InputRows> arguments;  ///< One per parameter; outputs too.
    const void* saved = nullptr;
    Step step;
    Stream stream = nullptr;
  };

  OperationPlan(const Device& device, const Graph& graph, const SpmmOptions& options,
                std::int64_t gathered_width, std::vector<Parameter> parameters,
                const Planner& planner);

  std::int64_t entries() const { return entries_; }
  std::size_t saved_bytes() const { return saved_bytes_; }
  std::int64_t device_bytes() const { return Footprint(executable_.plan()).during_step(1); }
  /// Throws InputError if the caller gives `name`, which only EdgeValues::kPerCall has a use for.
  void check_per_call(const void* given, const char* name) const;
  void run(const Call& call) const;

 private:
  Plan plan(const Device& device, const Graph& graph, const SpmmOptions& options,
            std::int64_t gathered_width, const Planner& planner);
  void check(const Call& call) const;

  std::vector<Parameter> parameters_;
  bool has_nodes_;
  bool has_edges_;
  EdgeValues values_;
  std::int64_t entries_ = 0;
  Executable executable_;
  std::vector<Program> programs_;
  std::vector<std::vector<bool>> needs_;     ///< By program and parameter.
  std::vector<std::int64_t> saved_offsets_;  ///< By buffer; -1 if it is not saved.
  std::size_t saved_bytes_ = 0;
};

inline InputRows as_argument(OutputRows rows) { return {rows.data, rows.stride}; }

}  // namespace gcn
