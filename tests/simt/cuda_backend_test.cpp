// What the CUDA backend does on devices, and promises about calls, that only an emulator can show.
#include "gcn/error.hpp"
#include "gcn/operations.hpp"
#include "tests/simt/emulator.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/problems.hpp"

namespace gcn::test {
namespace {

Device gpu(int index, Schedule schedule = Schedule::kAuto) {
  return Device({.kind = DeviceKind::kCuda, .index = index, .schedule = schedule});
}

TEST(CudaBackend, TrainsSmallProblemsResidentWithSixBarriersPerEpoch) {
  const Summary summary = Trainer(random_problem(), quick_options(1), gpu(simt::kHopper)).summary();
  EXPECT_EQ(summary.schedule, "resident");
  EXPECT_EQ(summary.barriers_per_epoch, 6);
}

TEST(CudaBackend, TrainsLargeProblemsAsAGraph) {
  const Dataset data = random_problem({.graph = {.nodes = 10'000}});
  EXPECT_EQ(Trainer::estimate(data, {.model = {.hidden = {512, 512}}}, gpu(simt::kHopper)).schedule,
            "graph");
}

TEST(CudaBackend, FallsBackWhereACooperativeLaunchIsMissingOrFindsNoRoom) {
  const Dataset data = random_problem();
  const Result resident = Trainer(data, quick_options(4), gpu(simt::kHopper)).fit();
  // The same plan runs a launch per stage, so not even the rounding differs.
  Trainer shared(data, quick_options(4), gpu(simt::kSharedHopper));
  EXPECT_EQ(shared.summary().schedule, "graph");
  EXPECT_TRUE(shared.fit().model == resident.model);

  Trainer without(data, quick_options(4), gpu(simt::kNoCooperativeLaunch, Schedule::kResident));
  EXPECT_EQ(without.summary().schedule, "graph");
  EXPECT_NEAR(without.fit().history.back().train_loss, resident.history.back().train_loss, 1e-5);
}

TEST(CudaBackend, RunsANetworkWhoseStagesDoNotFitOnChip) {
  Options options = quick_options(1);
  options.model.hidden.assign(12, 4);
  const Dataset data = random_problem({.graph = {.nodes = 40, .edges = 40}});
  EXPECT_NEAR(
      Trainer(data, options, gpu(simt::kTuring)).fit().history[0].validation_loss,
      Trainer(data, options, Device({.kind = DeviceKind::kCpu})).fit().history[0].validation_loss,
      1e-5);
}

TEST(CudaBackend, MultipliesRightlyWhereANewGpuRunsABuildWithoutTf32) {
  const Dataset data = random_problem(
      {.graph = {.nodes = 40, .edges = 60}, .form = FeatureForm::kDense, .features = 70});
  Options options = quick_options(1);
  options.model.hidden = {132};
  const auto loss_on = [&](const DeviceOptions& device) {
    return Trainer(data, options, Device(device)).fit().history[0].validation_loss;
  };
  EXPECT_NEAR(loss_on({.kind = DeviceKind::kCuda,
                       .index = simt::kHopperOnTuringCode,
                       .schedule = Schedule::kGraph,
                       .tuning = {.streamed_rows = 1, .large_gradient_rows = 1}}),
              loss_on({.kind = DeviceKind::kCpu}), 1e-5);
}

TEST(CudaBackend, RefusesAJobTooLargeForTheGpuAndKeepsNoMemory) {
  const Device device = gpu(simt::kTinyMemory);
  const std::int64_t free = cuda::runtime::free_bytes();
  const Dataset data = random_problem({.graph = {.nodes = 3000, .edges = 3000}});
  GCN_EXPECT_ERROR(Trainer(data, {.model = {.hidden = {256}}}, device), OutOfMemory,
                   "or on the CPU");
  EXPECT_EQ(cuda::runtime::free_bytes(), free);
}

TEST(CudaBackend, ReportsAllTheMemoryThatItHolds) {
  const Device device = gpu(simt::kHopper, Schedule::kGraph);
  const std::int64_t free = cuda::runtime::free_bytes();
  const Trainer trainer(random_problem({.form = FeatureForm::kDense}), {}, device);
  EXPECT_EQ(free - cuda::runtime::free_bytes(), trainer.summary().device_bytes);
}

TEST(CudaBackend, OperationsOnlyEnqueueOnTheCallersStream) {
  const Device device = gpu(simt::kHopper);
  const FusedLayer layer(random_graph({}), {.inputs = 8, .outputs = 8}, device);
  const DeviceMatrix x(device, random_matrix(100, 8, 1));
  const DeviceMatrix y(device, Matrix::zeros(100, 8));
  const DeviceMatrix gradients(device, Matrix::zeros(109, 8));
  const DeviceMatrix saved(device,
                           Matrix::zeros(1, static_cast<std::int64_t>(layer.saved_bytes())));

  // The emulator aborts on a blocking call, or work on another stream, during a capture.
  const auto replay = cuda::runtime::capture([&](Stream stream) {
    layer.forward({{x.data()}, {x.data()}, x.data(), {y.data()}, saved.data()}, stream);
    layer.backward({{x.data()},
                    {x.data()},
                    {y.data()},
                    saved.data(),
                    0,
                    {gradients.data()},
                    {gradients.data() + 800},
                    gradients.data() + 864},
                   stream);
  });
  EXPECT_TRUE(gradients.to_host() == Matrix::zeros(109, 8));
  replay(nullptr);
  EXPECT_NE(gradients.to_host().values[0], 0);
}

}  // namespace
}  // namespace gcn::test
