// Everything about a model but its weights, as the JSON texts in a safetensors file's metadata.
#pragma once

#include <string>

#include "gcn/model.hpp"
#include "host/io/output/safetensors.hpp"

namespace gcn::output {

Metadata describe(const Model& model);
bool describes_a_model(const Metadata& metadata);
/// A model with no layers yet. Throws InputError.
Model model_described_by(const Metadata& metadata);

/// Throws InputError if there is no such entry.
const std::string& metadata_entry(const Metadata& metadata, const std::string& key);

std::string options_to_json(const Options& options);
/// Reads what `options_to_json` put under `entry`.
Options options_in(const Metadata& metadata, const std::string& entry);
/// Such as "lr": "0.01". The texts are equal exactly if the options are.
Metadata option_texts(const Options& options);

}  // namespace gcn::output
