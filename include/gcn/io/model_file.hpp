// Models and checkpoints as safetensors files. docs/files.md describes the layout.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "gcn/io/output_file.hpp"
#include "gcn/model.hpp"
#include "gcn/trainer.hpp"

#pragma GCC visibility push(default)
namespace gcn {

/// Every number comes back from `load_model` to the bit.
void save_model(const std::filesystem::path& path, const Model& model,
                Overwrite overwrite = Overwrite::kNo);
/// Also takes the latest weights of a checkpoint, and the `state_dict` of a stack of PyG's GCNConv
/// layers. Throws InputError for a damaged file.
///
/// A `state_dict` holds only weights. The model then has ReLU between layers, no feature scaling,
/// edges directed as listed, and classes as its target (a value if there is one output). Set its
/// `options` and `target` wherever training differed.
Model load_model(const std::filesystem::path& path);
/// Whether `load_model` takes the file for a `state_dict`.
bool holds_pyg_weights(const std::filesystem::path& path);

/// The layers' tensors alone, for `FitOptions::initial_layers`.
std::vector<Layer> load_layers(const std::filesystem::path& path);

/// What a checkpoint belongs to: the arguments of the run's Trainer.
struct Job {
  const Dataset& data;
  const Options& options;
  Precision precision = Precision::kFp32;
};

/// Each option's name and value, the precision, and a digest of the data: equal for equal jobs.
std::map<std::string, std::string> describe(const Job& job);

void save_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint,
                     const Job& job, Overwrite overwrite = Overwrite::kNo);
/// Throws InputError, naming what differs, if the checkpoint was saved for another job.
Checkpoint load_checkpoint(const std::filesystem::path& path, const Job& job);

}  // namespace gcn
#pragma GCC visibility pop
