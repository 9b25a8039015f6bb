#include "host/cuda/stage_runner.hpp"

namespace gcn::cuda {
namespace {

class GraphLoop final : public TrainingLoop {
 public:
  GraphLoop(Gpu& gpu, std::function<void(Stream)> round) : gpu_(gpu), round_(std::move(round)) {}

  void run(int rounds) override {
    const ProfilerRange range("train");
    gpu_.select();
    for (int round = 0; round < rounds; ++round) round_(gpu_.stream());
    runtime::synchronize(gpu_.stream());
  }

 private:
  Gpu& gpu_;
  std::function<void(Stream)> round_;
};

}  // namespace

void StageRunner::enqueue(std::span<const Stage> stages, const Step& step, Stream stream) {
  gpu_.select();
  const kernels::StageLaunch how = launch_on(gpu_.resolve(stream), nullptr, step);
  for (const Stage& stage : stages) launch(stage, how);
}

std::unique_ptr<TrainingLoop> StageRunner::training_loop(std::vector<BoundProgram> models) {
  gpu_.select();
  const auto enqueue_round = [&](Stream stream) {
    for (const BoundProgram& model : models) {
      for (const Stage& stage : model.program.stages) launch(stage, launch_on(stream, model.state));
      kernels::launch_next_round(model.state, stream);
    }
  };
  return std::make_unique<GraphLoop>(gpu_, runtime::capture(enqueue_round));
}

kernels::StageLaunch StageRunner::launch_on(Stream stream, const RunState* state,
                                            const Step& step) const {
  const runtime::Properties& device = gpu_.properties();
  return {
      state, step, gpu_.allows_tf32(), stream, device.processors, device.shared_bytes_per_block};
}

}  // namespace gcn::cuda
