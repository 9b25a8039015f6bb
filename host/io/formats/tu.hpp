// The TU Dortmund layout of many graphs: NAME_A.txt, NAME_graph_indicator.txt and so on.
#pragma once

#include <span>

#include "gcn/dataset.hpp"
#include "host/io/reading.hpp"
#include "host/io/stream/file.hpp"

namespace gcn::io {

inline constexpr std::string_view kTuIndicator = "_graph_indicator.txt";

/// `indicator` is the one of `files` whose name ends so.
Dataset read_tu(std::span<const File> files, const File& indicator, Reading& reading);

}  // namespace gcn::io
