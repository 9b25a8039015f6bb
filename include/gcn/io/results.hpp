// What a run leaves for people and other programs to read. docs/files.md describes the layouts.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "gcn/io/output_file.hpp"
#include "gcn/links.hpp"
#include "gcn/trainer.hpp"

#pragma GCC visibility push(default)
namespace gcn {

/// A CSV row per epoch.
void save_history(const std::filesystem::path& path, const Result& result,
                  Overwrite overwrite = Overwrite::kNo);

/// A CSV row per example of what `predict(model, data)` returned.
void save_predictions(const std::filesystem::path& path, const Model& model, const Dataset& data,
                      const Matrix& predictions, Overwrite overwrite = Overwrite::kNo);

/// A CSV row per link of what `missing_links(model, data, count)` returned.
void save_links(const std::filesystem::path& path, const Dataset& data, std::span<const Link> links,
                Overwrite overwrite = Overwrite::kNo);

/// What `embed` returned: NumPy's format if `path` ends in `.npy`, else CSV.
void save_embeddings(const std::filesystem::path& path, const Dataset& data,
                     const Matrix& embeddings, Overwrite overwrite = Overwrite::kNo);

/// The graph, features, classes and split as NumPy arrays, without names, for other programs.
/// Only for classes of nodes on one undirected graph.
void save_npz(const std::filesystem::path& path, const Dataset& data,
              const GraphOptions& options = {}, Overwrite overwrite = Overwrite::kNo);

struct ReportContent {
  const Dataset& data;
  const Split& split;
  const Result& result;
  const Matrix& predictions;
  const Matrix& embeddings;              ///< Of any layer.
  std::span<const std::string> remarks;  ///< Sentences to show above the scores.
  std::span<const Link> links;           ///< Missing links to list.
};

/// One self-contained HTML page, whose size is bounded whatever the size of the job.
void save_report(const std::filesystem::path& path, const ReportContent& content,
                 Overwrite overwrite = Overwrite::kNo);

}  // namespace gcn
#pragma GCC visibility pop
