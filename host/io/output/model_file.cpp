#include "gcn/io/model_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "gcn/error.hpp"
#include "gcn/io/names.hpp"
#include "host/io/output/fingerprint.hpp"
#include "host/io/output/layer_tensors.hpp"
#include "host/io/output/model_metadata.hpp"
#include "host/io/output/pyg_weights.hpp"
#include "host/io/output/safetensors.hpp"

namespace gcn {
namespace {

using output::add_layers;
using output::Metadata;
using output::metadata_entry;
using output::read_layers;
using output::SafetensorsReader;
using output::Tensor;
using output::TensorView;

constexpr std::string_view kWeights = "layers";
constexpr std::array<Named<std::vector<Layer> Checkpoint::*>, 3> kCheckpointGroups = {
    {{"first_moments", &Checkpoint::first_moments},
     {"second_moments", &Checkpoint::second_moments},
     {"best_layers", &Checkpoint::best_layers}}};
constexpr std::array kHistoryColumns = {&Epoch::train_loss, &Epoch::validation_loss,
                                        &Epoch::validation_accuracy, &Epoch::penalty};

// Runs `step`, and names the file in what it refuses.
template <class Step>
auto about_file(std::string_view action, const std::filesystem::path& path, Step step) {
  try {
    return step();
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot {} {}: {}", action, path.string(), error.what()));
  }
}

bool is_from_pyg(const SafetensorsReader& file) {
  return !output::describes_a_model(file.metadata()) && output::has_pyg_tensors(file);
}

Model read_own_model(SafetensorsReader& file) {
  Model model = output::model_described_by(file.metadata());
  model.layers = read_layers(file, kWeights);
  return model;
}

Model read_model(SafetensorsReader& file) {
  Model model = is_from_pyg(file) ? output::read_pyg_model(file) : read_own_model(file);
  validate(model);
  return model;
}

// Whatever the options, a layer's weights stack whole copies of its input's width.
void check_orientation(const std::vector<Layer>& layers) {
  for (std::size_t index = 1; index < layers.size(); ++index) {
    const Matrix& weight = layers[index].weight;
    if (weight.rows % layers[index - 1].weight.columns == 0) continue;
    throw InputError(
        fmt::format("layer {} ({} x {}) does not fit the one before; weights are [in, out]", index,
                    weight.rows, weight.columns));
  }
}

void check_same_job(const Metadata& metadata, const Job& job) {
  if (!metadata.contains("job_data")) throw InputError("it is a model, not a checkpoint");
  const Metadata now = describe(job);
  if (metadata.at("job_data") != now.at("data")) {
    throw InputError("it was saved for other data or another split");
  }
  Metadata saved = output::option_texts(output::options_in(metadata, "job_options"));
  saved["precision"] = metadata_entry(metadata, "job_precision");
  std::string changes;
  for (const auto& [name, value] : saved) {
    if (value == now.at(name)) continue;
    changes += fmt::format("{}{} was {:.80} and is now {:.80}", changes.empty() ? "" : "; ", name,
                           value, now.at(name));
  }
  if (!changes.empty()) throw InputError("it was saved with other options: " + changes);
}

std::vector<Epoch> read_history(SafetensorsReader& file) {
  const Tensor table = file.read("history", 2);
  if (table.shape[1] != std::ssize(kHistoryColumns)) {
    throw InputError(fmt::format("its history has {} columns", table.shape[1]));
  }
  std::vector<Epoch> history(table.shape[0]);
  auto next = table.values.begin();
  for (Epoch& epoch : history) {
    for (const auto column : kHistoryColumns) epoch.*column = *next++;
  }
  return history;
}

/// Negative if the text is none.
int whole_number(const std::string& text) {
  int number = -1;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

int read_best_epoch(const Metadata& metadata, std::int64_t epochs) {
  const int epoch = whole_number(metadata_entry(metadata, "best_epoch"));
  if (epoch < 0 || epoch >= epochs) throw InputError("its best epoch is not in its history");
  return epoch;
}

std::string tuning_key(const TuningChoice& choice) { return fmt::format("tuning.{}", choice.name); }

/// A choice that the file does not know keeps its default.
Tuning read_tuning(const Metadata& metadata) {
  Tuning tuning;
  for (const TuningChoice& choice : tuning_choices()) {
    if (const auto entry = metadata.find(tuning_key(choice)); entry != metadata.end())
      tuning.*choice.value = whole_number(entry->second);
  }
  return tuning;
}

bool same_shape(const Layer& one, const Layer& other) {
  return one.weight.rows == other.weight.rows && one.weight.columns == other.weight.columns &&
         std::ranges::all_of(kLayerVectors,
                             [&](auto part) { return (one.*part).size() == (other.*part).size(); });
}

}  // namespace

void save_model(const std::filesystem::path& path, const Model& model, Overwrite overwrite) {
  about_file("save", path, [&] {
    validate(model);  // No file is written that could not be read.
    std::vector<TensorView> tensors;
    add_layers(tensors, kWeights, model.layers);
    output::save_safetensors(path, tensors, output::describe(model), overwrite);
  });
}

Model load_model(const std::filesystem::path& path) {
  return about_file("load", path, [&] {
    SafetensorsReader file(path);
    return read_model(file);
  });
}

bool holds_pyg_weights(const std::filesystem::path& path) {
  return about_file("load", path, [&] { return is_from_pyg(SafetensorsReader(path)); });
}

std::vector<Layer> load_layers(const std::filesystem::path& path) {
  return about_file("load", path, [&] {
    SafetensorsReader file(path);
    std::vector<Layer> layers = read_layers(file, kWeights);
    check_orientation(layers);
    return layers;
  });
}

std::map<std::string, std::string> describe(const Job& job) {
  Metadata texts = output::option_texts(job.options);
  texts["data"] = output::fingerprint(job.data);
  texts["precision"] = name_of(job.precision);
  return texts;
}

void save_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint,
                     const Job& job, Overwrite overwrite) {
  about_file("save", path, [&] {
    validate(checkpoint.model);
    Metadata metadata = output::describe(checkpoint.model);
    metadata["best_epoch"] = std::to_string(checkpoint.best_epoch);
    metadata["job_data"] = output::fingerprint(job.data);
    metadata["job_options"] = output::options_to_json(job.options);
    metadata["job_precision"] = name_of(job.precision);
    for (const TuningChoice& choice : tuning_choices())
      metadata[tuning_key(choice)] = std::to_string(checkpoint.tuning.*choice.value);

    std::vector<TensorView> tensors;
    add_layers(tensors, kWeights, checkpoint.model.layers);
    for (const auto& [group, layers] : kCheckpointGroups)
      add_layers(tensors, group, checkpoint.*layers);
    std::vector<float> history;
    for (const Epoch& epoch : checkpoint.history) {
      for (const auto column : kHistoryColumns) history.push_back(epoch.*column);
    }
    tensors.push_back(
        {"history", {std::ssize(checkpoint.history), std::ssize(kHistoryColumns)}, history});
    output::save_safetensors(path, tensors, metadata, overwrite);
  });
}

Checkpoint load_checkpoint(const std::filesystem::path& path, const Job& job) {
  return about_file("resume from", path, [&] {
    SafetensorsReader file(path);
    Checkpoint checkpoint{.model = read_model(file)};
    check_same_job(file.metadata(), job);
    for (const auto& [group, layers] : kCheckpointGroups) {
      checkpoint.*layers = read_layers(file, group);
      if (!std::ranges::equal(checkpoint.*layers, checkpoint.model.layers, same_shape)) {
        throw InputError(fmt::format("its tensors {}.* are not shaped as its layers", group));
      }
    }
    checkpoint.history = read_history(file);
    checkpoint.best_epoch = read_best_epoch(file.metadata(), std::ssize(checkpoint.history));
    checkpoint.tuning = read_tuning(file.metadata());
    return checkpoint;
  });
}

}  // namespace gcn
