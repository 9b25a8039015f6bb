// --profile, --tune and --tuning.
#include <fmt/core.h>

#include "gcn/io/load.hpp"
#include "gcn/io/model_file.hpp"
#include "tests/cli/command.hpp"

namespace gcn::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

class TuningTest : public CommandTest {
 protected:
  Finished on_emulated_gpu(const std::string& arguments) const {
    return run(fmt::format("env LD_LIBRARY_PATH='{}' gcn_bench --device cuda --json {}",
                           GCN_EMULATED_LIBRARY_DIR, arguments));
  }
};

TEST_F(TuningTest, AProfileCountsEachStagesWork) {
  const Json profile = run_json(
      "gcn_bench arxiv-like --graph-scale 0.001 --hidden 32 --input-dropout 0 --threads 1 "
      "--profile");
  const double rows = profile["stages/0/rows"];
  EXPECT_EQ(profile.text("stages/0/stage"), "multiply 128 x 32, epilogue");
  EXPECT_EQ(profile["stages/0/operations"], 2 * rows * 128 * 32);
  EXPECT_GE(profile["stages/0/bytes"], rows * (128 + 32) * sizeof(float));
  EXPECT_GT(profile["stages/0/floor_ms"], 0);
}

TEST_F(TuningTest, AFileChangesThePlan) {
  const std::string job = "--graph-scale 0.04 --epochs 1 --hidden 4 --tuning t.json";
  write("t.json", "{}");
  EXPECT_EQ(Json(on_emulated_gpu(job).out).text("schedule"), "resident");
  write("t.json", R"({"resident_work": 0})");
  EXPECT_EQ(Json(on_emulated_gpu(job).out).text("schedule"), "graph");
}

TEST_F(TuningTest, ABadFileIsRefusedWithTheChoicesName) {
  for (const auto& [content, message] :
       {std::pair{R"({"window_row": 5})", "t.json, window_row: it is not one of resident_work|"},
        {R"({"fused_columns": 256})", "fused_columns: '256' is not a whole number from 64 to 128"},
        {R"({"tile_quads": 1.5})", "'1.5' is not a whole number"},
        {"tile_quads = 5", "t.json: it is not a JSON object"}}) {
    write("t.json", content);
    expect_failure("gcn_bench --tuning t.json", 2, message);
  }
  write("t.json", R"({"fused_columns": 65})");
  expect_failure("gcn_bench --tuning t.json", 1, "it must be a multiple of 64");
  expect_failure("gcn_bench --tuning none.json", 2, "cannot read none.json");
  expect_failure("gcn_bench --tune new.json --device cpu", 1, "--tune needs a GPU");
  expect_failure("gcn_bench --tune new.json --profile", 2, "give only one of");
}

#ifndef __SANITIZE_ADDRESS__
TEST_F(TuningTest, TuningTriesEveryChoiceAndSavesAFileThatLoads) {
  const std::string job = "--graph-scale 0.04 --hidden none ";
  const Finished tuned = on_emulated_gpu(job + "--tune t.json");
  ASSERT_EQ(tuned.status, 0) << tuned.err;
  for (const TuningChoice& choice : tuning_choices())
    EXPECT_THAT(tuned.out, HasSubstr(fmt::format(R"("choice": "{}")", choice.name)));
  EXPECT_EQ(on_emulated_gpu(job + "--epochs 1 --tuning t.json").status, 0);
  EXPECT_THAT(on_emulated_gpu(job + "--tune t.json").err, ContainsRegex("t.json.*already"));
}
#endif

TEST_F(TuningTest, ACheckpointKeepsItsChoices) {
  const Dataset data = load_dataset("demo", {.generated_scale = 0.05});
  const Options options{.run = {.epochs = 3}};
  const Tuning tuning{.tile_quads = 77, .window_rows = 0};
  const Job job{data, options};
  Trainer(data, options, Device({.kind = DeviceKind::kCpu, .tuning = tuning}))
      .fit({.on_progress = [&](const Progress& progress) {
        save_checkpoint(path("c"), progress.checkpoint(), job, Overwrite::kYes);
      }});
  EXPECT_TRUE(load_checkpoint(path("c"), job).tuning == tuning);
}

}  // namespace
}  // namespace gcn::test
