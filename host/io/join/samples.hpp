// One graph and many samples: a table with a value for each sample and node.
#pragma once

#include "host/io/join/join.hpp"

namespace gcn::io {

/// `parts.features` has the samples in its rows and the nodes in its header, or the other way
/// round. The labels are the samples'.
Dataset join_samples(Parts parts, Reading& reading);

}  // namespace gcn::io
