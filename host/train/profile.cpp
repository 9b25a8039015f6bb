#include "host/train/profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "host/plan/buffer_uses.hpp"
#include "host/plan/layer.hpp"
#include "host/stopwatch.hpp"

namespace gcn {
namespace {

void fill_in(const FusedStage& stage, StageProfile& row) {
  std::string& text = row.description;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  const Gather& gather = stage.gather;
  const int inputs = stage.source.width;
  if (gather.windows) {
    add(fmt::format("gather {} in windows ({}% near)", inputs,
                    100 * gather.windows.near_entries / gather.entries));
  } else if (gather) {
    const bool is_sliced = !stage.weights && stage.block_columns < inputs;
    add(fmt::format("gather {}{}", inputs,
                    is_sliced ? fmt::format(" by {}", stage.block_columns) : ""));
  }
  if (stage.before) add("epilogue");
  if (stage.weights)
    add(fmt::format("{} {} x {}", stage.streams ? "stream" : "multiply", inputs, stage.width()));
  if (stage.after) add("epilogue");
  if (stage.loss) add("loss");
  if (stage.adam) add("Adam");
  if (text.empty()) add("copy");
  row.rows = stage.rows;
  row.entries = gather.entries;
  const std::int64_t loads =
      gather.entries - gather.windows.near_entries + gather.windows.filled_rows;
  row.gathered_bytes = loads * inputs * element_bytes(stage.source.storage);
  row.operations = stage.weights ? 2 * row.rows * inputs * stage.width() : 0;
}

void fill_in(const WeightGradientStage& stage, StageProfile& row) {
  row.description = stage.left
                        ? fmt::format("gradient {} x {}", stage.left.width, stage.right.width)
                        : fmt::format("column sums {}", stage.right.width);
  row.rows = stage.rows;
  row.operations = 2 * row.rows * stage.left.width * stage.right.width;
}

void fill_in(const ReduceStage& stage, StageProfile& row) {
  row.description = fmt::format("add {} parts{}", stage.slots, stage.adam ? ", Adam" : "");
  row.rows = stage.rows;
}

void fill_in(const TransposeStage& /*stage*/, StageProfile& row) { row.description = "transpose"; }
void fill_in(const SumStage& /*stage*/, StageProfile& row) { row.description = "sum"; }
void fill_in(const ControlStage& /*stage*/, StageProfile& row) { row.description = "control"; }

template <class Work>
void fill_in(const RowStage<Work>& stage, StageProfile& row) {
  row.description = "row stage";
  row.rows = stage.rows;
}

/// The least mean time of a few groups of runs, each group long enough to hide the wait at its end.
double time_stage(const Device& device, Runner& runner, const Stage& stage, const Step& step) {
  constexpr double kGroupMs = 2;
  constexpr int kMostRuns = 32;
  const auto mean_ms = [&](int runs) {
    const std::vector<Stage> repeated(runs, stage);
    device.synchronize();
    const Stopwatch stopwatch;
    runner.enqueue(repeated, step, kDeviceStream);
    device.synchronize();
    return stopwatch.milliseconds() / runs;
  };
  const auto runs = static_cast<int>(std::clamp<double>(kGroupMs / mean_ms(1), 1, kMostRuns));
  return std::min(mean_ms(runs), mean_ms(runs));
}

std::vector<StageProfile> time_stages(const Device& device, const Executable& executable,
                                      int program, const Step& step) {
  std::vector<StageProfile> rows = describe_program(executable.plan(), program);
  auto row = rows.begin();
  for (const Stage& stage : executable.bound(program, 0).stages)
    (row++)->ms = time_stage(device, executable.runner(), stage, step);
  return rows;
}

/// Copies a matrix several times the size of the cache, and multiplies it by its transpose.
void measure_rates(const Device& device, Profile& profile) {
  constexpr int kWidth = 512;
  const Target target = device.backend().target({});
  const auto rows = static_cast<std::int32_t>(
      kTileRows + 4 * target.cache_bytes / (kWidth * element_bytes(target.storage)));
  PlanBuilder builder(target);
  const View values =
      builder.constant_matrix(rows, kWidth, target.storage, [](std::int64_t row, float* out) {
        for (int column = 0; column < kWidth; ++column)
          out[column] = static_cast<float>(scramble(row + column)) * 0x1p-32F;
      });
  Chain chain(builder, builder.add_program(), values, {rows});
  chain.store_in(builder.matrix(Role::kScratch, rows, kWidth, target.storage));
  const GradientSink product{builder.matrix(Role::kScratch, kWidth, kWidth)};
  plan_row_sums(chain, rows, values, values, &product, nullptr);

  const int program = chain.program();
  const auto stages =
      time_stages(device, Executable(device, std::move(builder).finish(), 1), program, {});
  profile.bytes_per_ms = static_cast<double>(stages[0].bytes) / stages[0].ms;
  profile.operations_per_ms = static_cast<double>(stages[1].operations) / stages[1].ms;
}

}  // namespace

std::vector<StageProfile> describe_program(const Plan& plan, int program) {
  std::vector<StageProfile> rows;
  for (Stage stage : plan.programs[program].stages) {
    StageProfile& row = rows.emplace_back();
    std::visit([&](const auto& typed) { fill_in(typed, row); }, stage);
    std::set<std::int32_t> buffers;
    for_each_use(stage, [&](const auto& use, Access) { buffers.insert(use.buffer); });
    for (const std::int32_t buffer : buffers)
      row.bytes += static_cast<std::int64_t>(plan.buffers[buffer].bytes);
  }
  return rows;
}

Profile profile_program(const Device& device, const Executable& executable, int program,
                        const Step& step) {
  Profile profile{time_stages(device, executable, program, step)};
  measure_rates(device, profile);
  return profile;
}

}  // namespace gcn
