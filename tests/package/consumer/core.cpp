// Trains on a path whose ends are labelled, and catches one of the library's exceptions.
#include <gcn/gcn.hpp>

#if defined(_OPENMP) || defined(__OPTIMIZE__) || __has_include("host/backend/backend.hpp")
#error "gcn_cuda's own settings leaked into this program"
#endif

int main() {
  gcn::Dataset data;
  data.graph = {.nodes = 4, .sources = {0, 1, 2}, .targets = {1, 2, 3}};
  data.features = gcn::Matrix{4, 2, {1, 0, 1, 0, 0, 1, 0, 1}};
  data.targets.classes = {0, gcn::kUnlabelled, gcn::kUnlabelled, 1};
  const gcn::Matrix probabilities = gcn::predict(gcn::Trainer(data).fit().model, data);
  for (int node = 0; node < 4; ++node) {
    if (gcn::predicted_class(probabilities.row(node)) != node / 2) return 1;
  }

  try {
    gcn::normalized_adjacency({.nodes = 1, .sources = {0}, .targets = {7}});
  } catch (const gcn::InputError&) {
    return 0;
  }
  return 1;
}
