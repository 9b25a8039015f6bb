// Splitting delimited text into fields.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/stream/text.hpp"

namespace gcn::io {

/// Whether there is more to a line than blanks and separators.
inline bool has_cells(std::string_view line) {
  return line.find_first_not_of(" \t,;|") != std::string_view::npos;
}

/// Finds the separator from the first lines, then gives each row's fields, trimmed and unquoted.
/// Comments and empty rows are passed over.
class RecordReader {
 public:
  /// Fields are separated by runs of spaces and tabs.
  static constexpr char kBlanks = ' ';
  /// There is one field per line.
  static constexpr char kNoSeparator = '\n';

  explicit RecordReader(ByteStream& bytes);

  /// The fields stay valid until the next call.
  bool next(std::vector<std::string_view>& fields);
  /// Where the last row began.
  std::int64_t line() const { return row_line_; }
  /// Comments such as "#a,#b", which may be meant as rows.
  std::int64_t doubtful_comments() const { return doubtful_comments_; }

 private:
  bool next_line(std::string_view& line);
  void split_quoted(std::string_view line, std::vector<std::string_view>& fields);
  void check_width(std::size_t fields) const;
  void take_quoted(std::string_view& line);

  std::string name_;
  LineReader lines_;
  std::deque<std::string> read_ahead_;
  std::string replayed_;
  std::string unquoted_;
  char separator_ = kNoSeparator;
  std::int64_t line_ = 0;
  std::int64_t row_line_ = 0;
  std::int64_t doubtful_comments_ = 0;
};

}  // namespace gcn::io
