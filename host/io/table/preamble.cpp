#include "host/io/table/preamble.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "host/io/reading.hpp"
#include "host/io/stream/text.hpp"
#include "host/io/table/words.hpp"

namespace gcn::io {
namespace {

constexpr std::size_t kMaxPreambleRows = 12;
/// Wide tables are judged by so many columns.
constexpr std::size_t kColumnsToJudge = 32;

bool is_text(const std::string& cell) { return !is_missing(cell) && !parse_cell(cell); }

std::size_t filled(const Row& row) {
  return row.cells.size() - std::ranges::count_if(row.cells, &std::string::empty);
}

std::size_t common_width(std::span<const Row> rows) {
  std::map<std::size_t, std::size_t> rows_with;
  for (const Row& row : rows) ++rows_with[row.cells.size()];
  // Rows of an id alone are normal where labels are missing.
  if (rows_with.size() > 1) rows_with.erase(1);
  std::size_t width = 0;
  std::size_t most = 0;
  for (const auto& [cells, count] : rows_with) {
    if (count > most) width = cells;
    most = std::max(most, count);
  }
  return width;
}

class Judge {
 public:
  Judge(std::span<const Row> rows, std::span<const std::string> hints)
      : rows_(rows), hints_(hints) {
    body_ = rows.subspan(std::min(kMaxPreambleRows, rows.size() / 2));
    width_ = std::max(common_width(body_), std::size_t{1});
    if (width_ == 1) width_ = common_width(rows.subspan(rows.size() > 1 ? 1 : 0));
    for (std::size_t column = 0; column < std::min(width_, kColumnsToJudge); ++column) {
      columns_.push_back(profile_column(body_, column));
    }
    const auto first = std::ranges::find_if(columns_, &ColumnProfile::present);
    first_ = first == columns_.end() ? 0 : first - columns_.begin();
  }

  std::size_t width() const { return width_; }
  bool ids_are_numbers() const { return columns_[first_].is_numeric(); }

  std::size_t known_names(const Row& row) const {
    return std::ranges::count_if(row.cells, [&](const std::string& cell) {
      const auto is_hint = [&](const std::string& hint) {
        return !parse_integer(hint) && lower_case(hint) == lower_case(cell);
      };
      return is_header_word(cell) || std::ranges::any_of(hints_, is_hint);
    });
  }

  /// Text in a row of another shape than the table's.
  bool may_be_title(const Row& row) const {
    const auto first = std::ranges::find_if_not(row.cells, &std::string::empty);
    if (first == row.cells.end() || !is_text(*first)) return false;
    return row.cells.size() != width_ || (width_ > 1 && filled(row) < width_) ||
           first->find(' ') != std::string::npos || first->ends_with(':');
  }

  /// Whether such a row may be skipped even with no header below it.
  bool cannot_be_data(const Row& row) const {
    const bool alone = filled(row) == 1 && width_ > 1;
    if (ids_are_numbers()) return alone || row.cells.size() != width_;
    return alone &&
           std::ranges::none_of(body_, [](const Row& other) { return filled(other) == 1; });
  }

  bool is_header(std::size_t index) const {
    const Row& row = rows_[index];
    const auto& cells = row.cells;
    // R leaves out the name of the column of row names.
    if (cells.size() + 1 == width_) return cells.size() > 1 && known_names(row) == cells.size();
    if (cells.size() < width_ || filled(row) > width_ || repeats_below(index)) return false;
    const auto rest = std::span(cells).subspan(first_ + 1, width_ - first_ - 1);
    if (width_ == 1) return is_text(cells[0]) && (known_names(row) > 0 || ids_are_numbers());
    if (cells[first_].empty()) {  // As pandas writes its index.
      return !rest.empty() && (counts_up(rest) || std::ranges::all_of(rest, is_text));
    }
    if (!is_text(cells[first_]) || (filled(row) == 1 && !rest.empty())) return false;
    if (known_names(row) > 0 || (rest.size() > 2 && counts_up(rest))) return true;

    std::size_t numeric = 0;
    std::size_t named = 0;
    for (std::size_t column = first_; column < columns_.size(); ++column) {
      numeric += columns_[column].is_numeric();
      named += columns_[column].is_numeric() && is_text(cells[column]);
    }
    return 2 * named > numeric;
  }

