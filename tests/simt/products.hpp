// The arithmetic of the emulated cuSPARSE and cuBLAS. Each run sums in fp32 and in another order,
// so that nothing can count on their bits.
#pragma once

#include "host/cuda/vendor.hpp"

namespace gcn::simt {

/// Element (r, c) is at `data[r * row_step + c * column_step]`.
struct StridedMatrix {
  float* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t row_step = 0;
  std::int64_t column_step = 1;

  float& at(std::int64_t row, std::int64_t column) const {
    return data[row * row_step + column * column_step];
  }
  StridedMatrix transposed() const { return {data, columns, rows, column_step, row_step}; }
};

/// These enqueue out = left * right.
void multiply(const cuda::VendorCsr& left, const StridedMatrix& right, const StridedMatrix& out,
              Stream stream);
void multiply(const StridedMatrix& left, const StridedMatrix& right, const StridedMatrix& out,
              Stream stream);

}  // namespace gcn::simt
