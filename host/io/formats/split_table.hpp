// Tables that put examples in train, validation or test.
#pragma once

#include "gcn/dataset.hpp"
#include "host/io/reading.hpp"
#include "host/io/stream/file.hpp"

namespace gcn::io {

Split read_split_table(const File& file, const Dataset& data, Reading& reading);

}  // namespace gcn::io
