#include "host/io/table/records.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <span>

#include "host/io/reading.hpp"

namespace gcn::io {
namespace {

constexpr char kBlanks = RecordReader::kBlanks;
constexpr std::size_t kLinesToJudge = 40;
constexpr std::size_t kBytesToJudge = 1 << 22;
constexpr std::size_t kMaxLinesAhead = 100'000;

bool separates(char c, char separator) {
  return c == separator || (separator == kBlanks && c == '\t');
}

/// Spreadsheets write errors such as #N/A, which are cells and not comments.
bool is_comment(std::string_view line) {
  if (!line.starts_with('#')) return line.starts_with('%');
  return std::ranges::none_of(
      std::array{"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"},
      [&](const char* error) { return line.starts_with(error); });
}

/// Whether a field starts here that needs more than a search for the next separator: a quoted
/// one, NetworkX's {'weight': 2}, a trailing comment, or one with a protective apostrophe.
bool starts_special(char c) { return c == '"' || c == '{' || c == '#' || c == '\''; }

/// False, with `fields` unfinished, if the line has a special field.
bool split_plain(std::string_view line, char separator, std::vector<std::string_view>& fields) {
  const char* at = line.data();
  const char* const end = at + line.size();
  const bool by_blanks = separator == kBlanks;
  const char other = by_blanks ? '\t' : separator;
  while (true) {
    // Most cells of a table of words or flags are one digit.
    for (; end - at > 1 && at[1] == separator && is_digit(*at); at += 2) fields.emplace_back(at, 1);
    while (at != end && is_blank(*at) && (by_blanks || *at != separator)) ++at;
    if (at == end && by_blanks) return true;
    if (at != end && starts_special(*at)) return false;
    const char* const first = at;
    while (at != end && *at != separator && *at != other) ++at;
    const char* last = at;
    while (last != first && is_blank(last[-1])) --last;
    fields.emplace_back(first, last - first);
    if (at == end) return true;
    ++at;
  }
}

/// A rough count that needs no following line and never fails.
std::size_t count_fields(std::string_view line, char separator) {
  if (separator == kBlanks) line = trimmed(line.substr(0, line.find(" # ")));
  std::size_t count = 1;
  char closer = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (closer != 0) {
      if (c == closer) closer = 0;
    } else if (c == '"' || c == '{') {
      closer = c == '"' ? '"' : '}';
    } else if (separates(c, separator)) {
      count += separator != kBlanks || !is_blank(line[at - 1]);
    }
  }
  return count;
}

/// How many lines share the most common number of fields, if that is two or more.
std::size_t agreement(std::span<const std::string_view> lines, char separator) {
  std::map<std::size_t, std::size_t> lines_with;
  std::size_t most = 0;
  for (const std::string_view line : lines) {
    const std::size_t fields = count_fields(line, separator);
    if (fields > 1) most = std::max(most, ++lines_with[fields]);
  }
  return most;
}

/// As in "1 2 0,5", where the comma is part of a number.
bool starts_with_two_numbers(std::string_view line) {
  if (!parse_number(take_word(line))) return false;
  const std::string_view second = take_word(line);
  return !second.empty() && is_digit(second.front());
}

char find_separator(std::span<const std::string_view> lines) {
  lines = lines.subspan(lines.size() / 3);  // Past any title.
  char best = RecordReader::kNoSeparator;
  std::size_t most = 0;
  for (const char separator : {'\t', ';', ',', '|'}) {
    const std::size_t agreeing = agreement(lines, separator);
    if (agreeing <= most) continue;
    best = separator;
    most = agreeing;
  }
  const std::size_t by_blanks = agreement(lines, kBlanks);
  const auto numbered = [](std::string_view line) { return !!parse_number(take_word(line)); };
  if (by_blanks > most && (2 * by_blanks > lines.size() || std::ranges::all_of(lines, numbered))) {
    return kBlanks;
  }
  if (best == ',' && by_blanks == most && std::ranges::all_of(lines, starts_with_two_numbers)) {
    return kBlanks;
  }
  return best;
}

/// Takes off the apostrophe that keeps a spreadsheet from running text.
std::string_view unprotected(std::string_view field) {
  if (!field.starts_with('\'')) return field;
  const auto rest = field.substr(std::min(field.find_first_not_of("' \t\n"), field.size()));
  return field.substr(rest.find_first_of("=+-@") == 0 && !parse_number(rest) ? 1 : 0);
}

}  // namespace

