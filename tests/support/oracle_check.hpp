// A trainer's first step beside the oracle's.
#pragma once

#include "tests/support/problems.hpp"

namespace gcn::test {

/// After one update, Adam's first moment is a tenth of the gradient.
std::vector<Layer> gradient_in(const Checkpoint& checkpoint);

/// Compares the training and validation losses, every gradient and the running statistics.
void expect_first_step(const Device& device, const Dataset& data, const Options& options,
                       double tolerance = 1e-5);

/// Quick options, with input dropout.
Options with_hidden(std::vector<std::int64_t> hidden, float input_dropout = 0.25F);
Options chebyshev(int degree, std::vector<std::int64_t> hidden);

}  // namespace gcn::test
