// The CPU backend on each instruction set that this processor has, not only on its best.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "gcn/links.hpp"
#include "gcn/operations.hpp"
#include "tests/support/oracle_check.hpp"

namespace gcn::test {
namespace {

// Highway names only the targets of the architecture that it is compiled for.
struct NamedTargets {
  const char* name;
  std::int64_t bits;
};

void PrintTo(const NamedTargets& targets, std::ostream* out) { *out << targets.name; }

class InstructionSet : public ::testing::TestWithParam<NamedTargets> {
 protected:
  void SetUp() override {
    if ((hwy::SupportedTargets() & GetParam().bits) == 0) GTEST_SKIP() << "this processor lacks it";
    hwy::SetSupportedTargetsForTest(GetParam().bits);
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  Device cpu_{{.kind = DeviceKind::kCpu}};
};

TEST_P(InstructionSet, TrainsAsTheOracle) {
  const ProblemShape dense{
      {.nodes = 90, .edges = 300}, FeatureForm::kDense, 70, 21, TargetKind::kClass, 70};
  expect_first_step(cpu_, random_problem(dense), with_hidden({140, 140, 29}, 0.75F));
  expect_first_step(cpu_, random_problem({.target = TargetKind::kMultilabel}), chebyshev(2, {12}));
  expect_first_step(cpu_, hold_out_links(random_problem()), with_hidden({9, 6}));
  for (const Normalization normalization : {Normalization::kBatch, Normalization::kLayer}) {
    Options options = with_hidden({});
    options.model = {.hidden = {29, 29},
                     .activation = Activation::kElu,
                     .scale = Scale::kNone,
                     .residual = true,
                     .normalization = normalization,
                     .readout = Readout::kMax};
    expect_first_step(cpu_, random_graphs(14, {.target = TargetKind::kValue}), options, 3e-5);
  }
}

TEST_P(InstructionSet, SumsRowsOfAnyWidth) {
  const Graph graph = random_graph({});
  for (const int width : {1, 7, 33, 150}) {
    const Matrix x = random_matrix(graph.nodes, width, 1);
    Matrix y = x;
    Spmm(graph, width, {}, cpu_).forward({x.values.data()}, {y.values.data()});
    EXPECT_LT(
        oracle::relative_error(
            y.values, oracle::aggregate(oracle::adjacency(graph, {}), oracle::Table(x)).values),
        1e-5);
  }
}

INSTANTIATE_TEST_SUITE_P(, InstructionSet,
                         ::testing::Values(NamedTargets{"AVX3", HWY_AVX3},
                                           NamedTargets{"AVX2", HWY_AVX2},
                                           NamedTargets{"NEON", HWY_NEON},
                                           NamedTargets{"Fallback", HWY_SCALAR | HWY_EMU128}),
                         [](const auto& tested) { return tested.param.name; });

}  // namespace
}  // namespace gcn::test
