// Files that are written whole or not at all.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

#pragma GCC visibility push(default)
namespace gcn {

/// Whether a file that is already there may be replaced. An empty one always may.
enum class Overwrite { kNo, kYes };

/// Collects bytes in a hidden file beside `path`, which takes its place on `commit`. Until then
/// `path` stays as it was, whatever happens. Every failure is an IoError.
class OutputFile {
 public:
  OutputFile(const std::filesystem::path& path, Overwrite overwrite);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  void check_destination() const;
  [[noreturn]] void fail(std::string_view cause) const;

  std::filesystem::path path_;
  std::filesystem::path destination_;  // `path_` with its links followed.
  std::filesystem::path partial_;
  Overwrite overwrite_;
  std::FILE* stream_ = nullptr;
};

void save_text(const std::filesystem::path& path, std::string_view text,
               Overwrite overwrite = Overwrite::kNo);

/// Throws now what opening `path` would throw after the long work that fills it.
void check_writable(const std::filesystem::path& path, Overwrite overwrite = Overwrite::kNo);

}  // namespace gcn
#pragma GCC visibility pop
