// Where work runs, and in which arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "gcn/matrix.hpp"
#include "gcn/tuning.hpp"

#pragma GCC visibility push(default)
namespace gcn {

class [[gnu::visibility("hidden")]] Backend;

enum class DeviceKind {
  kAuto,  ///< A GPU if there is one, else the CPU.
  kCpu,
  kCuda,  ///< Never falls back.
};

/// All of them accumulate in fp32 and keep fp32 weights.
enum class Precision {
  kFp32,  ///< Each operation is within 1e-5 (relative norm) of float64.
  kTf32,  ///< Dense products may round their operands to 10 bits of mantissa.
  kBf16,  ///< As kTf32, and training stores and multiplies activations and gradients in bf16.
};

/// How a GPU runs a plan. The CPU accepts kAuto only.
enum class Schedule {
  kAuto,
  kGraph,     ///< One fused kernel per stage, replayed as a CUDA graph.
  kResident,  ///< One persistent kernel for many epochs; kGraph where the GPU cannot run it.
  kBaseline,  ///< Unfused, on cuSPARSE and cuBLAS, to compare with. Not bitwise repeatable.
};

/// A `cudaStream_t`. Null is the default stream. The CPU ignores it.
using Stream = void*;

/// Stands for `DeviceOptions::stream` in a call.
inline void* const kDeviceStream = reinterpret_cast<Stream>(-1);  // NOLINT(*-no-int-to-ptr)

/// The caller's source of a device's memory. Each thread that uses the device may call it.
class Allocator {
 public:
  virtual ~Allocator() = default;
  /// Memory aligned to 256 bytes, for use on `stream`. Null or an exception means there is none.
  virtual void* allocate(std::size_t bytes, Stream stream) = 0;
  /// No work that uses the memory is pending, other than on `stream`.
  virtual void release(void* address, std::size_t bytes, Stream stream) noexcept = 0;
};

struct DeviceOptions {
  DeviceKind kind = DeviceKind::kAuto;
  int index = 0;    ///< Which GPU.
  int threads = 0;  ///< The most CPU threads to use; 0 means one per core.
  Precision precision = Precision::kFp32;
  Schedule schedule = Schedule::kAuto;
  /// The most bytes a job may take. 0 means what is free, or what `allocator` will give.
  std::int64_t memory_limit = 0;
  /// For all work, unless an operation is given another. It must outlive all that uses the device.
  Stream stream = nullptr;
  std::shared_ptr<Allocator> allocator;  ///< If null, the library allocates for itself.
  Tuning tuning;                         ///< The CPU ignores it.
};

/// An opened CPU or GPU. Copies share it, and so may threads. Work on a GPU makes it the calling
/// thread's current device.
class Device {
 public:
  /// Creates the CUDA context if there is to be one. Throws DeviceError.
  explicit Device(const DeviceOptions& options = {});

  const DeviceOptions& options() const { return options_; }  ///< With `kind` decided.
  bool is_gpu() const { return options_.kind == DeviceKind::kCuda; }
  std::string name() const;                              ///< Such as "cuda:0 (NVIDIA H100)".
  const std::string& reason() const { return reason_; }  ///< Why kAuto chose it, else empty.
  void synchronize(Stream stream = kDeviceStream) const;

  Backend& backend() const { return *backend_; }  ///< For the library's own use.

 private:
  DeviceOptions options_;
  std::string reason_;
  std::shared_ptr<Backend> backend_;
};

/// A dense matrix in a device's memory, for callers with no allocator of their own.
class DeviceMatrix {
 public:
  DeviceMatrix(const Device& device, const Matrix& values);

  float* data() const { return static_cast<float*>(memory_.get()); }
  std::int64_t rows() const { return rows_; }
  std::int64_t columns() const { return columns_; }
  /// Waits for the work on the device's stream, then copies.
  Matrix to_host() const;

 private:
  Device device_;
  std::int64_t rows_;
  std::int64_t columns_;
  std::shared_ptr<void> memory_;
};

}  // namespace gcn
#pragma GCC visibility pop
