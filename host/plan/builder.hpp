// Collects a plan's buffers and stages.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "host/plan/plan.hpp"

namespace gcn {

class PlanBuilder {
 public:
  explicit PlanBuilder(const Target& target) : plan_{.target = target} {}

  const Target& target() const { return plan_.target; }
  Buffer& buffer(std::int32_t id) { return plan_.buffers[id]; }

  template <class T>
  Ref<T> array(Role role, std::int64_t count) {
    return {nullptr, add({.role = role, .bytes = count * sizeof(T)})};
  }
  /// Absent if the array is. One array is one buffer, however often it is given.
  template <class T>
  Ref<const T> constant(const Array<T>& values) {
    if (!values) return {};
    return {nullptr, add_constant(values.block(), values.size() * sizeof(T), *values.memory())};
  }
  template <class T>
  Ref<const T> constant(const std::vector<T>& values) {
    return constant(Array<T>(host_memory(), values));
  }

  View matrix(Role role, std::int64_t rows, std::int64_t width, Storage storage = Storage::kFp32);
  /// `write_row(index, row)` is called from many threads, once the plan is known to fit. It must
  /// not throw.
  View constant_matrix(std::int64_t rows, std::int64_t width, Storage storage,
                       std::function<void(std::int64_t, float*)> write_row);

  int add_program();
  void emit(int program, const Stage& stage) { plan_.programs[program].stages.push_back(stage); }

  Plan finish() &&;

 private:
  std::int32_t add(Buffer buffer);
  std::int32_t add_constant(const Block& content, std::size_t bytes, Memory& memory);

  Plan plan_;
  std::map<const void*, std::int32_t> constants_;
};

template <class T>
Ref<const T> for_reading(Ref<T> ref) {
  return {ref.data, ref.buffer};
}

/// The part of a matrix of floats from a row on.
inline View from_row(View matrix, std::int64_t row) {
  matrix.first_row += row;
  return matrix;
}

}  // namespace gcn
