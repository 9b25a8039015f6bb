#include "host/io/output/report/charts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/io/output/report/html.hpp"

namespace gcn::report {
namespace {

constexpr double kWidth = 540;
constexpr double kChartHeight = 280;
constexpr double kPictureHeight = 400;
constexpr double kMargin = 16;
constexpr double kAxisLeft = 64;
constexpr double kAxisBottom = kChartHeight - 40;

// Maps the values that it has been shown onto the pixels from `start` to `end`.
class Axis {
 public:
  Axis(double start, double end) : start_(start), end_(end) {}

  void include(double value) {
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }
  double operator()(double value) const {
    return start_ + (end_ - start_) * (has_range() ? (value - low_) / (high_ - low_) : 0.5);
  }
  // About five round values, at least `smallest_step` apart.
  std::vector<double> ticks(double smallest_step) const {
    if (!has_range()) return low_ <= high_ ? std::vector{low_} : std::vector<double>();
    const double rough = std::max(smallest_step, (high_ - low_) / 6);
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double step = power * (rough <= power       ? 1
                                 : rough <= 2 * power ? 2
                                 : rough <= 5 * power ? 5
                                                      : 10);
    std::vector<double> values;
    for (auto index = std::llround(std::ceil(low_ / step)); index * step <= high_; ++index) {
      values.push_back(index * step);
    }
    return values;
  }

 private:
  // Differences at the level of rounding are not worth magnifying.
  bool has_range() const {
    return std::isfinite(high_ - low_) && high_ - low_ > 1e-6 * std::abs(high_) + 1e-12;
  }

  double start_;
  double end_;
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
};

struct Frame {
  Axis x = Axis(kAxisLeft, kWidth - 2 * kMargin);
  Axis y = Axis(kAxisBottom, kMargin);

  void include(std::span<const Point> points) {
    for (const Point point : points) {
      x.include(point.x);
      y.include(point.y);
    }
  }
  Point operator()(Point point) const { return {x(point.x), y(point.y)}; }
};

std::string svg(double height, std::string_view body) {
  return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img">{}</svg>)", kWidth, height, body);
}

std::string line(Point from, Point to, std::string_view style) {
  return fmt::format(R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" {}/>)", from.x,
                     from.y, to.x, to.y, style);
}

std::string label(Point at, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", at.x, at.y,
                     anchor, text);
}

std::string circle(Point at, double radius, const Dot& dot) {
  return fmt::format(
      R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" fill="{}"{}><title>{}</title></circle>)", at.x,
      at.y, radius, dot.colour,
      dot.ringed ? fmt::format(R"( stroke="#111" stroke-width="{:.1f}")", radius / 4) : "",
      escape(dot.tooltip));
}

std::string axes(const Frame& frame, std::string_view x_name, double smallest_x_step) {
  std::string body =
      label({(kAxisLeft + kWidth) / 2 - kMargin, kChartHeight - 4}, "middle", x_name);
  for (const double tick : frame.y.ticks(0)) {
    const double y = frame.y(tick);
    body += line({kAxisLeft, y}, {kWidth - 2 * kMargin, y}, R"(stroke="#e6e9ef")");
    body += label({kAxisLeft - 6, y + 4}, "end", fmt::format("{:.7g}", tick));
  }
  for (const double tick : frame.x.ticks(smallest_x_step)) {
    body += label({frame.x(tick), kAxisBottom + 18}, "middle", fmt::format("{:.7g}", tick));
  }
  return body;
}

std::string polyline(const Frame& frame, std::span<const Point> points, std::string_view colour) {
  std::string body =
      fmt::format(R"(<polyline fill="none" stroke="{}" stroke-width="1.8" points=")", colour);
  for (const Point point : points) {
    body += fmt::format("{:.1f},{:.1f} ", frame.x(point.x), frame.y(point.y));
  }
  return body + "\"/>";
}

constexpr std::string_view kDashed = R"(stroke="#8891a3" stroke-dasharray="4 4")";

std::string diagonal() {
  return line({kAxisLeft, kAxisBottom}, {kWidth - 2 * kMargin, kMargin}, kDashed);
}

}  // namespace

std::string line_chart(std::span<const Curve> curves, int marked_epoch) {
  Frame frame;
  frame.x.include(marked_epoch);
  for (const Curve& curve : curves) frame.include(curve.points);

  std::string body = axes(frame, "epoch", 1);
  body += line({frame.x(marked_epoch), kMargin}, {frame.x(marked_epoch), kAxisBottom}, kDashed);
  std::string keys;
  for (const auto& [name, colour, points] : curves) {
    body += polyline(frame, points, colour);
    if (points.size() == 1) body += circle(frame(points[0]), 3, {colour, name});
    keys += fmt::format(R"(<span class="key">{}{}</span>)", swatch(colour), escape(name));
  }
  return svg(kChartHeight, body) + keys;
}

std::string dot_picture(std::span<const Point> points, std::span<const Dot> dots,
                        std::span<const Edge> edges) {
  Frame frame{Axis(kMargin, kWidth - kMargin), Axis(kPictureHeight - kMargin, kMargin)};
  frame.include(points);
  const double radius = std::clamp(55 / std::sqrt(static_cast<double>(points.size())), 2.2, 9.0);

  std::string body = R"(<g stroke="#aab2c2" stroke-opacity="0.7">)";
  for (const auto& [one, other] : edges) body += line(frame(points[one]), frame(points[other]), "");
  body += "</g>";
  for (std::size_t index = 0; index < points.size(); ++index) {
    body += circle(frame(points[index]), radius, dots[index]);
  }
  return svg(kPictureHeight, body);
}

std::string roc_chart(std::span<const Point> points) {
  Frame frame;
  frame.include(std::vector<Point>{{0, 0}, {1, 1}});
  return svg(kChartHeight, axes(frame, "false positive rate", 0) + diagonal() +
                               polyline(frame, points, class_colour(0)));
}

std::string agreement_chart(std::span<const Point> points) {
  Frame frame;
  for (const Point point : points) frame.include(std::vector<Point>{point, {point.y, point.x}});

  std::string body = axes(frame, "true value", 0) + diagonal();
  for (const Point point : points) {
    body +=
        circle(frame(point), 2.2,
               {class_colour(0), fmt::format("true {:.4g}, predicted {:.4g}", point.x, point.y)});
  }
  return svg(kChartHeight, body);
}

}  // namespace gcn::report
