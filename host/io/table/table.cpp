#include "host/io/table/table.hpp"

#include <algorithm>
#include <cmath>

namespace gcn::io {
namespace {

constexpr std::size_t kSampleRows = 200;
constexpr std::size_t kFewestSampleRows = 16;
constexpr std::size_t kSampleCells = 30'000;
constexpr std::ptrdiff_t kMostDoubtfulRows = 3;

std::vector<std::string> split_list(std::string_view list) {
  std::vector<std::string> items;
  for (const std::string_view item : split_at(list, ",")) items.emplace_back(item);
  return items;
}

/// "1,234" and "1.234" may be thousands, where the other mark is the decimal one.
bool may_be_thousands(std::string_view cell, std::size_t mark) {
  const std::size_t first = cell.find_first_not_of("+-");
  return cell.size() == mark + 4 && mark > first && mark - first <= 3 && cell[first] != '0' &&
         std::ranges::all_of(cell.substr(mark + 1), is_digit);
}

}  // namespace

Table::Table(ByteStream& bytes, Reading& reading, std::initializer_list<std::string_view> hints,
             TableForm form)
    : name_(bytes.name()), reading_(reading), records_(bytes) {
  std::vector<std::string> names;
  for (const std::string_view list : hints) {
    std::ranges::move(split_list(list), std::back_inserter(names));
  }
  read_sample();
  take_preamble(names, form);
  find_columns(form);
  for (const Row& row : sample_) {
    for (const std::string& cell : row.cells) {
      const std::size_t mark = cell.find_first_of(".,");
      if (decimal_mark_ == 0 && mark != std::string::npos && !may_be_thousands(cell, mark) &&
          parse_cell(cell) && &cell != row.cells.data()) {
        decimal_mark_ = cell[mark];
      }
    }
  }
}

void Table::read_sample() {
  std::size_t cells = 0;
  while (sample_.size() < (cells < kSampleCells ? kSampleRows : kFewestSampleRows)) {
    all_sampled_ = !records_.next(fields_);
    if (all_sampled_) return;
    sample_.push_back({records_.line(), {fields_.begin(), fields_.end()}});
    cells += fields_.size();
  }
}

void Table::take_preamble(std::span<const std::string> hints, TableForm form) {
  const Preamble preamble = find_preamble(sample_, hints, form);
  width_ = preamble.width;
  if (preamble.titles > 0) {
    reading_.note("{}: skipped {} above the table", file_and_line(name_, sample_[0].line),
                  counted(preamble.titles, "title line"));
  }
  if (preamble.has_header) {
    const Row& row = sample_[preamble.titles];
    header_ = row.cells;
    if (!preamble.header_is_certain) {
      reading_.note("{}: read as a header: {}", file_and_line(name_, row.line), listed(header_));
    }
    if (header_.size() < width_) header_.insert(header_.begin(), "");
    header_.resize(width_);
  }
  sample_.erase(sample_.begin(), sample_.begin() + preamble.titles + preamble.has_header);
  std::erase_if(sample_, [&](const Row& row) { return row.cells == header_; });
}

void Table::find_columns(TableForm form) {
  for (std::size_t column = 0; column < width_; ++column) {
    const bool used = !heading(column).empty() || std::ranges::any_of(sample_, [&](const Row& row) {
      return column < row.cells.size() && !row.cells[column].empty();
    });
    // A last column of labels may be empty for longer than the sample.
    const bool labels_to_come = !has_header() && (form == TableForm::kGappy ||
                                                  (column + 1 == width_ && columns_.size() < 2));
    (used || labels_to_come ? columns_ : empty_columns_).push_back(column);
  }
}

std::string_view Table::heading(std::size_t column) const {
  return has_header() ? std::string_view(header_[column]) : std::string_view();
}

std::string Table::describe(std::size_t column) const { return describe_all({&column, 1}); }

std::string Table::describe_all(std::span<const std::size_t> columns) const {
  std::vector<std::string> names;
  for (const std::size_t column : columns) {
    names.push_back(heading(column).empty() ? std::to_string(column + 1) : header_[column]);
  }
  return (columns.size() == 1 ? "column " : "columns ") + listed(names);
}

bool Table::has_row_names() const {
  if (!has_header() || columns_.empty()) return false;
  return heading(columns_[0]).empty() || heading(columns_[0]) == "Unnamed: 0";
}

std::int64_t Table::doubtful_rows() const {
  if (has_header()) return 0;
  const auto has_number = [](const Row& row) {
    return std::ranges::any_of(row.cells, [](const auto& cell) { return !!parse_cell(cell); });
  };
  return std::min(kMostDoubtfulRows, std::ranges::find_if(sample_, has_number) - sample_.begin());
}

std::optional<std::size_t> Table::find(std::string_view wanted) const {
  const auto exact = std::ranges::find(header_, wanted);
  if (exact != header_.end()) return exact - header_.begin();
  for (const std::size_t column : columns_) {
    if (has_header() && lower_case(header_[column]) == lower_case(wanted)) return column;
  }
  const std::int64_t position = parse_integer(wanted).value_or(0);
  if (position == -1 && !columns_.empty()) return columns_.back();
  if (position >= 1 && position <= static_cast<std::int64_t>(width_)) return position - 1;
  return std::nullopt;
}

std::optional<std::size_t> Table::find(ColumnRole role) const {
  for (std::size_t column = 0; column < header_.size(); ++column) {
    if (names_role(header_[column], role)) return column;
  }
  return std::nullopt;
}

std::size_t Table::require_one(std::string_view wanted, std::string_view option) const {
  if (const auto column = find(wanted)) return *column;
  fail("{} has no column {} ({}); it has {}", name_, excerpt(wanted), option,
       describe_all(columns_));
}

std::vector<std::size_t> Table::require(std::string_view list, std::string_view option) const {
  if (const auto whole = find(list)) return {*whole};
  std::vector<std::size_t> found;
  for (const std::string& wanted : split_list(list)) found.push_back(require_one(wanted, option));
  return found;
}

bool Table::next_record() {
  if (replayed_ < sample_.size()) {
    const Row& row = sample_[replayed_++];
    fields_.assign(row.cells.begin(), row.cells.end());
    line_ = row.line;
    return true;
  }
  while (records_.next(fields_)) {
    line_ = records_.line();
    // Files that were joined repeat their header.
    if (!std::ranges::equal(fields_, header_)) return true;
  }
  return false;
}

bool Table::next() {
  if (next_record()) {
    if (fields_.size() > width_ || !empty_columns_.empty()) refuse_stray_cells();
    return true;
  }
  if (records_.doubtful_comments() > 0) {
    reading_.note("{}: skipped {} starting with # or %; put quotes round ids that start so", name_,
                  counted(records_.doubtful_comments(), "line"));
  }
  return false;
}

void Table::refuse_stray_cells() const {
  const auto refuse_content = [&](std::size_t column) {
    if (fields_[column].empty()) return;
    fail(
        "{}: {} is in column {}, where the first rows have nothing. Text that holds the "
        "separator needs quotes",
        where(), excerpt(fields_[column]), column + 1);
  };
  for (std::size_t column = width_; column < fields_.size(); ++column) refuse_content(column);
  std::for_each(empty_columns_.begin(), std::ranges::lower_bound(empty_columns_, fields_.size()),
                refuse_content);
}

std::optional<double> Table::try_number(std::size_t column) {
  const std::string_view cell = (*this)[column];
  const auto number = parse_cell(cell);
  const auto mark = std::ranges::find_if(cell, [](char c) { return c == '.' || c == ','; });
  if (!number || mark == cell.end() || *mark == decimal_mark_) return number;
  const bool is_clear = !may_be_thousands(cell, mark - cell.begin());
  if (decimal_mark_ == 0 && (is_clear || *mark == '.')) {
    if (is_clear) decimal_mark_ = *mark;
    return number;
  }
  fail(
      "{}, {}: it is unclear whether the '{}' in {} marks decimals or thousands; write numbers "
      "with one kind of decimal mark and no thousands separator",
      where(), describe(column), *mark, excerpt(cell));
}

float Table::parse_float(std::size_t column) {
  const auto number = try_number(column);
  if (number && std::isfinite(static_cast<float>(*number))) return static_cast<float>(*number);
  if (is_missing((*this)[column])) {
    fail("{}, {}: the value is missing ({})", where(), describe(column), excerpt((*this)[column]));
  }
  fail("{}, {}: {} is not a {}number", where(), describe(column), excerpt((*this)[column]),
       number ? "32-bit " : "");
}

}  // namespace gcn::io
