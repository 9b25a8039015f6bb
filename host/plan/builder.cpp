#include "host/plan/builder.hpp"

#include <algorithm>

#include "host/plan/schedule.hpp"

namespace gcn {
namespace {

constexpr std::int64_t kSectorBytes = 32;
constexpr std::int64_t kParallelElements = 1 << 18;

void write_rows(const View& view, std::int64_t rows,
                const std::function<void(std::int64_t, float*)>& write_row) {
#pragma omp parallel if (rows * view.stride > kParallelElements)
  {
    std::vector<float> values(view.stride);
#pragma omp for
    for (std::int64_t row = 0; row < rows; ++row) {
      write_row(row, values.data());
      if (view.storage == Storage::kBf16) {
        std::ranges::transform(values, view.row<std::uint16_t>(row),
                               [](float value) { return to_bf16(value); });
      } else {
        std::ranges::copy(values, view.row<float>(row));
      }
    }
  }
}

}  // namespace

View PlanBuilder::matrix(Role role, std::int64_t rows, std::int64_t width, Storage storage) {
  // A row that starts on a sector of memory costs a gather no more sectors than it fills.
  const std::int64_t stride =
      width <= kQuad ? kQuad : round_up(width, kSectorBytes / element_bytes(storage));
  const auto bytes = static_cast<std::size_t>(rows * stride * element_bytes(storage));
  return {nullptr, stride, add({.role = role, .bytes = bytes}), static_cast<std::int32_t>(width),
          storage};
}

View PlanBuilder::constant_matrix(std::int64_t rows, std::int64_t width, Storage storage,
                                  std::function<void(std::int64_t, float*)> write_row) {
  const View view = matrix(Role::kConstant, rows, width, storage);
  buffer(view.buffer).write_content = [view, rows, write = std::move(write_row)](void* address) {
    View placed = view;
    placed.data = address;
    write_rows(placed, rows, write);
  };
  return view;
}

int PlanBuilder::add_program() {
  plan_.programs.emplace_back();
  return static_cast<int>(plan_.programs.size()) - 1;
}

Plan PlanBuilder::finish() && {
  schedule(plan_);
  return std::move(plan_);
}

std::int32_t PlanBuilder::add(Buffer buffer) {
  plan_.buffers.push_back(std::move(buffer));
  return static_cast<std::int32_t>(plan_.buffers.size()) - 1;
}

std::int32_t PlanBuilder::add_constant(const Block& content, std::size_t bytes, Memory& memory) {
  const auto [known, is_new] = constants_.try_emplace(content.get());
  if (is_new) {
    known->second = add({Role::kConstant, bytes, content, &memory});
  }
  return known->second;
}

}  // namespace gcn
