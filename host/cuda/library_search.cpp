#include "host/cuda/library_search.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <glob.h>

#include <cstdlib>
#include <sstream>

#include "gcn/error.hpp"

namespace gcn::cuda {
namespace {

using std::filesystem::path;

path own_folder() {
  Dl_info own{};
  if (dladdr(reinterpret_cast<void*>(&own_folder), &own) == 0) return {};
  return path(own.dli_fname).parent_path();
}

/// The folders in a variable such as PATH.
std::vector<path> folders_in(const char* variable) {
  const char* value = secure_getenv(variable);
  std::istringstream list(value == nullptr ? "" : value);
  std::vector<path> folders;
  for (std::string folder; std::getline(list, folder, ':');) folders.emplace_back(folder);
  return folders;
}

/// A relative pattern is left out, since it would load code from wherever the program is run.
void add_matches(const path& pattern, std::vector<path>& found) {
  if (pattern.is_relative()) return;
  glob_t matches{};
  if (glob(pattern.c_str(), 0, nullptr, &matches) == 0) {
    found.insert(found.end(), matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  }
  globfree(&matches);
}

}  // namespace

std::vector<path> installed_copies(const std::string& file) {
  std::vector<path> prefixes;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"}) {
    for (const path& folder : folders_in(variable)) prefixes.push_back(folder);
  }
  // A toolkit or a Python environment that is in use has its bin folder on the PATH.
  for (const path& bin : folders_in("PATH")) prefixes.push_back(bin / "..");
  prefixes.emplace_back("/usr/local/cuda*");

  std::vector<path> found;
  for (const path& prefix : prefixes) {
    for (const char* folder : {"lib64", "lib"}) add_matches(prefix / folder / file, found);
  }
  const path in_package = path("nvidia/*/lib") / file;
  // In a wheel, this library is in site-packages/gcn_cuda/lib.
  add_matches(own_folder() / "../.." / in_package, found);
  for (const path& prefix : prefixes) {
    add_matches(prefix / "lib/python3*/*-packages" / in_package, found);
  }
  return found;
}

void* open_nvidia_library(const std::string& file) {
  if (void* loaded = dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD)) return loaded;
  std::vector<path> candidates;
  add_matches(own_folder() / file, candidates);
  candidates.emplace_back(file);
  for (const path& copy : installed_copies(file)) candidates.push_back(copy);

  std::string cause;
  for (const path& candidate : candidates) {
    if (void* library = dlopen(candidate.c_str(), RTLD_LAZY)) return library;
    cause = dlerror();
  }
  throw DeviceError(fmt::format(
      "cannot load {} ({}). Set CUDA_HOME to a CUDA toolkit, or install NVIDIA's pip package", file,
      cause));
}

}  // namespace gcn::cuda
