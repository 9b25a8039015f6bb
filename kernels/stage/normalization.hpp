// Batch and layer normalisation, as PyTorch defines them. The gain and the bias are applied by the
// epilogue of the fused stage that follows.
#pragma once

#include <cmath>

#include "kernels/stage/adam.hpp"
#include "kernels/stage/row_stages.hpp"

namespace gcn {

GCN_SHARED_CODE float inverse_deviation(float variance) { return 1 / sqrtf(variance + 1e-5F); }

/// Per slot of rows and padded column, the sums of left and of left * right. They are doubles, so
/// that a variance survives a large mean.
struct SlotSums {
  Ref<double> values;
  std::int32_t slots = 0;
  std::int32_t columns = 0;
  std::int32_t rows = 0;  ///< Of all slots together.

  GCN_SHARED_CODE double& at(std::int64_t slot, int which, std::int64_t column) const {
    return values[(2 * slot + which) * columns + column];
  }
  template <class Team>
  GCN_SHARED_CODE double total(int which, std::int64_t column, const Team& team) const {
    return team.sum(slots, [&](int slot) { return at(slot, which, column); });
  }
};

/// A row of work is a slot.
struct ColumnSums {
  static constexpr int kItemRows = kFewRows;
  View left;
  View right;
  std::int32_t slot_rows = 0;
  SlotSums sums;

  template <class Uses>
  void list(Uses& uses) {
    uses.reads(left, right);
    uses.writes(sums.values);
  }
  template <class Team>
  GCN_SHARED_CODE void run(std::int64_t slot, const Team& team) const {
    const std::int64_t first = slot * slot_rows;
    team.fold(
        sums.columns, static_cast<int>(lesser<std::int64_t>(slot_rows, sums.rows - first)), 0.0,
        0.0,
        [&](double& plain, double& products, int row, int column) {
          const double value = left.row<float>(first + row)[column];
          plain += value;
          products += value * right.row<float>(first + row)[column];
        },
        [&](double plain, double products, int column) {
          sums.at(slot, 0, column) = plain;
          sums.at(slot, 1, column) = products;
        });
  }
};

/// The rows of a batch normalisation's matrix of statistics. Gain and bias are folded into the
/// first two.
enum BatchStatistic : std::uint8_t { kScale, kShift, kMean, kVariance, kBatchStatistics };

/// A row of work is a column.
struct BatchStatistics {
  static constexpr int kItemRows = kFewRows;
  SlotSums sums;  ///< If absent, the running statistics serve.
  View gain;
  View bias;
  View running_mean;
  View running_variance;
  View statistics;

  template <class Uses>
  void list(Uses& uses) {
    uses.reads(sums.values, gain, bias, running_mean, running_variance);
    uses.writes(statistics);
  }
  template <class Team>
  GCN_SHARED_CODE void run(std::int64_t column, const Team& team) const {
    double mean = running_mean.row<float>(0)[column];
    float variance = running_variance.row<float>(0)[column];
    if (sums.values) {
      mean = sums.total(0, column, team) / sums.rows;
      const double mean_square = sums.total(1, column, team) / sums.rows;
      variance = static_cast<float>(greater(mean_square - mean * mean, 0.0));
    }
    if (!team.leads()) return;
    const float scale = gain.row<float>(0)[column] * inverse_deviation(variance);
    statistics.row<float>(kScale)[column] = scale;
    statistics.row<float>(kShift)[column] =
        static_cast<float>((bias ? bias.row<float>(0)[column] : 0.0F) - mean * scale);
    statistics.row<float>(kMean)[column] = static_cast<float>(mean);
    statistics.row<float>(kVariance)[column] = variance;
  }
};

/// Updates all of a normalisation's parameters, from the sums of its output's gradient and of that
/// times its input; for layer normalisation, times its normalised input. A row of work is a column.
struct NormUpdate {
  static constexpr int kItemRows = kFewRows;
  SlotSums sums;
  Adam gain;
  Adam bias;
  // For batch normalisation. Of the running statistics, only the weights and their best are used.
  View statistics;
  Adam running_mean;
  Adam running_variance;
  View corrections;  ///< Two rows, for BatchNormGradient.

