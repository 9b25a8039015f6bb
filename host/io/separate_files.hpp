// One graph in a file of edges, one of features and one of labels, each in any format.
#pragma once

#include <optional>
#include <vector>

#include "gcn/dataset.hpp"
#include "host/io/reading.hpp"
#include "host/io/stream/file.hpp"

namespace gcn::io {

struct SeparateFiles {
  std::optional<File> edges;  ///< Needed unless there are supports.
  std::optional<File> features;
  std::optional<File> labels;
  std::optional<File> samples;
  std::vector<File> supports;
};

Dataset read_separate_files(const SeparateFiles& files, Reading& reading);

}  // namespace gcn::io
