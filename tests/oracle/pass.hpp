// One forward pass of the oracle's network, on a tape.
#pragma once

#include "tests/oracle/tape.hpp"

namespace gcn::oracle {

class Pass {
 public:
  /// With `chance` it trains, on the training examples; without, it runs on all.
  Pass(const Dataset& data, const Options& options, const Parameters& parameters,
       const Chance* chance);

  Tape tape;
  struct Parts {
    Node* weight;
    Node* bias;
    Node* gain;
    Node* output;
    std::vector<double> mean;
    std::vector<double> variance;
  };
  std::vector<Parts> layers;
  int first_of_head;  ///< The dense layers at the end.

 private:
  Node& input();
  void make_supports();
  Node& filtered(Node& input, Node& weight);
  Node& normalized(Node& sums, const Parameters& parameters, Parts& layer);
  Node& read_out(Node& rows);
  Node& dropped(Node& rows, int layer);

  const Dataset& data_;
  const Options& options_;
  const Chance* chance_;
  std::vector<std::int32_t> examples_;
  int copies_ = 1;
  std::map<int, std::vector<int>> members_;  ///< The rows of each example.
  std::vector<int> counted_;                 ///< The rows of a batch's statistics.
  std::vector<Weights> supports_;
};

}  // namespace gcn::oracle
