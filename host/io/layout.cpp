#include "host/io/layout.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "host/io/formats/linqs.hpp"
#include "host/io/formats/npz.hpp"
#include "host/io/formats/ogb.hpp"
#include "host/io/formats/planetoid.hpp"
#include "host/io/formats/split_table.hpp"
#include "host/io/formats/tu.hpp"
#include "host/io/separate_files.hpp"
#include "host/io/stream/text.hpp"

namespace gcn::io {
namespace {

namespace fs = std::filesystem;

enum class Role {
  kEdges,
  kFeatures,
  kLabels,
  kNodes,
  kSplit,
  kSamples,
  kMatrix,
  kJson,
  kUnnamed,
  kOther
};

std::vector<std::string> short_names(std::span<const File> files, const fs::path& root) {
  std::vector<std::string> names;
  for (const File& file : files) {
    names.push_back(file.member_index < 0 ? file.path.lexically_relative(root).string()
                                          : file.member);
  }
  return names;
}

bool is_planetoid_graph(std::string_view name) {
  return name.starts_with("ind.") && name.ends_with(".graph");
}

/// Each data set with a layout of its own has exactly one such file.
bool marks_a_layout(const File& file) {
  const std::string name = file.base_name();
  return name == kOgbNodeCounts || is_planetoid_graph(name) || name.ends_with(".content") ||
         name.ends_with(kTuIndicator);
}

Dataset read_layout(std::span<const File> files, const File& mark, Reading& reading) {
  const std::string name = mark.base_name();
  const auto sibling = [&](const std::string& ending) {
    return require_file(files, mark.folder(), name.substr(0, name.rfind('.') + 1) + ending);
  };
  if (name == kOgbNodeCounts) return read_ogb(files, mark, reading);
  if (is_planetoid_graph(name)) return read_planetoid(sibling, reading);
  if (name.ends_with(kTuIndicator)) return read_tu(files, mark, reading);
  return read_linqs(mark, sibling("cites"), reading);
}

/// The last telling word in a name decides: "node_labels.csv" holds labels.
Role role_of(const File& file) {
  static constexpr std::array<std::pair<std::string_view, Role>, 12> kStems = {{
      {"edge", Role::kEdges},
      {"links", Role::kEdges},
      {"cites", Role::kEdges},
      {"adj", Role::kEdges},
      {"feat", Role::kFeatures},
      {"attr", Role::kFeatures},
      {"label", Role::kLabels},
      {"target", Role::kLabels},
      {"class", Role::kLabels},
      {"node", Role::kNodes},
      {"vertices", Role::kNodes},
      {"split", Role::kSplit},
  }};
  const std::string name = file.base_name();
  const std::string ending = fs::path(name).extension();
  const auto ends_in = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::count(endings, ending) > 0;
  };
  if (name.starts_with("readme") || name.starts_with("licen") ||
      !ends_in({".csv", ".tsv", ".txt", ".dat", ".el", ".edges", ".edgelist", ".cites", ".labels",
                ".features", ".nodes", ".split", ".mtx", ".gml", ".json", ".npy", ".npz"})) {
    return Role::kOther;
  }
  Role role = ends_in({".mtx", ".gml", ".npz"}) ? Role::kMatrix
              : ending == ".json"               ? Role::kJson
                                                : Role::kUnnamed;
  for (const std::string_view word : split_at(name, "._- ")) {
    // Any other telling word outweighs these: "label_samples.csv" holds labels.
    if (role == Role::kUnnamed && (word.starts_with("expr") || word == "samples")) {
      role = Role::kSamples;
    }
    for (const auto& [stem, meant] : kStems) {
      if (!word.starts_with(stem)) continue;
      if (role == Role::kEdges && (meant == Role::kFeatures || meant == Role::kLabels)) {
        return Role::kOther;
      }
      role = meant;
    }
  }
  return role;
}

Dataset read_by_file_names(std::span<const File> files, const fs::path& path, Reading& reading) {
  std::map<Role, std::vector<File>> unused;
  for (const File& file : files) unused[role_of(file)].push_back(file);
  std::string understood;
  const auto take = [&](std::string_view what, std::initializer_list<Role> roles) {
    for (const Role role : roles) {
      const std::vector<File> found = std::exchange(unused[role], {});
      if (found.empty()) continue;
      const std::string names = listed(short_names(found, path));
      if (found.size() > 1) {
        fail("{}: any of {} could hold the {}; give one file, or --edges, --features and --labels",
             path.string(), names, what);
      }
      understood += fmt::format("{}{} from {}", understood.empty() ? "" : ", ", what, names);
      return std::optional(found[0]);
    }
    return std::optional<File>();
  };
  const auto edges = take("edges", {Role::kEdges, Role::kMatrix, Role::kUnnamed, Role::kSamples});
  if (!edges) {
    fail("{} holds no file of edges{}", path.string(),
         files.empty() ? "" : "; it has " + listed(short_names(files, path)));
  }
  const auto features = take("features", {Role::kFeatures, Role::kNodes, Role::kJson});
  const auto samples = features ? std::nullopt : take("samples", {Role::kSamples});
  const auto labels = take("labels", {Role::kLabels, Role::kNodes});
  const auto split = take("split", {Role::kSplit});
  std::vector<File> left;
  for (const auto& [role, rest] : unused) {
    if (role != Role::kOther) left.insert(left.end(), rest.begin(), rest.end());
  }
  reading.note("{}: {}{}", path.string(), understood,
               left.empty() ? "" : "; left out " + listed(short_names(left, path)));

  const bool edges_alone = !features && !labels && !samples && edges->member_index < 0;
  Dataset data = edges_alone ? read_path(edges->path, reading).value()
                             : read_separate_files({edges, features, labels, samples}, reading);
  if (split) data.split = read_split_table(*split, data, reading);
  return data;
}

Dataset read_container(const fs::path& path, Reading& reading) {
  const auto files = list_files(path, reading.options);
  std::vector<File> marks;
  std::ranges::copy_if(files, std::back_inserter(marks), marks_a_layout);
  if (marks.size() > 1) {
    fail("{} holds several data sets; name one by its folder or file: {}", path.string(),
         listed(short_names(marks, path)));
  }
  if (marks.size() == 1) return read_layout(files, marks[0], reading);

  const auto named = [&](std::string_view name) {
    return std::ranges::count(files, name, &File::base_name) > 0;
  };
  const bool is_npz = File{path}.base_name().ends_with(".npz") && !fs::is_directory(path);
  if (is_npz && named("format.npy")) return read_separate_files({File{path}}, reading);
  const auto is_array = [](const File& file) { return file.base_name().ends_with(".npy"); };
  if (is_npz || (has_npz_graph(files) && std::ranges::all_of(files, is_array))) {
    return read_npz(files, path.string(), reading);
  }
  return read_by_file_names(files, path, reading);
}

/// The name of the file that marks the set which the file `name` is a part of; empty if none.
std::string mark_for(const std::string& name) {
  const std::string stem =
      name.substr(0, name.rfind(name.ends_with(".test.index") ? ".test." : "."));
  if (name.ends_with(kTuIndicator)) return name;
  if (name.starts_with("ind.")) return stem + ".graph";
  return name.ends_with(".content") || name.ends_with(".cites") ? stem + ".content" : "";
}

}  // namespace

std::optional<Dataset> read_path(const fs::path& path, Reading& reading) {
  const bool exists = fs::exists(path);
  if (exists && (fs::is_directory(path) || is_archive(path))) return read_container(path, reading);

  const std::string name = File{path}.base_name();
  const std::string mark = exists ? mark_for(name) : "ind." + name + ".graph";
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  if (!mark.empty() && fs::is_directory(folder)) {
    const auto files = list_files(folder, reading.options, 0);
    if (const File* found = find_file(files, folder, mark))
      return read_layout(files, *found, reading);
  }
  if (!exists) return std::nullopt;
  return read_separate_files({File{path}}, reading);
}

}  // namespace gcn::io
