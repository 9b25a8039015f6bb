// The one list of which buffers each stage reads and writes. Dependencies, lifetimes and binding
// all come from it.
#pragma once

#include <variant>

#include "kernels/stage/any_stage.hpp"

namespace gcn {

enum class Access { kRead, kWrite };

template <class Visit>
class BufferUses {
 public:
  explicit BufferUses(Visit& visit) : visit_(visit) {}

  void operator()(FusedStage& stage) {
    Gather& gather = stage.gather;
    Loss& loss = stage.loss;
    reads(stage.nodes, stage.source, stage.weights, stage.output_scale);
    reads(gather.tiles, gather.offsets, gather.indices, gather.values, gather.keys,
          gather.row_scale, gather.hub_pieces);
    Windows& windows = gather.windows;
    reads(windows.item_passes, windows.passes, windows.members, windows.steps);
    writes(windows.partial_sums);
    reads(loss.classes, loss.values, loss.class_weights);
    writes(stage.kept, stage.output, loss.losses, loss.hits);
    for (Epilogue* epilogue : {&stage.before, &stage.after}) {
      reads(epilogue->blend.plus, epilogue->blend.minus, epilogue->gain, epilogue->bias,
            epilogue->read_gates);
      writes(epilogue->write_gates);
    }
    updates(stage.adam);
  }
  void operator()(WeightGradientStage& stage) {
    reads(stage.left, stage.right);
    writes(stage.products, stage.column_sums);
  }
  void operator()(ReduceStage& stage) {
    reads(stage.partials);
    writes(stage.output);
    updates(stage.adam);
  }
  void operator()(TransposeStage& stage) {
    reads(stage.source);
    writes(stage.output);
  }
  void operator()(SumStage& stage) {
    reads(stage.terms.values);
    writes(stage.sums);
  }
  void operator()(ControlStage& stage) {
    for (Terms& terms : stage.totals) reads(terms.values);
    writes(stage.history, stage.state);
  }

  template <class Work>
  void operator()(RowStage<Work>& stage) {
    stage.work.list(*this);
  }

  template <class... Uses>
  void reads(Uses&... uses) {
    ((uses ? visit_(uses, Access::kRead) : void()), ...);
  }
  template <class... Uses>
  void writes(Uses&... uses) {
    ((uses ? visit_(uses, Access::kWrite) : void()), ...);
  }
  void updates(Adam& adam) {
    reads(adam.state);
    writes(adam.weights, adam.first_moments, adam.second_moments, adam.best_weights);
  }

 private:
  Visit& visit_;
};

/// Calls `visit(use, access)` for each Ref and View that the stage has.
template <class Visit>
void for_each_use(Stage& stage, Visit visit) {
  std::visit(BufferUses<Visit>(visit), stage);
}

}  // namespace gcn
