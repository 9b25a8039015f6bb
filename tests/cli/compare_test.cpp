// Telling a difference from noise, and gcn_bench --compare.
#include <fmt/core.h>

#include <cmath>

#include "host/cli/statistics.hpp"
#include "tests/cli/command.hpp"

namespace gcn::test {
namespace {

using ::testing::HasSubstr;

const std::string kJob = "gcn_bench --graph-scale 0.1 --threads 1 --epochs 5 ";

TEST(StatisticTest, TheDeviationIsOverFoldsIfThereAreAnyAndElseOverSeeds) {
  cli::ScoreList scores{{{0.5}, {0.7}, {0.7}, {0.9}}, 2, 100};
  const cli::Statistic by_fold =
      cli::statistic(scores, &Scores::accuracy).value_or(cli::Statistic());
  EXPECT_DOUBLE_EQ(by_fold.mean, 0.7);
  EXPECT_NEAR(by_fold.deviation, std::sqrt(0.02), 1e-12);
  EXPECT_NEAR(by_fold.total_noise(), 0.2, 1e-12);
  scores.folds = 1;
  EXPECT_NEAR(cli::statistic(scores, &Scores::accuracy).value_or(cli::Statistic()).deviation,
              std::sqrt(0.08 / 3), 1e-12);
  EXPECT_FALSE(cli::statistic(scores, &Scores::rmse));
}

TEST(StatisticTest, FewRunsTakeTheirNoiseFromTheNumberOfExamples) {
  const auto of_runs = [](std::size_t runs) {
    return cli::statistic({std::vector(runs, Scores{0.8}), 1, 400}, &Scores::accuracy)
        .value_or(cli::Statistic());
  };
  EXPECT_NEAR(of_runs(1).repeat_noise(), 0.04, 1e-12);
  EXPECT_NEAR(of_runs(5).repeat_noise(), 0, 1e-12);
  EXPECT_NEAR(of_runs(5).total_noise(), 0.04, 1e-12);
}

// The earlier JSON is edited, so that no test depends on how fast anything runs.
class CompareTest : public CommandTest {
 protected:
  void record(const std::string& command) {
    run_json(command);
    earlier_ = read("stdout");
    for (const char* key : {"step_ms", "inference_ms", "ms"}) set(key, 1e9);
  }
  void set(const std::string& key, double value) {
    const std::string start = fmt::format("\"{}\": ", key);
    for (auto at = earlier_.find(start); at != std::string::npos; at = earlier_.find(start, at)) {
      at += start.size();
      earlier_.replace(at, earlier_.find_first_of(",\n", at) - at, fmt::format("{}", value));
    }
    write("old.json", earlier_);
  }

  const std::string compare = kJob + "--device cpu --compare old.json ";

 private:
  std::string earlier_;
};

TEST_F(CompareTest, OnlyALossBeyondTheNoiseFails) {
  record(kJob);
  const Json first(read("old.json"));
  const double noise = std::sqrt(2) * first["test_accuracy_noise"];
  set("test_accuracy", first["test_accuracy"] + 0.9 * noise);
  set("test_macro_f1", 0);
  EXPECT_FALSE(run_json(compare).has("regressions/0"));

  set("test_accuracy", first["test_accuracy"] + 1.1 * noise);
  set("step_ms", 1e-9);
  set("step_ms_noise", 1e-10);
  expect_failure(compare + "--json", 1, "test_accuracy went from");
  const Json failed(read("stdout"));
  EXPECT_EQ(failed.text("regressions/0"), "step_ms");
  EXPECT_EQ(failed.text("regressions/1"), "test_accuracy");
  EXPECT_FALSE(failed.has("regressions/2"));
}

TEST_F(CompareTest, AHigherErrorIsALoss) {
  write("edges.csv", "a,b\nb,c\nc,d\nd,e\n");
  write("labels.csv", "id,price\na,1.5\nb,2.5\nc,3.5\nd,4.5\ne,5.5\n");
  const std::string values = "gcn_bench --edges edges.csv --labels labels.csv --runs 5 --epochs 1 ";
  record(values);
  set("test_rmse", 1000);
  run_json(values + "--compare old.json");
  set("test_rmse", 0);
  expect_failure(values + "--device cpu --compare old.json", 1, "test_rmse went from 0");
}

TEST_F(CompareTest, OperationsAreComparedOneByOne) {
  record(kJob + "--ops --widths 3");
  set("ms", 1e-9);
  set("ms_noise", 0);
  expect_failure(compare + "--ops --widths 3", 1, "layer_backward at width 3 went from");
}

TEST_F(CompareTest, AnotherJobOrDeviceIsRefusedBeforeTraining) {
  record(kJob);
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"--lr 0.5", "lr was '0.01' and is now '0.5'"},
           {"--graph-seed 1", "the data or its split differs"},
           {"--threads 2", "device was 'cpu (1 thread)'"},
           {"--runs 2", "runs was"},
           {"--ops", "ops was"}}) {
    expect_failure(compare + arguments, 1, message);
    EXPECT_THAT(read("stdout"), ::testing::Not(HasSubstr("Step")));
  }
  set("step_ms", NAN);
  expect_failure(compare, 1, "not a JSON object");
  write("old.json", R"({"step_ms": 1})");
  expect_failure(compare, 1, "does not record its job");
  expect_failure(kJob + "--compare missing.json", 1, "cannot read missing.json");
}

}  // namespace
}  // namespace gcn::test
