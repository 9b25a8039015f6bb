// The history, the predictions, the missing links and the embeddings.
#include <fmt/core.h>

#include <algorithm>

#include "gcn/io/results.hpp"
#include "host/data/names.hpp"
#include "host/io/output/csv_writer.hpp"
#include "host/io/output/example_rows.hpp"
#include "host/io/output/npy_header.hpp"

namespace gcn {
namespace {

using output::CsvWriter;

std::string predicted_labels(const Model& model, std::span<const float> probabilities) {
  std::string labels;
  for (std::int64_t label = 0; label < std::ssize(probabilities); ++label) {
    if (probabilities[label] <= output::kLabelThreshold) continue;
    if (!labels.empty()) labels += '|';
    labels += name_or_number(model.output_names, label);
  }
  return labels;
}

void write_prediction(CsvWriter& table, const Model& model, std::span<const float> row) {
  switch (model.target) {
    case TargetKind::kClass:
      return table.text(name_or_number(model.output_names, predicted_class(row)));
    case TargetKind::kMultilabel:
      return table.text(predicted_labels(model, row));
    case TargetKind::kValue:
      return table.number(row.front());
  }
}

std::int64_t graph_of(const Graphs& graphs, std::int64_t node) {
  return std::ranges::upper_bound(graphs.offsets, node) - graphs.offsets.begin() - 1;
}

}  // namespace

void save_history(const std::filesystem::path& path, const Result& result, Overwrite overwrite) {
  const bool links = result.model.task == Task::kLink;
  const bool has_score = result.validation.accuracy.has_value();
  const bool has_loss = has_score || result.validation.rmse.has_value();
  const auto cell = [](bool applies, float value) {
    return applies ? fmt::format("{:.8f}", value) : std::string();
  };
  OutputFile file(path, overwrite);
  file.write(fmt::format("epoch,train_loss,val_loss,val_accuracy{}\n", links ? ",val_auc" : ""));
  int number = 0;
  for (const Epoch& epoch : result.history) {
    file.write(fmt::format("{},{},{},{}{}\n", ++number, cell(true, epoch.train_loss),
                           cell(has_loss, epoch.validation_loss), links ? "," : "",
                           cell(has_score, epoch.validation_accuracy)));
  }
  file.commit();
}

void save_links(const std::filesystem::path& path, const Dataset& data, std::span<const Link> links,
                Overwrite overwrite) {
  CsvWriter table(path, overwrite);
  for (const char* name : {"source", "target", "probability"}) table.text(name);
  table.end_row();
  for (const Link& link : links) {
    table.text(name_or_number(data.node_ids, link.source));
    table.text(name_or_number(data.node_ids, link.target));
    table.number(link.probability);
    table.end_row();
  }
  table.commit();
}

void save_predictions(const std::filesystem::path& path, const Model& model, const Dataset& data,
                      const Matrix& predictions, Overwrite overwrite) {
  output::check_predictions(predictions, data);
  if (const auto* pairs = std::get_if<Pairs>(&data.examples)) {
    std::vector<Link> links(predictions.rows);
    for (std::size_t pair = 0; pair < links.size(); ++pair) {
      links[pair] = {pairs->sources[pair], pairs->targets.at(pair), predictions.values[pair]};
    }
    return save_links(path, data, links, overwrite);
  }
  const bool values = model.target == TargetKind::kValue;
  const std::int64_t details = values && predictions.columns == 1 ? 0 : predictions.columns;

  CsvWriter table(path, overwrite);
  table.text("id");
  table.text("prediction");
  for (std::int64_t column = 0; column < details; ++column) {
    table.text(
        fmt::format("{}_{}", values ? "value" : "p", name_or_number(model.output_names, column)));
  }
  table.end_row();
  for (std::int64_t example = 0; example < predictions.rows; ++example) {
    table.text(output::example_id(data, example));
    write_prediction(table, model, predictions.row(example));
    for (const float value : predictions.row(example).first(details)) table.number(value);
    table.end_row();
  }
  table.commit();
}

void save_embeddings(const std::filesystem::path& path, const Dataset& data,
                     const Matrix& embeddings, Overwrite overwrite) {
  const bool per_node = output::has_row_per_node(embeddings, data);
  if (path.extension() == ".npy") {
    OutputFile file(path, overwrite);
    file.write(output::npy_header<float>({embeddings.rows, embeddings.columns}));
    file.write(output::bytes_of(embeddings.values));
    file.commit();
    return;
  }
  const auto* graphs = per_node ? std::get_if<Graphs>(&data.examples) : nullptr;
  CsvWriter table(path, overwrite);
  table.text("id");
  if (graphs != nullptr) table.text("graph");
  for (std::int64_t column = 0; column < embeddings.columns; ++column) {
    table.text(fmt::format("e{}", column));
  }
  table.end_row();
  for (std::int64_t row = 0; row < embeddings.rows; ++row) {
    table.text(per_node ? name_or_number(data.node_ids, row) : output::example_id(data, row));
    if (graphs != nullptr) table.text(output::example_id(data, graph_of(*graphs, row)));
    for (const float value : embeddings.row(row)) table.number(value);
    table.end_row();
  }
  table.commit();
}

}  // namespace gcn
