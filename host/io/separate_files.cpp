#include "host/io/separate_files.hpp"

#include <unordered_set>

#include "host/io/formats/edge_list.hpp"
#include "host/io/formats/gml.hpp"
#include "host/io/formats/json.hpp"
#include "host/io/formats/matrix_market.hpp"
#include "host/io/formats/node_table.hpp"
#include "host/io/formats/npy.hpp"
#include "host/io/formats/npz.hpp"
#include "host/io/join/samples.hpp"
#include "host/io/join/supports.hpp"
#include "host/io/stream/text.hpp"
#include "host/io/table/words.hpp"

namespace gcn::io {
namespace {

using Wanted = NodeRequest::Wanted;

enum class Format { kTable, kMatrixMarket, kGml, kJson, kNpy };

/// Content decides where it can: read as a table, a Matrix Market file would seem fine.
Format format_of(ByteStream& bytes) {
  const std::string name = bytes.file().base_name();
  if (bytes.peek().starts_with(kNpyMagic) || name.ends_with(".npy")) return Format::kNpy;
  if (is_matrix_market(bytes.peek()) || name.ends_with(".mtx")) return Format::kMatrixMarket;
  if (name.ends_with(".gml")) return Format::kGml;
  if (name.ends_with(".json")) return Format::kJson;
  for (const std::string_view ending : {".xlsx", ".xls", ".ods", ".parquet", ".graphml", ".gexf",
                                        ".xml", ".pkl", ".pickle", ".pt", ".mat", ".h5"}) {
    if (name.ends_with(ending)) {
      fail("{}: {} files cannot be read; save it as CSV, GML or .npy", bytes.name(), ending);
    }
  }
  return Format::kTable;
}

bool is_scipy_matrix(const File& file) {
  return file.member_index < 0 && file.base_name().ends_with(".npz");
}

Entries read_scipy_matrix(const File& file, Reading& reading) {
  return read_scipy_npz(list_files(file.path, reading.options), file.name(), reading);
}

/// An archive of one file, such as edges.csv.zip, stands for that file.
File unwrapped(const File& file, const LoadOptions& options) {
  if (file.member_index >= 0 || !is_archive(file.path)) return file;
  const auto members = list_files(file.path, options);
  if (members.size() != 1) {
    fail("{} holds {}, where one is needed", file.name(), counted(std::ssize(members), "file"));
  }
  return members[0];
}

EdgeRows from_adjacency(Entries entries, Code first_id, const std::string& name) {
  return edges_with_declared_nodes(graph_from_adjacency(std::move(entries), name), first_id, name);
}

EdgeRows read_edges(const File& file, const std::string& relation_column, bool wants_labels,
                    Ids& ids, Reading& reading) {
  if (is_scipy_matrix(file))
    return from_adjacency(read_scipy_matrix(file, reading), 0, file.name());
  ByteStream bytes(unwrapped(file, reading.options), reading.options);
  switch (format_of(bytes)) {
    case Format::kTable:
      return read_edge_list(bytes, {relation_column}, ids, reading);
    case Format::kMatrixMarket:
      return from_adjacency(read_matrix_market(bytes, reading), 1, bytes.name());
    case Format::kGml:
      return read_gml(bytes, wants_labels, ids, reading);
    case Format::kNpy: {
      const Array array = read_npy(bytes);
      if (array.rows() == array.columns() && array.rows() > 2) {
        return from_adjacency(to_entries(to_sparse(array.matrix())), 0, bytes.name());
      }
      return {Origin(bytes.name()), graph_from_pairs(array)};
    }
    case Format::kJson:
      break;
  }
  fail("{}: edges cannot be read from JSON; use an edge list, Matrix Market or GML", bytes.name());
}

std::string stem_of(const File& file) {
  std::filesystem::path name = file.path.filename();
  // Past an ending such as ".gz" or ".zip".
  if (name.native().size() > file.base_name().size() ||
      lower_case(name.extension().string()) == ".zip") {
    name = name.stem();
  }
  return name.stem();
}

EdgeRows read_all_edges(const SeparateFiles& files, bool wants_labels, Ids& ids, Reading& reading) {
  EdgeRows edges;
  if (files.edges) {
    edges = read_edges(*files.edges, reading.options.relation_column, wants_labels, ids, reading);
  } else if (!reading.options.relation_column.empty()) {
    fail("--relation-column is a column of --edges, and no such file was named");
  }
  for (const File& file : files.supports) {
    EdgeRows more = read_edges(file, {}, wants_labels && edges.nodes.empty(), ids, reading);
    add_support(edges, std::move(more), stem_of(file), /*in_graph=*/!files.edges);
  }
  return edges;
}

NodeRows rows_of(Features matrix, const std::string& name) {
  return {.origin = Origin(name), .count = row_count(matrix), .features = std::move(matrix)};
}

/// An array has no header to give its id column away.
void note_row_numbers(const Matrix& matrix, const std::string& name, Reading& reading) {
  constexpr std::int64_t kRowsToSeeCounting = 8;
  if (matrix.rows < kRowsToSeeCounting || matrix.columns == 0) return;
  for (std::int64_t row = 1; row < matrix.rows; ++row) {
    if (matrix.row(row)[0] != matrix.values[0] + static_cast<float>(row)) return;
  }
  reading.note("{}: the first column is used as a feature, though it looks like ids", name);
}

/// Formats other than tables give a matrix in `features` or a column in `labels`.
NodeRows read_any_rows(const File& file, const NodeRequest& request, Ids& ids, Reading& reading) {
  if (is_scipy_matrix(file)) {
    return rows_of(to_sparse(read_scipy_matrix(file, reading), file.name()), file.name());
  }
  ByteStream bytes(unwrapped(file, reading.options), reading.options);
  switch (format_of(bytes)) {
    case Format::kTable:
      return read_node_table(bytes, request, ids, reading);
    case Format::kMatrixMarket:
      return rows_of(to_sparse(read_matrix_market(bytes, reading), bytes.name()), bytes.name());
    case Format::kJson:
      return read_json(bytes, ids, reading);
    case Format::kNpy: {
      const Array array = read_npy(bytes);
      if (!request.features()) {
        return {
            .origin = Origin(bytes.name()), .count = array.rows(), .labels = labels_from(array)};
      }
      Matrix matrix = array.matrix();
      note_row_numbers(matrix, bytes.name(), reading);
      return rows_of(std::move(matrix), bytes.name());
    }
    case Format::kGml:
      break;
  }
  fail("{}: GML is read as the graph, with --label-column for its labels", bytes.name());
}

NodeRows read_rows(const File& file, Wanted wanted, Task task, Ids& ids, Reading& reading) {
  const LoadOptions& options = reading.options;
  const NodeRequest request{wanted, options.id_column, options.label_column, false, task};
  NodeRows rows = read_any_rows(file, request, ids, reading);
  const std::string& name = rows.origin.file();
  if (request.features()) {
    if (rows.labels && !rows.origin.has_lines()) {
      fail("{} holds one value per node, where features need a list", name);
    }
    rows.features = checked_features(std::move(rows.features), name);
    if (wanted == Wanted::kBoth && !rows.labels) fail("{} cannot be features and labels", name);
  } else if (!rows.labels) {
    rows.labels = labels_from(to_dense(std::move(rows.features), name), name);
  }
  return rows;
}

/// A feature with the labels' name would give the answer away. Names such as "value" or "0" mean
/// too little to tell.
void refuse_labels_among_features(const NodeRows& labels, const NodeRows& features) {
  const std::unordered_set<std::string_view> names(features.feature_names.begin(),
                                                   features.feature_names.end());
  for (const std::string& name : labels.labels->column_names) {
    if (!names.contains(name) || parse_integer(name) || is_header_word(name)) continue;
    fail("{} has the labels' column {} too; name it in --label-column to leave it out there",
         features.origin.file(), excerpt(name));
  }
}

}  // namespace

Dataset read_separate_files(const SeparateFiles& files, Reading& reading) {
  if (files.samples && files.features) {
    fail("--samples and --features cannot be used together: samples take the place of features");
  }
  const Task task = files.samples ? Task::kSample : Task::kNode;
  const std::optional<File>& table = files.samples ? files.samples : files.features;
  Parts parts{.drop_unknown_edges = reading.options.drop_unknown_edges};
  const bool one_table = files.labels && files.labels == table;
  if (table) {
    const Wanted wanted = one_table      ? Wanted::kBoth
                          : files.labels ? Wanted::kFeatures
                                         : Wanted::kFeaturesAndAnyLabels;
    parts.features = read_rows(*table, wanted, task, parts.ids, reading);
  }
  const bool labelled = files.labels || (parts.features && parts.features->labels);
  parts.edges = read_all_edges(files, !labelled && !files.samples, parts.ids, reading);
  // Labels come last, so that named nodes have the same order with or without them.
  if (files.labels && !one_table) {
    parts.labels = read_rows(*files.labels, Wanted::kLabels, task, parts.ids, reading);
    if (parts.features) refuse_labels_among_features(*parts.labels, *parts.features);
  }
  return files.samples ? join_samples(std::move(parts), reading) : join(std::move(parts), reading);
}

}  // namespace gcn::io
