#include "gcn/io/load.hpp"

#include "gcn/error.hpp"
#include "host/io/finish.hpp"
#include "host/io/formats/split_table.hpp"
#include "host/io/generate.hpp"
#include "host/io/layout.hpp"
#include "host/io/published.hpp"
#include "host/io/separate_files.hpp"

namespace gcn {
namespace {

namespace fs = std::filesystem;

/// Runs `read`, and turns the standard library's failures into ours.
template <class Read>
auto guarded(const std::string& name, const Read& read) {
  try {
    return read();
  } catch (const fs::filesystem_error& error) {
    throw IoError(
        fmt::format("cannot read {}: {}", error.path1().string(), error.code().message()));
  } catch (const std::bad_alloc&) {
    throw InputError(fmt::format("there is not enough memory to load {}", name));
  }
}

Dataset read_name_or_path(const std::string& name, io::Reading& reading) {
  if (auto data = io::generate(name, reading)) return std::move(*data);
  if (const auto* published = io::find_published(name)) {
    return io::read_published(*published, reading);
  }
  if (name.empty()) io::fail("no data was named");
  auto roots = io::data_folders(reading.options);
  roots.insert(roots.begin(), fs::path());
  for (const fs::path& root : roots) {
    if (auto data = io::read_path(root / name, reading)) return std::move(*data);
  }
  throw IoError(
      fmt::format("{} is no file or folder, and none of the names demo, cora, planetoid/cora, "
                  "planetoid/citeseer, planetoid/pubmed, arxiv-like, reddit-like and products-like",
                  name));
}

std::optional<io::File> file_if_given(const fs::path& path) {
  if (path.empty()) return std::nullopt;
  if (fs::is_directory(path)) throw IoError(fmt::format("{} is a folder", path.string()));
  return io::File{path};
}

}  // namespace

Dataset load_dataset(const std::string& name_or_path, const LoadOptions& options) {
  return guarded(name_or_path, [&] {
    io::Reading reading{options};
    return io::finish(read_name_or_path(name_or_path, reading), name_or_path, reading);
  });
}

Dataset load_files(const DataFiles& files, const LoadOptions& options) {
  if (files.edges.empty() && files.supports.empty()) io::fail("no file of edges was named");
  const std::string name = !files.samples.empty() ? files.samples
                           : files.edges.empty()  ? files.supports[0]
                                                  : files.edges;
  return guarded(name, [&] {
    io::SeparateFiles separate{file_if_given(files.edges), file_if_given(files.features),
                               file_if_given(files.labels), file_if_given(files.samples)};
    for (const fs::path& path : files.supports) {
      const auto file = file_if_given(path);
      if (!file) io::fail("the name of a support's file is empty");
      separate.supports.push_back(*file);
    }
    std::error_code missing;
    for (const auto& table : {separate.features, separate.samples}) {
      if (table && fs::equivalent(table->path, files.labels, missing)) separate.labels = table;
    }
    io::Reading reading{options};
    return io::finish(io::read_separate_files(separate, reading), name, reading);
  });
}

Split load_split(const fs::path& file, const Dataset& data) {
  return guarded(file, [&] {
    const LoadOptions options;
    io::Reading reading{options};
    return io::read_split_table({file}, data, reading);
  });
}

Preset default_preset(std::string_view name_or_path) {
  if (name_or_path == "demo") return Preset::kPaper;
  const auto* published = io::find_published(name_or_path);
  return published != nullptr ? published->preset : Preset::kStandard;
}

}  // namespace gcn
