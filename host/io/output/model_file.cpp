#include "gcn/io/model_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "gcn/error.hpp"
#include "gcn/io/names.hpp"
#include "host/io/output/fingerprint.hpp"
#include "host/io/output/model_metadata.hpp"
#include "host/io/output/safetensors.hpp"

namespace gcn {
namespace {

using output::Metadata;
using output::metadata_entry;
using output::SafetensorsReader;
using output::Tensor;
using output::TensorView;

constexpr std::string_view kWeights = "layers.";
constexpr std::array<Named<std::vector<Layer> Checkpoint::*>, 3> kCheckpointGroups = {
    {{"first_moments.", &Checkpoint::first_moments},
     {"second_moments.", &Checkpoint::second_moments},
     {"best_layers.", &Checkpoint::best_layers}}};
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

std::string tensor_name(std::string_view group, std::size_t layer, std::string_view part) {
  return fmt::format("{}{}.{}", group, layer, part);
}

bool all_finite(const std::vector<float>& values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

// A layer's weights stack `terms` matrices.
void check_layers(const std::vector<Layer>& layers, std::int64_t terms) {
  if (layers.empty()) throw InputError("it has no tensor layers.0.weight");
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const Matrix& weight = layers[index].weight;
    const std::vector<float>& bias = layers[index].bias;
    if (weight.values.empty() || std::ssize(weight.values) != weight.rows * weight.columns ||
        (!bias.empty() && std::ssize(bias) != weight.columns) || weight.rows % terms != 0 ||
        (index > 0 && weight.rows != terms * layers[index - 1].weight.columns)) {
      throw InputError(fmt::format(
          "layer {} ({} x {}, bias {}) does not fit together with the rest; weights are [in, out]",
          index, weight.rows, weight.columns, bias.size()));
    }
    if (!all_finite(weight.values) || !all_finite(bias)) {
      throw InputError(fmt::format("layer {} has a weight that is not finite", index));
    }
  }
}

void check_count(std::string_view what, std::size_t count, std::int64_t expected) {
  if (count != 0 && std::cmp_not_equal(count, expected)) {
    throw InputError(fmt::format("it has {} {} instead of {}", count, what, expected));
  }
}

void check_scaling(const ColumnScaling& scaling, std::int64_t columns) {
  for (const auto* values : {&scaling.center, &scaling.spread}) {
    check_count("scaling factors", values->size(), columns);
    if (!all_finite(*values)) throw InputError("its scaling is not finite");
  }
}

// Both directions check, so that no file is written that could not be read.
void check_model(const Model& model) {
  const ModelOptions& options = model.options.model;
  if (options.degree < 1 || options.degree > kMaxDegree)
    throw InputError("its degree is out of range");
  check_layers(model.layers, options.terms());
  std::vector<std::int64_t> hidden;
  for (const Layer& layer : model.layers) {
    if (layer.bias.empty() == model.options.model.bias) {
      throw InputError("its biases are not those that its options describe");
    }
    hidden.push_back(layer.weight.columns);
  }
  const std::int64_t inputs = model.layers.front().weight.rows / options.terms();
  const std::int64_t outputs = hidden.back();
  hidden.pop_back();
  if (hidden != model.options.model.hidden) {
    throw InputError("its layers are not as wide as its options say");
  }
  check_count("input names", model.input_names.size(), inputs);
  check_count("output names", model.output_names.size(), outputs);
  check_scaling(model.feature_scaling, inputs);
  check_scaling(model.target_scaling, outputs);
}

void add_layers(std::vector<TensorView>& tensors, std::string_view group,
                const std::vector<Layer>& layers) {
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const Matrix& weight = layers[index].weight;
    const std::vector<float>& bias = layers[index].bias;
    tensors.push_back(
        {tensor_name(group, index, "weight"), {weight.rows, weight.columns}, weight.values});
    if (!bias.empty())
      tensors.push_back({tensor_name(group, index, "bias"), {std::ssize(bias)}, bias});
  }
}

std::vector<Layer> read_layers(SafetensorsReader& file, std::string_view group) {
  std::vector<Layer> layers;
  // Counting the tensors makes a gap in the numbering an error instead of a shorter model.
  for (std::int64_t unread = file.count(group); unread > 0; --unread) {
    const std::string bias_name = tensor_name(group, layers.size(), "bias");
    Tensor weight = file.read(tensor_name(group, layers.size(), "weight"), 2);
    layers.push_back({{weight.shape[0], weight.shape[1], std::move(weight.values)}});
    if (file.has(bias_name)) {
      layers.back().bias = file.read(bias_name, 1).values;
      --unread;
    }
  }
  return layers;
}

Model read_model(SafetensorsReader& file) {
  Model model = output::model_described_by(file.metadata());
  model.layers = read_layers(file, kWeights);
  check_model(model);
  return model;
}

void check_same_job(const Metadata& metadata, const Job& job) {
  if (!metadata.contains("job_data")) throw InputError("it is a model, not a checkpoint");
  if (metadata.at("job_data") != output::fingerprint(job.data)) {
    throw InputError("it was saved for other data or another split");
  }
  const Options saved = output::options_from_json(metadata_entry(metadata, "job_options"));
  if (saved != job.options) {
    throw InputError("it was saved with other options: " +
                     output::describe_difference(saved, job.options));
  }
  const std::string& precision = metadata_entry(metadata, "job_precision");
  if (precision != name_of(job.precision)) {
    throw InputError(
        fmt::format("it was saved with other options: precision was {:.8} and is now {}", precision,
                    name_of(job.precision)));
  }
}

std::vector<Epoch> read_history(SafetensorsReader& file) {
  const Tensor table = file.read("history", 2);
  check_count("history columns", table.shape[1], kHistoryColumns.size());
  std::vector<Epoch> history(table.shape[0]);
  auto next = table.values.begin();
  for (Epoch& epoch : history) {
    for (const auto column : kHistoryColumns) epoch.*column = *next++;
  }
  return history;
}

int read_best_epoch(const Metadata& metadata, std::int64_t epochs) {
  const std::string& text = metadata_entry(metadata, "best_epoch");
  int epoch = -1;
  std::from_chars(text.data(), text.data() + text.size(), epoch);
  if (epoch < 0 || epoch >= epochs) throw InputError("its best epoch is not in its history");
  return epoch;
}

bool same_shape(const Layer& one, const Layer& other) {
  return one.weight.rows == other.weight.rows && one.weight.columns == other.weight.columns &&
         one.bias.size() == other.bias.size();
}

}  // namespace

