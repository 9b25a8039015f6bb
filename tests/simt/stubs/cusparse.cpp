// A stub of cuSPARSE on the emulated GPUs. It multiplies CSR by row-major matrices in fp32.
#include <cusparse.h>

#include "tests/simt/products.hpp"
#include "tests/simt/scheduler.hpp"
#include "tests/simt/streams.hpp"
#include "tests/simt/stubs/calls.hpp"

namespace simt = gcn::simt;

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.

struct cusparseContext {
  cudaStream_t stream = nullptr;
};
struct cusparseDnMatDescr : simt::Counted {
  simt::StridedMatrix matrix;
};
struct cusparseSpMatDescr : simt::Counted {
  gcn::cuda::VendorCsr matrix;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};

namespace {

/// Does `work` if the arguments are valid and no failure is planted for the function.
template <class Work>
cusparseStatus_t call(const char* function, bool is_valid, const Work& work) {
  if (const int status = simt::planted_status(function)) {
    return static_cast<cusparseStatus_t>(status);
  }
  if (!is_valid) return CUSPARSE_STATUS_INVALID_VALUE;
  work();
  return CUSPARSE_STATUS_SUCCESS;
}

/// Whether the arguments ask for C = A B, with shapes that agree.
bool is_plain_product(cusparseOperation_t of_a, cusparseOperation_t of_b, const void* alpha,
                      cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b, const void* beta,
                      cusparseDnMatDescr_t c, cudaDataType type) {
  return of_a == CUSPARSE_OPERATION_NON_TRANSPOSE && of_b == CUSPARSE_OPERATION_NON_TRANSPOSE &&
         type == CUDA_R_32F && *static_cast<const float*>(alpha) == 1 &&
         *static_cast<const float*>(beta) == 0 && a->rows == c->matrix.rows &&
         a->columns == b->matrix.rows && b->matrix.columns == c->matrix.columns;
}

}  // namespace

const char* cusparseGetErrorString(cusparseStatus_t /*status*/) { return "an error in the stub"; }

cusparseStatus_t cusparseCreate(cusparseHandle_t* handle) {
  simt::check_blocking_call();
  return call(__func__, true, [&] { *handle = new cusparseContext; });
}

cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t stream) {
  return call(__func__, true, [&] { handle->stream = stream; });
}

cusparseStatus_t cusparseCreateDnMat(cusparseDnMatDescr_t* dense, std::int64_t rows,
                                     std::int64_t columns, std::int64_t stride, void* values,
                                     cudaDataType type, cusparseOrder_t order) {
  return call(__func__, type == CUDA_R_32F && order == CUSPARSE_ORDER_ROW && stride >= columns,
              [&] {
                *dense = new cusparseDnMatDescr;
                (*dense)->matrix = {static_cast<float*>(values), rows, columns, stride};
              });
}

cusparseStatus_t cusparseDnMatSetValues(cusparseDnMatDescr_t dense, void* values) {
  return call(__func__, true, [&] { dense->matrix.data = static_cast<float*>(values); });
}

cusparseStatus_t cusparseDestroyDnMat(cusparseConstDnMatDescr_t dense) {
  delete dense;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCreateConstCsr(cusparseConstSpMatDescr_t* sparse, std::int64_t rows,
                                        std::int64_t columns, std::int64_t entries,
                                        const void* offsets, const void* indices,
                                        const void* values, cusparseIndexType_t offset_type,
                                        cusparseIndexType_t index_type, cusparseIndexBase_t base,
                                        cudaDataType type) {
  const bool is_valid = offset_type == CUSPARSE_INDEX_32I && index_type == CUSPARSE_INDEX_32I &&
                        base == CUSPARSE_INDEX_BASE_ZERO && type == CUDA_R_32F;
  return call(__func__, is_valid, [&] {
    *sparse = new cusparseSpMatDescr{
        {},
        {static_cast<const std::int32_t*>(offsets), static_cast<const std::int32_t*>(indices),
         static_cast<const float*>(values), entries},
        rows,
        columns};
  });
}

cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t sparse) {
  delete sparse;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMM_bufferSize(cusparseHandle_t /*handle*/, cusparseOperation_t of_a,
                                         cusparseOperation_t of_b, const void* alpha,
                                         cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b,
                                         const void* beta, cusparseDnMatDescr_t c,
                                         cudaDataType type, cusparseSpMMAlg_t /*algorithm*/,
                                         std::size_t* bytes) {
  return call(__func__, is_plain_product(of_a, of_b, alpha, a, b, beta, c, type),
              [&] { *bytes = 256; });
}

cusparseStatus_t cusparseSpMM_preprocess(cusparseHandle_t /*handle*/, cusparseOperation_t of_a,
                                         cusparseOperation_t of_b, const void* alpha,
                                         cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b,
                                         const void* beta, cusparseDnMatDescr_t c,
                                         cudaDataType type, cusparseSpMMAlg_t /*algorithm*/,
                                         void* buffer) {
  simt::check_blocking_call();
  return call(__func__, is_plain_product(of_a, of_b, alpha, a, b, beta, c, type),
              [&] { simt::require_device_memory(buffer); });
}

cusparseStatus_t cusparseSpMM(cusparseHandle_t handle, cusparseOperation_t of_a,
                              cusparseOperation_t of_b, const void* alpha,
                              cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b,
                              const void* beta, cusparseDnMatDescr_t c, cudaDataType type,
                              cusparseSpMMAlg_t /*algorithm*/, void* buffer) {
  return call(__func__, is_plain_product(of_a, of_b, alpha, a, b, beta, c, type), [&] {
    simt::require_device_memory(buffer);
    simt::multiply(a->matrix, b->matrix, c->matrix, handle->stream);
  });
}

// NOLINTEND(readability-identifier-naming)
