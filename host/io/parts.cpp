#include "host/io/parts.hpp"

#include <algorithm>

namespace gcn::io {

void EdgeRows::keep_first(std::size_t count) {
  graph.sources.resize(count);
  graph.targets.resize(count);
  graph.weights.resize(std::min(graph.weights.size(), count));
  relation_of.resize(std::min(relation_of.size(), count));
}

void EdgeRows::shift_ids(const Ids& ids, const LoadOptions& options) {
  const int shift = options.edge_id_shift.value_or(0);
  if (shift == 0) return;
  for (auto* codes : {&graph.sources, &graph.targets, &nodes}) {
    for (Code& code : *codes) {
      const std::int64_t shifted = std::int64_t{code} + shift;
      if (!is_number(code) || shifted < 0 || shifted > kMaxNodes) {
        fail("{}: --edge-id-shift {} cannot be applied to the id {}", origin.file(), shift,
             ids.shown(code));
      }
      code = static_cast<Code>(shifted);
    }
  }
}

EdgeRows edges_with_declared_nodes(Graph graph, Code first_id, std::string file) {
  std::vector<Code> nodes = numbers_from(first_id, graph.nodes);
  for (auto* ends : {&graph.sources, &graph.targets}) {
    for (std::int32_t& end : *ends) end += first_id;
  }
  return {Origin(std::move(file)), std::move(graph), std::move(nodes)};
}

}  // namespace gcn::io
