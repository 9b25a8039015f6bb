// Node ids as 32-bit codes, so that an edge list costs no more than the graph it becomes.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/flat_table.hpp"

namespace gcn::io {

/// An id that is a whole number under 2^31 is its own code. Any other id has a negative one.
using Code = std::int32_t;

inline bool is_number(Code code) { return code >= 0; }

std::vector<Code> numbers_from(Code first, std::int64_t count);

/// Of the ids that are numbers.
struct IdRange {
  Code low = std::numeric_limits<Code>::max();
  Code high = -1;
  bool has_names = false;

  explicit IdRange(std::span<const Code> codes) { add(codes); }
  void add(std::span<const Code> codes);
  /// What to add to these ids so that they fit in `outer`, if they are off by one; else 0.
  int misfit(const IdRange& outer) const;
};

/// The ids of one data set, shared by its files. "7" and "7.0" are one id; "007" is another.
class Ids {
 public:
  Code code(std::string_view id);
  std::string text(Code code) const;
  /// For a message.
  std::string shown(Code code) const;
  std::int64_t name_count() const { return std::ssize(starts_) - 1; }

  /// Appends the code of `id` to `codes`, where it is right only after `flush`. Names are looked
  /// up many at a time, so that their cache misses overlap.
  void append(std::string_view id, std::vector<Code>& codes) {
    codes.push_back(plain_number(id));
    if (!is_number(codes.back())) defer(id, codes);
  }
  void flush();

 private:
  struct Slot {
    std::uint32_t name_hash = 0;
    Code code = 0;
    std::size_t start = 0;  // As in `starts_`, which would be one more miss away.

    std::uint32_t hash() const { return name_hash; }
    bool is_free() const { return code == 0; }
  };
  struct Deferred {
    std::string name;
    std::uint32_t hash = 0;
    std::vector<Code>* codes = nullptr;
    std::size_t place = 0;
  };

  /// Negative unless `id` is the usual spelling of a code.
  static Code plain_number(std::string_view id) {
    constexpr std::size_t kMostDigits = 10;
    if (id.empty() || id.size() > kMostDigits || (id[0] == '0' && id.size() > 1)) return -1;
    std::int64_t number = 0;
    for (const char c : id) {
      if (c < '0' || c > '9') return -1;
      number = 10 * number + (c - '0');
    }
    return number <= std::numeric_limits<Code>::max() ? static_cast<Code>(number) : -1;
  }
  void defer(std::string_view id, std::vector<Code>& codes);
  Code intern(std::string_view name, std::uint32_t hash);

  std::string names_;  // Each ends in a zero byte.
  std::vector<std::size_t> starts_ = {0};
  FlatTable<Slot> table_;
  std::vector<Deferred> deferred_ = std::vector<Deferred>(64);
  std::size_t deferred_count_ = 0;
};

/// Node numbers for a set of codes: their places in a list.
class NodeIndex {
 public:
  static constexpr std::int32_t kUnknown = -1;

  /// Numbers up to `highest` are looked up in an array, as far as so many `uses` justify its
  /// size, and the rest in a hash table.
  NodeIndex(const Ids& ids, std::int64_t highest, std::size_t uses);

  std::int32_t find(Code code) const {
    if (is_direct(code)) return direct_[names_ + code];
    return hashed_.find(Slot{code}.hash(), [&](const Slot& s) { return s.code == code; }).node;
  }
  /// Keeps the earlier node if `code` has one.
  void add(Code code, std::int32_t node) {
    if (find(code) != kUnknown) return;
    if (is_direct(code)) {
      direct_[names_ + code] = node;
    } else {
      hashed_.add({code, node});
    }
  }
  /// Adds codes that need no node of their own.
  void mark(std::span<const Code> codes);
  /// For a loop over `codes` that is at `index`: fetches what it will soon need.
  void look_ahead(std::span<const Code> codes, std::size_t index) const {
    constexpr std::size_t kDistance = 16;
    if (index + kDistance >= codes.size()) return;
    const Code code = codes[index + kDistance];
    if (is_direct(code)) {
      __builtin_prefetch(&direct_[names_ + code]);
    } else {
      hashed_.prefetch(Slot{code}.hash());
    }
  }
  /// Numbers in rising order, then the other ids in the order in which they were first seen.
  std::vector<Code> codes() const;

 private:
  struct Slot {
    Code code = 0;
    std::int32_t node = kUnknown;

    std::uint32_t hash() const {
      const std::uint64_t mixed = static_cast<std::uint64_t>(code) * 0x9E3779B97F4A7C15;
      return (mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15 >> 32;
    }
    bool is_free() const { return node == kUnknown; }
  };

  bool is_direct(Code code) const { return names_ + code < std::ssize(direct_); }

  std::int64_t names_;
  std::vector<std::int32_t> direct_;
  FlatTable<Slot> hashed_;
};

}  // namespace gcn::io
