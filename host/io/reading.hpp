// What all readers share: the limits, the notes, and the wording of messages.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gcn/io/load.hpp"

namespace gcn::io {

/// Compressed data up to this size is read whatever its ratio.
inline constexpr std::int64_t kFreeExpansionBytes = std::int64_t{256} << 20;
inline constexpr std::int64_t kMaxFolderFiles = 100'000;
inline constexpr std::int64_t kMaxLineBytes = std::int64_t{64} << 20;
inline constexpr std::size_t kMaxColumns = 1 << 20;
inline constexpr std::int64_t kMaxFeatures = 50'000'000;
inline constexpr int kMaxNesting = 64;

[[noreturn]] void throw_input_error(fmt::string_view format, fmt::format_args arguments);

/// Throws InputError.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... arguments) {
  throw_input_error(format, fmt::make_format_args(arguments...));
}

/// One call to load data.
struct Reading {
  const LoadOptions& options;
  std::vector<std::string> notes;
  bool label_column_used = false;

  template <class... Args>
  void note(fmt::format_string<Args...> format, Args&&... arguments) {
    add_note(format, fmt::make_format_args(arguments...));
  }
  void add_note(fmt::string_view format, fmt::format_args arguments);
};

/// Refuses a count that a file only declares, where the file holds too little to justify the
/// memory. `what` is a plural noun.
void check_declared(double count, std::int64_t entries, std::string_view what,
                    std::string_view where);

/// Likewise for a dense matrix that is to be filled from `entries` values.
void check_dense_size(std::int64_t rows, std::int64_t columns, std::int64_t entries,
                      std::string_view where);

/// Notes the first two names that differ only in letter case, spaces or a full stop at the end.
void note_lookalikes(std::span<const std::string> names, std::string_view what,
                     std::string_view where, Reading& reading);

/// Text from a file, made safe for a message: in quotes, cut short, and printable.
std::string excerpt(std::string_view text);
/// The first few, as excerpts.
std::string listed(std::span<const std::string> texts);
/// "1 edge", "2 edges".
std::string counted(std::int64_t count, std::string_view noun);

std::string lower_case(std::string_view text);
bool is_utf8(std::string_view text);
/// Empty for a number that is no character.
std::string to_utf8(char32_t character);

}  // namespace gcn::io
