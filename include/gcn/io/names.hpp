// How options and scores are spelled on the command line and in files. Saved models hold these
// names, so none may ever change.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "gcn/dataset.hpp"
#include "gcn/device.hpp"
#include "gcn/metrics.hpp"
#include "gcn/options.hpp"

#pragma GCC visibility push(default)
namespace gcn {

template <class Value>
struct Named {
  std::string_view name;
  Value value;
};

/// Every value of `Enum`, with its name.
template <class Enum>
inline constexpr std::nullptr_t kNames = nullptr;

template <>
inline constexpr auto kNames<Norm> = std::to_array<Named<Norm>>(
    {{"sym", Norm::kSymmetric}, {"row", Norm::kRow}, {"none", Norm::kNone}});
template <>
inline constexpr auto kNames<SelfLoops> = std::to_array<Named<SelfLoops>>(
    {{"add", SelfLoops::kAdd}, {"fill", SelfLoops::kFill}, {"none", SelfLoops::kNone}});
template <>
inline constexpr auto kNames<Repeats> =
    std::to_array<Named<Repeats>>({{"once", Repeats::kOnce}, {"sum", Repeats::kSum}});
template <>
inline constexpr auto kNames<Activation> =
    std::to_array<Named<Activation>>({{"relu", Activation::kRelu},
                                      {"identity", Activation::kIdentity},
                                      {"leaky-relu", Activation::kLeakyRelu},
                                      {"elu", Activation::kElu},
                                      {"tanh", Activation::kTanh},
                                      {"sigmoid", Activation::kSigmoid}});
template <>
inline constexpr auto kNames<Normalization> =
    std::to_array<Named<Normalization>>({{"none", Normalization::kNone},
                                         {"batch", Normalization::kBatch},
                                         {"layer", Normalization::kLayer}});
template <>
inline constexpr auto kNames<Readout> =
    std::to_array<Named<Readout>>({{"mean", Readout::kMean},
                                   {"sum", Readout::kSum},
                                   {"max", Readout::kMax},
                                   {"flatten", Readout::kFlatten}});
template <>
inline constexpr auto kNames<Task> = std::to_array<Named<Task>>({{"node", Task::kNode},
                                                                 {"graph", Task::kGraph},
                                                                 {"sample", Task::kSample},
                                                                 {"link", Task::kLink}});
template <>
inline constexpr auto kNames<Filter> =
    std::to_array<Named<Filter>>({{"gcn", Filter::kGcn}, {"chebyshev", Filter::kChebyshev}});
template <>
inline constexpr auto kNames<Scale> = std::to_array<Named<Scale>>({{"auto", Scale::kAuto},
                                                                   {"none", Scale::kNone},
                                                                   {"row", Scale::kRow},
                                                                   {"standard", Scale::kStandard}});
template <>
inline constexpr auto kNames<StopRule> =
    std::to_array<Named<StopRule>>({{"restore-best", StopRule::kRestoreBest},
                                    {"no-improvement", StopRule::kNoImprovement},
                                    {"above-recent-mean", StopRule::kAboveRecentMean}});
template <>
inline constexpr auto kNames<Preset> = std::to_array<Named<Preset>>(
    {{"keras", Preset::kKeras}, {"paper", Preset::kPaper}, {"standard", Preset::kStandard}});
template <>
inline constexpr auto kNames<TargetKind> =
    std::to_array<Named<TargetKind>>({{"class", TargetKind::kClass},
                                      {"multilabel", TargetKind::kMultilabel},
                                      {"value", TargetKind::kValue}});
template <>
inline constexpr auto kNames<Precision> = std::to_array<Named<Precision>>(
    {{"fp32", Precision::kFp32}, {"tf32", Precision::kTf32}, {"bf16", Precision::kBf16}});

using ScoreField = std::optional<double> Scores::*;
inline constexpr auto kScoreFields =
    std::to_array<Named<ScoreField>>({{"accuracy", &Scores::accuracy},
                                      {"macro_f1", &Scores::macro_f1},
                                      {"auc", &Scores::auc},
                                      {"rmse", &Scores::rmse}});

/// A dot product ranks pairs, and no threshold is meant to suit it: for links only the AUC tells.
constexpr bool applies(ScoreField field, Task task) {
  return task != Task::kLink || field == &Scores::auc;
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  for (const auto& entry : kNames<Enum>) {
    if (entry.value == value) return entry.name;
  }
  return {};
}

/// What messages call one of a task's examples.
constexpr std::string_view example_noun(Task task) {
  return task == Task::kLink ? "pair" : name_of(task);
}

template <class Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
  for (const auto& entry : kNames<Enum>) {
    if (entry.name == name) return entry.value;
  }
  return std::nullopt;
}

}  // namespace gcn
#pragma GCC visibility pop
