// Rough sizes of stages, for sharing out work.
#pragma once

#include <variant>

#include "kernels/stage/any_stage.hpp"

namespace gcn {

/// How many multiplications of a dense product take the time of one gathered float.
inline constexpr double kProductsPerGather = 8;

inline std::int64_t items_of(const Stage& stage) {
  return std::visit([](const auto& typed) { return typed.items(); }, stage);
}

/// In gathered floats, for so many of the stage's rows and entries.
inline double cost_of(const FusedStage& stage, double rows, double entries) {
  const double products = stage.weights ? rows * stage.width() / kProductsPerGather : 0;
  return (entries + rows + products) * stage.source.width + rows * stage.width();
}

/// In gathered floats. The other stages are too small to matter.
inline double cost_of(const Stage& stage) {
  if (const auto* fused = std::get_if<FusedStage>(&stage)) {
    return cost_of(*fused, fused->rows, static_cast<double>(fused->gather.entries));
  }
  if (const auto* gradient = std::get_if<WeightGradientStage>(&stage)) {
    return (1 + gradient->left.width / kProductsPerGather) * gradient->rows * gradient->right.width;
  }
  if (const auto* reduce = std::get_if<ReduceStage>(&stage)) {
    return static_cast<double>(reduce->quads()) * kQuad * reduce->slots;
  }
  return std::visit(
      [](const auto& other) {
        if constexpr (requires { other.row_cost; })
          return static_cast<double>(other.rows * other.row_cost);
        return 0.0;
      },
      stage);
}

}  // namespace gcn
