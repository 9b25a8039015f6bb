// Weights that PyTorch Geometric saved, against its own outputs. See data/make_pyg_fixture.py.
#include <fmt/core.h>

#include "gcn/error.hpp"
#include "gcn/io/model_file.hpp"
#include "tests/cli/command.hpp"
#include "tests/support/errors.hpp"

namespace gcn::test {
namespace {

using ::testing::HasSubstr;

const std::filesystem::path kFixtures = GCN_CLI_FIXTURES;
const std::string kData = " --edges edges.csv --features features.csv --out p.csv --overwrite ";
const std::string kPredict = "gcn predict weights.safetensors" + kData;

class PygTest : public CommandTest {
 protected:
  PygTest() {
    for (const std::string name : {"weights.safetensors", "edges.csv", "features.csv"}) {
      write(name, read_file(kFixtures / ("pyg-" + name)));
    }
  }

  void expect_outputs_of_pyg(const std::string& name) const {
    write("expected.csv", read_file(kFixtures / fmt::format("pyg-{}.csv", name)));
    const Table expected = read_table("expected.csv");
    const Table ours = read_table("p.csv");
    ASSERT_EQ(ours.size(), expected.size());
    for (std::size_t row = 1; row < ours.size(); ++row) {
      EXPECT_EQ(ours[row][0], expected[row][0]);
      EXPECT_NEAR(std::stod(ours[row].at(2)), std::stod(expected[row].at(1)), 1e-6) << row;
    }
  }

  // The two names are equally long, so the header keeps its length.
  std::filesystem::path renamed(const std::string& before, const std::string& after) const {
    std::string file = read("weights.safetensors");
    for (auto at = file.find(before); at != std::string::npos; at = file.find(before)) {
      file.replace(at, before.size(), after);
    }
    return write("renamed", file);
  }
};

TEST_F(PygTest, PredictGivesPygsOutputs) {
  run_json(kPredict + "--directed");
  EXPECT_THAT(read("stderr"), HasSubstr("--activation relu --scale none"));
  expect_outputs_of_pyg("directed-relu");
  run_json(kPredict + "--undirected --activation tanh --scale row");
  expect_outputs_of_pyg("undirected-tanh-row");
}

TEST_F(PygTest, OnlyEdgesThatAllGoBothWaysNeedNoWordOnTheirDirection) {
  expect_failure(kPredict, 1, "5 of the 6 edges are listed in one direction only");
  EXPECT_FALSE(exists(path("p.csv")));
  write("edges.csv", "source,target\n0,1\n1,0\n1,2\n2,1\n0,2\n2,0\n0,3\n3,0\n2,4\n4,2\n1,4\n4,1\n");
  run_json(kPredict + "--activation tanh --scale row");
  expect_outputs_of_pyg("undirected-tanh-row");
}

TEST_F(PygTest, TheTargetDecidesWhatBecomesOfTheLogits) {
  run_json(kPredict + "--directed --target value --embeddings e.csv --layer 2");
  EXPECT_EQ(read_table("p.csv").at(1).at(1), read_table("e.csv").at(1).at(1));
}

TEST_F(PygTest, WhatCannotBeHonouredIsRefused) {
  expect_failure(kPredict + "--directed --scale standard", 2, "give none or row");
  save_model(path("own"), load_model(path("weights.safetensors")));
  expect_failure("gcn predict own" + kData + "--activation elu", 2, "is for weights from PyG");

  GCN_EXPECT_ERROR(load_model(renamed("conv10.bias", "norm10.bias")), InputError,
                   "tensor norm10.bias is no part of a GCNConv");
  GCN_EXPECT_ERROR(load_model(renamed("conv10.", "output.")), InputError,
                   "which layer comes first");
  GCN_EXPECT_ERROR(load_model(renamed("conv10.", "conv01.")), InputError,
                   "which layer comes first");
  GCN_EXPECT_ERROR(load_model(renamed("conv10.", "conv00.")), InputError,
                   "conv1.lin.weight takes 3 inputs, and the layer before it gives 2");
}

TEST_F(PygTest, AModuleListIsReadAsNumberedLayersAre) {
  const Model model = load_model(renamed("conv", "gcn."));
  EXPECT_TRUE(model == load_model(path("weights.safetensors")));
  EXPECT_EQ(model.options.model.hidden, (std::vector<std::int64_t>{5, 4}));
}

}  // namespace
}  // namespace gcn::test
