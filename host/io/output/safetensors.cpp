#include "host/io/output/safetensors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <nlohmann/json.hpp>

#include "gcn/error.hpp"
#include "host/io/output/bytes.hpp"

namespace gcn::output {
namespace {

using nlohmann::json;

constexpr std::uint64_t kLengthBytes = 8;
// Room for the node ids of a featureless model with tens of millions of nodes.
constexpr std::uint64_t kMaxHeaderBytes = std::uint64_t{1} << 30;
constexpr const char* kMetadataKey = "__metadata__";

std::vector<std::uint64_t> sizes_in(const json& list) {
  std::vector<std::uint64_t> sizes;
  for (const json& item : list.get_ref<const json::array_t&>()) {
    if (!item.is_number_unsigned()) throw InputError("a tensor's size is not a whole number");
    sizes.push_back(item.get<std::uint64_t>());
  }
  return sizes;
}

}  // namespace

void save_safetensors(const std::filesystem::path& path, std::span<const TensorView> tensors,
                      const Metadata& metadata, Overwrite overwrite) {
  json table;
  table[kMetadataKey] = metadata;
  std::uint64_t end = 0;
  for (const TensorView& tensor : tensors) {
    json& entry = table[tensor.name];
    entry["dtype"] = "F32";
    entry["shape"] = tensor.shape;
    entry["data_offsets"] = std::vector{end, end + tensor.values.size_bytes()};
    end += tensor.values.size_bytes();
  }
  std::string header = table.dump();
  header.append(-header.size() % kLengthBytes, ' ');  // Aligns the tensors for readers that map.
  if (header.size() > kMaxHeaderBytes) {
    throw InputError(fmt::format("the names take {} bytes, and the limit is {}", header.size(),
                                 kMaxHeaderBytes));
  }

  OutputFile file(path, overwrite);
  file.write(bytes_of(std::array<std::uint64_t, 1>{header.size()}));
  file.write(header);
  for (const TensorView& tensor : tensors) file.write(bytes_of(tensor.values));
  file.commit();
}

SafetensorsReader::SafetensorsReader(const std::filesystem::path& path) : path_(path) {
  std::error_code error;
  const std::uint64_t file_bytes = std::filesystem::file_size(path, error);
  if (!error) stream_.open(path, std::ios::binary);
  if (!stream_.is_open()) {
    throw IoError(fmt::format("cannot read {}: {}", path.string(),
                              error ? error.message() : std::generic_category().message(errno)));
  }
  if (file_bytes < kLengthBytes) throw InputError("it is too short to be a safetensors file");

  std::uint64_t header_bytes = 0;
  read_bytes(0, &header_bytes, kLengthBytes);
  if (header_bytes > std::min(kMaxHeaderBytes, file_bytes - kLengthBytes)) {
    throw InputError(fmt::format(
        "it is cut short or not a safetensors file: it has {} bytes and declares a header of {}",
        file_bytes, header_bytes));
  }
  std::string header(header_bytes, '\0');
  read_bytes(kLengthBytes, header.data(), header_bytes);
  parse_header(header);
  data_start_ = kLengthBytes + header_bytes;
  check_layout(file_bytes - data_start_);
}

void SafetensorsReader::parse_header(const std::string& header) {
  try {
    const json table = json::parse(header);
    for (const auto& [name, entry] : table.get_ref<const json::object_t&>()) {
      if (name == kMetadataKey) {
        if (!entry.is_null()) entry.get_to(metadata_);
        continue;
      }
      const std::vector<std::uint64_t> range = sizes_in(entry.at("data_offsets"));
      if (range.size() != 2 || range[0] > range[1]) {
        throw InputError(fmt::format("tensor {:.80} has no valid byte range", name));
      }
      entries_[name] = {entry.at("dtype").get<std::string>(), sizes_in(entry.at("shape")), range[0],
                        range[1]};
    }
  } catch (const json::exception& error) {
    throw InputError(fmt::format("its safetensors header is damaged: {:.200}", error.what()));
  }
}

// With no overlap, all the tensors together need no more memory than the file has bytes.
void SafetensorsReader::check_layout(std::uint64_t data_bytes) const {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges;
  ranges.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) ranges.emplace_back(entry.begin, entry.end);
  std::ranges::sort(ranges);
  std::uint64_t covered = 0;
  for (const auto& [begin, end] : ranges) {
    if (begin != covered) throw InputError("its tensors overlap or leave a gap");
    covered = end;
  }
  if (covered != data_bytes) {
    throw InputError(fmt::format("it is {}: it declares {} bytes of tensors and holds {}",
                                 covered > data_bytes ? "cut short" : "too long", covered,
                                 data_bytes));
  }
}

std::vector<std::string> SafetensorsReader::names() const {
  std::vector<std::string> all;
  all.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) all.push_back(name);
  return all;
}

Tensor SafetensorsReader::read(const std::string& name, std::size_t rank) {
  if (!has(name)) throw InputError(fmt::format("it has no tensor {}", name));
  const Entry& entry = entries_.at(name);
  if (entry.type != "F32") {
    throw InputError(fmt::format("tensor {} is {:.16}; save it as float32", name, entry.type));
  }
  if (entry.shape.size() != rank) {
    throw InputError(
        fmt::format("tensor {} has {} dimensions instead of {}", name, entry.shape.size(), rank));
  }
  const std::uint64_t bytes = entry.end - entry.begin;
  std::uint64_t left = bytes;  // Dividing cannot overflow, as multiplying could.
  for (const std::uint64_t size : entry.shape)
    left = size != 0 && left % size == 0 ? left / size : 0;
  if (left != sizeof(float)) {
    throw InputError(fmt::format("the shape of tensor {} does not fit its {} bytes", name, bytes));
  }
  Tensor tensor{{entry.shape.begin(), entry.shape.end()},
                std::vector<float>(bytes / sizeof(float))};
  read_bytes(data_start_ + entry.begin, tensor.values.data(), bytes);
  return tensor;
}

void SafetensorsReader::read_bytes(std::uint64_t position, void* into, std::uint64_t size) {
  stream_.seekg(static_cast<std::streamoff>(position));
  if (!stream_.read(static_cast<char*>(into), static_cast<std::streamsize>(size))) {
    throw IoError(fmt::format("cannot read {} at byte {}", path_.string(), position));
  }
}

}  // namespace gcn::output
