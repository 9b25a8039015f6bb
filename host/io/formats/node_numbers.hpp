// Files with one whole number in each line.
#pragma once

#include <cstdint>
#include <vector>

#include "host/io/reading.hpp"
#include "host/io/stream/file.hpp"

namespace gcn::io {

std::vector<std::int32_t> read_node_numbers(const File& file, Reading& reading);

}  // namespace gcn::io
