// What the planner saves: rows, barriers and bytes.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "host/graph/tiles.hpp"
#include "host/train/training_job.hpp"
#include "tests/simt/emulator.hpp"
#include "tests/support/problems.hpp"

namespace gcn::test {
namespace {

const Device& cpu() {
  static const Device device({.kind = DeviceKind::kCpu});
  return device;
}

std::vector<FusedStage> gathers_of(const Plan& plan, int program) {
  std::vector<FusedStage> gathers;
  for (const Stage& stage : plan.programs[program].stages) {
    const auto* fused = std::get_if<FusedStage>(&stage);
    if (fused != nullptr && fused->gather) gathers.push_back(*fused);
  }
  return gathers;
}

Dataset long_path(FeatureForm form) {
  Dataset data = random_problem({.graph = {.nodes = 1000, .edges = 0}, .form = form});
  for (int node = 1; node < 1000; ++node) {
    data.graph.sources.push_back(node - 1);
    data.graph.targets.push_back(node);
  }
  data.split = {{500}, {100, 900}};
  return data;
}

TEST(Planner, TouchesOnlyRowsThatReachTheLoss) {
  const Dataset data = long_path(FeatureForm::kSparse);
  const TrainingJob job(data, quick_options(1), {{}}, cpu());
  std::vector<int> rows;
  for (const FusedStage& stage : gathers_of(job.plan.plan, job.plan.round))
    rows.push_back(stage.rows);
  EXPECT_EQ(rows, (std::vector{10, 6, 2, 5, 3, 1, 3, 5, 40})) << "validation, forward, backward";
}

TEST(Planner, AggregatesUndroppedDenseFeaturesOnce) {
  const Dataset data = long_path(FeatureForm::kDense);
  const TrainingJob cached(data, quick_options(1), {{.input_dropout = 0}}, cpu());
  const TrainingJob dropped(data, quick_options(1), {{.input_dropout = 0.5F}}, cpu());
  EXPECT_EQ(gathers_of(cached.plan.plan, cached.plan.step).size(), 2);
  EXPECT_EQ(gathers_of(dropped.plan.plan, dropped.plan.step).size(), 4);
}

TEST(Planner, KeepsOneMatrixAndNoValuesForAnUnweightedUndirectedGraph) {
  Dataset data = random_problem(
      {.graph = {.nodes = 200, .edges = 0, .hub = 198}, .form = FeatureForm::kDense});
  const TrainingJob job(data, {.model = {.hidden = {8, 8, 8}}}, {{}}, cpu());
  const std::vector<FusedStage> gathers = gathers_of(job.plan.plan, job.plan.step);
  ASSERT_EQ(gathers.size(), 6);
  for (const FusedStage& stage : gathers) EXPECT_FALSE(stage.gather.values);
  for (const int whole : {1, 4, 5}) {
    EXPECT_EQ(gathers[whole].gather.indices.buffer, gathers[0].gather.indices.buffer);
  }
}

TEST(Planner, HoldsThreeWideActivationsForThreeLayers) {
  constexpr int kNodes = 100'000;
  const Dataset data = random_problem({.graph = {.nodes = kNodes, .edges = kNodes},
                                       .form = FeatureForm::kDense,
                                       .features = 8,
                                       .train = kNodes - 100});
  const Summary summary = Trainer::estimate(data, {.model = {.hidden = {256, 256}}}, cpu());
  EXPECT_LT(summary.device_bytes, 3.5 * kNodes * 256 * sizeof(float));
}

TEST(Planner, CountsMemoryPastFourGibibytesWithoutTakingIt) {
  const Dataset data = random_problem({.graph = {.nodes = 5000, .edges = 0}, .train = 4900});
  const Options options{.model = {.hidden = {kMaxWidth}}};
  EXPECT_GT(Trainer::estimate(data, options, cpu()).device_bytes, 4900 * kMaxWidth * sizeof(float));
}

TEST(Planner, FiltersAStarByChebyshevInLinearMemory) {
  const Dataset data = random_problem({.graph = {.nodes = 100'002, .edges = 0, .hub = 100'000}});
  const Summary summary =
      Trainer::estimate(data, {.model = {.hidden = {16}, .filter = Filter::kChebyshev}}, cpu());
  EXPECT_EQ(summary.entries, 300'002);
  EXPECT_LT(summary.device_bytes, 1000 * 100'000);
}

std::vector<FusedStage> fused_stages(const ProblemShape& shape,
                                     const std::vector<std::int64_t>& hidden) {
  const Dataset data = random_problem(shape);
  const TrainingJob job(
      data, {.model = {.hidden = hidden}}, {{}},
      Device({.kind = DeviceKind::kCuda, .index = simt::kHopper, .schedule = Schedule::kGraph}));
  std::vector<FusedStage> stages;
  for (const Stage& stage : job.plan.plan.programs[job.plan.step].stages) {
    if (const auto* fused = std::get_if<FusedStage>(&stage)) stages.push_back(*fused);
  }
  return stages;
}

TEST(GpuPlanner, FusesALayerThatFitsATile) {
  const FusedStage second =
      fused_stages({{.nodes = 32, .edges = 120}, FeatureForm::kDense, 8}, {128, 128})[1];
  EXPECT_TRUE(second.gather && second.weights && second.after.bias &&
              second.after.activation == Activation::kRelu);
  EXPECT_EQ(second.after.dropout_layer, 2);
  EXPECT_EQ(second.tiles, 1) << "a tile with fewer rows would read the same weights";
}

TEST(GpuPlanner, SlicesColumnsWhenOnlyASliceFitsTheCache) {
  const FusedStage second =
      fused_stages({{.nodes = 120, .edges = 3000}, FeatureForm::kDense, 8}, {256, 256})[1];
  EXPECT_TRUE(second.gather && !second.weights);
  EXPECT_EQ(second.block_columns, 64);
}

TEST(GpuPlanner, SharesTheDepthOfAProductOfFewLongRows) {
  const auto multiplies_features = [](int nodes) {
    return std::ranges::any_of(fused_stages({{.nodes = nodes, .edges = 0},
                                             FeatureForm::kDense,
                                             1100,
                                             3,
                                             TargetKind::kClass,
                                             nodes - 25},
                                            {8}),
                               [](const FusedStage& stage) { return stage.source.width == 1100; });
  };
  EXPECT_FALSE(multiplies_features(40));
  EXPECT_TRUE(multiplies_features(1000));
}

TEST(Tiles, CoverEveryEntryOnceAndSplitHubs) {
  std::vector<std::int64_t> offsets(300, 3);
  offsets[0] = 0;
  offsets[100] = 100'000;
  offsets[200] = 700;
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  const Tiling tiling = make_tiles(offsets, 500, 1000);

  std::int64_t entries = 0;
  int next_row = 0;
  for (const Tile& tile : tiling.tiles) {
    EXPECT_EQ(tile.first_row, std::exchange(next_row, next_row + tile.rows));
    EXPECT_LE(tile.rows, kTileRows);
    EXPECT_LE(tile.entries, tile.rows == 1 ? 1000 : 500);
    entries += tile.is_hub ? 0 : tile.entries;
  }
  for (const Tile& piece : tiling.hub_pieces) entries += piece.entries;
  EXPECT_EQ(next_row, 299);
  EXPECT_EQ(entries, offsets.back());
  EXPECT_EQ(tiling.hub_pieces.size(), 200);
}

TEST(Communities, BringNeighboursTogetherAndAreNotSeenInNoise) {
  const auto algorithms = on_host::sparse_algorithms(host_memory());
  for (const int edges_per_node : {6, 60}) {
    GraphShape shape{.nodes = 4000, .edges = 4000 * edges_per_node, .communities = 20};
    const NodeOrder order =
        algorithms->community_order(algorithms->adjacency(random_graph(shape), {}));
    int changes = 0;
    for (int i = 1; i < shape.nodes; ++i)
      changes += order.nodes[i] % 20 != order.nodes[i - 1] % 20 ? 1 : 0;
    EXPECT_LT(changes, shape.nodes / 10);
    EXPECT_GT(order.local_share, 0.4);

    shape.communities = 1;
    EXPECT_LT(
        algorithms->community_order(algorithms->adjacency(random_graph(shape), {})).local_share,
        0.3);
  }
}

}  // namespace
}  // namespace gcn::test
