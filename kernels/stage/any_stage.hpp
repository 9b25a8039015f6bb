// Every kind of stage.
#pragma once

#include <variant>

#include "kernels/stage/normalization.hpp"
#include "kernels/stage/pairs.hpp"
#include "kernels/stage/picks.hpp"
#include "kernels/stage/readout.hpp"
#include "kernels/stage/row_stages.hpp"
#include "kernels/stage/stages.hpp"

namespace gcn {

using Stage = std::variant<FusedStage, WeightGradientStage, ReduceStage, TransposeStage, SumStage,
                           ControlStage, RowStage<ColumnSums>, RowStage<BatchStatistics>,
                           RowStage<NormUpdate>, RowStage<BatchNormGradient>, RowStage<LayerNorm>,
                           RowStage<LayerNormGradient>, RowStage<Maximum>,
                           RowStage<MaximumGradient>, RowStage<Flatten>, PairStage,
                           RowStage<LinkLoss>, RowStage<Ranking>, RowStage<Picks>>;

}  // namespace gcn