RecordReader::RecordReader(ByteStream& bytes) : name_(bytes.name()), lines_(bytes) {
  std::vector<std::string_view> sample;
  std::size_t size = 0;
  for (std::string_view line; sample.size() < kLinesToJudge && size < kBytesToJudge &&
                              read_ahead_.size() < kMaxLinesAhead && lines_.next(line);) {
    const bool excel_hint = lines_.number() == 1 && line.starts_with("sep=");
    const std::string& kept = read_ahead_.emplace_back(excel_hint ? "" : line);
    if (has_cells(kept) && !is_comment(trimmed(kept))) sample.emplace_back(kept);
    size += kept.size();
  }
  separator_ = find_separator(sample);
}

bool RecordReader::next_line(std::string_view& line) {
  ++line_;
  if (read_ahead_.empty()) return lines_.next(line);
  replayed_ = std::move(read_ahead_.front());
  read_ahead_.pop_front();
  line = replayed_;
  return true;
}

bool RecordReader::next(std::vector<std::string_view>& fields) {
  for (std::string_view line; next_line(line);) {
    const std::string_view content = trimmed(line);
    if (content.empty()) continue;
    if (is_comment(content)) {
      doubtful_comments_ += content.size() > 1 && std::isalnum(content[1] & 0xFF) != 0 &&
                            count_fields(content, separator_) > 1;
      continue;
    }
    row_line_ = line_;
    fields.clear();
    if (line.size() > kMaxColumns) check_width(count_fields(line, separator_));
    if (!split_plain(line, separator_, fields)) split_quoted(line, fields);
    // A lone "" is how a missing value is written in a table of one column.
    if (fields.size() == 1 && separator_ == kNoSeparator) return true;
    if (!std::ranges::all_of(fields, &std::string_view::empty)) return true;
  }
  return false;
}

void RecordReader::check_width(std::size_t fields) const {
  if (fields > kMaxColumns)
    fail("{}: more than {} columns", file_and_line(name_, row_line_), kMaxColumns);
}

/// Moves the quoted text at the start of `line`, which may go on over more lines, to `unquoted_`.
void RecordReader::take_quoted(std::string_view& line) {
  line.remove_prefix(1);
  while (true) {
    const std::size_t quote = line.find('"');
    unquoted_ += line.substr(0, quote);
    if (quote == std::string_view::npos) {
      if (std::ssize(unquoted_) > kMaxLineBytes || !next_line(line)) {
        fail("{}: a quote is opened and never closed", file_and_line(name_, row_line_));
      }
      unquoted_ += '\n';
      continue;
    }
    line.remove_prefix(quote + 1);
    if (!line.starts_with('"')) return;
    unquoted_ += '"';
    line.remove_prefix(1);
  }
}

void RecordReader::split_quoted(std::string_view line, std::vector<std::string_view>& fields) {
  const bool by_blanks = separator_ == kBlanks;
  const auto is_separator = [&](char c) { return separates(c, separator_); };
  unquoted_.clear();
  std::vector<std::size_t> ends;
  while (true) {
    while (!line.empty() && is_blank(line[0]) && (by_blanks || line[0] != separator_)) {
      line.remove_prefix(1);
    }
    if (by_blanks && (line.empty() || line == "#" || line.starts_with("# "))) break;
    const bool quoted = line.starts_with('"');
    if (quoted) take_quoted(line);
    const std::size_t braced = line.starts_with('{') ? std::min(line.find('}'), line.size()) : 0;
    const std::string_view text(line.begin(),
                                std::find_if(line.begin() + braced, line.end(), is_separator));
    if (quoted && !trimmed(text).empty()) {
      fail("{}: {} follows a closing quote; inside quotes, write a quote twice",
           file_and_line(name_, row_line_), excerpt(text));
    }
    unquoted_ += trimmed(text);
    ends.push_back(unquoted_.size());
    check_width(ends.size());
    if (text.size() == line.size()) break;
    line.remove_prefix(text.size() + 1);
  }
  fields.clear();
  std::size_t start = 0;
  for (const std::size_t end : ends) {
    fields.push_back(unprotected(trimmed(std::string_view(unquoted_).substr(start, end - start))));
    start = end;
  }
}

}  // namespace gcn::io
