#include "tests/io/reader_test.hpp"

#include <fmt/core.h>

namespace gcn::test {
namespace {

std::string id_of(const Strings& ids, std::int64_t item) {
  return ids.empty() ? std::to_string(item) : ids.at(item);
}

std::string comma_separated(std::span<const float> values) {
  std::string text;
  for (const float value : values) text += fmt::format("{}{}", text.empty() ? "" : ",", value);
  return text;
}

std::string per_item(const Strings& ids, std::int64_t count,
                     const std::function<std::string(std::int64_t)>& show) {
  std::string text;
  for (std::int64_t item = 0; item < count; ++item) {
    text += fmt::format("{}{}:{}", item == 0 ? "" : " ", id_of(ids, item), show(item));
  }
  return text;
}

std::string listed_edges(const Graph& graph, const Strings& ids) {
  std::string text;
  for (std::size_t edge = 0; edge < graph.sources.size(); ++edge) {
    text += fmt::format("{}{}>{}", edge == 0 ? "" : " ", id_of(ids, graph.sources[edge]),
                        id_of(ids, graph.targets.at(edge)));
    if (!graph.weights.empty()) text += fmt::format("*{}", graph.weights.at(edge));
  }
  return text;
}

}  // namespace

std::string edges_of(const Dataset& data) { return listed_edges(data.graph, data.node_ids); }

std::string supports_of(const Dataset& data) {
  std::string text;
  for (const Support& support : data.supports) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : "; ", support.name,
                        listed_edges(std::get<Graph>(support.matrix), data.node_ids));
  }
  return text;
}

std::string samples_of(const Dataset& data) {
  const Matrix& values = std::get<Samples>(data.examples).values;
  return per_item(data.example_ids, values.rows,
                  [&](std::int64_t sample) { return comma_separated(values.row(sample)); });
}

std::string features_of(const Dataset& data) {
  if (std::holds_alternative<NoFeatures>(data.features)) return "none";
  return per_item(data.node_ids, data.graph.nodes, [&](std::int64_t node) {
    const auto* sparse = std::get_if<SparseMatrix>(&data.features);
    if (sparse == nullptr) return comma_separated(std::get<Matrix>(data.features).row(node));
    std::vector<float> row(sparse->columns);
    for (auto entry = sparse->offsets.at(node); entry < sparse->offsets.at(node + 1); ++entry) {
      row.at(sparse->indices.at(entry)) += sparse->values.at(entry);
    }
    return comma_separated(row);
  });
}

std::string labels_of(const Dataset& data) {
  const Targets& targets = data.targets;
  const Strings& ids = data.task() == Task::kNode ? data.node_ids : data.example_ids;
  return per_item(ids, data.example_count(), [&](std::int64_t at) -> std::string {
    if (!targets.is_labelled(at)) return "?";
    if (targets.kind == TargetKind::kClass) return targets.names.at(targets.classes.at(at));
    return comma_separated(targets.values.row(at));
  });
}

std::string notes_of(const Dataset& data) {
  std::string text;
  for (const std::string& note : data.notes) text += note + '\n';
  return text;
}

ReaderTest::ReaderTest() {
  // No test may reach a publisher or the user's cache.
  options.mirror = "file://" + path("mirror").string();
  options.cache_dir = path("cache");
}

Dataset ReaderTest::load(std::string_view edges, std::string_view features,
                         std::string_view labels) const {
  return load_files({write(edge_name, edges), features.empty() ? "" : write(feature_name, features),
                     labels.empty() ? "" : write(label_name, labels)},
                    options);
}

std::string ReaderTest::write_all(const std::string& folder, const Files& files) const {
  std::filesystem::remove_all(path(folder));
  for (const auto& [name, content] : files) {
    const std::filesystem::path file = path(folder) / name;
    std::filesystem::create_directories(file.parent_path());
    write(file, content);
  }
  return path(folder);
}

Dataset ReaderTest::load_folder(const Files& files) const {
  return load_dataset(write_all("set", files), options);
}

Dataset ReaderTest::load_file(const std::string& name, std::string_view content) const {
  return load_dataset(write(name, content), options);
}

}  // namespace gcn::test
