#include "host/io/origin.hpp"

#include <algorithm>

namespace gcn::io {

Origin::Origin(std::string file) : name_(std::move(file)), files_{{name_}} {}

Origin Origin::of_columns(std::string file, const std::vector<std::size_t>& columns) {
  Origin origin(std::move(file));
  origin.by_column_ = true;
  for (std::int64_t item = 0; item < std::ssize(columns); ++item) {
    origin.add(item, static_cast<std::int64_t>(columns[item]) + 1);
  }
  return origin;
}

void Origin::append(const Origin& other, std::int64_t first_item) {
  name_ = files_.empty() ? other.name_ : files_[0].name + " and the rest";
  files_.push_back(other.files_[0]);
  files_.back().first_item = first_item;
}

std::string Origin::where(std::int64_t item) const {
  const Source& file = *std::prev(std::ranges::upper_bound(files_, item, {}, &Source::first_item));
  item -= file.first_item;
  if (file.jumps.empty()) return fmt::format("{}, item {}", file.name, item + 1);
  const Jump& jump = *std::prev(std::ranges::upper_bound(file.jumps, item, {}, &Jump::item));
  return fmt::format("{}, {} {}", file.name, by_column_ ? "column" : "line",
                     item + jump.lines_ahead);
}

void note_same_order(const Origin& rows, const Origin& order, Reading& reading) {
  reading.note("{} has no ids; its rows are taken to be in the order of {}", rows.file(),
               order.file());
}

}  // namespace gcn::io
