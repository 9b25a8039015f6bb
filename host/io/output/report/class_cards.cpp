// The confusion matrix and the scores per class.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "gcn/io/names.hpp"
#include "host/data/names.hpp"
#include "host/io/output/example_rows.hpp"
#include "host/io/output/report/cards.hpp"
#include "host/io/output/report/html.hpp"

namespace gcn::report {
namespace {

constexpr std::int64_t kMaxMatrixClasses = 50;
constexpr std::int64_t kMaxNarrowColumns = 12;
constexpr std::int64_t kMaxListedClasses = 1000;

struct Tally {
  std::int64_t index = 0;
  std::int64_t actual = 0;
  std::int64_t predicted = 0;
  std::int64_t right = 0;
};

std::vector<Tally> tally(const ReportContent& content, const Judged& judged) {
  const Targets& targets = content.data.targets;
  std::vector<Tally> tallies(content.predictions.columns);
  for (std::int64_t index = 0; index < std::ssize(tallies); ++index) tallies[index].index = index;
  for (const std::int32_t example : judged.examples) {
    const std::span<const float> row = content.predictions.row(example);
    const bool one_class = targets.kind == TargetKind::kClass;
    const std::int32_t choice = predicted_class(row);
    for (Tally& entry : tallies) {
      if (!one_class && std::isnan(targets.values.row(example)[entry.index])) continue;
      const bool actual = one_class ? targets.classes[example] == entry.index
                                    : targets.values.row(example)[entry.index] == 1;
      const bool predicted =
          one_class ? choice == entry.index : row[entry.index] > output::kLabelThreshold;
      entry.actual += actual;
      entry.predicted += predicted;
      entry.right += actual && predicted;
    }
  }
  return tallies;
}

// The `limit` most frequent classes, in their usual order.
std::vector<Tally> largest(std::vector<Tally> tallies, std::int64_t limit) {
  std::ranges::sort(tallies, {},
                    [](const Tally& entry) { return std::pair(-entry.actual, entry.index); });
  tallies.resize(std::min(limit, std::ssize(tallies)));
  std::ranges::sort(tallies, {}, &Tally::index);
  return tallies;
}

std::string row_heading(const Targets& targets, std::int64_t index, std::string_view prefix) {
  return fmt::format(R"(<tr><th title="{2}">{0}{1}{2}</th>)", swatch(class_colour(index)), prefix,
                     escape(name_or_number(targets.names, index)));
}

std::string percent_cell(std::int64_t part, std::int64_t whole) {
  if (whole == 0) return "<td>&ndash;</td>";
  return fmt::format("<td>{:.1f}%</td>",
                     100.0 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string count_cell(std::int64_t count, std::int64_t row_total) {
  if (count == 0) return "<td></td>";
  const double share = static_cast<double>(count) / static_cast<double>(row_total);
  return fmt::format(R"(<td style="background:{}{}">{}</td>)", ramp_colour(share),
                     share > 0.6 ? ";color:#fff" : "", count);
}

std::string caption(const ReportContent& content, const Judged& judged, std::int64_t shown) {
  const std::int64_t classes = content.predictions.columns;
  return fmt::format("{} {} classes, on the {} {} {}s.",
                     shown < classes ? fmt::format("The {} largest of", shown) : "All", classes,
                     judged.examples.size(), judged.part, example_noun(content.data.task()));
}

}  // namespace

std::string confusion_card(const ReportContent& content, const Judged& judged) {
  const Targets& targets = content.data.targets;
  if (targets.kind != TargetKind::kClass) return {};
  const std::int64_t classes = content.predictions.columns;
  const std::vector<Tally> shown = largest(tally(content, judged), kMaxMatrixClasses);
  const std::int64_t others = std::ssize(shown);  // The place of the classes that are not shown.
  const std::int64_t columns = others < classes ? others + 1 : others;

  std::vector<std::int64_t> place(classes, others);
  for (std::int64_t index = 0; index < others; ++index) place[shown[index].index] = index;
  std::vector counts(others + 1, std::vector<std::int64_t>(others + 1));
  for (const std::int32_t example : judged.examples) {
    ++counts[place[targets.classes[example]]]
            [place[predicted_class(content.predictions.row(example))]];
  }

  const auto letters = [](std::int64_t index) {
    return std::string(1 + index / 26, static_cast<char>('A' + index % 26));
  };
  std::string table = R"(<table class="matrix"><thead><tr><th></th>)";
  for (std::int64_t column = 0; column < columns; ++column) {
    table += fmt::format("<th>{}</th>", column < others ? letters(column) : "other");
  }
  table += "</tr></thead>";
  for (std::int64_t row = 0; row < others; ++row) {
    table += row_heading(targets, shown[row].index, letters(row) + ": ");
    for (std::int64_t column = 0; column < columns; ++column) {
      table += count_cell(counts[row][column], shown[row].actual);
    }
    table += "</tr>\n";
  }
  return card("Confusion matrix", table + "</table>",
              caption(content, judged, others) + " Rows are true classes, columns predicted ones.",
              columns > kMaxNarrowColumns);
}

std::string class_scores_card(const ReportContent& content, const Judged& judged) {
  if (content.data.targets.kind == TargetKind::kValue) return {};
  const std::vector<Tally> shown = largest(tally(content, judged), kMaxListedClasses);
  std::string table =
      "<table><tr><th>Class</th><th>Count</th><th>Precision</th><th>Recall</th><th>F1</th></tr>";
  for (const Tally& entry : shown) {
    table += fmt::format("{}<td>{}</td>{}{}{}</tr>\n",
                         row_heading(content.data.targets, entry.index, ""), entry.actual,
                         percent_cell(entry.right, entry.predicted),
                         percent_cell(entry.right, entry.actual),
                         percent_cell(2 * entry.right, entry.actual + entry.predicted));
  }
  return card("Scores per class", table + "</table>", caption(content, judged, std::ssize(shown)));
}

}  // namespace gcn::report
