// A stub of cuBLAS on the emulated GPUs. As there, matrices are column-major.
#include <cublas_v2.h>

#include <algorithm>

#include "tests/simt/products.hpp"
#include "tests/simt/scheduler.hpp"
#include "tests/simt/streams.hpp"
#include "tests/simt/stubs/calls.hpp"

namespace simt = gcn::simt;

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.

struct cublasContext {
  cudaStream_t stream = nullptr;
  void* workspace = nullptr;
};

namespace {

/// Does `work` unless a failure is planted for the function.
template <class Work>
cublasStatus_t call(const char* function, const Work& work) {
  if (const int status = simt::planted_status(function)) return static_cast<cublasStatus_t>(status);
  work();
  return CUBLAS_STATUS_SUCCESS;
}

/// The matrix after `operation`, which then has this shape.
simt::StridedMatrix operand(const float* data, cublasOperation_t operation, int rows, int columns,
                            int leading_dimension) {
  const bool is_transposed = operation != CUBLAS_OP_N;
  if (is_transposed) std::swap(rows, columns);
  if (leading_dimension < std::max(1, rows)) simt::fail("a leading dimension is too small");
  const simt::StridedMatrix stored{const_cast<float*>(data), rows, columns, 1, leading_dimension};
  return is_transposed ? stored.transposed() : stored;
}

}  // namespace

const char* cublasGetStatusString(cublasStatus_t /*status*/) { return "an error in the stub"; }

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  simt::check_blocking_call();
  return call(__func__, [&] { *handle = new cublasContext; });
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  simt::synchronize_device();
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t /*handle*/, cublasMath_t /*mode*/) {
  return call(__func__, [] {});
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  return call(__func__, [&] { *handle = {stream}; });
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace,
                                     std::size_t /*bytes*/) {
  simt::require_device_memory(workspace);
  return call(__func__, [&] { handle->workspace = workspace; });
}

cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t of_a, cublasOperation_t of_b,
                              int m, int n, int k, const float* alpha, const float* a, int lda,
                              const float* b, int ldb, const float* beta, float* c, int ldc) {
  if (*alpha != 1 || *beta != 0) simt::fail("the stub computes only C = A B");
  // With no workspace, cuBLAS allocates its own.
  if (handle->workspace == nullptr) simt::check_blocking_call();
  // The transposed product walks along the columns as they are stored.
  return call(__func__, [&] {
    simt::multiply(operand(b, of_b, k, n, ldb).transposed(),
                   operand(a, of_a, m, k, lda).transposed(),
                   operand(c, CUBLAS_OP_N, m, n, ldc).transposed(), handle->stream);
  });
}

// NOLINTEND(readability-identifier-naming)
