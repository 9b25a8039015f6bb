#include "host/cuda/vendor.hpp"

#include <cublas_v2.h>
#include <cusparse.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>
#include <tuple>

#include "host/cuda/library_search.hpp"
#include "kernels/instruction/check.hpp"

namespace gcn::cuda {
namespace {

constexpr float kOne = 1;
constexpr float kZero = 0;
constexpr std::size_t kBlasWorkspace = 32 << 20;

void* find_symbol(const char* library, int version, const char* name) {
  const std::string file = fmt::format("lib{}.so.{}", library, version);
  void* symbol = dlsym(open_nvidia_library(file), name);
  if (symbol == nullptr) throw DeviceError(fmt::format("{} has no {}", file, name));
  return symbol;
}

#define GCN_LOADED(library, version, name)                                         \
  ([] {                                                                            \
    static auto* const function =                                                  \
        reinterpret_cast<decltype(&(name))>(find_symbol(library, version, #name)); \
    return function;                                                               \
  }())
#define GCN_SPARSE(name) GCN_LOADED("cusparse", CUSPARSE_VER_MAJOR, name)
#define GCN_BLAS(name) GCN_LOADED("cublas", CUBLAS_VER_MAJOR, name)

void check(cusparseStatus_t status) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  throw DeviceError(fmt::format("cuSPARSE failed: {}", GCN_SPARSE(cusparseGetErrorString)(status)));
}

void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw DeviceError(fmt::format("cuBLAS failed: {}", GCN_BLAS(cublasGetStatusString)(status)));
}

/// Lends a handle for the current device, and takes it back for the next borrower. None is ever
/// destroyed, since that waits for the whole device and so breaks any thread's graph capture.
template <class Context, class Status>
std::shared_ptr<Context> borrow_handle(Status (*create)(Context**)) {
  struct Pool {
    std::mutex mutex;
    std::multimap<int, Context*> idle;
  };
  // It must outlive a trainer that is a static object.
  static auto* const pool = new Pool;
  int device = 0;
  kernels::check(cudaGetDevice(&device), "asking for the current GPU");

  Context* handle = nullptr;
  {
    const std::scoped_lock lock(pool->mutex);
    if (const auto idle = pool->idle.extract(device)) handle = idle.mapped();
  }
  if (handle == nullptr) check(create(&handle));
  return {handle, [device](Context* returned) {
            const std::scoped_lock lock(pool->mutex);
            pool->idle.emplace(device, returned);
          }};
}

std::shared_ptr<cusparseDnMatDescr> describe(const VendorMatrix& matrix) {
  cusparseDnMatDescr_t dense = nullptr;
  check(GCN_SPARSE(cusparseCreateDnMat)(&dense, matrix.rows, matrix.columns, matrix.stride,
                                        matrix.data, CUDA_R_32F, CUSPARSE_ORDER_ROW));
  return {dense, GCN_SPARSE(cusparseDestroyDnMat)};
}

/// One sparse matrix, shape and algorithm, preprocessed.
class SparseProduct {
 public:
  SparseProduct(cusparseHandle_t handle, cusparseSpMMAlg_t algorithm, Memory& memory,
                const VendorCsr& sparse, const VendorMatrix& dense, const VendorMatrix& out)
      : handle_(handle), algorithm_(algorithm), dense_(describe(dense)), out_(describe(out)) {
    cusparseConstSpMatDescr_t matrix = nullptr;
    check(GCN_SPARSE(cusparseCreateConstCsr)(&matrix, out.rows, dense.rows, sparse.entries,
                                             sparse.offsets, sparse.indices, sparse.values,
                                             CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                             CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    sparse_ = {matrix, GCN_SPARSE(cusparseDestroySpMat)};
    std::size_t bytes = 0;
    call(GCN_SPARSE(cusparseSpMM_bufferSize), &bytes);
    buffer_ = memory.allocate(bytes);
    call(GCN_SPARSE(cusparseSpMM_preprocess), buffer_.get());
  }

  void run(float* dense, float* out) const {
    check(GCN_SPARSE(cusparseDnMatSetValues)(dense_.get(), dense));
    check(GCN_SPARSE(cusparseDnMatSetValues)(out_.get(), out));
    call(GCN_SPARSE(cusparseSpMM), buffer_.get());
  }

 private:
  template <class Function, class Last>
  void call(Function function, Last last) const {
    check(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE,
                   &kOne, sparse_.get(), dense_.get(), &kZero, out_.get(), CUDA_R_32F, algorithm_,
                   last));
  }

  cusparseHandle_t handle_;
  cusparseSpMMAlg_t algorithm_;
  std::shared_ptr<const cusparseSpMatDescr> sparse_;
  std::shared_ptr<cusparseDnMatDescr> dense_;
  std::shared_ptr<cusparseDnMatDescr> out_;
  Block buffer_;
};

/// The least time on the device of a few calls.
template <class Work>
float fastest_of(cudaStream_t stream, const Work& work) {
  constexpr const char* kDoing = "timing cuSPARSE";
  const auto record = [&] {
    cudaEvent_t event = nullptr;
    kernels::check(cudaEventCreate(&event), kDoing);
    std::shared_ptr<CUevent_st> owner(event, cudaEventDestroy);
    kernels::check(cudaEventRecord(event, stream), kDoing);
    return owner;
  };
  float fastest = std::numeric_limits<float>::infinity();
  for (int trial = 0; trial < 4; ++trial) {
    const auto start = record();
    work();
    const auto end = record();
    float elapsed = 0;
    kernels::check(cudaEventSynchronize(end.get()), kDoing);
    kernels::check(cudaEventElapsedTime(&elapsed, start.get(), end.get()), kDoing);
    fastest = std::min(fastest, elapsed);
  }
  return fastest;
}

class NvidiaLibraries final : public Vendor {
 public:
  NvidiaLibraries(Memory& memory, bool allows_tf32)
      : memory_(memory),
        workspace_(memory.allocate(kBlasWorkspace)),
        sparse_(borrow_handle(GCN_SPARSE(cusparseCreate))),
        blas_(borrow_handle(GCN_BLAS(cublasCreate_v2))) {
    check(GCN_BLAS(cublasSetMathMode)(
        blas_.get(), allows_tf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH));
  }

