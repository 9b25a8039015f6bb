#include "host/io/formats/linqs.hpp"

#include "host/io/formats/edge_list.hpp"
#include "host/io/formats/node_table.hpp"
#include "host/io/join/join.hpp"

namespace gcn::io {

Dataset read_linqs(const File& content, const File& cites, Reading& reading) {
  Parts parts{.drop_unknown_edges = true};  // The published Citeseer cites papers that it lacks.
  const std::string& asked = reading.options.label_column;
  const NodeRequest request{NodeRequest::Wanted::kBoth, "1", asked.empty() ? "-1" : asked};
  ByteStream papers(content, reading.options);
  parts.features = read_node_table(papers, request, parts.ids, reading);
  ByteStream citations(cites, reading.options);
  parts.edges = read_edge_list(citations, {reading.options.relation_column}, parts.ids, reading);
  return join(std::move(parts), reading);
}

}  // namespace gcn::io
