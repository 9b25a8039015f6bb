// A Tuning as a JSON object of whole numbers.
#pragma once

#include <filesystem>

#include "gcn/io/output_file.hpp"
#include "gcn/tuning.hpp"

namespace gcn::cli {

void save_tuning(const std::filesystem::path& path, const Tuning& tuning, Overwrite overwrite);
/// A choice that the file leaves out keeps its default.
Tuning load_tuning(const std::filesystem::path& path);

}  // namespace gcn::cli
