// The report's heading, and the order of its cards.
#include <fmt/core.h>

#include "gcn/error.hpp"
#include "gcn/io/advice.hpp"
#include "gcn/io/names.hpp"
#include "host/io/output/example_rows.hpp"
#include "host/io/output/report/cards.hpp"
#include "host/io/output/report/html.hpp"

namespace gcn {
namespace report {
namespace {

void check(const ReportContent& content) {
  const Dataset& data = content.data;
  const Targets& targets = data.targets;
  output::check_predictions(content.predictions, data);
  if (content.predictions.columns != targets.outputs() ||
      (content.split.train.empty() && data.task() != Task::kLink)) {
    throw InputError("a report needs the data and the split that the model was trained on");
  }
  for (const auto* part : {&content.split.train, &content.split.validation, &content.split.test}) {
    for (const std::int32_t example : *part) {
      if (example < 0 || example >= data.example_count() || !targets.is_labelled(example) ||
          (targets.kind == TargetKind::kClass &&
           (targets.classes[example] < 0 ||
            targets.classes[example] >= content.predictions.columns))) {
        throw InputError(fmt::format("{} {} is in the split but has no valid label",
                                     example_noun(data.task()), example));
      }
    }
  }
}

Judged judged_examples(const Split& split) {
  if (!split.test.empty()) return {"test", split.test};
  if (!split.validation.empty()) return {"validation", split.validation};
  return {"training", split.train};
}

std::string banners(const ReportContent& content) {
  std::vector<std::string> warnings =
      training_warnings(content.result, content.data.targets, content.split);
  if (content.data.generated) warnings.emplace_back("this data is generated, not real");
  std::string html;
  for (const std::string& remark : content.remarks)
    html += fmt::format("<p>{}</p>\n", escape(remark));
  for (const std::string& warning : warnings) {
    html += fmt::format("<p class=\"warning\">Note: {}.</p>\n", escape(warning));
  }
  return html;
}

// Reports get passed around, and a full path tells more than it needs to.
std::string short_name(const Dataset& data) {
  const std::filesystem::path path = data.name;
  if (path.is_relative()) return data.name;
  return (path.has_filename() ? path : path.parent_path()).filename().string();
}

std::string size_text(const Dataset& data) {
  const std::string nodes = fmt::format("{} nodes", data.graph.nodes);
  if (data.task() == Task::kGraph)
    return fmt::format("{} graphs with {} in all", data.example_count(), nodes);
  if (data.task() == Task::kSample)
    return fmt::format("{} samples on {}", data.example_count(), nodes);
  return data.task() == Task::kLink ? "Links among " + nodes : nodes;
}

std::string headline(const ReportContent& content) {
  const Model& model = content.result.model;
  const RunOptions& run = model.options.run;
  std::string widths = std::to_string(content.data.input_width());
  for (const Layer& layer : model.layers) widths += fmt::format(" &rarr; {}", layer.weight.columns);
  return fmt::format(
      "<p>{}. Layers {}, with {} parameters. The weights of epoch {} of {}.<br>"
      "Dropout {} on the input and {} after it, learning rate {}, weight decay {}, seed {}.</p>\n",
      size_text(content.data), widths, model.parameters(), content.result.model_epoch,
      content.result.history.size(), run.input_dropout, run.dropout, run.learning_rate,
      run.weight_decay, run.seed);
}

std::string cards(const ReportContent& content) {
  const Judged judged = judged_examples(content.split);
  if (content.data.task() == Task::kLink) {
    return scores_card(content) + missing_links_card(content) + roc_card(content, judged) +
           graph_card(content) + embeddings_card(content) + curve_cards(content);
  }
  return scores_card(content) + class_scores_card(content, judged) + graph_card(content) +
         embeddings_card(content) + confusion_card(content, judged) +
         agreement_card(content, judged) + curve_cards(content);
}

std::string render(const ReportContent& content) {
  check(content);
  return page(
      escape("GCN on " + short_name(content.data)),
      fmt::format("{}{}<main>\n{}</main>\n", headline(content), banners(content), cards(content)));
}

}  // namespace
}  // namespace report

void save_report(const std::filesystem::path& path, const ReportContent& content,
                 Overwrite overwrite) {
  save_text(path, report::render(content), overwrite);
}

}  // namespace gcn
