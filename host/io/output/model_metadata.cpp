#include "host/io/output/model_metadata.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

#include "gcn/error.hpp"
#include "gcn/io/names.hpp"

namespace gcn::output {
namespace {

using nlohmann::json;

constexpr std::string_view kFormat = "gcn_cuda";
// Raise it when older releases would misread a file, and go on reading every earlier version.
constexpr int kFormatVersion = 2;

// Files of version 1 may lack these. Each then has its default.
constexpr auto kOptionalKeys = std::to_array<std::string_view>(
    {"filter", "degree", "largest-eigenvalue", "dense-first", "dense-last", "residual",
     "normalization", "readout", "supports", "task", "support_names", "category_features"});

bool may_lack(int version, std::string_view key) {
  return version == 1 && std::ranges::count(kOptionalKeys, key) > 0;
}

// The lowest version whose readers compute the model rightly.
int version_for(const Model& model) {
  const ModelOptions& options = model.options.model;
  const bool plain =
      model.task == Task::kNode && options.supports == 0 && options.dense_first == 0 &&
      options.dense_last == 0 && !options.residual &&
      options.normalization == Normalization::kNone &&
      (options.activation == Activation::kRelu || options.activation == Activation::kIdentity);
  return plain ? 1 : 2;
}

int version_of(const Metadata& metadata) {
  const std::string& text = metadata_entry(metadata, "format_version");
  for (int version = 1; version <= kFormatVersion; ++version) {
    if (text == std::to_string(version)) return version;
  }
  throw InputError(fmt::format("it has format version {:.16}, and this release reads up to {}",
                               text, kFormatVersion));
}

// The keys are the commands' option names.
template <class SomeOptions, class Visit>
void for_each_option(SomeOptions& options, Visit visit) {
  visit("norm", options.graph.norm);
  visit("self-loops", options.graph.self_loops);
  visit("directed", options.graph.directed);
  visit("repeats", options.graph.repeats);
  visit("hidden", options.model.hidden);
  visit("activation", options.model.activation);
  visit("bias", options.model.bias);
  visit("scale", options.model.scale);
  visit("filter", options.model.filter);
  visit("degree", options.model.degree);
  visit("largest-eigenvalue", options.model.largest_eigenvalue);
  visit("dense-first", options.model.dense_first);
  visit("dense-last", options.model.dense_last);
  visit("residual", options.model.residual);
  visit("normalization", options.model.normalization);
  visit("readout", options.model.readout);
  visit("supports", options.model.supports);
  visit("dropout", options.run.dropout);
  visit("input-dropout", options.run.input_dropout);
  visit("lr", options.run.learning_rate);
  visit("weight-decay", options.run.weight_decay);
  visit("epochs", options.run.epochs);
  visit("patience", options.run.patience);
  visit("stop-rule", options.run.stop_rule);
  visit("seed", options.run.seed);
  visit("class-weights", options.class_weights);
}

template <class SomeModel, class Visit>
void for_each_property(SomeModel& model, Visit visit) {
  visit("target", model.target);
  visit("featureless", model.featureless);
  visit("input_names", model.input_names);
  visit("output_names", model.output_names);
  visit("feature_center", model.feature_scaling.center);
  visit("feature_spread", model.feature_scaling.spread);
  visit("target_center", model.target_scaling.center);
  visit("target_spread", model.target_scaling.spread);
  visit("task", model.task);
  visit("support_names", model.support_names);
  visit("category_features", model.category_features);
}

// Floats go through double, which holds each exactly.
template <class Value>
json encode(const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    return name_of(value);
  } else {
    return value;
  }
}

// Stricter than the JSON library, which would round or wrap a number that does not fit.
template <class Value>
void decode(const json& item, Value& value) {
  bool fits = true;
  if constexpr (std::is_enum_v<Value>) {
    const auto known = from_name<Value>(item.get_ref<const std::string&>());
    fits = known.has_value();
    value = known.value_or(value);
    if (fits) return;
  } else {
    if constexpr (std::is_same_v<Value, float>) {
      fits = std::abs(item.get<double>()) <= std::numeric_limits<float>::max();
    } else if constexpr (std::is_integral_v<Value> && !std::is_same_v<Value, bool>) {
      fits = item.is_number_unsigned() && std::in_range<Value>(item.get<std::uint64_t>());
    }
    if (fits) item.get_to(value);
  }
  if (!fits) throw InputError("it has a value that this release does not know");
}

template <class Value>
void decode(const json& list, std::vector<Value>& values) {
  values.clear();
  for (const json& item : list.get_ref<const json::array_t&>()) decode(item, values.emplace_back());
}

// Runs `step`, and blames `key` for what goes wrong in it.
template <class Step>
void at_key(std::string_view key, Step step) {
  try {
    step();
  } catch (const json::exception& error) {
    throw InputError(fmt::format("\"{}\" is not valid: {:.200}", key, error.what()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("\"{}\" is not valid: {}", key, error.what()));
  }
}

json encode_options(const Options& options) {
  json table;
  for_each_option(options, [&](const char* key, const auto& value) { table[key] = encode(value); });
  return table;
}

std::string show(const json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_number_float() ? fmt::format("{}", value.get<float>()) : value.dump();
}

}  // namespace

const std::string& metadata_entry(const Metadata& metadata, const std::string& key) {
  const auto found = metadata.find(key);
  if (found == metadata.end()) throw InputError(fmt::format("its metadata has no \"{}\"", key));
  return found->second;
}

std::string options_to_json(const Options& options) { return encode_options(options).dump(); }

Options options_in(const Metadata& metadata, const std::string& entry) {
  const int version = version_of(metadata);
  const std::string& text = metadata_entry(metadata, entry);
  json table;
  at_key(entry, [&] { table = json::parse(text); });
  Options options;
  for_each_option(options, [&](const char* key, auto& value) {
    if (!table.contains(key) && may_lack(version, key)) return;
    at_key(key, [&] { decode(table.at(key), value); });
  });
  return options;
}

Metadata option_texts(const Options& options) {
  Metadata texts;
  for_each_option(options,
                  [&](const char* key, const auto& value) { texts[key] = show(encode(value)); });
  return texts;
}

Metadata describe(const Model& model) {
  Metadata metadata = {{"format", std::string(kFormat)},
                       {"format_version", std::to_string(version_for(model))},
                       {"options", options_to_json(model.options)}};
  for_each_property(model, [&](const char* key, const auto& value) {
    at_key(key, [&] { metadata[key] = encode(value).dump(); });
  });
  return metadata;
}

bool describes_a_model(const Metadata& metadata) {
  return metadata.contains("format") && metadata.at("format") == kFormat;
}

Model model_described_by(const Metadata& metadata) {
  if (!describes_a_model(metadata)) {
    throw InputError(
        "it has neither gcn_cuda metadata nor the tensors of PyG's GCNConv (X.lin.weight). Tensors "
        "layers.I.weight alone can be given to --init");
  }
  const int version = version_of(metadata);
  Model model;
  model.options = options_in(metadata, "options");
  for_each_property(model, [&](const char* key, auto& value) {
    if (!metadata.contains(key) && may_lack(version, key)) return;
    const std::string& text = metadata_entry(metadata, key);
    at_key(key, [&] { decode(json::parse(text), value); });
  });
  return model;
}

}  // namespace gcn::output
