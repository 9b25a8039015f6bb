#include "gcn/device.hpp"

#include <fmt/core.h>
#include <omp.h>

#include "gcn/error.hpp"
#include "host/backend/backend.hpp"
#include "host/data/validate.hpp"

namespace gcn {
namespace {

constexpr int kMaxThreads = 4096;

}  // namespace

Device::Device(const DeviceOptions& options) : options_(options) {
  if (options.threads < 0 || options.threads > kMaxThreads) {
    throw InputError(
        fmt::format("threads is {}; it must be 0 to {}", options.threads, kMaxThreads));
  }
  if (options.memory_limit < 0) throw InputError("the memory limit is negative");
  validate(options.tuning);
  if (options_.threads == 0) options_.threads = omp_get_max_threads();

  const std::string obstacle = options.kind == DeviceKind::kCpu ? "" : why_no_gpu(options.index);
  if (options.kind == DeviceKind::kAuto) {
    options_.kind = obstacle.empty() ? DeviceKind::kCuda : DeviceKind::kCpu;
    reason_ = obstacle.empty() ? "a GPU is present" : obstacle;
  } else if (!obstacle.empty()) {
    throw DeviceError(fmt::format("cannot use cuda:{}: {}", options.index, obstacle));
  }
  if (!is_gpu() && options.schedule != Schedule::kAuto) {
    throw DeviceError(fmt::format("the graph, resident and baseline schedules need a GPU{}{}",
                                  obstacle.empty() ? "" : ", and ", obstacle));
  }
  backend_ = is_gpu() ? make_cuda_backend(options_) : make_cpu_backend(options_);
}

std::string Device::name() const { return backend_->name(); }

void Device::synchronize(Stream stream) const { backend_->synchronize(stream); }

DeviceMatrix::DeviceMatrix(const Device& device, const Matrix& values)
    : device_(device), rows_(values.rows), columns_(values.columns) {
  validate_shape(values, "the matrix");
  memory_ = Array<float>(device.backend().memory(), values.values).block();
}

Matrix DeviceMatrix::to_host() const {
  Matrix values = Matrix::zeros(rows_, columns_);
  device_.backend().memory().download(values.values.data(), data(),
                                      values.values.size() * sizeof(float));
  return values;
}

}  // namespace gcn
