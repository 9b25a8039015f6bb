// What the user asked for on the command line.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "gcn/device.hpp"
#include "gcn/io/load.hpp"
#include "gcn/io/output_file.hpp"
#include "gcn/options.hpp"

namespace gcn::cli {

/// The command line is wrong. The exit status is 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr std::string_view kDefaultData = "demo";
inline constexpr int kMaxModels = 100'000;  ///< Of `--runs`, `--folds` and `--sweep` together.

struct Option;

struct Settings {
  std::vector<std::pair<const Option*, std::string>> given;  ///< In the order of the option table.

  std::string data;  ///< A name or a path. Empty if `files` are given instead.
  DataFiles files;
  LoadOptions load;
  std::optional<Task> task;
  std::optional<SplitShares> split_shares;
  std::filesystem::path split_file;
  std::optional<std::uint64_t> split_seed;
  int folds = 0;

  DeviceOptions device;
  std::optional<Preset> preset;
  /// Only what was given counts here: the rest depends on the data. See `options_for`.
  Options options;
  bool balance_classes = false;
  int runs = 1;
  std::vector<std::string> sweep;  ///< Each is NAME=VALUE,VALUE,...
  std::filesystem::path initial_weights;

  std::filesystem::path out;
  std::filesystem::path history;
  Overwrite overwrite = Overwrite::kNo;
  bool json = false;
  std::int64_t top_links = 100;

  // gcn train
  bool resume = false;
  double checkpoint_seconds = 60;

  // gcn predict
  std::filesystem::path model;
  std::filesystem::path embeddings;
  std::optional<int> layer;

  // gcn_bench
  bool checks_gpu = false;
  bool baseline = false;
  bool operations = false;
  bool profiles = false;
  std::filesystem::path tuned_file;
  std::vector<std::int64_t> widths = {16, 64, 256};
  std::filesystem::path npz_copy;
  std::filesystem::path earlier_json;

  bool has(std::string_view option_name) const;
  bool has_files() const { return !files.edges.empty() || !files.supports.empty(); }
  std::int64_t models_per_combination() const { return std::int64_t{runs} * std::max(1, folds); }
  bool has_one_model() const { return models_per_combination() == 1 && sweep.empty(); }
};

/// `options` with each option that the user gave.
Options with_given_options(Options options, const Settings& settings);
/// The preset for the data and the task, with each option that the user gave.
Options options_for(const Settings& settings, Task task);

}  // namespace gcn::cli
