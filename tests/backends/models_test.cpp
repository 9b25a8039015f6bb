// Deeper models, supports, graphs, samples and links, against the float64 oracle.
#include <cmath>

#include "gcn/links.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/oracle_check.hpp"

namespace gcn::test {
namespace {

using oracle::relative_error;

// So sparse that each layer needs only some of the rows.
constexpr ProblemShape kSparse{.graph = {.nodes = 140, .edges = 110}, .train = 13};
constexpr ProblemShape kDense{
    .graph = {.nodes = 70, .edges = 90}, .form = FeatureForm::kDense, .features = 6, .train = 13};
constexpr ProblemShape kGenes{.graph = {.nodes = 9, .edges = 12}};

Dataset with_supports(Dataset data) {
  const GraphShape shape{.nodes = static_cast<int>(data.graph.nodes),
                         .edges = static_cast<int>(data.graph.nodes / 3)};
  SparseMatrix signed_matrix = normalized_adjacency(random_graph(shape, 6), {.directed = true});
  signed_matrix.values = random_matrix(1, std::ssize(signed_matrix.values), 7).values;
  data.supports = {
      {"own", data.graph}, {"other", random_graph(shape, 5)}, {"signed", signed_matrix}};
  return data;
}

Dataset links_of(const ProblemShape& shape) {
  return hold_out_links(random_problem(shape), {70, 20, 10});
}

Options deep(Normalization normalization, Activation activation = Activation::kRelu) {
  Options options = with_hidden({6, 6, 6});
  options.model.activation = activation;
  options.model.normalization = normalization;
  options.model.residual = true;
  return options;
}

struct Job {
  Dataset data;
  Options options;
};

/// Between them they have every stage.
std::vector<Job> varied_jobs() {
  std::vector<Job> jobs = {
      {with_supports(random_problem(kDense)), deep(Normalization::kBatch, Activation::kElu)},
      {random_graphs(14, kDense), deep(Normalization::kLayer, Activation::kTanh)},
      {random_samples(13, kGenes), chebyshev(2, {2, 3})},
      {links_of(kDense), with_hidden({5, 4})}};
  jobs[1].options.model.readout = Readout::kMax;
  jobs[2].options.model.readout = Readout::kFlatten;
  jobs[2].options.model.activation = jobs[3].options.model.activation = Activation::kSigmoid;
  return jobs;
}

using ModelsOn = OnDevice;

TEST_P(ModelsOn, MatchForEveryActivation) {
  for (const Activation activation :
       {Activation::kLeakyRelu, Activation::kElu, Activation::kTanh, Activation::kSigmoid}) {
    Options options = with_hidden({7, 18, 5});
    options.model.activation = activation;
    expect_first_step(device(), random_problem(kSparse), options);
    options.run.dropout = 0;
    expect_first_step(device(), random_problem(kDense), options);
  }
}

TEST_P(ModelsOn, MatchWithDenseLayersAtEitherEnd) {
  for (const auto& [first, last] : {std::pair{1, 0}, {0, 1}, {2, 1}, {0, 4}}) {
    Options options = with_hidden({8, 5, 9}, last == 1 ? 0 : 0.25F);
    options.model.dense_first = first;
    options.model.dense_last = last;
    expect_first_step(device(), random_problem(kSparse), options);
    expect_first_step(device(), random_problem(kDense), options);
  }
}

TEST_P(ModelsOn, MatchWithResidualsAndNormalisation) {
  for (const Normalization normalization :
       {Normalization::kNone, Normalization::kBatch, Normalization::kLayer}) {
    Options options = deep(normalization);
    expect_first_step(device(), random_problem(kSparse), options);
    options.model.dense_first = options.model.dense_last = 1;
    options.model.bias = false;
    expect_first_step(device(), random_problem(kDense), options);
    options = with_hidden({70, 9}, 0);
    options.model.normalization = normalization;
    expect_first_step(device(), random_problem(kDense), options);
    options = chebyshev(2, {5, 5});
    options.model.normalization = normalization;
    options.model.residual = true;
    expect_first_step(device(), random_problem(kSparse), options);
  }
}

TEST_P(ModelsOn, NormaliseABatchWhoseMeanDwarfsItsDeviation) {
  Dataset data = random_problem({.graph = {.nodes = 700, .edges = 0},
                                 .form = FeatureForm::kDense,
                                 .features = 3,
                                 .train = 13});
  for (float& value : std::get<Matrix>(data.features).values) value += 300;
  Options options = with_hidden({5}, 0);
  options.model.normalization = Normalization::kBatch;
  options.model.activation = Activation::kTanh;
  expect_first_step(device(), data, options, 5e-3);
}

TEST_P(ModelsOn, MatchWithSeveralSupports) {
  for (const float input_dropout : {0.0F, 0.25F}) {
    expect_first_step(device(), with_supports(random_problem(kSparse)),
                      with_hidden({5, 9}, input_dropout));
    expect_first_step(device(), with_supports(random_problem(kDense)),
                      with_hidden({9, 4}, input_dropout));
  }
  expect_first_step(device(), with_supports(random_problem(kDense)), deep(Normalization::kLayer));
}

TEST_P(ModelsOn, MatchForEveryReadoutOfGraphs) {
  for (const Readout readout : {Readout::kMean, Readout::kSum, Readout::kMax}) {
    Options options = with_hidden({7, 70});
    options.model.readout = readout;
    expect_first_step(device(), random_graphs(14, kSparse), options);
    options = deep(Normalization::kBatch, Activation::kTanh);
    options.model.readout = readout;
    options.model.dense_last = 2;
    options.run.input_dropout = 0;
    ProblemShape values = kDense;
    values.target = TargetKind::kValue;
    expect_first_step(device(), random_graphs(14, values), options, 3e-5);
    options.model.hidden = {};
    options.model.dense_last = 0;
    expect_first_step(device(), random_graphs(14, kSparse), options);
  }
}

TEST_P(ModelsOn, MatchForSamples) {
  using Widths = std::vector<std::int64_t>;
  const Dataset data = random_samples(53, kGenes);
  for (const Widths& hidden : {Widths{}, {4}, {3}, {9, 2}}) {
    for (const float input_dropout : {0.0F, 0.25F}) {
      Options options = with_hidden(hidden, input_dropout);
      options.model.readout = Readout::kFlatten;
      expect_first_step(device(), data, options);
    }
  }
  for (const Readout readout : {Readout::kMean, Readout::kMax}) {
    Options options = deep(Normalization::kBatch, Activation::kElu);
    options.model.readout = readout;
    expect_first_step(device(), with_supports(data), options, 3e-5);
  }
}

TEST_P(ModelsOn, MatchForLinks) {
  expect_first_step(device(), links_of(kSparse), with_hidden({9, 6}));
  expect_first_step(
      device(),
      links_of({.graph = {.nodes = 20, .edges = 100}, .form = FeatureForm::kNone, .train = 0}),
      with_hidden({70}));
  expect_first_step(device(),
                    links_of({.graph = {.nodes = 3000, .edges = 10, .hub = 2900}, .features = 30}),
                    with_hidden({8}));
  const int nodes = nodes_past_the_cache(64);
  if (nodes > 1000) return;
  expect_first_step(
      device(),
      links_of({.graph = {.nodes = nodes, .edges = 4 * nodes, .communities = nodes / 40}}),
      with_hidden({64}));
}

TEST_P(ModelsOn, MatchInEveryStageAndInLowerPrecision) {
  for (const auto& [data, options] : varied_jobs()) {
    expect_first_step(device(), data, options, 2e-5);
    if (is_baseline() || options.model.readout == Readout::kMax) continue;
    expect_first_step(device_with([](DeviceOptions& own) { own.precision = Precision::kBf16; }),
                      data, options, 5e-2);
  }
}

TEST_P(ModelsOn, RepeatResumeAndPredictWhatTheyScored) {
  for (auto [data, options] : varied_jobs()) {
    options.run.epochs = 4;
    options.run.learning_rate = 0.3F;
    options.run.stop_rule = StopRule::kRestoreBest;
    Trainer trainer(data, options, device());
    const Result result = trainer.fit();
    // cuSPARSE does not promise the same bits twice.
    if (!is_baseline()) {
      const Device other = device_with([](DeviceOptions& own) { own.threads = 3; });
      EXPECT_TRUE(Trainer(data, options, other).fit({.resume = first_checkpoint(trainer)}).model ==
                  result.model);
    }
    EXPECT_NO_THROW(validate(result.model));
    EXPECT_EQ(result.model.parameters(), trainer.summary().parameters);

    const oracle::Network network(data, options);
    const std::vector<oracle::Table> outputs =
        network.forward(oracle::Parameters(result.model.layers));
    const int last = static_cast<int>(outputs.size()) - 1;
    EXPECT_LT(
        relative_error(embed(result.model, data, last, device()).values, outputs.back().values),
        1e-5);
    if (result.model_epoch > 0) {
      const double loss = network.loss(outputs.back(), data.split.validation);
      EXPECT_NEAR(result.history[result.model_epoch - 1].validation_loss, loss, 1e-4 * loss);
    }
    EXPECT_EQ(score(predict(result.model, data, device()), data.targets, data.split.test).accuracy,
              result.test.accuracy);
  }
}

TEST_P(ModelsOn, RankLinksByTheirAuc) {
  const Result result = Trainer(links_of(kDense), with_hidden({8, 4}), device()).fit();
  EXPECT_NEAR(result.history.back().validation_accuracy, result.validation.auc.value_or(NAN), 1e-5);
}

TEST_P(ModelsOn, TrainFoldsTogetherAsTheyTrainAlone) {
  for (Dataset data : {random_graphs(30, kDense), random_samples(31, kGenes)}) {
    Options options = with_hidden({5, 5});
    options.model.scale = Scale::kStandard;
    options.model.activation = Activation::kTanh;
    options.run.epochs = 3;
    std::vector<RunOptions> runs(2, options.run);
    runs[1].seed = 1;
    const std::vector<Split> folds = stratified_folds(data.targets, 3);
    const CrossValidation together = cross_validate(data, folds, options, runs, device());
    ASSERT_EQ(together.results.size(), 6);
    const int room =
        Trainer(data, options, std::vector(6, options.run), device()).summary().concurrent_runs;
    EXPECT_EQ(together.summary.concurrent_runs, room == 1 ? 1 : room / 2 * 2);
    for (int i = 0; i < 6; ++i) {
      data.split = folds[i / 2];
      options.run = runs[i % 2];
      const Model alone = Trainer(data, options, device()).fit().model;
      EXPECT_EQ(together.results[i].model.feature_scaling, alone.feature_scaling);
      EXPECT_LT(relative_error(together.results[i].model.layers[1].weight.values,
                               oracle::Table(alone.layers[1].weight).values),
                1e-4);
    }
  }
}

GCN_ON_DEVICES(ModelsOn, all_devices());

TEST(Oracle, GradientMatchesFiniteDifferences) {
  std::vector<Job> jobs = varied_jobs();
  for (const TargetKind target : {TargetKind::kMultilabel, TargetKind::kValue}) {
    jobs.push_back(
        {random_problem({.graph = {.nodes = 40, .edges = 60}, .features = 6, .target = target}),
         with_hidden({4, 5})});
  }
  for (auto& [data, options] : jobs) {
    options.run.epochs = 0;
    const oracle::Network network(data, options);
    const oracle::Chance chance = chance_of(data, options.run, 0);
    oracle::Parameters parameters(random_layers(
        Trainer(data, options, Device({.kind = DeviceKind::kCpu})).fit().model.layers));
    oracle::Parameters gradient = network.gradient(parameters, chance);
    for (std::size_t i = 0; i < parameters.all().size(); i += 3) {
      const double before = network.objective(parameters, chance);
      *parameters.all()[i] += 1e-7;
      ASSERT_NEAR(*gradient.all()[i], (network.objective(parameters, chance) - before) / 1e-7,
                  1e-5);
      *parameters.all()[i] -= 1e-7;
    }
  }
}

}  // namespace
}  // namespace gcn::test
