// Telling whether a checkpoint meets the data that it was saved for.
#pragma once

#include <string>

#include "gcn/dataset.hpp"

namespace gcn::output {

/// A digest of all that training reads, and of the names that the model keeps. It leaves out
/// where the data came from. Checkpoints hold it, so no data may ever get another.
std::string fingerprint(const Dataset& data);

}  // namespace gcn::output
