// Tables with an edge in each row.
#pragma once

#include "host/io/parts.hpp"
#include "host/io/stream/file.hpp"

namespace gcn::io {

struct EdgeRequest {
  std::string relation_column;  ///< May be empty.
  bool fixed_layout = false;    ///< The format has no line of numbers above its edges.
};

EdgeRows read_edge_list(ByteStream& bytes, const EdgeRequest& request, Ids& ids, Reading& reading);

}  // namespace gcn::io
