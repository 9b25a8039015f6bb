#include "host/io/join/roster.hpp"

#include <algorithm>

namespace gcn::io {

Roster::Roster(std::vector<Code> codes, const Origin& origin, const Ids& ids, std::size_t lookups)
    : codes_(std::move(codes)),
      origin_(origin),
      ids_(ids),
      index_(ids, IdRange(codes_).high, codes_.size() + lookups),
      counts_from_zero_(codes_ == numbers_from(0, size())) {
  for (std::int32_t place = 0; place < size(); ++place) {
    const Code code = codes_[place];
    if (index_.find(code) != kUnknown) refuse_repeat(origin_, index_.find(code), place, code);
    index_.add(code, place);
  }
}

std::vector<std::string> Roster::names() const {
  std::vector<std::string> names;
  if (counts_from_zero_) return names;
  names.reserve(codes_.size());
  for (const Code code : codes_) names.push_back(ids_.text(code));
  return names;
}

Targets Roster::targets(NodeRows& rows, bool drops_unknown, Reading& reading) const {
  if (rows.ids.empty()) {
    if (rows.count != size()) {
      fail("{} has {} rows and no ids, but {} has {}", rows.origin.file(), rows.count,
           origin_.file(), counted(size(), origin_.unit()));
    }
    return make_targets(std::move(*rows.labels), reading);
  }
  std::vector<std::int32_t> places(rows.ids.size());
  std::vector<std::int32_t> row_at(codes_.size(), kUnknown);
  for (std::int32_t row = 0; row < std::ssize(places); ++row) {
    const std::int32_t place = places[row] = index_.find(rows.ids[row]);
    if (place == kUnknown) {
      if (!drops_unknown) refuse_unknown(rows.origin.where(row), rows.ids[row]);
      continue;
    }
    if (row_at[place] != kUnknown) refuse_repeat(rows.origin, row_at[place], row, rows.ids[row]);
    row_at[place] = row;
  }
  if (const auto dropped = std::ranges::count(places, kUnknown); dropped > 0) {
    reading.note("{}: dropped {} of ids that are not in {}", rows.origin.file(),
                 counted(dropped, "label"), origin_.file());
  }
  return spread_targets(make_targets(std::move(*rows.labels), reading), places, size());
}

void Roster::refuse_unknown(const std::string& where, Code id) const {
  const std::string lower = lower_case(ids_.text(id));
  const auto twin = std::ranges::find_if(
      codes_, [&](Code code) { return !is_number(code) && lower_case(ids_.text(code)) == lower; });
  fail("{}: the id {} has no {} in {}; {}", where, ids_.shown(id), origin_.unit(), origin_.file(),
       twin != codes_.end() ? ids_.shown(*twin) + " has, and letter case counts"
                            : "--drop-unknown-edges drops such edges and labels");
}

void Roster::refuse_repeat(const Origin& origin, std::int64_t first, std::int64_t second,
                           Code id) const {
  fail("{}: the id {} already has a {} ({}){}", origin.where(second), ids_.shown(id), origin.unit(),
       origin.where(first),
       origin.has_lines() ? ". If the column holds no ids, use --id-column" : "");
}

void skip_label_headers(NodeRows& rows, const std::function<bool()>& first_fits_nothing,
                        Reading& reading) {
  auto& texts = rows.labels->texts;
  for (; rows.doubtful_rows > 0 && rows.count > 1 && !texts.empty(); --rows.doubtful_rows) {
    if ((!texts[0].empty() && std::ranges::count(texts, texts[0]) > 1) || !first_fits_nothing()) {
      return;
    }
    reading.note("{}: read as a header, since it fits no other file", rows.origin.where(0));
    rows.origin.drop_first();
    texts.erase(texts.begin());
    rows.labels->numbers.erase(rows.labels->numbers.begin());
    if (!rows.ids.empty()) rows.ids.erase(rows.ids.begin());
    --rows.count;
  }
}

}  // namespace gcn::io
