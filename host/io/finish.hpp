// The last step of every reader: what a Dataset promises, checked in one place.
#pragma once

#include <string>

#include "gcn/dataset.hpp"
#include "host/io/reading.hpp"

namespace gcn::io {

/// Refuses parts that do not fit together, drops weights that are all 1, takes unlabelled
/// examples out of the split, and attaches the name and the notes.
Dataset finish(Dataset data, const std::string& name, Reading& reading);

}  // namespace gcn::io
