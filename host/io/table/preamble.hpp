// Telling titles and a header from the first rows of data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace gcn::io {

struct Row {
  std::int64_t line = 0;
  std::vector<std::string> cells;
};

/// What the rows hold in one column, missing cells apart.
struct ColumnProfile {
  std::size_t present = 0;
  std::size_t numbers = 0;
  std::size_t whole_numbers = 0;
  std::size_t distinct = 0;

  bool is_numeric() const { return present > 0 && numbers == present; }
};

ColumnProfile profile_column(std::span<const Row> rows, std::size_t column);

/// Whether the cells are 0, 1, 2, ... or 1, 2, 3, ...
bool counts_up(std::span<const std::string> cells);

struct Preamble {
  std::size_t width = 0;   ///< The number of cells that most rows have.
  std::size_t titles = 0;  ///< Rows that come before the header or the data.
  bool has_header = false;
  bool header_is_certain = false;  ///< It has known column names.
};

/// What is known of a table before it is read.
enum class TableForm {
  kAny,
  kHeaded,  ///< It has a header, which may be all numbers.
  kGappy,   ///< Any cell may be empty, so gaps show neither a header nor an unused column.
};

/// `hints` are column names that the user gave.
Preamble find_preamble(std::span<const Row> rows, std::span<const std::string> hints,
                       TableForm form);

}  // namespace gcn::io
