// The nodes or samples of a data set: their order, and which of them a row of labels is for.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "host/io/parts.hpp"

namespace gcn::io {

class Roster {
 public:
  static constexpr std::int32_t kUnknown = NodeIndex::kUnknown;

  /// `origin` is of the file that lists the codes, and `lookups` is about how many will be sought.
  /// Refuses an id that is there twice.
  Roster(std::vector<Code> codes, const Origin& origin, const Ids& ids, std::size_t lookups);

  const std::vector<Code>& codes() const { return codes_; }
  std::int64_t size() const { return std::ssize(codes_); }
  const NodeIndex& index() const { return index_; }
  /// Whether the ids are 0, 1, 2, ...
  bool counts_from_zero() const { return counts_from_zero_; }
  /// Empty if they count from zero.
  std::vector<std::string> names() const;

  /// From rows that are known by their ids, or else by position. Takes their labels.
  Targets targets(NodeRows& rows, bool drops_unknown, Reading& reading) const;
  [[noreturn]] void refuse_unknown(const std::string& where, Code id) const;

 private:
  [[noreturn]] void refuse_repeat(const Origin& origin, std::int64_t first, std::int64_t second,
                                  Code id) const;

  std::vector<Code> codes_;
  Origin origin_;
  const Ids& ids_;
  NodeIndex index_;
  bool counts_from_zero_;
};

/// Drops rows of text at the top whose label no other row has, while `first_fits_nothing`.
void skip_label_headers(NodeRows& rows, const std::function<bool()>& first_fits_nothing,
                        Reading& reading);

}  // namespace gcn::io
