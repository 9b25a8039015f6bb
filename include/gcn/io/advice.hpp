// Help with uneven classes, and with telling whether training worked.
#pragma once

#include <string>
#include <vector>

#include "gcn/trainer.hpp"

#pragma GCC visibility push(default)
namespace gcn {

/// For `Options::class_weights`, from the training examples alone: each class, or each label's
/// positive and negative examples, then weigh the same in total. Throws InputError for values.
std::vector<float> balanced_class_weights(const Targets& targets, const Split& split);

/// A sentence for each reason to distrust `result`: it is the untrained model, or it does no
/// better than always answering the training examples' majority class or mean, or for links than
/// chance.
std::vector<std::string> training_warnings(const Result& result, const Targets& targets,
                                           const Split& split);

}  // namespace gcn
#pragma GCC visibility pop
