#include <cmath>

#include "tests/io/reader_test.hpp"

namespace gcn::test {
namespace {

TEST(Inspect, CountsEachKindOfEdge) {
  const Dataset data{.graph = {5, {0, 1, 0, 2, 2, 2, 3}, {1, 0, 1, 1, 2, 2, 3}}};
  const DataFacts facts = inspect(data);
  EXPECT_EQ(facts.edges, 2);
  EXPECT_EQ(facts.repeats, 2);
  EXPECT_EQ(facts.reciprocal, 1);
  EXPECT_EQ(facts.loops, 2);
  EXPECT_EQ(facts.isolated, 2);
  EXPECT_EQ(facts.degree.min, 0);
  EXPECT_EQ(facts.degree.median, 1);
  EXPECT_EQ(facts.degree.max, 2);
  EXPECT_DOUBLE_EQ(facts.degree.mean, 0.8);
  EXPECT_EQ(facts.features, 0);
  EXPECT_EQ(inspect(data, {.directed = true}).edges, 3);
}

TEST(Inspect, CountsFeaturesClassesAndTheSplit) {
  Dataset data{.graph = {3},
               .features = Matrix{3, 2, {1, 0, 0, 2, 0, 3}},
               .targets = {.classes = {1, kUnlabelled, 1}},
               .split = {{0}, {}, {2}}};
  const DataFacts facts = inspect(data);
  EXPECT_EQ(facts.features, 2);
  EXPECT_DOUBLE_EQ(facts.feature_density, 0.5);
  EXPECT_EQ(facts.labelled, 2);
  EXPECT_THAT(facts.class_sizes, ::testing::ElementsAre(0, 2));
  EXPECT_EQ(std::tuple(facts.train, facts.validation, facts.test), std::tuple(1, 0, 1));
  data.targets = {.kind = TargetKind::kMultilabel, .values = {3, 2, {1, 1, NAN, NAN, 1, 0}}};
  EXPECT_THAT(inspect(data).class_sizes, ::testing::ElementsAre(2, 1));
}

TEST(Inspect, CountsLabelsPerExample) {
  Dataset data{.graph = {2}, .targets = {.classes = {1, kUnlabelled, 0, 1}}};
  data.examples = Pairs{{0, 0, 1, 1}, {0, 1, 0, 1}};
  EXPECT_THAT(inspect(data).class_sizes, ::testing::ElementsAre(1, 2));
  data.examples = Samples{{4, 2, {1, 0, 0, 0, 2, 0, 0, 0}}};
  const DataFacts facts = inspect(data);
  EXPECT_EQ(std::tuple(facts.graphs, facts.samples, facts.labelled), std::tuple(1, 4, 3));
  EXPECT_DOUBLE_EQ(facts.feature_density, 0.25);
}

TEST(Inspect, RefusesAnEdgeOutsideTheGraph) {
  GCN_EXPECT_REFUSAL(inspect({.graph = {2, {0}, {2}}}), "item 0 is 2");
}

}  // namespace
}  // namespace gcn::test
