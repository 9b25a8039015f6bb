// The device and the data that the settings name.
#pragma once

#include "gcn/trainer.hpp"
#include "host/cli/console.hpp"
#include "host/cli/settings.hpp"

namespace gcn::cli {

struct Inputs {
  Device device;
  Dataset data;  ///< It has a split if it has labels: with `--folds`, the first.
  double load_ms = 0;
  std::vector<Split> folds;
  std::optional<Dataset> before_hold_out;  ///< With `--task link`.
  Options options;                         ///< For the data's task, with class weights worked out.

  /// The data with every edge that was read.
  const Dataset& as_read() const { return before_hold_out ? *before_hold_out : data; }
};

/// Says why `auto` chose the device, before the data is read, so that a missing GPU shows at once.
Device open_device(const Settings& settings, Console& console);
/// The same device with other choices.
Device retuned(const Device& device, const Tuning& tuning);
/// The data alone. Passes on the reader's notes.
Inputs read_inputs(const Settings& settings, const Device& device, Console& console);
/// Also with its task, its splits and the options that follow from them.
Inputs read_training_inputs(const Settings& settings, const Device& device, Console& console);

/// Prints which data and device a result is about, and starts its JSON with the same.
JsonObject introduce(const Inputs& inputs, Console& console);
JsonObject stage_json(const StageProfile& stage);
void print_split(const Inputs& inputs, Console& console);

}  // namespace gcn::cli
