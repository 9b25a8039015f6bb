// Where each edge or row came from, for messages.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/reading.hpp"

namespace gcn::io {

class Origin {
 public:
  Origin() = default;
  explicit Origin(std::string file);
  /// For items that are these columns of a table, counted from 0.
  static Origin of_columns(std::string file, const std::vector<std::size_t>& columns);

  /// Only jumps are stored.
  void add(std::int64_t item, std::int64_t line) {
    auto& jumps = files_.back().jumps;
    if (jumps.empty() || jumps.back().lines_ahead != line - item) {
      jumps.push_back({item, line - item});
    }
  }
  /// The items of another file follow, from `first_item` on.
  void append(const Origin& other, std::int64_t first_item);
  /// Item 1 becomes item 0, and so on.
  void drop_first() { --files_[0].first_item; }

  /// Of several files, the first one's name "and the rest".
  const std::string& file() const { return name_; }
  bool has_lines() const { return !by_column_ && !files_.empty() && !files_[0].jumps.empty(); }
  /// "row" or "column".
  std::string_view unit() const { return by_column_ ? "column" : "row"; }
  /// "FILE, line N" or "FILE, column N"; "FILE, item N" if neither is known.
  std::string where(std::int64_t item) const;

 private:
  struct Jump {
    std::int64_t item;
    std::int64_t lines_ahead;
  };
  struct Source {
    std::string name;
    std::int64_t first_item = 0;
    std::vector<Jump> jumps;
  };

  std::string name_;
  std::vector<Source> files_;
  bool by_column_ = false;
};

/// Says that the rows of `rows`, which have no ids, are matched by position.
void note_same_order(const Origin& rows, const Origin& order, Reading& reading);

}  // namespace gcn::io
