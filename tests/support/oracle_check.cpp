#include "tests/support/oracle_check.hpp"

#include <gtest/gtest.h>

namespace gcn::test {
namespace {

std::vector<double> followed(const std::vector<float>& running, std::vector<double> latest) {
  for (std::size_t i = 0; i < latest.size(); ++i) latest[i] = 0.9 * running[i] + 0.1 * latest[i];
  return latest;
}

std::vector<Layer> shapes_of(const Dataset& data, Options options) {
  options.run.epochs = 0;
  return Trainer(data, options, Device({.kind = DeviceKind::kCpu, .threads = 1}))
      .fit()
      .model.layers;
}

}  // namespace

std::vector<Layer> gradient_in(const Checkpoint& checkpoint) {
  std::vector<Layer> gradient = checkpoint.first_moments;
  for (Layer& layer : gradient) {
    for (auto* values : {&layer.weight.values, &layer.bias, &layer.gain}) {
      for (float& value : *values) value *= 10;
    }
  }
  return gradient;
}

void expect_first_step(const Device& device, const Dataset& data, const Options& options,
                       double tolerance) {
  using oracle::relative_error;
  Trainer trainer(data, options, device);
  SCOPED_TRACE(testing::PrintToString(trainer.summary().widths));
  const std::vector<Layer> layers = random_layers(shapes_of(data, options));
  const Checkpoint after = first_checkpoint(trainer, {.initial_layers = layers});
  ASSERT_EQ(after.history.size(), 2);

  const oracle::Network network(data, options);
  const oracle::Parameters parameters(layers);
  const oracle::Chance chance = chance_of(data, options.run, 0);
  const double objective = network.objective(parameters, chance);
  const double validation = network.loss(network.forward(parameters).back(), data.split.validation);
  EXPECT_NEAR(after.history[1].train_loss, objective, tolerance * objective);
  EXPECT_NEAR(after.history[0].validation_loss, validation, tolerance * validation);

  const oracle::Parameters expected = network.gradient(parameters, chance);
  const std::vector<Layer> actual = gradient_in(after);
  for (std::size_t i = 0; i < layers.size(); ++i) {
    SCOPED_TRACE(i);
    const Layer& updated = after.model.layers[i];
    EXPECT_LT(relative_error(actual[i].weight.values, expected.weights[i].values), tolerance);
    EXPECT_LT(relative_error(actual[i].bias, expected.biases[i]), tolerance);
    EXPECT_LT(relative_error(actual[i].gain, expected.gains[i]), tolerance);
    EXPECT_LT(relative_error(updated.mean, followed(layers[i].mean, expected.means[i])), tolerance);
    EXPECT_LT(relative_error(updated.variance, followed(layers[i].variance, expected.variances[i])),
              tolerance);
  }
}

Options with_hidden(std::vector<std::int64_t> hidden, float input_dropout) {
  Options options = quick_options(10);
  options.model.hidden = std::move(hidden);
  options.run.input_dropout = input_dropout;
  return options;
}

Options chebyshev(int degree, std::vector<std::int64_t> hidden) {
  Options options = with_hidden(std::move(hidden));
  options.model.filter = Filter::kChebyshev;
  options.model.degree = degree;
  options.model.largest_eigenvalue = 1.9F;
  return options;
}

}  // namespace gcn::test
