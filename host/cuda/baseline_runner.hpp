// Runs an unfused plan with every sparse product on cuSPARSE and every dense one on cuBLAS. It is
// the same pruned step, captured as a CUDA graph, so only fusion and the kernels differ.
#pragma once

#include <map>

#include "host/cuda/stage_runner.hpp"
#include "host/cuda/vendor.hpp"

namespace gcn::cuda {

class BaselineRunner final : public StageRunner {
 public:
  explicit BaselineRunner(Gpu& gpu);

  std::unique_ptr<TrainingLoop> training_loop(std::vector<BoundProgram> models) override;

 private:
  void launch(const Stage& stage, const kernels::StageLaunch& how) override;
  /// False if the stage is not a product.
  bool launch_product(const Stage& stage, const kernels::StageLaunch& how);
  VendorCsr sparse_matrix(const FusedStage& stage, const kernels::StageLaunch& how);

  std::unique_ptr<Vendor> vendor_;
  // By buffer.
  std::map<const void*, Array<std::int32_t>> narrow_offsets_;
  std::map<const void*, Array<float>> dropped_values_;
};

}  // namespace gcn::cuda
