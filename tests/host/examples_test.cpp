// Graphs, samples, links and supports: how they are split, scaled and matched, and what is refused.
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <set>

#include "gcn/error.hpp"
#include "gcn/links.hpp"
#include "host/data/edges.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/problems.hpp"

namespace gcn::test {
namespace {

using ::testing::Each;
using ::testing::FloatNear;
using ::testing::Pointwise;

constexpr ProblemShape kDense{.form = FeatureForm::kDense, .features = 4};

class Examples : public ::testing::Test {
 protected:
  Model fit(const Dataset& data) const { return Trainer(data, options_, cpu_).fit().model; }
  std::vector<float> predictions(const Model& model, const Dataset& data) const {
    return predict(model, data, cpu_).values;
  }

  Device cpu_{{.kind = DeviceKind::kCpu, .threads = 3}};
  Options options_ = quick_options(3);
};

#define GCN_EXPECT_REFUSED(original, change, text) \
  {                                                \
    Dataset data = original;                       \
    const Options before = options_;               \
    change;                                        \
    GCN_EXPECT_ERROR(fit(data), InputError, text); \
    options_ = before;                             \
  }

TEST_F(Examples, BadGraphsSamplesAndSupportsAreRefusedWithTheirCause) {
  const Dataset graphs = random_graphs(10);
  GCN_EXPECT_REFUSED(graphs, std::get<Graphs>(data.examples).offsets.back() = 99,
                     "offsets that rise");
  GCN_EXPECT_REFUSED(graphs, std::get<Graphs>(data.examples).offsets[1] = 0,
                     "graph 0 has no nodes");
  GCN_EXPECT_REFUSED(graphs, data.graph.sources[0] = 0;
                     data.graph.targets[0] = 99, "joins graph 0 and graph 9");
  GCN_EXPECT_REFUSED(graphs, data.targets.classes.pop_back(), "9 labels for 10 graphs");
  GCN_EXPECT_REFUSED(graphs, data.features = NoFeatures{}, "need node features");
  GCN_EXPECT_REFUSED(graphs, options_.model.readout = Readout::kFlatten, "needs samples");
  GCN_EXPECT_REFUSED(graphs, options_.model.dense_last = 3, "3 of the model's 2 layers");
  GCN_EXPECT_REFUSED(graphs, data.supports.push_back({"r", random_graph({})}), "('r'), edge");
  GCN_EXPECT_REFUSED(graphs, data.supports.push_back({"r", SparseMatrix{100, 100}}), "101 offsets");
  GCN_EXPECT_REFUSED(graphs, data.supports.push_back({"r", data.graph});
                     options_.model.filter = Filter::kChebyshev, "cannot be used with supports");

  const Dataset samples = random_samples(10);
  GCN_EXPECT_REFUSED(samples, std::get<Samples>(data.examples).values.row(2)[7] = NAN,
                     "node 7 of sample 2 is nan");
  GCN_EXPECT_REFUSED(samples, data.features = Matrix::zeros(100, 1), "has both");
  GCN_EXPECT_REFUSED(samples, options_.model.hidden = {20'000};
                     options_.model.readout = Readout::kFlatten, "flattened width");
  GCN_EXPECT_ERROR(predict(fit(samples), graphs, cpu_), InputError, "predicts samples");
}

TEST_F(Examples, ScalingIsFittedOnTrainingGraphsAndSamplesAlone) {
  options_.model.scale = Scale::kStandard;
  options_.model.normalization = Normalization::kBatch;
  Dataset graphs = random_graphs(10, kDense);
  const Model of_graphs = fit(graphs);
  std::get<Matrix>(graphs.features)
      .row(std::get<Graphs>(graphs.examples).offsets[graphs.split.test[0]])[0] = 1e6F;
  EXPECT_TRUE(fit(graphs) == of_graphs);

  Dataset samples = random_samples(10);
  const Model of_samples = fit(samples);
  std::get<Samples>(samples.examples).values.row(samples.split.validation[0])[0] = 1e3F;
  EXPECT_TRUE(fit(samples) == of_samples);
}

TEST_F(Examples, AGraphsPredictionDoesNotDependOnTheGraphsBesideIt) {
  // The triangle's largest eigenvalue is 1.5, and the edge's is 2.
  const Dataset triangle{.graph = {3, {0, 1, 2}, {1, 2, 0}},
                         .features = Matrix{3, 1, {1, 2, 4}},
                         .examples = Graphs{{0, 3}}};
  const Dataset both{.graph = {5, {0, 1, 2, 3}, {1, 2, 0, 4}},
                     .features = Matrix{5, 1, {1, 2, 4, 3, 0}},
                     .targets = {.classes = {0, 1}},
                     .examples = Graphs{{0, 3, 5}}};
  options_.model.normalization = Normalization::kBatch;
  for (const Filter filter : {Filter::kGcn, Filter::kChebyshev}) {
    options_.model.filter = filter;
    const Model model = fit(both);
    std::vector<float> expected = predictions(model, both);
    expected.resize(2);
    EXPECT_THAT(predictions(model, triangle), Pointwise(FloatNear(1e-6F), expected));
  }
}

TEST_F(Examples, ASumReadoutStartsWithOutputsAsSmallAsAMean) {
  options_.run.epochs = 0;
  options_.model.readout = Readout::kMean;
  const Dataset data = random_samples(10);
  const std::vector<float> of_mean = predictions(fit(data), data);
  options_.model.readout = Readout::kSum;
  EXPECT_THAT(predictions(fit(data), data), Pointwise(FloatNear(1e-5F), of_mean));
}

TEST_F(Examples, ConstantFeaturesAreNotScaledAway) {
  options_.model.scale = Scale::kNone;
  Dataset data = random_graphs(10);
  data.features = Matrix{100, 1, std::vector<float>(100, 1)};
  const std::vector<Layer> of_ones = fit(data).layers;
  options_.model.scale = Scale::kAuto;
  data.features = Matrix{100, 1, std::vector<float>(100, 7)};
  EXPECT_TRUE(fit(data).layers == of_ones);
}

TEST_F(Examples, ACategoryThatOneSideLacksHasNoNodes) {
  options_.model.scale = Scale::kAuto;
  Dataset data = random_graphs(10, kDense);
  data.feature_names = {"x=C", "x=N", "x=O", "mass"};
  data.category_features = 3;
  const Model model = fit(data);
  EXPECT_EQ(model.feature_scaling.spread[1], 1);
  EXPECT_NE(model.feature_scaling.spread[3], 1);

  Dataset other = data;
  other.feature_names[1] = "x=Xe";
  for (int node = 0; node < 100; ++node) std::get<Matrix>(data.features).row(node)[1] = 0;
  EXPECT_THAT(predictions(model, other), Pointwise(FloatNear(1e-6F), predictions(model, data)));
  other.feature_names[3] = "charge";
  GCN_EXPECT_ERROR(predictions(model, other), InputError, "'charge' is repeated or unknown");
  other.feature_names = {"y=1", "y=2", "y=3", "mass"};
  GCN_EXPECT_ERROR(predictions(model, other), InputError, "none of this data's categories");
}

TEST_F(Examples, TheNodesOfSamplesAreMatchedByName) {
  options_.model = {.hidden = {3}, .readout = Readout::kFlatten};
  Dataset data = random_samples(10);
  for (int node = 0; node < 100; ++node) data.node_ids.push_back("g" + std::to_string(node));
  const Model model = fit(data);

  Dataset reversed = data;
  std::ranges::reverse(reversed.node_ids);
  for (int sample = 0; sample < 10; ++sample)
    std::ranges::reverse(std::get<Samples>(reversed.examples).values.row(sample));
  for (auto* ends : {&reversed.graph.sources, &reversed.graph.targets}) {
    for (std::int32_t& node : *ends) node = 99 - node;
  }
  EXPECT_THAT(predictions(model, reversed), Pointwise(FloatNear(1e-5F), predictions(model, data)));
  reversed.node_ids[4] = "other";
  GCN_EXPECT_ERROR(predictions(model, reversed), InputError, "node 'other'");

  const Matrix embeddings = embed(model, data, 0, cpu_);
  const oracle::Table rows = oracle::Network(data, {.model = model.options.model})
                                 .forward(oracle::Parameters(model.layers))[0];
  ASSERT_EQ(embeddings.columns, 300);
  Model unscaled = model;
  unscaled.feature_scaling = {};
  EXPECT_NEAR(embed(unscaled, data, 0, cpu_).row(7)[5 * 3 + 2], rows.at(5 * 10 + 7, 2), 1e-5);
}

TEST_F(Examples, SupportsAreMatchedByName) {
  Dataset data = random_problem();
  data.supports = {{"cites", data.graph}, {"likes", random_graph({}, 4)}};
  const Model model = fit(data);
  const std::vector<float> expected = predictions(model, data);
  std::swap(data.supports[0], data.supports[1]);
  EXPECT_EQ(predictions(model, data), expected);
  data.supports.pop_back();
  GCN_EXPECT_ERROR(predictions(model, data), InputError, "needs support 'cites'");
  data.supports.clear();
  GCN_EXPECT_ERROR(predictions(model, data), InputError, "has 2 supports; this data has 0");
}

TEST_F(Examples, FoldsTestEachLabelledExampleOnceAndEvenly) {
  Targets targets = random_problem().targets;
  targets.classes[0] = kUnlabelled;
  std::vector<int> tested(100);
  for (const Split& split : stratified_folds(targets, 11, 5)) {
    std::vector<int> by_class(3);
    for (const int example : split.test) {
      ++tested[example];
      ++by_class[targets.classes[example]];
    }
    EXPECT_THAT(by_class, Each(3));
    EXPECT_EQ(split.validation.size(), 9);
    std::set<int> all;
    for (const auto* part : {&split.train, &split.validation, &split.test})
      all.insert(part->begin(), part->end());
    EXPECT_EQ(all.size(), 99);
  }
  EXPECT_THAT(std::span(tested).subspan(1), Each(1));
  GCN_EXPECT_ERROR(stratified_folds(targets, 100), InputError, "2 to 99 folds");
}

TEST_F(Examples, HeldOutLinksLeaveTheGraphAndItsSupportsInBothDirections) {
  Dataset whole = random_problem({.graph = {.nodes = 40, .edges = 400}});
  whole.supports = {{"edges", whole.graph}, {"matrix", normalized_adjacency(whole.graph)}};
  const std::vector<NodePair> linked = linked_pairs(whole.graph);
  const Dataset held = hold_out_links(whole, {80, 10, 10});
  const auto& pairs = std::get<Pairs>(held.examples);
  std::set<NodePair> rest(linked.begin(), linked.end());
  for (std::size_t i = 0; i < pairs.sources.size(); ++i) {
    EXPECT_EQ(rest.erase({pairs.sources[i], pairs.targets[i]}), held.targets.values.values[i]);
  }
  EXPECT_NEAR(rest.size(), 0.8 * linked.size(), 1);
  EXPECT_EQ(pairs.sources.size(), 2 * (linked.size() - rest.size()));
  const std::vector<NodePair> expected(rest.begin(), rest.end());
  EXPECT_EQ(linked_pairs(held.graph), expected);
  for (const Support& support : held.supports) {
    EXPECT_EQ(as_graph(support, {},
                       [](const Graph& graph, const GraphOptions&) { return linked_pairs(graph); }),
              expected);
  }

  GCN_EXPECT_REFUSED(hold_out_links(whole), data.graph = whole.graph,
                     "is held out, but the graph has an edge");
  GCN_EXPECT_REFUSED(hold_out_links(whole), options_.model.hidden = {}, "needs a hidden width");
  whole = random_problem({.graph = {.nodes = 12, .edges = 2000}, .train = 1, .validation = 1});
  GCN_EXPECT_ERROR(hold_out_links(whole), InputError, "only 0 pairs have no edge");
}

TEST_F(Examples, MissingLinksAreTheLikeliestPairsWithoutAnEdge) {
  const Dataset data = random_problem({.graph = {.nodes = 400, .edges = 1500, .communities = 8}});
  const Model model = fit(hold_out_links(data));
  Dataset candidates = data;
  Pairs pairs;
  const std::vector<NodePair> linked = linked_pairs(data.graph);
  for (int low = 0; low < 400; ++low) {
    for (int high = low + 1; high < 400; ++high) {
      if (std::ranges::binary_search(linked, NodePair{low, high})) continue;
      pairs.sources.push_back(low);
      pairs.targets.push_back(high);
    }
  }
  candidates.examples = pairs;
  std::vector<float> expected = predictions(model, candidates);
  std::ranges::sort(expected, std::greater());

  for (const std::size_t count : {30, 100'000}) {
    const std::vector<Link> links = missing_links(model, data, count, cpu_);
    ASSERT_EQ(links.size(), std::min(count, expected.size()));
    for (std::size_t i = 0; i < links.size(); ++i) {
      ASSERT_NEAR(links[i].probability, expected[i], 1e-6);
      ASSERT_FALSE(std::ranges::binary_search(linked, NodePair{links[i].source, links[i].target}));
    }
    EXPECT_TRUE(missing_links(model, data, count,
                              Device({.kind = DeviceKind::kCpu, .threads = 1})) == links);
  }
  GCN_EXPECT_ERROR(predictions(model, data), InputError, "lists none");
}

}  // namespace
}  // namespace gcn::test
