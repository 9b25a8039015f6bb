// The commands on public data, against the published and reference results.
#include <fmt/core.h>

#include "tests/cli/command.hpp"
#include "tests/support/real_data.hpp"

namespace gcn::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class RealDataTest : public CommandTest {
 protected:
  // Each seed has its own split, as in the reference.
  double mean_accuracy(const std::string& data, int seeds) const {
    double sum = 0;
    for (int seed = 0; seed < seeds; ++seed) {
      sum += run_json(
          fmt::format("gcn train {} --seed {} --out a --overwrite", data, seed))["test_accuracy"];
    }
    return sum / seeds;
  }
};

TEST_F(RealDataTest, CoraHasKerasGcnsCounts) {
  GCN_NEEDS_DATA("cora/cora.content");
  EXPECT_THAT(run("gcn_bench --dataset cora --epochs 1").out,
              AllOf(HasSubstr("2708 nodes"), HasSubstr("13,264 entries"), HasSubstr("22,944"),
                    HasSubstr(" 119\n"), HasSubstr("23,063")));
}

TEST_F(RealDataTest, InitAndHistoryFollowKerasGcnsCurve) {
  GCN_NEEDS_DATA("cora/cora.content");
  GCN_NEEDS_DATA("../reference/cora-gcn.csv");
  write("reference.csv", read_file(data_path("../reference/cora-gcn.csv")));
  run_json(R"(gcn_bench --dataset cora --init "$GCN_DATA_DIR/../reference/cora-gcn.safetensors" )"
           "--dropout 0 --input-dropout 0 --epochs 30 --patience 0 --history out.csv");
  const Table ours = read_table("out.csv");
  const Table reference = read_table("reference.csv");
  ASSERT_EQ(ours.size(), 31);
  EXPECT_EQ(ours[0], reference[0]);
  for (std::size_t row = 1; row < ours.size(); ++row) {
    for (std::size_t column = 0; column < 4; ++column) {
      EXPECT_NEAR(std::stod(ours[row].at(column)), std::stod(reference.at(row).at(column)), 1e-4);
    }
  }
}

TEST_F(RealDataTest, TheKarateClubIsLearntFromTwoLabels) {
  GCN_NEEDS_DATA("karate/karate.labels");
  const std::string truth = '\n' + read_file(data_path("karate/karate.labels"));
  write("two.labels", "0 MrHi\n33 Officer\n");
  constexpr int kSeeds = 5;
  int right = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    run_json(fmt::format(
        R"(gcn train --edges "$GCN_DATA_DIR/karate/karate.edgelist" --labels two.labels )"
        "--seed {} --out a --overwrite",
        seed));
    for (const auto& row : read_table("a/predictions.csv")) {
      if (row[0] == "0" || row[0] == "33") continue;
      right += truth.find(fmt::format("\n{} {}\n", row[0], row[1])) != std::string::npos;
    }
  }
  EXPECT_GE(right, 0.93 * 32 * kSeeds);
}

TEST_F(RealDataTest, EmailEuCoreNeedsNoOptions) {
  GCN_NEEDS_DATA("snap/email-Eu-core.txt");
  EXPECT_GE(mean_accuracy(R"(--edges "$GCN_DATA_DIR/snap/email-Eu-core.txt" )"
                          R"(--labels "$GCN_DATA_DIR/snap/email-Eu-core-department-labels.txt")",
                          5),
            0.755 - 0.015);
}

TEST_F(RealDataTest, AmazonPhotoNeedsNoOptions) {
  GCN_NEEDS_DATA("npz/amazon_photo.npz");
  EXPECT_GE(mean_accuracy(R"("$GCN_DATA_DIR/npz/amazon_photo.npz")", 2), 0.932 - 0.015);
}

TEST_F(RealDataTest, FacebookNeedsNoOptions) {
  GCN_NEEDS_DATA("facebook/facebook.json");
  EXPECT_GE(mean_accuracy(
                R"(--edges "$GCN_DATA_DIR/facebook/facebook_edges.csv" )"
                R"(--features "$GCN_DATA_DIR/facebook/facebook.json" )"
                R"(--labels "$GCN_DATA_DIR/facebook/facebook_target.csv" --label-column page_type)",
                1),
            0.947 - 0.015);
}

TEST_F(RealDataTest, ProteinsNeedNoOptions) {
  GCN_NEEDS_DATA("tu/PROTEINS.zip");
  EXPECT_GE(mean_accuracy("tu/PROTEINS.zip", 1), 0.72);
}

}  // namespace
}  // namespace gcn::test
