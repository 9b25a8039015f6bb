// A table as people save it: any separator, with or without titles and a header.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/reading.hpp"
#include "host/io/table/preamble.hpp"
#include "host/io/table/records.hpp"
#include "host/io/table/words.hpp"

namespace gcn::io {

class Table {
 public:
  /// `hints` are lists of columns that the user gave.
  Table(ByteStream& bytes, Reading& reading, std::initializer_list<std::string_view> hints = {},
        TableForm form = TableForm::kAny);

  const std::string& name() const { return name_; }
  /// The columns that hold anything.
  const std::vector<std::size_t>& columns() const { return columns_; }
  bool has_header() const { return !header_.empty(); }
  /// Empty if there is no header.
  std::string_view heading(std::size_t column) const;
  /// For messages: "column 'age'" or "column 3".
  std::string describe(std::size_t column) const;
  std::string describe_all(std::span<const std::size_t> columns) const;
  /// Whether the first column is the unnamed index that pandas and R write.
  bool has_row_names() const;
  /// `columns()` without that one.
  std::span<const std::size_t> named_columns() const {
    return std::span(columns_).subspan(has_row_names() && columns_.size() > 1 ? 1 : 0);
  }
  /// How many rows at the top were read as data, though they are all text and may be a header.
  std::int64_t doubtful_rows() const;

  /// By name, or by position from 1; -1 is the last.
  std::optional<std::size_t> find(std::string_view wanted) const;
  std::optional<std::size_t> find(ColumnRole role) const;
  /// `option` is named in the message if it is not there.
  std::size_t require_one(std::string_view wanted, std::string_view option) const;
  /// From a list with commas.
  std::vector<std::size_t> require(std::string_view list, std::string_view option) const;

  /// The first rows of data, which `next` gives too.
  std::span<const Row> sample() const { return sample_; }
  bool is_all_sampled() const { return all_sampled_; }
  ColumnProfile profile(std::size_t column) const { return profile_column(sample_, column); }

  bool next();
  /// Empty past the end of a short row.
  std::string_view operator[](std::size_t column) const {
    return column < fields_.size() ? fields_[column] : std::string_view();
  }
  std::int64_t line() const { return line_; }
  std::string where() const { return file_and_line(name_, line_); }

  /// Empty if the cell is no number. Refuses one that could be read in two ways.
  std::optional<double> try_number(std::size_t column);
  float number(std::size_t column) {
    const std::string_view cell = (*this)[column];
    if (cell.size() == 1 && is_digit(cell[0])) return static_cast<float>(cell[0] - '0');
    return parse_float(column);
  }

 private:
  void read_sample();
  void take_preamble(std::span<const std::string> hints, TableForm form);
  void find_columns(TableForm form);
  bool next_record();
  void refuse_stray_cells() const;
  float parse_float(std::size_t column);

  std::string name_;
  Reading& reading_;
  RecordReader records_;
  std::vector<Row> sample_;
  bool all_sampled_ = false;
  std::size_t replayed_ = 0;
  std::vector<std::string> header_;
  std::size_t width_ = 0;
  std::vector<std::size_t> columns_;
  std::vector<std::size_t> empty_columns_;
  char decimal_mark_ = 0;  // 0 until a cell shows it.
  std::vector<std::string_view> fields_;
  std::int64_t line_ = 0;
};

}  // namespace gcn::io
