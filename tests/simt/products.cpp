#include "tests/simt/products.hpp"

#include <atomic>

#include "tests/simt/emulator.hpp"

namespace gcn::simt {
namespace {

struct Term {
  std::int64_t row;
  float factor;
};

std::atomic<std::int64_t> runs = 0;

/// Sets each row of `out` to a sum of rows of `source`. It has `count_of(row)` terms, and starts
/// from another of them in each run.
template <class CountOf, class TermOf>
void combine_rows(const StridedMatrix& source, const StridedMatrix& out, Stream stream,
                  CountOf count_of, TermOf term_of) {
  require_device_memory(source.data);
  require_device_memory(out.data);
  enqueue(stream, [=] {
    const std::int64_t first = runs++;
    for (std::int64_t row = 0; row < out.rows; ++row) {
      for (std::int64_t i = 0; i < out.columns; ++i) out.at(row, i) = 0;
      const std::int64_t count = count_of(row);
      for (std::int64_t step = 0; step < count; ++step) {
        const auto [from, factor] = term_of(row, (first + step) % count);
        for (std::int64_t i = 0; i < out.columns; ++i)
          out.at(row, i) += factor * source.at(from, i);
      }
    }
  });
}

}  // namespace

void multiply(const cuda::VendorCsr& left, const StridedMatrix& right, const StridedMatrix& out,
              Stream stream) {
  require_device_memory(left.offsets);
  require_device_memory(left.indices);
  require_device_memory(left.values);
  combine_rows(
      right, out, stream,
      [left](std::int64_t row) { return left.offsets[row + 1] - left.offsets[row]; },
      [left](std::int64_t row, std::int64_t term) {
        const std::int64_t entry = left.offsets[row] + term;
        return Term{left.indices[entry], left.values[entry]};
      });
}

void multiply(const StridedMatrix& left, const StridedMatrix& right, const StridedMatrix& out,
              Stream stream) {
  require_device_memory(left.data);
  combine_rows(
      right, out, stream, [right](std::int64_t /*row*/) { return right.rows; },
      [left](std::int64_t row, std::int64_t term) { return Term{term, left.at(row, term)}; });
}

}  // namespace gcn::simt