  void multiply(const VendorCsr& sparse, const VendorMatrix& dense, const VendorMatrix& out,
                Stream stream) override {
    check(GCN_SPARSE(cusparseSetStream)(sparse_.get(), static_cast<cudaStream_t>(stream)));
    auto& product = products_[{sparse.values, dense.columns, dense.stride, out.stride}];
    if (!product) product = fastest_product(sparse, dense, out, static_cast<cudaStream_t>(stream));
    product->run(dense.data, out.data);
  }

  // cuBLAS is column-major, so it is asked for out^T = right^T * left^T.
  void multiply(const VendorMatrix& left, bool transposes_left, const VendorMatrix& right,
                const VendorMatrix& out, Stream stream) override {
    // Setting the stream resets the workspace, without which a captured call would allocate.
    check(GCN_BLAS(cublasSetStream_v2)(blas_.get(), static_cast<cudaStream_t>(stream)));
    check(GCN_BLAS(cublasSetWorkspace_v2)(blas_.get(), workspace_.get(), kBlasWorkspace));
    check(GCN_BLAS(cublasSgemm_v2)(blas_.get(), CUBLAS_OP_N,
                                   transposes_left ? CUBLAS_OP_T : CUBLAS_OP_N, out.columns,
                                   out.rows, right.rows, &kOne, right.data, right.stride, left.data,
                                   left.stride, &kZero, out.data, out.stride));
  }

 private:
  std::unique_ptr<SparseProduct> fastest_product(const VendorCsr& sparse, const VendorMatrix& dense,
                                                 const VendorMatrix& out, cudaStream_t stream) {
    std::unique_ptr<SparseProduct> best;
    float best_time = 0;
    for (const auto algorithm :
         {CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG3}) {
      try {
        auto product =
            std::make_unique<SparseProduct>(sparse_.get(), algorithm, memory_, sparse, dense, out);
        const float time = fastest_of(stream, [&] { product->run(dense.data, out.data); });
        if (!best || time < best_time)
          std::tie(best, best_time) = std::pair(std::move(product), time);
      } catch (const DeviceError&) {
        // The first algorithm takes every shape; the others need not.
        if (!best) throw;
      }
    }
    return best;
  }

  Memory& memory_;
  Block workspace_;
  std::shared_ptr<cusparseContext> sparse_;
  std::shared_ptr<cublasContext> blas_;
  std::map<std::tuple<const float*, std::int64_t, std::int64_t, std::int64_t>,
           std::unique_ptr<SparseProduct>>
      products_;
};

}  // namespace

std::unique_ptr<Vendor> load_vendor(Memory& memory, bool allows_tf32) {
  return std::make_unique<NvidiaLibraries>(memory, allows_tf32);
}

}  // namespace gcn::cuda
