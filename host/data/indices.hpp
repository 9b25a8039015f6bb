// Lists of row and node numbers.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace gcn {

/// 0, 1, 2, ...
inline std::vector<std::int32_t> count_to(std::int64_t size) {
  std::vector<std::int32_t> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// For each entry, the run that it is in. Run r goes from `offsets[r]` up to `offsets[r + 1]`.
template <class Offset>
std::vector<std::int32_t> owners_of(const std::vector<Offset>& offsets) {
  std::vector<std::int32_t> owners;
  for (std::int32_t run = 0; run + 1 < std::ssize(offsets); ++run)
    owners.resize(offsets[run + 1], run);
  return owners;
}

}  // namespace gcn