 private:
  /// Names of columns do not turn up again as data, unless the whole header does.
  bool repeats_below(std::size_t index) const {
    const auto& cells = rows_[index].cells;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (!is_text(cells[column])) continue;
      for (const Row& below : rows_.subspan(index + 1)) {
        const auto judged =
            std::span(below.cells).first(std::min(below.cells.size(), kColumnsToJudge));
        if (std::ranges::count(judged, cells[column]) > 0 && below.cells != cells) return true;
      }
    }
    return false;
  }

  std::span<const Row> rows_;
  std::span<const Row> body_;  // The rows that are past any title.
  std::span<const std::string> hints_;
  std::size_t width_ = 0;
  std::vector<ColumnProfile> columns_;
  std::size_t first_ = 0;  // The first column that holds anything.
};

/// The header is the first row that is nearly as full as those below.
Preamble preamble_with_header(std::span<const Row> rows, std::size_t width) {
  std::size_t fullest = 0;
  for (const Row& row : rows.subspan(std::min(kMaxPreambleRows, rows.size() / 2))) {
    fullest = std::max(fullest, filled(row));
  }
  const auto header = std::ranges::find_if(rows, [&](const Row& row) {
    const bool lacks_corner = row.cells.size() + 1 == width || row.cells[0].empty();
    return filled(row) + lacks_corner >= std::min(fullest, fullest / 2 + 2);
  });
  return {std::max(width, header->cells.size()), static_cast<std::size_t>(header - rows.begin()),
          true, true};
}

}  // namespace

ColumnProfile profile_column(std::span<const Row> rows, std::size_t column) {
  ColumnProfile profile;
  std::unordered_set<std::string_view> seen;
  for (const Row& row : rows) {
    if (column >= row.cells.size() || is_missing(row.cells[column])) continue;
    const auto number = parse_cell(row.cells[column]);
    ++profile.present;
    profile.numbers += number.has_value();
    profile.whole_numbers += number && is_whole(*number);
    seen.insert(row.cells[column]);
  }
  profile.distinct = seen.size();
  return profile;
}

bool counts_up(std::span<const std::string> cells) {
  std::int64_t expected = !cells.empty() && cells[0] == "1" ? 1 : 0;
  return std::ranges::all_of(cells, [&](const auto& c) { return parse_integer(c) == expected++; });
}

Preamble find_preamble(std::span<const Row> rows, std::span<const std::string> hints,
                       TableForm form) {
  if (rows.empty()) return {};
  const Judge judge(rows, hints);
  if (form == TableForm::kHeaded) return preamble_with_header(rows, judge.width());
  if (form == TableForm::kGappy && std::ranges::none_of(rows[0].cells, is_text)) {
    return {.width = judge.width()};
  }
  Preamble preamble{.width = judge.width()};
  std::size_t best_names = 0;
  for (std::size_t index = 0; index < std::min(rows.size(), kMaxPreambleRows); ++index) {
    const Row& row = rows[index];
    if (judge.is_header(index)) {
      // A title can pass for a header, so a second one may follow; but only a better one.
      const std::size_t names = judge.known_names(row);
      const bool better =
          names > best_names || (best_names < 2 && judge.ids_are_numbers() && judge.width() > 1 &&
                                 std::ranges::all_of(row.cells, is_text));
      if (preamble.has_header && !better) break;
      preamble = {judge.width(), index, true, names >= std::min<std::size_t>(2, judge.width())};
      best_names = names;
    } else if (!judge.may_be_title(row)) {
      break;
    } else if (!preamble.has_header && judge.cannot_be_data(row)) {
      preamble.titles = index + 1;
    }
  }
  return preamble;
}

}  // namespace gcn::io