  template <class Uses>
  void list(Uses& uses) {
    uses.reads(sums.values, statistics);
    uses.writes(corrections);
    for (Adam* adam : {&gain, &bias, &running_mean, &running_variance}) uses.updates(*adam);
  }
  template <class Team>
  GCN_SHARED_CODE void run(std::int64_t column, const Team& team) const {
    const double of_bias = sums.total(0, column, team);
    double of_gain = sums.total(1, column, team);
    if (!team.leads()) return;
    if (statistics) {
      const float mean = statistics.row<float>(kMean)[column];
      const float variance = statistics.row<float>(kVariance)[column];
      const double share = -statistics.row<float>(kScale)[column] / static_cast<double>(sums.rows);
      of_gain = (of_gain - mean * of_bias) * inverse_deviation(variance);
      corrections.row<float>(0)[column] = static_cast<float>(share * of_bias);
      corrections.row<float>(1)[column] =
          static_cast<float>(share * of_gain * inverse_deviation(variance));
      follow(running_mean, column, mean);
      follow(running_variance, column, variance * sums.rows / greater(1, sums.rows - 1));
    }
    descend(gain, column, static_cast<float>(of_gain));
    if (bias) descend(bias, column, static_cast<float>(of_bias));
  }

 private:
  GCN_SHARED_CODE static float& about_to_change(const Adam& adam, std::int64_t column) {
    float& weight = adam.weights.row<float>(0)[column];
    if (step_of(adam).saves_best) adam.best_weights.row<float>(0)[column] = weight;
    return weight;
  }
  GCN_SHARED_CODE static void follow(const Adam& adam, std::int64_t column, float latest) {
    float& running = about_to_change(adam, column);
    running += 0.1F * (latest - running);
  }
  GCN_SHARED_CODE static void descend(const Adam& adam, std::int64_t column, float gradient) {
    adam_update(step_of(adam), gradient, about_to_change(adam, column),
                adam.first_moments.row<float>(0)[column],
                adam.second_moments.row<float>(0)[column]);
  }
};

struct BatchNormGradient {
  static constexpr int kItemRows = kTileRows;
  View gradient;
  View input;
  View statistics;
  View corrections;
  View output;

  template <class Uses>
  void list(Uses& uses) {
    uses.reads(gradient, input, statistics, corrections);
    uses.writes(output);
  }
  template <class Team>
  GCN_SHARED_CODE void run(std::int64_t row, const Team& team) const {
    const float* slopes = gradient.row<float>(row);
    const float* values = input.row<float>(row);
    const float* scales = statistics.row<float>(kScale);
    const float* means = statistics.row<float>(kMean);
    const float* shifts = corrections.row<float>(0);
    const float* tilts = corrections.row<float>(1);
    float* out = output.row<float>(row);
    team.each(padded_width(output), [=](int i) {
      out[i] = scales[i] * slopes[i] + tilts[i] * (values[i] - means[i]) + shifts[i];
    });
  }
};

struct LayerNorm {
  static constexpr int kItemRows = kTileRows;
  View input;
  View output;
  Ref<float> inverse_deviations;  ///< Per row.

  template <class Uses>
  void list(Uses& uses) {
    uses.reads(input);
    uses.writes(output, inverse_deviations);
  }
  template <class Team>
  GCN_SHARED_CODE void run(std::int64_t row, const Team& team) const {
    const int width = input.width;
    const float* values = input.row<float>(row);
    float* out = output.row<float>(row);
    const float mean = team.sum(width, [=](int i) { return values[i]; }) / width;
    const float inverse = inverse_deviation(
        team.sum(width, [=](int i) { return (values[i] - mean) * (values[i] - mean); }) / width);
    team.each(padded_width(output),
              [=](int i) { out[i] = (values[i] - mean) * (i < width ? inverse : 0.0F); });
    if (team.leads()) inverse_deviations[row] = inverse;
  }
};

struct LayerNormGradient {
  static constexpr int kItemRows = kTileRows;
  View gradient;
  View normalized;
  Ref<const float> inverse_deviations;
  View gain;
  View output;

  template <class Uses>
  void list(Uses& uses) {
    uses.reads(gradient, normalized, inverse_deviations, gain);
    uses.writes(output);
  }
  template <class Team>
  GCN_SHARED_CODE void run(std::int64_t row, const Team& team) const {
    const int width = output.width;
    const float* slopes = gradient.row<float>(row);
    const float* values = normalized.row<float>(row);
    const float* gains = gain.row<float>(0);
    const float inverse = inverse_deviations[row];
    float* out = output.row<float>(row);
    const float shift = team.sum(width, [=](int i) { return slopes[i] * gains[i]; }) / width;
    const float tilt =
        team.sum(width, [=](int i) { return slopes[i] * gains[i] * values[i]; }) / width;
    team.each(padded_width(output), [=](int i) {
      out[i] = (slopes[i] * gains[i] - shift - tilt * values[i]) * (i < width ? inverse : 0.0F);
    });
  }
};

}  // namespace gcn
