// A plan whose stages work on the caller's matrices.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "gcn/operations.hpp"
#include "host/backend/executable.hpp"
#include "host/ops/operation_graph.hpp"

namespace gcn {

template <NodeValue Value>
static constexpr Storage kStorageOf = std::same_as<Value, Bf16> ? Storage::kBf16 : Storage::kFp32;

class OperationPlan {
 public:
  /// What has a row in a parameter. Only nodes' rows may be bf16. Edges' may be null if there are
  /// no edges.
  enum class Per : std::uint8_t { kNode, kEdge, kWeightRow };
  /// The caller's matrices. Their buffers come first in the plan, in this order.
  struct Parameter {
    const char* name;
    std::int64_t width;
    Per row_per = Per::kNode;
  };
  using Argument = Rows<const void>;
  /// Gets a view per parameter, and adds programs. They are numbered from kFirstProgram. Scratch
  /// buffers that it makes external go into the caller's `saved` memory.
  using Planner = std::function<void(PlanBuilder&, OperationGraph&, std::span<const View>)>;
  static constexpr int kFirstProgram = kSetupProgram + 1;

  struct Call {
    int program = kFirstProgram;
    std::span<const Argument> arguments;  ///< One per parameter; outputs too.
    const void* saved = nullptr;
    Step step;
    Stream stream = nullptr;
  };

  /// `storage` is that of the nodes' rows: the caller's, and those in between.
  OperationPlan(const Device& device, const Graph& graph, const SpmmOptions& options,
                Storage storage, std::int64_t gathered_width, std::vector<Parameter> parameters,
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
  Storage storage_of(const Parameter& parameter) const {
    return parameter.row_per == Per::kNode ? storage_ : Storage::kFp32;
  }
  void check(const Call& call) const;

  std::vector<Parameter> parameters_;
  Storage storage_;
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

template <class Element>
OperationPlan::Argument as_argument(Rows<Element> rows) {
  return {rows.data, rows.stride};
}

}  // namespace gcn
