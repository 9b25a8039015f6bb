// Finding NVIDIA's shared libraries on the machine that runs the program, wherever it was built.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gcn::cuda {

/// The copies of `file` in CUDA toolkits, and then in NVIDIA's pip packages.
std::vector<std::filesystem::path> installed_copies(const std::string& file);

/// Opens the first copy that loads: one that the process already has, one beside this library, one
/// on the loader's search path, or an installed one. It stays loaded. Throws DeviceError.
void* open_nvidia_library(const std::string& file);

}  // namespace gcn::cuda
