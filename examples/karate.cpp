// Zachary's karate club: which side each member took, from the graph and its two leaders alone.
//
//     example_karate karate.edgelist karate.labels
#include <gcn/gcn.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: example_karate EDGES LABELS");
  gcn::Dataset club = gcn::load_files({.edges = argv[1], .labels = argv[2]});
  club.split = {.train = {0, 33}};  // The instructor and the club's officer.
  for (int member = 1; member < 33; ++member) club.split.test.push_back(member);

  const gcn::Options options = {.model = {.hidden = {16}}, .run = {.weight_decay = 5e-4F}};
  const gcn::Result result = gcn::Trainer(club, options).fit();
  std::cout << "accuracy " << result.test.accuracy.value() << " on the other members\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
