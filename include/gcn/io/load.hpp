// Reading data sets.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gcn/dataset.hpp"
#include "gcn/options.hpp"

#pragma GCC visibility push(default)
namespace gcn {

struct LoadOptions {
  std::filesystem::path data_dir;    ///< Searched for named data, before `$GCN_DATA_DIR`.
  std::string id_column;             ///< A header name, or a position from 1.
  std::string label_column;          ///< Likewise; several are separated by commas.
  std::optional<TargetKind> target;  ///< If empty, the labels decide.
  bool drop_unknown_edges = false;   ///< Drop edges to nodes with no row, instead of refusing.
  /// Called while a file is read or downloaded. `total` is 0 when unknown.
  std::function<void(std::string_view what, std::int64_t bytes, std::int64_t total)> on_progress;

  /// `--edge-columns`: "source,target" or "source,target,weight", as names or positions.
  std::string edge_columns;
  /// `--edge-id-shift`: added to the edge file's ids. 0 says that they are right as they are.
  std::optional<int> edge_id_shift;
  /// `--split-index`: which split to use, from 0, where the data brings several.
  int split_index = 0;
  /// `--max-expansion`: past 256 MiB, compressed data may grow this many times and no more.
  double max_expansion = 400;

  /// `--graph-scale`: multiplies the nodes and edges of a generated graph.
  double generated_scale = 1;
  std::uint64_t generated_seed = 0;
  /// The share of a generated graph's edges that is drawn inside a community.
  std::optional<double> generated_homophily;

  std::filesystem::path cache_dir;  ///< Where downloads go. If empty, the user's cache folder.
  /// `--mirror`: an address that serves `cora.tgz` and `ind.NAME.PART` in place of the
  /// publishers. If empty, `$GCN_MIRROR`.
  std::string mirror;

  /// `--relation-column`: a column of the edge file. Each of its values gives a support.
  std::string relation_column;
  /// In a set of many graphs, whether nodes keep their real-valued attributes beside their
  /// categories. `--no-node-attributes` leaves them out.
  bool node_attributes = true;
  /// What the data is loaded for, if that is known. With kGraph, an OGB folder that holds one
  /// graph and no labels is a set of graphs.
  std::optional<Task> task;
};

/// One graph in separate files. Only `edges` is required, unless there are `supports`.
struct DataFiles {
  std::filesystem::path edges;
  std::filesystem::path features;
  std::filesystem::path labels;
  /// A row per sample and a column per node, in place of features. Labels are then per sample.
  std::filesystem::path samples;
  std::vector<std::filesystem::path> supports;  ///< Each lists the edges of one support.
};

/// Loads a name (`demo`, `cora`, `planetoid/cora`, ...), a folder, an archive or a file.
Dataset load_dataset(const std::string& name_or_path, const LoadOptions& options = {});
Dataset load_files(const DataFiles& files, const LoadOptions& options = {});

/// Reads a table that assigns the ids of nodes, graphs or samples to train, validation and test.
Split load_split(const std::filesystem::path& file, const Dataset& data);

/// The preset that goes with a name; kStandard for anything else.
Preset default_preset(std::string_view name_or_path);

/// Of the number of other nodes that a node shares an edge with, in either direction.
struct DegreeSpread {
  std::int64_t min = 0;
  std::int64_t median = 0;
  double mean = 0;
  std::int64_t percentile_99 = 0;
  std::int64_t max = 0;
};

/// What `gcn inspect` shows about a data set.
struct DataFacts {
  std::int64_t graphs = 1;
  std::int64_t nodes = 0;
  std::int64_t edges = 0;       ///< Distinct, loops apart. Directions count apart if directed.
  std::int64_t repeats = 0;     ///< Listings of an edge or loop again in the same direction.
  std::int64_t reciprocal = 0;  ///< Pairs of nodes that are listed in both directions.
  std::int64_t loops = 0;       ///< Nodes with an edge to themselves.
  std::int64_t isolated = 0;    ///< Nodes with no edge to another node.
  bool weighted = false;
  DegreeSpread degree;

  std::int64_t features = 0;   ///< 1 with Samples, else 0 with NoFeatures.
  double feature_density = 0;  ///< The share of feature values that are not zero.

  std::int64_t classes = 0;  ///< Or the number of labels or values per example.
  std::int64_t labelled = 0;
  /// Examples per class or per label, in the order of `Targets::names`. Empty for values.
  std::vector<std::int64_t> class_sizes;

  /// The sizes of the data's own split; all 0 if it has none.
  std::int64_t train = 0;
  std::int64_t validation = 0;
  std::int64_t test = 0;

  std::int64_t samples = 0;
  std::int64_t supports = 0;  ///< 0 if layers aggregate through the graph itself.
};

DataFacts inspect(const Dataset& data, const GraphOptions& options = {});

}  // namespace gcn
#pragma GCC visibility pop
