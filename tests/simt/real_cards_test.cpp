// Small jobs on GPUs of real sizes, where most blocks of a launch find little or nothing to do.
#include "gcn/io/load.hpp"
#include "tests/simt/emulator.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/oracle_check.hpp"

namespace gcn::test {
namespace {

std::vector<NamedDevice> real_cards() {
  std::vector<NamedDevice> devices;
  for (const auto& [name, index] : {std::pair<std::string, int>{"t4", simt::kT4},
                                    {"rtx3090", simt::kRtx3090},
                                    {"h100", simt::kH100}}) {
    DeviceOptions options{.kind = DeviceKind::kCuda, .index = index, .schedule = Schedule::kGraph};
    devices.push_back({name + "_graph", options});
    options.schedule = Schedule::kResident;
    devices.push_back({name + "_resident", options});
  }
  return devices;
}

using RealCardOn = OnDevice;

TEST_P(RealCardOn, MatchesTheOracleOnSparseFeatures) {
  expect_first_step(device(),
                    random_problem({.graph = {.nodes = 3000, .edges = 5000, .hub = 2900}}),
                    with_hidden({16}));
}

TEST_P(RealCardOn, MatchesTheOracleAtTheWidestTiles) {
  expect_first_step(
      device(),
      random_problem(
          {.graph = {.nodes = 70, .edges = 90}, .form = FeatureForm::kDense, .features = 130}),
      with_hidden({256, 128}));
}

TEST_P(RealCardOn, TrainsSeveralModelsAsTheCpuDoes) {
  const Dataset data = random_problem();
  const Options options = quick_options(2);
  std::vector<RunOptions> runs(5, options.run);
  for (std::size_t run = 0; run < runs.size(); ++run) runs[run].seed = run;
  const std::vector<Result> found = Trainer(data, options, runs, device()).fit_all();
  const std::vector<Result> expected =
      Trainer(data, options, runs, Device({.kind = DeviceKind::kCpu})).fit_all();
  for (std::size_t run = 0; run < runs.size(); ++run) {
    EXPECT_NEAR(found[run].history.back().validation_loss,
                expected[run].history.back().validation_loss, 1e-5);
  }
}

TEST_P(RealCardOn, TrainsCoraAsTheCpuDoes) {
  GCN_NEEDS_DATA("cora");
  const Dataset data = load_dataset("cora");
  Options options = preset(Preset::kKeras);
  options.run.epochs = 2;
  const Result expected = Trainer(data, options, Device({.kind = DeviceKind::kCpu})).fit();
  EXPECT_NEAR(Trainer(data, options, device()).fit().history.back().validation_loss,
              expected.history.back().validation_loss, 1e-5);
}

GCN_ON_DEVICES(RealCardOn, real_cards());

}  // namespace
}  // namespace gcn::test
