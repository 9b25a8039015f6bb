// How well held-out links are ranked, and the likeliest missing ones.
#include <fmt/core.h>

#include <algorithm>

#include "host/data/names.hpp"
#include "host/io/output/report/cards.hpp"
#include "host/io/output/report/charts.hpp"
#include "host/io/output/report/html.hpp"

namespace gcn::report {

std::string roc_card(const ReportContent& content, const Judged& judged) {
  const auto probability = [&](std::int32_t pair) { return content.predictions.values[pair]; };
  const auto is_link = [&](std::int32_t pair) {
    return content.data.targets.values.values.at(pair) == 1;
  };
  std::vector pairs(judged.examples.begin(), judged.examples.end());
  const std::int64_t links = std::ranges::count_if(pairs, is_link);
  const std::int64_t others = std::ssize(pairs) - links;
  if (links == 0 || others == 0) return {};
  std::ranges::sort(pairs, std::greater{}, probability);

  std::vector<Point> points(1);
  std::int64_t found = 0;
  for (std::int64_t passed = 1; passed <= std::ssize(pairs); ++passed) {
    found += is_link(pairs[passed - 1]);
    // No threshold parts pairs of equal probability.
    const bool tied =
        passed < std::ssize(pairs) && probability(pairs[passed]) == probability(pairs[passed - 1]);
    if (tied || passed * kMaxCurvePoints < std::ssize(points) * std::ssize(pairs)) continue;
    points.push_back({static_cast<double>(passed - found) / static_cast<double>(others),
                      static_cast<double>(found) / static_cast<double>(links)});
  }
  return card("ROC curve", roc_chart(points),
              fmt::format("The share found of the {} {} links, against the share of {} unlinked "
                          "pairs that rank as high.",
                          links, judged.part, others));
}

std::string missing_links_card(const ReportContent& content) {
  constexpr std::size_t kMaxListed = 100;
  if (content.links.empty()) return {};
  std::string table = "<table><tr><th>Pair</th><th>Probability</th></tr>";
  for (const Link& link : content.links.first(std::min(kMaxListed, content.links.size()))) {
    table +=
        fmt::format("<tr><th>{} &ndash; {}</th><td>{:.7f}</td></tr>\n",
                    escape(name_or_number(content.data.node_ids, link.source)),
                    escape(name_or_number(content.data.node_ids, link.target)), link.probability);
  }
  return card("Missing links", table + "</table>",
              "The likeliest pairs that have no edge. Training sees as many links as unlinked "
              "pairs, so in a sparse graph the probabilities rank well but are too high.");
}

}  // namespace gcn::report
