// The table of scores, and the curves of training.
#include <fmt/core.h>

#include <algorithm>

#include "gcn/io/names.hpp"
#include "host/io/output/report/cards.hpp"
#include "host/io/output/report/charts.hpp"
#include "host/io/output/report/html.hpp"

namespace gcn::report {
namespace {

Curve curve(const std::vector<Epoch>& history, float Epoch::* field) {
  const std::int64_t epochs = std::ssize(history);
  const std::int64_t count = std::min(epochs, kMaxCurvePoints);
  const bool training = field == &Epoch::train_loss;
  Curve thinned{training ? "training" : "validation", class_colour(training ? 0 : 1)};
  for (std::int64_t point = 0; point < count; ++point) {
    const std::int64_t index = point * (epochs - 1) / std::max<std::int64_t>(1, count - 1);
    thinned.points.push_back({static_cast<double>(index + 1), history[index].*field});
  }
  return thinned;
}

// A sum over large graphs can start with losses so high that they would flatten the rest. Returns
// a sentence if it cut any.
std::string cut_spikes(std::vector<Curve>& curves) {
  std::vector<double> values;
  for (const Curve& curve : curves) {
    for (const Point point : curve.points) values.push_back(point.y);
  }
  if (values.empty()) return {};
  std::ranges::sort(values);
  const double ceiling = 4 * values[values.size() * 9 / 10];
  if (ceiling <= 0 || values.back() <= ceiling) return {};
  for (Curve& curve : curves) {
    for (Point& point : curve.points) point.y = std::min(point.y, ceiling);
  }
  return fmt::format(" Losses of up to {:.3g} are cut off at {:.3g}.", values.back(), ceiling);
}

}  // namespace

std::string scores_card(const ReportContent& content) {
  const Split& split = content.split;
  const std::string_view noun = example_noun(content.data.task());
  const bool links = content.data.task() == Task::kLink;
  const Scores train = score(content.predictions, content.data.targets, split.train);
  std::string table = fmt::format(
      "<table><tr><th></th><th>Training</th><th>Validation</th><th>Test</th></tr>"
      "<tr><th>{}s</th><td>{}</td><td>{}</td><td>{}</td></tr>",
      noun, links ? "&ndash;" : std::to_string(split.train.size()), split.validation.size(),
      split.test.size());
  for (const auto& [name, field] : kScoreFields) {
    if (!applies(field, content.data.task())) continue;
    const std::array values = {train.*field, content.result.validation.*field,
                               content.result.test.*field};
    if (std::ranges::none_of(values, [](const auto& value) { return value.has_value(); })) continue;
    table += fmt::format("<tr><th>{}</th>", name);
    for (const std::optional<double>& value : values) {
      table += value ? fmt::format("<td>{:.4g}</td>", *value) : "<td>&ndash;</td>";
    }
    table += "</tr>";
  }
  return card(
      "Scores", table + "</table>",
      fmt::format("Without dropout. Only the test {}s had no part in training or stopping.", noun));
}

std::string curve_cards(const ReportContent& content) {
  constexpr std::string_view kCaption = "The dashed line marks the epoch whose weights were kept.";
  const Result& result = content.result;
  std::vector losses = {curve(result.history, &Epoch::train_loss)};
  if (!content.split.validation.empty()) {
    losses.push_back(curve(result.history, &Epoch::validation_loss));
  }
  const std::string caption = std::string(kCaption) + cut_spikes(losses);
  std::string html = card("Loss", line_chart(losses, result.model_epoch), caption);
  if (result.validation.accuracy) {
    const std::array accuracy = {curve(result.history, &Epoch::validation_accuracy)};
    html += card(content.data.task() == Task::kLink ? "AUC" : "Accuracy",
                 line_chart(accuracy, result.model_epoch), kCaption);
  }
  return html;
}

}  // namespace gcn::report
