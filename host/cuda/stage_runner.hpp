// Runs a plan a launch per stage, and trains by replaying a round as a CUDA graph.
#pragma once

#include "host/backend/backend.hpp"
#include "host/cuda/gpu.hpp"
#include "kernels/stage_kernels.hpp"

namespace gcn::cuda {

class StageRunner : public Runner {
 public:
  explicit StageRunner(Gpu& gpu) : gpu_(gpu) {}

  void enqueue(std::span<const Stage> stages, const Step& step, Stream stream) override;
  std::unique_ptr<TrainingLoop> training_loop(std::vector<BoundProgram> models) override;

 protected:
  Gpu& gpu() const { return gpu_; }
  virtual void launch(const Stage& stage, const kernels::StageLaunch& how) {
    kernels::launch_stage(stage, how);
  }

 private:
  kernels::StageLaunch launch_on(Stream stream, const RunState* state, const Step& step = {}) const;

  Gpu& gpu_;
};

}  // namespace gcn::cuda
