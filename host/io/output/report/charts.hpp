// Inline SVG drawings.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/io/output/report/placement.hpp"

namespace gcn::report {

inline constexpr std::int64_t kMaxCurvePoints = 1000;

struct Curve {
  std::string name;
  std::string colour;
  std::vector<Point> points;  ///< Epoch and value.
};

/// Curves over epochs, with a dashed line at `marked_epoch`.
std::string line_chart(std::span<const Curve> curves, int marked_epoch);

struct Dot {
  std::string colour;
  std::string tooltip;  ///< Plain text.
  bool ringed = false;
};

/// A dot at each point, and a line for each edge between them. There are no axes.
std::string dot_picture(std::span<const Point> points, std::span<const Dot> dots,
                        std::span<const Edge> edges);

/// A curve of true against false positive rates, with the diagonal of chance.
std::string roc_chart(std::span<const Point> points);

/// Predicted values (y) against true ones (x), with the diagonal.
std::string agreement_chart(std::span<const Point> points);

}  // namespace gcn::report
