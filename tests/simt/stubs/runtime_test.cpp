// The library's own calls to CUDA, cuSPARSE and cuBLAS, on stubs that can make each of them fail.
#include <cublas_api.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <cstdlib>
#include <future>

#include "gcn/error.hpp"
#include "tests/caller/jobs.hpp"
#include "tests/simt/emulator.hpp"
#include "tests/simt/streams.hpp"
#include "tests/simt/stubs/calls.hpp"
#include "tests/support/errors.hpp"

namespace gcn::test {
namespace {

Device gpu(Schedule schedule = Schedule::kAuto, Stream stream = nullptr) {
  return Device({.kind = DeviceKind::kCuda, .schedule = schedule, .stream = stream});
}

TEST(CudaRuntime, AutoTakesTheCpuAndSaysWhyWhenAGpuCannotRunAKernel) {
  struct Case {
    const char* function;
    cudaError_t status;
    const char* reason;
  };
  for (const auto& [function, status, reason] : std::vector<Case>{
           {"cudaGetDeviceCount", cudaErrorInsufficientDriver, "no NVIDIA driver"},
           {"cudaGetDeviceCount", cudaErrorNoDevice, "there is no GPU"},
           {"cudaSetDevice", cudaErrorDevicesUnavailable, "did not start"},
           {"cudaFuncGetAttributes", cudaErrorNoKernelImageForDevice, "ARCHITECTURES=90"},
           {"cudaFuncGetAttributes", cudaErrorUnsupportedPtxVersion, "ARCHITECTURES=90"}}) {
    simt::plant_failure(function, status);
    const Device device;
    EXPECT_FALSE(device.is_gpu());
    EXPECT_THAT(device.reason(), testing::HasSubstr(reason));
    simt::plant_failure(function, status);
    GCN_EXPECT_ERROR(gpu(), DeviceError, reason);
    EXPECT_EQ(simt::last_cuda_error(), cudaSuccess);
  }
  EXPECT_TRUE(Device().is_gpu());
}

TEST(CudaRuntime, ReportsAFailedAllocationAsOutOfMemory) {
  const Device device = gpu();
  simt::plant_failure("cudaMalloc", cudaErrorMemoryAllocation);
  EXPECT_THROW(DeviceMatrix(device, Matrix::zeros(1, 1)), OutOfMemory);
}

/// Between them, the default stream and another reach every call that the library makes.
void use_every_call(Stream stream) {
  const Device device = gpu(Schedule::kBaseline, stream);
  Trainer(random_problem({.graph = {.nodes = 40, .edges = 40}}), quick_options(1), device).fit();
  const LayerJob layer(device);
  layer.enqueue();
  device.synchronize();
}

void expect_clean_failure(Stream stream, const std::string& function, int successes) {
  SCOPED_TRACE(function + " after " + std::to_string(successes));
  // The baseline does without an algorithm that fails, unless it is the first.
  const bool may_recover =
      successes > 0 && !testing::Value(function, testing::ContainsRegex("Graph|Stream|cublas"));
  const std::int64_t free = cuda::runtime::free_bytes();
  const std::int64_t objects = simt::Counted::alive();
  simt::plant_failure(function, cudaErrorUnknown, successes);
  try {
    use_every_call(stream);
    EXPECT_TRUE(may_recover) << "the failure went unnoticed";
  } catch (const DeviceError& error) {
    EXPECT_THAT(error.what(), testing::HasSubstr("an error in the stub"));
  }
  EXPECT_FALSE(simt::remove_planted_failure());
  EXPECT_EQ(simt::last_cuda_error(), cudaSuccess);
  EXPECT_EQ(simt::Counted::alive(), objects);
  EXPECT_EQ(cuda::runtime::free_bytes(), free);
}

TEST(CudaRuntime, TurnsAnyFailedCallIntoADeviceErrorAndLeaksNothing) {
  simt::LazyStream own;
  for (const Stream stream : {Stream{}, own.get()}) {
    // The handles of the first run are kept, so later runs create none.
    use_every_call(stream);
    simt::take_calls();
    use_every_call(stream);
    const std::map<std::string, int> calls = simt::take_calls();
    ASSERT_TRUE(calls.contains("cusparseSpMM") && calls.contains("cudaGraphLaunch"));
    for (const auto& [function, count] : calls) {
      expect_clean_failure(stream, function, 0);
      if (count > 1) expect_clean_failure(stream, function, count - 1);
    }
  }
}

TEST(CudaRuntime, ReportsAVendorLibraryThatDoesNotStart) {
  const Device device = gpu(Schedule::kBaseline);
  for (const char* function : {"cusparseCreate", "cublasCreate_v2"}) {
    simt::plant_failure(function, CUBLAS_STATUS_NOT_INITIALIZED);
    // Each takes a handle, so those that earlier tests left run out.
    std::vector<Spmm> holders;
    const auto take_handles = [&] {
      while (holders.size() < 20) holders.emplace_back(Graph{1}, 1, SpmmOptions{}, device);
    };
    GCN_EXPECT_ERROR(take_handles(), DeviceError, "an error in the stub");
  }
}

/// Captures the clearing of a matrix, while another thread calls `interfere` in the first
/// `disturbed` attempts. Returns how many attempts it took.
int attempts_to_capture(const std::function<void()>& interfere, int disturbed = 1) {
  const DeviceMatrix matrix(gpu(), Matrix{1, 1, {1}});
  int attempts = 0;
  const auto replay = cuda::runtime::capture([&](Stream stream) {
    if (attempts++ < disturbed) {
      std::async(std::launch::async, [&] {
        cuda::runtime::select(simt::kHopper);
        interfere();
      }).get();
    }
    cuda::runtime::zero(matrix.data(), sizeof(float), stream);
  });
  replay(nullptr);
  EXPECT_EQ(matrix.to_host().values[0], 0);
  EXPECT_EQ(simt::last_cuda_error(), cudaSuccess);
  return attempts;
}

TEST(CudaRuntime, CapturesAgainWhenAnotherThreadWaitsForTheDevice) {
  EXPECT_EQ(attempts_to_capture(simt::synchronize_device, 3), 4);
  GCN_EXPECT_ERROR(attempts_to_capture(simt::synchronize_device, 1'000'000), DeviceError,
                   "cudaDeviceSynchronize");
}

TEST(CudaRuntime, TheBaselineLeavesAnotherThreadsCaptureAlone) {
  EXPECT_EQ(attempts_to_capture([] { use_every_call(nullptr); }), 1);

  // Destroying a handle, which the baseline avoids, does not.
  void* library =
      dlopen(("libcublas.so." + std::to_string(CUBLAS_VER_MAJOR)).c_str(), RTLD_LAZY | RTLD_NOLOAD);
  ASSERT_NE(library, nullptr);
  auto* const destroy =
      reinterpret_cast<decltype(&cublasDestroy_v2)>(dlsym(library, "cublasDestroy_v2"));
  EXPECT_EQ(attempts_to_capture([&] { destroy(nullptr); }), 2);
}

TEST(CudaRuntime, EndsACaptureThatThrows) {
  const Device device = gpu();
  EXPECT_THROW(cuda::runtime::capture([](Stream) { throw InputError("planted"); }), InputError);
  EXPECT_TRUE(simt::synchronize_device());
}

TEST(CudaRuntime, AllocatesBuffersTogetherUnlessToldOtherwise) {
  const Device device = gpu();
  const auto allocations_with = [](const char* setting) {
    setenv("GCN_SEPARATE_ALLOCATIONS", setting, 1);
    simt::take_calls();
    cuda::runtime::allocate(std::array<std::size_t, 3>{4, 0, 1000}, nullptr);
    return simt::take_calls()["cudaMalloc"];
  };
  EXPECT_EQ(allocations_with("0"), 1);
  EXPECT_EQ(allocations_with("1"), 3);
}

}  // namespace
}  // namespace gcn::test
