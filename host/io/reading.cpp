#include "host/io/reading.hpp"

#include <algorithm>
#include <locale>

#include "gcn/error.hpp"

namespace gcn::io {
namespace {

constexpr double kFreeDeclaredCount = 1 << 22;
constexpr double kDeclaredPerEntry = 256;
constexpr double kFreeCells = 1 << 24;
constexpr double kCellsPerEntry = 4096;
constexpr std::size_t kExcerptBytes = 60;
constexpr std::size_t kListedItems = 8;

const auto& utf8_codec() {
  return std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
}

}  // namespace

void throw_input_error(fmt::string_view format, fmt::format_args arguments) {
  throw InputError(fmt::vformat(format, arguments));
}

void Reading::add_note(fmt::string_view format, fmt::format_args arguments) {
  notes.push_back(fmt::vformat(format, arguments));
}

void check_declared(double count, std::int64_t entries, std::string_view what,
                    std::string_view where) {
  if (count < 0) fail("{}: declares {:.0f} {}", where, count, what);
  const double most = std::max(kFreeDeclaredCount, kDeclaredPerEntry * entries);
  if (count > std::min<double>(most, kMaxNodes)) {
    fail("{}: {:.0f} {} are too many for the {} in it; the limit is {:.0f}", where, count, what,
         counted(entries, "value"), std::min<double>(most, kMaxNodes));
  }
}

void check_dense_size(std::int64_t rows, std::int64_t columns, std::int64_t entries,
                      std::string_view where) {
  const double most = std::max(kFreeCells, kCellsPerEntry * entries);
  if (static_cast<double>(rows) * columns > most) {
    fail("{}: {} x {} cells are too many for the {} in it; the limit is {:.0f}", where, rows,
         columns, counted(entries, "value"), most);
  }
}

void note_lookalikes(std::span<const std::string> names, std::string_view what,
                     std::string_view where, Reading& reading) {
  std::vector<std::pair<std::size_t, std::size_t>> hashes;
  hashes.reserve(names.size());
  for (const std::string& name : names) {
    std::string bare = lower_case(name);
    std::erase(bare, ' ');
    if (bare.ends_with('.')) bare.pop_back();
    hashes.emplace_back(std::hash<std::string>()(bare), hashes.size());
  }
  std::sort(hashes.begin(), hashes.end());
  const auto twin = std::ranges::adjacent_find(hashes, {}, [](const auto& h) { return h.first; });
  if (twin == hashes.end()) return;
  reading.note("{}: the {} {} and {} look alike, and are kept apart", where, what,
               excerpt(names[twin[0].second]), excerpt(names[twin[1].second]));
}

std::string excerpt(std::string_view text) {
  std::string shown = "'";
  while (!text.empty() && shown.size() <= kExcerptBytes) {
    const auto byte = static_cast<unsigned char>(text[0]);
    const std::size_t bytes = byte < 0xC0 ? 1 : byte < 0xE0 ? 2 : byte < 0xF0 ? 3 : 4;
    const std::string_view character = text.substr(0, bytes);
    const bool printable = byte >= ' ' && byte != 0x7F && is_utf8(character);
    shown += printable ? std::string(character) : fmt::format("\\x{:02X}", byte);
    text.remove_prefix(printable ? character.size() : 1);
  }
  return shown + (text.empty() ? "'" : "...'");
}

std::string listed(std::span<const std::string> texts) {
  std::string list;
  for (const auto& text : texts.first(std::min(texts.size(), kListedItems))) {
    list += (list.empty() ? "" : ", ") + excerpt(text);
  }
  if (texts.size() > kListedItems) list += fmt::format(" and {} more", texts.size() - kListedItems);
  return list;
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

bool is_utf8(std::string_view text) {
  std::mbstate_t state{};
  const auto* bytes = reinterpret_cast<const char8_t*>(text.data());
  return utf8_codec().length(state, bytes, bytes + text.size(), text.size()) == std::ssize(text);
}

std::string to_utf8(char32_t character) {
  std::mbstate_t state{};
  char8_t bytes[4] = {};
  const char32_t* read_end = nullptr;
  char8_t* end = bytes;
  utf8_codec().out(state, &character, &character + 1, read_end, bytes, std::end(bytes), end);
  return {bytes, end};
}

}  // namespace gcn::io
