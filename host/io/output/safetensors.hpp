// The safetensors container: an 8-byte length, a JSON header of that length, then the tensors.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "gcn/io/output_file.hpp"

namespace gcn::output {

using Metadata = std::map<std::string, std::string>;

struct TensorView {
  std::string name;
  std::vector<std::int64_t> shape;
  std::span<const float> values;
};

struct Tensor {
  std::vector<std::int64_t> shape;
  std::vector<float> values;
};

void save_safetensors(const std::filesystem::path& path, std::span<const TensorView> tensors,
                      const Metadata& metadata, Overwrite overwrite);

/// Checks every declared size against the file's before it allocates for it. Its InputErrors
/// leave naming the file to the caller.
class SafetensorsReader {
 public:
  explicit SafetensorsReader(const std::filesystem::path& path);

  const Metadata& metadata() const { return metadata_; }
  bool has(const std::string& name) const { return entries_.contains(name); }
  std::vector<std::string> names() const;
  /// The tensor must be float32, with `rank` dimensions, none of them 0.
  Tensor read(const std::string& name, std::size_t rank);

 private:
  struct Entry {
    std::string type;
    std::vector<std::uint64_t> shape;
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
  };

  void parse_header(const std::string& header);
  void check_layout(std::uint64_t data_bytes) const;
  void read_bytes(std::uint64_t position, void* into, std::uint64_t size);

  std::filesystem::path path_;
  std::ifstream stream_;
  std::uint64_t data_start_ = 0;
  Metadata metadata_;
  std::map<std::string, Entry> entries_;
};

}  // namespace gcn::output
