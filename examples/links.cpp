// Which citations a graph of papers lacks.
//
//     example_links cora
#include <gcn/gcn.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  const gcn::Dataset papers = gcn::load_dataset(argc > 1 ? argv[1] : "demo");
  // Messages do not pass over the 15% of links that validate and test.
  const gcn::Result result = gcn::Trainer(gcn::hold_out_links(papers)).fit();
  std::cout << "test AUC " << result.test.auc.value() << '\n';

  const auto id = [&](int node) {
    return papers.node_ids.empty() ? std::to_string(node) : papers.node_ids[node];
  };
  for (const gcn::Link& link : gcn::missing_links(result.model, papers, 5)) {
    std::cout << id(link.source) << " - " << id(link.target) << ": " << link.probability << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
