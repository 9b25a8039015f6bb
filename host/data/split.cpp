#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "gcn/dataset.hpp"
#include "gcn/error.hpp"
#include "host/data/random.hpp"

namespace gcn {

namespace {

using Strata = std::map<std::int32_t, std::vector<std::int32_t>>;

/// The labelled examples by class, each class in random order.
Strata shuffled_strata(const Targets& targets, std::uint64_t seed) {
  const bool by_class = targets.kind == TargetKind::kClass;
  const std::int64_t count = by_class ? std::ssize(targets.classes) : targets.values.rows;
  Strata strata;
  for (std::int32_t example = 0; example < count; ++example) {
    if (targets.is_labelled(example)) {
      strata[by_class ? targets.classes[example] : 0].push_back(example);
    }
  }
  Random random(seed);
  for (auto& [label, members] : strata) random.shuffle(std::span(members));
  return strata;
}

void sort_parts(Split& split) {
  for (auto* part : {&split.train, &split.validation, &split.test}) std::ranges::sort(*part);
}

}  // namespace

Split stratified_split(const Targets& targets, const SplitShares& shares, std::uint64_t seed) {
  const double total = shares.train + shares.validation + shares.test;
  if (!std::isfinite(total) || shares.train <= 0 || shares.validation < 0 || shares.test < 0) {
    throw InputError(fmt::format("split {}/{}/{} needs a training share, and no negative one",
                                 shares.train, shares.validation, shares.test));
  }
  Split split;
  for (const auto& [label, members] : shuffled_strata(targets, seed)) {
    const auto cut = [&, size = static_cast<double>(members.size())](double share) {
      return std::max<std::int64_t>(1, std::llround(size * share / total));
    };
    const auto train_end = members.begin() + cut(shares.train);
    const auto validation_end = members.begin() + cut(shares.train + shares.validation);
    split.train.insert(split.train.end(), members.begin(), train_end);
    split.validation.insert(split.validation.end(), train_end, validation_end);
    split.test.insert(split.test.end(), validation_end, members.end());
  }
  sort_parts(split);
  return split;
}

std::vector<Split> stratified_folds(const Targets& targets, int folds, std::uint64_t seed) {
  constexpr int kValidatesEvery = 10;
  std::vector<std::int32_t> by_class;
  for (const auto& [label, members] : shuffled_strata(targets, seed)) {
    by_class.insert(by_class.end(), members.begin(), members.end());
  }
  const std::int64_t most = std::min<std::int64_t>(kMaxFolds, std::ssize(by_class));
  if (folds < 2 || folds > most) {
    throw InputError(fmt::format("{} labelled examples make 2 to {} folds, not {}", by_class.size(),
                                 most, folds));
  }
  std::vector<Split> splits(folds);
  for (int fold = 0; fold < folds; ++fold) {
    Split& split = splits[fold];
    // Starting after the fold's own first example gives each fold other validation examples.
    for (std::int64_t step = 0, others = 0; step < std::ssize(by_class); ++step) {
      const std::int64_t place = (fold + step) % std::ssize(by_class);
      const bool tests = place % folds == fold;
      const bool validates = !tests && ++others % kValidatesEvery == 0;
      (tests ? split.test : validates ? split.validation : split.train).push_back(by_class[place]);
    }
    sort_parts(split);
  }
  return splits;
}

}  // namespace gcn
