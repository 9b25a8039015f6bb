// One training step, and a few in a row, against the float64 oracle and finite differences.
#include <cmath>

#include "tests/oracle/oracle.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/oracle_check.hpp"

namespace gcn::test {
namespace {

using oracle::relative_error;

void expect_oracle(const Device& device, ProblemShape shape, const Options& options,
                   double tolerance = 1e-5) {
  // With balanced classes the last bias's gradient nearly cancels, and its relative error says
  // little.
  if (shape.train % shape.outputs == 0) ++shape.train;
  expect_first_step(device, random_problem(shape), options, tolerance);
}

using GradientsOn = OnDevice;

TEST_P(GradientsOn, MatchForEveryFormOfFeatures) {
  for (const FeatureForm form : {FeatureForm::kSparse, FeatureForm::kDense, FeatureForm::kNone}) {
    for (const float input_dropout : {0.0F, 0.5F}) {
      expect_oracle(device(), {.form = form}, with_hidden({16}, input_dropout));
      expect_oracle(device(), {.form = form, .features = 30}, with_hidden({33}, input_dropout));
    }
  }
}

TEST_P(GradientsOn, MatchAtAnyDepthWhetherLayersWidenOrNarrow) {
  using Widths = std::vector<std::int64_t>;
  for (const Widths& hidden : {Widths{}, {1}, {2}, {7, 7}, {5, 12, 6}, {9, 4, 4, 20}}) {
    expect_oracle(device(), {.graph = {.nodes = 150, .edges = 120}}, with_hidden(hidden));
    expect_oracle(device(), {.form = FeatureForm::kDense, .features = 6}, with_hidden(hidden, 0));
  }
}

TEST_P(GradientsOn, MatchAtWideWidths) {
  const GraphShape graph{.nodes = is_emulated() ? 32 : 200, .edges = 50};
  expect_oracle(device(), {graph, FeatureForm::kDense, 1433}, with_hidden({16}));
  expect_oracle(device(), {graph, FeatureForm::kSparse, 1433}, with_hidden({300}));
  expect_oracle(device(), {graph, FeatureForm::kDense, 100, 47}, with_hidden({136, 136}, 0));
  expect_oracle(device(), {graph, FeatureForm::kSparse, 40, 1000}, with_hidden({8}));
  expect_oracle(device(), {graph, FeatureForm::kSparse, 40, 130}, with_hidden({}));
}

TEST_P(GradientsOn, MatchAtTheWidthOfATileAndPastIt) {
  const GraphShape graph{.nodes = 32, .edges = 120};
  expect_oracle(device(), {graph, FeatureForm::kDense, 8}, with_hidden({128, 128}));
  expect_oracle(device(), {graph, FeatureForm::kSparse}, with_hidden({134, 260}));
}

TEST_P(GradientsOn, MatchWhenProductsSkipZeros) {
  if (device().is_gpu()) GTEST_SKIP() << "only the CPU's products skip zeros";
  const ProblemShape shape{
      {.nodes = 700, .edges = 900}, FeatureForm::kDense, 140, 3, TargetKind::kClass, 650};
  expect_oracle(device(), shape, with_hidden({270, 131, 260}, 0.75F));
}

TEST_P(GradientsOn, MatchForEveryMeaningOfAGraph) {
  for (const Norm norm : {Norm::kSymmetric, Norm::kRow, Norm::kNone}) {
    for (int flags = 0; flags < 8; ++flags) {
      Options options = with_hidden({6, 6});
      options.graph = {norm, (flags & 1) != 0 ? SelfLoops::kFill : SelfLoops::kNone,
                       (flags & 2) != 0};
      expect_oracle(device(), {.graph = {.nodes = 60, .edges = 55, .weighted = (flags & 4) != 0}},
                    options);
    }
  }
}

TEST_P(GradientsOn, MatchWithoutEdgesBiasOrActivation) {
  Options options = with_hidden({8});
  expect_oracle(device(), {.graph = {.edges = 0}}, options);
  options.graph.self_loops = SelfLoops::kNone;
  expect_oracle(device(), {.graph = {.edges = 0}}, options);
  options = with_hidden({4, 9});
  options.model = {options.model.hidden, Activation::kIdentity, false, Scale::kRow};
  expect_oracle(device(), {}, options);
  expect_oracle(device(), {.form = FeatureForm::kDense}, options);
}

TEST_P(GradientsOn, MatchForChebyshevFilters) {
  // So sparse that each layer needs only some of the rows.
  const GraphShape graph{.nodes = 200, .edges = 110, .weighted = true};
  for (const FeatureForm form : {FeatureForm::kSparse, FeatureForm::kDense, FeatureForm::kNone}) {
    expect_oracle(device(), {graph, form}, chebyshev(2, {6}));
  }
  expect_oracle(device(), {graph}, chebyshev(1, {}));
  expect_oracle(device(), {.graph = {.nodes = 32, .edges = 60}}, chebyshev(2, {136}));
  Options options = chebyshev(4, {5, 9});
  expect_oracle(device(), {.form = FeatureForm::kDense}, options);
  options.graph = {.norm = Norm::kRow, .directed = true};
  options.model.bias = false;
  expect_oracle(device(), {graph}, options);
}

TEST_P(GradientsOn, MatchForEveryKindOfTarget) {
  Options options = with_hidden({8});
  expect_oracle(device(), {.outputs = 1, .target = TargetKind::kValue}, options);
  expect_oracle(device(), {.target = TargetKind::kValue}, options);
  expect_oracle(device(), {.target = TargetKind::kMultilabel}, options);
  options.class_weights = {1, 3, 0.5F};
  expect_oracle(device(), {.target = TargetKind::kMultilabel}, options);
  expect_oracle(device(), {}, options);
}

TEST_P(GradientsOn, MatchWithHubsAndManyTrainingRows) {
  const GraphShape graph{.nodes = 9000, .edges = 100, .hub = 8900};
  expect_oracle(device(), {.graph = graph, .features = 30, .train = 8500}, with_hidden({20}));
}

TEST_P(GradientsOn, MatchWhenNodesAreReordered) {
  const int nodes = nodes_past_the_cache(64);
  const GraphShape graph{.nodes = nodes, .edges = 4 * nodes, .communities = nodes / 40};
  // Without ReLU, since among so many elements one would round to the other side of zero.
  Options options = with_hidden({64}, 0.5F);
  options.model.activation = Activation::kIdentity;
  options.graph.directed = true;
  expect_oracle(device(), {.graph = graph, .train = nodes / 2}, options);
  options.run.input_dropout = 0;
  expect_oracle(device(), {graph, FeatureForm::kDense, 64}, options);
}

TEST_P(GradientsOn, StayWithinTheErrorOfLowerPrecisions) {
  for (const auto& [precision, tolerance] :
       {std::pair{Precision::kTf32, 3e-3}, {Precision::kBf16, 3e-2}}) {
    if (is_baseline() && precision == Precision::kBf16) continue;
    const Device rounding =
        device_with([p = precision](DeviceOptions& options) { options.precision = p; });
    Options options = with_hidden({70, 70, 9});
    options.model.activation = Activation::kIdentity;
    expect_oracle(rounding, {}, options, tolerance);
    expect_oracle(rounding, {.form = FeatureForm::kDense, .features = 75}, options, tolerance);
    options.run.input_dropout = 0;
    expect_oracle(rounding, {.form = FeatureForm::kDense}, options, tolerance);
    options = chebyshev(2, {6});
    options.model.activation = Activation::kIdentity;
    expect_oracle(rounding, {}, options, tolerance);
  }
}

TEST_P(GradientsOn, MatchFiniteDifferencesOfTheLoss) {
  constexpr float kStep = 1e-2F;
  Options options = with_hidden({5, 6});
  options.model.activation = Activation::kIdentity;
  Trainer trainer(random_problem(), options, device());
  const std::vector<Layer> layers = random_layers(trainer.summary().widths, true);
  const std::vector<Layer> gradient =
      gradient_in(first_checkpoint(trainer, {.initial_layers = layers}));
  for (std::size_t i = 0; i < layers.size(); ++i) {
    for (const bool of_bias : {false, true}) {
      const auto number = [&](auto& of) -> auto& {
        return of_bias ? of[i].bias[1] : of[i].weight.values[1];
      };
      const auto loss_at = [&](float shift) {
        std::vector<Layer> moved = layers;
        number(moved) += shift;
        return first_checkpoint(trainer, {.initial_layers = moved}).history[1].train_loss;
      };
      EXPECT_NEAR(number(gradient), (loss_at(kStep) - loss_at(-kStep)) / (2 * kStep), 2e-4);
    }
  }
}

TEST_P(GradientsOn, LeadAdamAlongTheOraclesPath) {
  const Dataset data = random_problem();
  const Options options = quick_options(8);
  Trainer trainer(data, options, device());
  const std::vector<Layer> layers = random_layers(trainer.summary().widths, true);
  const Result result = trainer.fit({.initial_layers = layers});
  ASSERT_EQ(result.history.size(), 8);

  const oracle::Network network(data, options);
  oracle::Parameters parameters(layers);
  oracle::Adam adam;
  for (int round = 0; round < 8; ++round) {
    const oracle::Chance chance = chance_of(data, options.run, round);
    EXPECT_NEAR(result.history[round].train_loss, network.objective(parameters, chance), 1e-5);
    adam.step(parameters, network.gradient(parameters, chance), options.run.learning_rate);
    EXPECT_NEAR(result.history[round].validation_loss,
                network.loss(network.forward(parameters).back(), data.split.validation), 1e-5);
  }
  for (int layer = 0; layer < 2; ++layer) {
    EXPECT_LT(
        relative_error(result.model.layers[layer].weight.values, parameters.weights[layer].values),
        1e-5);
    EXPECT_LT(relative_error(embed(result.model, data, layer, device()).values,
                             network.forward(parameters)[layer].values),
              1e-5);
  }
}

GCN_ON_DEVICES(GradientsOn, all_devices());

TEST(Oracle, ComparisonFailsOnNan) {
  EXPECT_GT(relative_error(std::vector{1.0F, NAN}, std::vector{1.0, 1.0}), 1);
}

}  // namespace
}  // namespace gcn::test
