#pragma once

#pragma GCC visibility push(default)
namespace gcn {

/// One epoch's record. With no validation examples the validation fields are 0.
struct Epoch {
  float train_loss = 0;           ///< The step's objective, penalty included, before the update.
  float validation_loss = 0;      ///< After the update, without dropout or penalty.
  float validation_accuracy = 0;  ///< 0 for TargetKind::kValue. For links, an estimate of the AUC.
  float penalty = 0;              ///< After the update.

  bool operator==(const Epoch&) const = default;
};

}  // namespace gcn
#pragma GCC visibility pop
