// An opened GPU: its memory, and what its kernels can count on.
#pragma once

#include "host/cuda/runtime.hpp"

namespace gcn::cuda {

class Gpu final : public Memory {
 public:
  /// Creates the context and loads the kernels.
  explicit Gpu(const DeviceOptions& options);

  const DeviceOptions& options() const { return options_; }
  const runtime::Properties& properties() const { return properties_; }
  bool allows_tf32() const { return options_.precision != Precision::kFp32; }
  bool has_large_products() const { return has_large_products_; }
  /// How many blocks of the resident kernel fit at once; 0 if it cannot run.
  int resident_blocks() const { return resident_blocks_; }
  int resident_shared_bytes() const { return resident_shared_bytes_; }

  void select() const { runtime::select(options_.index); }
  Stream resolve(Stream named) const { return named == kDeviceStream ? stream() : named; }

  std::vector<Block> allocate_all(std::span<const std::size_t> sizes) override;
  std::int64_t free_bytes() override;
  Stream stream() const override { return options_.stream; }
  bool can_reach(const void* address, Stream named) override {
    select();
    return runtime::can_reach(address, resolve(named));
  }
  void upload(void* to, const void* from, std::size_t bytes) override;
  void download(void* to, const void* from, std::size_t bytes) override;
  void zero(void* address, std::size_t bytes) override;

 private:
  DeviceOptions options_;
  runtime::Properties properties_;
  int resident_shared_bytes_;
  int resident_blocks_ = 0;
  bool has_large_products_ = false;
};

}  // namespace gcn::cuda
