#include "host/ops/operation_plan.hpp"

#include <fmt/core.h>

#include <limits>
#include <type_traits>

#include "gcn/error.hpp"
#include "host/data/validate.hpp"
#include "host/plan/buffer_uses.hpp"

namespace gcn {
namespace {

constexpr std::size_t kSavedAlignment = 256;

bool is_aligned(const void* address, std::size_t alignment) {
  return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
}

/// Kernels read bf16 two quads at a time, so in either precision a row must be whole 16 bytes.
void point_at(View& view, const OperationPlan::Argument& rows) {
  const int chunk = static_cast<int>(sizeof(Quad)) / element_bytes(view.storage);
  view.data = const_cast<void*>(rows.data);
  view.stride = rows.stride == 0 ? view.width : rows.stride;
  view.whole_quads = view.whole_quads && is_aligned(view.data, sizeof(Quad)) &&
                     view.stride % chunk == 0 && view.width % chunk == 0;
}

}  // namespace

OperationPlan::OperationPlan(const Device& device, const Graph& graph, const SpmmOptions& options,
                             Storage storage, std::int64_t gathered_width,
                             std::vector<Parameter> parameters, const Planner& planner)
    : parameters_(std::move(parameters)),
      storage_(storage),
      has_nodes_(graph.nodes > 0),
      has_edges_(!graph.sources.empty()),
      values_(options.values),
      executable_(device, plan(device, graph, options, gathered_width, planner), 1) {
  const Plan& placed = executable_.plan();
  saved_offsets_.resize(placed.buffers.size(), -1);
  for (std::size_t id = parameters_.size(); id < placed.buffers.size(); ++id) {
    if (placed.buffers[id].role != Role::kExternal) continue;
    saved_offsets_[id] = static_cast<std::int64_t>(saved_bytes_);
    saved_bytes_ += round_up(placed.buffers[id].bytes, kSavedAlignment);
  }
  for (int program = 0; program < std::ssize(placed.programs); ++program) {
    std::vector<bool>& needs = needs_.emplace_back(placed.buffers.size());
    for (Stage& stage : programs_.emplace_back(executable_.bound(program, 0)).stages) {
      for_each_use(stage, [&](const auto& use, Access) { needs[use.buffer] = true; });
    }
  }
}

Plan OperationPlan::plan(const Device& device, const Graph& graph, const SpmmOptions& options,
                         std::int64_t gathered_width, const Planner& planner) {
  for (const Parameter& parameter : parameters_) {
    validate_width(parameter.width, fmt::format("the width of {}", parameter.name));
  }
  validate(graph, values_ == EdgeValues::kPerCall ? GraphOptions{Norm::kNone} : options.graph);
  const std::int64_t edges = graph.nodes + std::ssize(graph.sources);
  Target target = device.backend().target({});
  target.storage = storage_;
  if (storage_ == Storage::kBf16) {
    if (!target.fuses()) throw InputError("the baseline takes matrices of floats, not of bf16");
    target.split_depth = kNever;  // Splitting a product would first copy its rows as floats.
  }

  PlanBuilder builder(target);
  std::vector<View> views;
  views.reserve(parameters_.size());
  for (const Parameter& parameter : parameters_) {
    views.push_back(builder.matrix(Role::kExternal, 0, parameter.width, storage_of(parameter)));
  }
  device.backend().prepare_graph(edges, [&](const SparseAlgorithms& algorithms) {
    const int uses = options.reuse == Reuse::kOften ? std::numeric_limits<int>::max() : 1;
    OperationGraph planned(builder, algorithms, graph, options,
                           reordering_pays(target, graph, gathered_width, uses));
    entries_ = planned.entries();
    planner(builder, planned, views);
  });
  return std::move(builder).finish();
}

void OperationPlan::check_per_call(const void* given, const char* name) const {
  if (given != nullptr && values_ != EdgeValues::kPerCall) {
    throw InputError(fmt::format("{} is given, but the plan has the graph's own values", name));
  }
}

void OperationPlan::check(const Call& call) const {
  // A kernel that met such a pointer would end all use of the GPU by this process.
  const auto check_reach = [&](const void* address, const char* name) {
    if (executable_.memory().can_reach(address, call.stream)) return;
    throw InputError(fmt::format("{} is not in the GPU's memory", name));
  };
  for (std::size_t id = 0; id < parameters_.size(); ++id) {
    if (!needs_[call.program][id]) continue;
    const auto& [name, width, row_per] = parameters_[id];
    const Argument& rows = call.arguments[id];
    const bool has_rows = row_per == Per::kEdge ? has_edges_ : has_nodes_;
    if (rows.data == nullptr && has_rows) throw InputError(fmt::format("{} is null", name));
    if (const Storage storage = storage_of(parameters_[id]);
        !is_aligned(rows.data, element_bytes(storage))) {
      throw InputError(fmt::format("{} is not aligned for {}", name,
                                   storage == Storage::kBf16 ? "bf16" : "floats"));
    }
    if (rows.stride != 0 && (rows.stride < width || rows.stride > kMaxStride)) {
      throw InputError(fmt::format("the stride of {} is {}; it must be from its width, {}, to {}",
                                   name, rows.stride, width, kMaxStride));
    }
    if (has_rows) check_reach(rows.data, name);
  }
  if (!is_aligned(call.saved, sizeof(Quad))) throw InputError("saved is not 16-byte aligned");
  if (call.saved != nullptr && saved_bytes_ > 0) check_reach(call.saved, "saved");
}

void OperationPlan::run(const Call& call) const {
  const ProfilerRange range("operation");
  check(call);
  for (Stage stage : programs_[call.program].stages) {
    for_each_use(stage, [&]<class Use>(Use& use, Access) {
      if (const std::int64_t offset = saved_offsets_[use.buffer]; offset >= 0) {
        void* address = static_cast<std::byte*>(const_cast<void*>(call.saved)) + offset;
        use.data = static_cast<decltype(use.data)>(address);
      } else if constexpr (std::is_same_v<Use, View>) {
        if (use.buffer < std::ssize(parameters_)) point_at(use, call.arguments[use.buffer]);
      }
    });
    executable_.runner().enqueue({&stage, 1}, call.step, call.stream);
  }
}

}  // namespace gcn
