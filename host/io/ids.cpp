#include "host/io/ids.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "host/io/reading.hpp"
#include "host/io/stream/text.hpp"

namespace gcn::io {

namespace {

/// pandas writes 7 as 7.0, numpy.savetxt as 7.000000000000000000e+00, and R writes 1e+05.
std::optional<std::string> respelled(std::string_view id) {
  constexpr double kExactDouble = 0x1p53;
  if (id.size() < 2 || !is_digit(id[0]) || (id[0] == '0' && is_digit(id[1])) ||
      std::ranges::none_of(id, [](char c) { return c == '.' || c == '+'; })) {
    return std::nullopt;
  }
  const auto number = parse_number(id);
  if (!number || !is_whole(*number) || *number >= kExactDouble) return std::nullopt;
  return std::to_string(static_cast<std::int64_t>(*number));
}

std::uint32_t hash_of(std::string_view name) { return std::hash<std::string_view>()(name); }

}  // namespace

std::vector<Code> numbers_from(Code first, std::int64_t count) {
  std::vector<Code> codes(count);
  std::iota(codes.begin(), codes.end(), first);
  return codes;
}

void IdRange::add(std::span<const Code> codes) {
  for (const Code code : codes) {
    has_names |= !is_number(code);
    low = std::min(low, is_number(code) ? code : low);
    high = std::max(high, code);
  }
}

int IdRange::misfit(const IdRange& outer) const {
  const auto fits = [&](std::int64_t shift) {
    return low + shift >= outer.low && high + shift <= outer.high;
  };
  if (has_names || outer.has_names || high < 0 || fits(0)) return 0;
  return fits(1) ? 1 : fits(-1) ? -1 : 0;
}

Code Ids::code(std::string_view id) {
  if (const Code number = plain_number(id); is_number(number)) return number;
  if (const auto plain = respelled(id)) return code(*plain);
  return intern(id, hash_of(id));
}

void Ids::defer(std::string_view id, std::vector<Code>& codes) {
  if (const auto plain = respelled(id)) {
    codes.pop_back();
    append(*plain, codes);
    return;
  }
  Deferred& entry = deferred_[deferred_count_++];
  entry.name = id;
  entry.hash = hash_of(id);
  entry.codes = &codes;
  entry.place = codes.size() - 1;
  table_.prefetch(entry.hash);
  if (deferred_count_ == deferred_.size()) flush();
}

void Ids::flush() {
  const auto entries = std::span(deferred_).first(std::exchange(deferred_count_, 0));
  for (const Deferred& entry : entries) {
    const auto same_hash = [&](const Slot& slot) { return slot.name_hash == entry.hash; };
    const std::size_t start = table_.find(entry.hash, same_hash).start;
    // A comparison reads a whole vector, which often reaches the next cache line.
    __builtin_prefetch(names_.data() + start);
    __builtin_prefetch(names_.data() + std::min(start + 31, names_.size()));
  }
  for (const Deferred& entry : entries)
    (*entry.codes)[entry.place] = intern(entry.name, entry.hash);
}

Code Ids::intern(std::string_view name, std::uint32_t hash) {
  const Slot& found = table_.find(hash, [&](const Slot& slot) {
    return slot.name_hash == hash &&
           std::string_view(names_).substr(slot.start, name.size()) == name &&
           names_[slot.start + name.size()] == '\0';
  });
  if (!found.is_free()) return found.code;
  if (name_count() == kMaxNodes) fail("there are more than {} ids", kMaxNodes);
  const Code code = ~static_cast<Code>(name_count());
  table_.add({hash, code, names_.size()});
  if (names_.size() + name.size() >= names_.capacity()) {
    std::string larger;
    larger.reserve(2 * (names_.size() + name.size()));
    prefer_huge_pages(larger.data(), larger.capacity());
    names_.swap(larger += names_);
  }
  (names_ += name) += '\0';
  starts_.push_back(names_.size());
  return code;
}

std::string Ids::text(Code code) const {
  if (is_number(code)) return std::to_string(code);
  return names_.substr(starts_[~code], starts_[~code + 1] - starts_[~code] - 1);
}

std::string Ids::shown(Code code) const { return excerpt(text(code)); }

NodeIndex::NodeIndex(const Ids& ids, std::int64_t highest, std::size_t uses)
    : names_(ids.name_count()) {
  constexpr std::int64_t kDirectAlways = 1 << 21;
  constexpr std::int64_t kDirectPerUse = 2;
  const std::int64_t affordable = kDirectAlways + kDirectPerUse * static_cast<std::int64_t>(uses);
  direct_ = array_for_lookups(names_ + std::min(highest + 1, affordable), kUnknown);
}

void NodeIndex::mark(std::span<const Code> codes) {
  for (std::size_t index = 0; index < codes.size(); ++index) {
    look_ahead(codes, index);
    add(codes[index], 0);
  }
}

std::vector<Code> NodeIndex::codes() const {
  std::vector<Code> codes;
  const auto keep_if_set = [&](std::int64_t place) {
    if (direct_[place] != kUnknown) codes.push_back(static_cast<Code>(place - names_));
  };
  for (std::int64_t place = names_; place < std::ssize(direct_); ++place) keep_if_set(place);
  const auto in_order = std::ssize(codes);
  for (const Slot& slot : hashed_.slots()) {
    if (!slot.is_free()) codes.push_back(slot.code);
  }
  std::sort(codes.begin() + in_order, codes.end());
  for (std::int64_t place = names_; place-- > 0;) keep_if_set(place);
  return codes;
}

}  // namespace gcn::io
