// Models and checkpoints as safetensors files. docs/files.md describes the layout.
#pragma once

#include <filesystem>
#include <vector>

#include "gcn/io/output_file.hpp"
#include "gcn/model.hpp"
#include "gcn/trainer.hpp"

#pragma GCC visibility push(default)
namespace gcn {

/// Every number comes back from `load_model` to the bit.
void save_model(const std::filesystem::path& path, const Model& model,
                Overwrite overwrite = Overwrite::kNo);
/// Also takes the latest weights of a checkpoint. Throws InputError for a damaged file.
Model load_model(const std::filesystem::path& path);

/// The tensors `layers.I.weight` and `layers.I.bias` alone, for `FitOptions::initial_layers`.
std::vector<Layer> load_layers(const std::filesystem::path& path);

/// What a checkpoint belongs to: the arguments of the run's Trainer.
struct Job {
  const Dataset& data;
  const Options& options;
  Precision precision = Precision::kFp32;
};

void save_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint,
                     const Job& job, Overwrite overwrite = Overwrite::kNo);
/// Throws InputError, naming what differs, if the checkpoint was saved for another job.
Checkpoint load_checkpoint(const std::filesystem::path& path, const Job& job);

}  // namespace gcn
#pragma GCC visibility pop