void save_model(const std::filesystem::path& path, const Model& model, Overwrite overwrite) {
  about_file("save", path, [&] {
    check_model(model);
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

std::vector<Layer> load_layers(const std::filesystem::path& path) {
  return about_file("load", path, [&] {
    SafetensorsReader file(path);
    std::vector<Layer> layers = read_layers(file, kWeights);
    // With no options to say so, the second layer shows how many terms there are.
    const bool shows = layers.size() > 1 && layers[0].weight.columns > 0;
    check_layers(
        layers,
        shows ? std::max<std::int64_t>(1, layers[1].weight.rows / layers[0].weight.columns) : 1);
    return layers;
  });
}

void save_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint,
                     const Job& job, Overwrite overwrite) {
  about_file("save", path, [&] {
    check_model(checkpoint.model);
    Metadata metadata = output::describe(checkpoint.model);
    metadata["best_epoch"] = std::to_string(checkpoint.best_epoch);
    metadata["job_data"] = output::fingerprint(job.data);
    metadata["job_options"] = output::options_to_json(job.options);
    metadata["job_precision"] = name_of(job.precision);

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
        throw InputError(fmt::format("its tensors {}* are not shaped as its layers", group));
      }
    }
    checkpoint.history = read_history(file);
    checkpoint.best_epoch = read_best_epoch(file.metadata(), std::ssize(checkpoint.history));
    return checkpoint;
  });
}

}  // namespace gcn
