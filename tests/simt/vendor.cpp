// The twin of host/cuda/vendor.cpp, for a build that has no CUDA headers to compile that with.
#include "host/cuda/vendor.hpp"

#include "tests/simt/products.hpp"

namespace gcn::cuda {
namespace {

simt::StridedMatrix strided(const VendorMatrix& matrix) {
  return {matrix.data, matrix.rows, matrix.columns, matrix.stride};
}

class PlainLoops final : public Vendor {
 public:
  void multiply(const VendorCsr& sparse, const VendorMatrix& dense, const VendorMatrix& out,
                Stream stream) override {
    simt::multiply(sparse, strided(dense), strided(out), stream);
  }

  void multiply(const VendorMatrix& left, bool transposes_left, const VendorMatrix& right,
                const VendorMatrix& out, Stream stream) override {
    simt::multiply(transposes_left ? strided(left).transposed() : strided(left), strided(right),
                   strided(out), stream);
  }
};

}  // namespace

std::unique_ptr<Vendor> load_vendor(Memory& /*memory*/, bool /*allows_tf32*/) {
  return std::make_unique<PlainLoops>();
}

}  // namespace gcn::cuda
