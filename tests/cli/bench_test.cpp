#include <fmt/core.h>

#include <cmath>

#include "bench/measure.hpp"
#include "gcn/error.hpp"
#include "gcn/io/load.hpp"
#include "tests/cli/command.hpp"
#include "tests/support/errors.hpp"

namespace gcn::test {
namespace {

using BenchTest = CommandTest;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string kBench = "gcn_bench --graph-scale 0.25 --threads 1 --epochs 10 ";

TEST(MeasureTest, TheMedianIgnoresWarmUpAndOutliers) {
  const std::vector<double> times = {900, 30, 31, 400, 29, 36};
  std::size_t calls = 0;
  const bench::Time time = bench::median_time([&](int) { return times.at(calls++); });
  EXPECT_EQ(time.ms, 31);
  EXPECT_EQ(time.noise_ms, 36 - 30);
  EXPECT_DOUBLE_EQ(bench::median_time([](int) { return 100; }).noise_ms, 10);
}

TEST(MeasureTest, ShortWorkIsGroupedAndLongWorkIsRepeatedLittle) {
  std::vector<int> counts;
  const auto counts_for = [&](double ms) {
    counts.clear();
    bench::median_time([&](int count) { return counts.push_back(count), ms; });
    return counts;
  };
  EXPECT_THAT(counts_for(2), ElementsAre(1, 1, 4, 16, 16, 16, 16, 16));
  EXPECT_THAT(counts_for(10'000), ElementsAre(1, 1, 1, 1));
}

TEST(MeasureTest, TheCheckFailsOnNanAndOnADifference) {
  const std::vector<float> right = {3, 4};
  EXPECT_DOUBLE_EQ(bench::check_close("y", std::vector{3.5F, 4.0F}, right, 0.2), 0.1);
  for (const std::vector<float>& wrong : {std::vector{3.0F, NAN}, {3, INFINITY}, {3, 6}, {3}}) {
    EXPECT_THROW(bench::check_close("y", wrong, right, 0.2), Error);
    EXPECT_THROW(bench::check_close("y", right, wrong, 0.2), Error);
  }
}

TEST_F(BenchTest, WithNoDataItTrainsOnTheDemoAndSaysThatItIsGenerated) {
  const Finished finished = run(kBench);
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.out, AllOf(HasSubstr("demo (generated"), HasSubstr(" x 16"),
                                  HasSubstr("accuracy"), HasSubstr("Step"), HasSubstr("Memory")));
  EXPECT_THAT(finished.err, HasSubstr("note: using"));
  EXPECT_EQ(finished.err.find('\r'), std::string::npos) << "progress belongs on a terminal only";
}

TEST_F(BenchTest, JsonHasThePromisedKeys) {
  const Json json = run_json(kBench + "--history h.csv");
  for (const char* key : {"nodes", "entries", "parameters", "runs", "test_accuracy", "load_ms",
                          "setup_ms", "train_ms", "step_ms", "inference_ms", "peak_device_mib"}) {
    EXPECT_GT(json[key], 0) << key;
  }
  EXPECT_EQ(json["test_accuracy_std"], 0);
  EXPECT_EQ(json.text("precision"), "fp32");
  EXPECT_EQ(json.text("generated"), "true");
  EXPECT_THAT(json.text("device"), HasSubstr("cpu"));
  EXPECT_EQ(read_table("h.csv").size(), 11);
  expect_failure(kBench + "--history h.csv", 1, "already exists");
}

TEST_F(BenchTest, OptionsOverrideThePresetInAnyOrder) {
  const Json data = run_json("gcn inspect");
  EXPECT_EQ(run_json("gcn inspect --hidden 3,5 --preset keras")["parameters"],
            (data["features"] + 1) * 3 + 4 * 5 + 6 * data["classes"]);
  EXPECT_EQ(run_json("gcn inspect --hidden none")["parameters"],
            data["features"] * data["classes"]);
}

TEST_F(BenchTest, RunsAreTheSeedsFromTheGivenOneUp) {
  const std::string bench = kBench + "--split-seed 0 ";
  const double first = run_json(bench + "--seed 5")["test_accuracy"];
  const double second = run_json(bench + "--seed 6")["test_accuracy"];
  const Json both = run_json(bench + "--seed 5 --runs 2");
  EXPECT_NE(first, second);
  EXPECT_NEAR(both["test_accuracy"], (first + second) / 2, 1e-9);
  EXPECT_NEAR(both["test_accuracy_std"], std::abs(first - second) / std::sqrt(2), 1e-9);
}

TEST_F(BenchTest, ASweepIsRankedByValidationAndMatchesSingleRuns) {
  const Json json = run_json(kBench + "--sweep lr=0.0001,0.05 hidden=4,8x8 dropout=0,0.5");
  EXPECT_FALSE(json.has("sweep/8/lr"));
  for (int rank = 1; rank < 8; ++rank) {
    EXPECT_GE(json[fmt::format("sweep/{}/validation_accuracy", rank - 1)],
              json[fmt::format("sweep/{}/validation_accuracy", rank)]);
  }
  EXPECT_EQ(json.text("sweep/0/lr"), "0.05");
  const Json alone =
      run_json(kBench + fmt::format("--lr 0.05 --hidden {} --dropout {}",
                                    json.text("sweep/0/hidden"), json.text("sweep/0/dropout")));
  EXPECT_EQ(json["test_accuracy"], alone["test_accuracy"]);
  EXPECT_EQ(json["parameters"], alone["parameters"]);
  expect_failure(kBench + "--split 80/0/20 --sweep lr=0.1", 1, "no validation nodes");
}

TEST_F(BenchTest, OpsTimesBothOperationsInBothDirections) {
  const Json json = run_json(kBench + "--ops --widths 7");
  int row = 0;
  for (const char* name : {"spmm_forward", "spmm_backward", "layer_forward", "layer_backward"}) {
    const std::string prefix = fmt::format("operations/{}/", row++);
    EXPECT_EQ(json.text(prefix + "operation"), name);
    EXPECT_NEAR(json[prefix + "gb_per_s"] * json[prefix + "ms"] * 1e6,
                json["entries"] * (8 + 28) + json["nodes"] * 28, 1e-3);
  }
}

TEST_F(BenchTest, AnExportedCopyTrainsAsTheOriginal) {
  run_json(kBench + "--export copy.npz");
  EXPECT_EQ(run_json("gcn_bench copy.npz --preset paper --epochs 10")["test_accuracy"],
            run_json(kBench)["test_accuracy"]);
  EXPECT_TRUE(load_dataset(path("copy.npz")).generated);
}

TEST_F(BenchTest, AFailedRunNamesItsCauseAndExitsWith1) {
  const Finished baseline = run(kBench + "--device cpu --baseline");
  EXPECT_EQ(baseline.status, 1);
  EXPECT_THAT(baseline.err, HasSubstr("needs a GPU"));
  EXPECT_EQ(baseline.out, "");
  expect_failure("gcn_bench missing.npz", 1, "missing.npz");
  expect_failure(kBench + "--memory-limit 1K", 1, "memory");
  expect_failure(kBench + "--lr 1e30", 1, "finite");
  expect_failure(kBench + ">&-", 1, "standard output");
}

TEST_F(BenchTest, BadUsageNamesItsCauseAndExitsWith2) {
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"--nonsense", "--nonsense"},
           {"--lr nan", "--lr: 'nan' is not a number"},
           {"--lr 0,01", "--lr: '0,01'"},
           {"--dropout 1", "drop everything"},
           {"--hidden 16,,4", "--hidden: ''"},
           {"--seed -1", "--seed: '-1'"},
           {"--norm l2", "sym|row|none"},
           {"--device cuda:x", "--device"},
           {"--split 80/20", "three shares"},
           {"--memory-limit 8", "K|M|G"},
           {"--dataset ''", "empty"},
           {"demo --edges e.csv", "already named"},
           {"--labels l.csv", "go with --edges"},
           {"--sweep seed=1,2", "'seed' is not one of hidden"},
           {"--sweep lr=1 lr=2", "twice"},
           {"--sweep lr=1,x", "--lr: 'x'"},
           {"--runs 100000 --sweep lr=1,2", "more than 100000 models"},
           {"--runs 100000 --folds 2", "more than 100000 models"},
           {"--folds 1", "--folds: '1'"},
           {"--folds 5 --split 60/20/20", "makes its own splits"},
           {"--task link --folds 5", "takes no --folds"},
           {"--task edge", "node|graph|sample|link"},
           {"--supports a.csv,", "empty"},
           {"--edges e --samples s --features f", "take the place of --features"},
           {"--sweep residual=maybe", "yes|no"},
           {"--check --device cpu", "so it needs one"},
           {"--check cora", "takes no DATA"},
           {"--ops --runs 2", "do not train"}}) {
    expect_failure("gcn_bench " + arguments, 2, message);
  }
  expect_failure("gcn", 2, "inspect");
  expect_failure("gcn train", 2, "--out is required");
  expect_failure("gcn predict m --out p.csv", 2, "DATA or --edges");
  expect_failure("gcn predict m demo --out p.csv --embeddings ./p.csv", 2, "same file");
  EXPECT_EQ(run("gcn train --help").status, 0);
}

}  // namespace
}  // namespace gcn::test
