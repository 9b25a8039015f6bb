// Tile shapes and shared-memory layouts, which the kernels and their launchers must agree on.
#pragma once

#include "kernels/launch_config.hpp"
#include "kernels/stage/stages.hpp"

namespace gcn::kernels {

/// A block's dense result has one of these widths; 0 stands for no product.
inline constexpr int kNarrow = 64;
inline constexpr int kMedium = 128;

GCN_SHARED_CODE constexpr int product_columns(int columns) {
  return columns <= kNarrow ? kNarrow : kMedium;
}

/// How a matrix can be read: as aligned quads of floats or of bf16, or only a number at a time.
enum class SourceForm : std::uint8_t { kFloats, kBf16, kRagged };

GCN_SHARED_CODE SourceForm form_of(const View& view) {
  if (!view.whole_quads) return SourceForm::kRagged;
  return view.storage == Storage::kBf16 ? SourceForm::kBf16 : SourceForm::kFloats;
}

/// Its rows can be read 16 bytes at a time.
GCN_SHARED_CODE bool has_whole_chunks(const View& view) {
  return view.whole_quads && view.stride * element_bytes(view.storage) % sizeof(Quad) == 0;
}

/// How the tensor cores multiply. kSplit gives fp32's accuracy from operands cut in two.
enum class Math : std::uint8_t { kSplit, kTf32, kBf16 };

/// Products advance by this much of their inner dimension.
inline constexpr int kDepthStep = 16;

// Rows that are 16 or 32 bytes longer than a multiple of 128 spread the lanes of a load over all
// banks: the first where the inner dimension runs along a row, the second where it runs down.
/// In floats.
GCN_SHARED_CODE constexpr int tile_pitch(int columns) { return round_up(columns, 32) + 4; }
/// In quads of `quad_bytes`.
GCN_SHARED_CODE constexpr int panel_pitch(int columns, int quad_bytes = sizeof(Quad)) {
  return columns / kQuad + 32 / quad_bytes;
}

/// Shallower for the wider shape, so that its panels take the same room.
GCN_SHARED_CODE constexpr int weight_panel_depth(int columns) {
  return columns > kNarrow ? 16 : 32;
}

struct RowFacts {
  std::int32_t ends[kTileRows];  ///< Among the tile's entries.
  std::int32_t nodes[kTileRows];
  float row_scales[kTileRows];
  float output_scales[kTileRows];
};

/// A lane has so many gathered rows in flight.
inline constexpr int kGatherBatch = 8;
inline constexpr int kStagedBatches = 128;

struct alignas(16) StagedBatch {
  std::int32_t rows[kGatherBatch];
  float factors[kGatherBatch];
};

struct GatherSpace {
  Quad carries[kThreads];
  StagedBatch batches[kStagedBatches];
};

/// RowFacts, the tile, then two panels of weights. The GatherSpace starts with the second panel, or
/// lies alone if there is no product.
struct FusedLayout {
  int pitch = 0;
  int panel_floats = 0;

  /// `tile_columns` is the widest thing that the tile holds; `columns` is the product's shape.
  GCN_SHARED_CODE constexpr FusedLayout(int tile_columns, int columns)
      : pitch(tile_pitch(tile_columns)),
        panel_floats(columns == 0 ? 0
                                  : weight_panel_depth(columns) * panel_pitch(columns) * kQuad) {}

  GCN_SHARED_CODE static FusedLayout of(const FusedStage& stage, int columns) {
    if (!stage.weights) return {stage.block_columns, 0};
    return {greater(lesser(stage.source.width, columns), stage.block_columns), columns};
  }
  GCN_SHARED_CODE constexpr int bytes() const {
    return static_cast<int>(sizeof(RowFacts) + (kTileRows * pitch + panel_floats) * sizeof(float) +
                            greater(panel_floats * sizeof(float), sizeof(GatherSpace)));
  }
};

/// Such a stage scores rows straight from memory, at any width, and needs no tile.
GCN_SHARED_CODE bool only_scores(const FusedStage& stage) {
  return stage.loss && stage.passes_source();
}

/// A streamed product's block takes so many rows at a time.
inline constexpr int kStreamedBlockRows = 32 * kWarps;
/// Weights that take turns in shared memory do so in multiples of this depth.
inline constexpr int kHeldDepthMultiple = 128;

/// Eight rows of the result for each warp. The weights follow them.
GCN_SHARED_CODE constexpr int staging_bytes(int columns) {
  return kWarps * 8 * tile_pitch(columns) * sizeof(float);
}

struct StreamedLayout {
  int column_blocks = 0;
  int row_blocks = 0;
  int held_depth = 0;
};

/// A block of the weight gradient, which each warp has a square of.
struct GradientShape {
  int rows;
  int columns;
  int warp_side;
};
inline constexpr GradientShape kSmallGradient{128, 64, 32};
inline constexpr GradientShape kLargeGradient{128, 256, 64};
inline constexpr int kGradientPairs = 3;

/// The source rows in a pair of panels, which take the same bytes in either precision.
GCN_SHARED_CODE constexpr int gradient_depth(int quad_bytes) {
  return kDepthStep * sizeof(Quad) / quad_bytes;
}
constexpr int gradient_bytes(GradientShape shape) {
  constexpr int kBytes = sizeof(Bf16Quad);
  return kGradientPairs * gradient_depth(kBytes) * kBytes *
         (panel_pitch(shape.rows, kBytes) + panel_pitch(shape.columns, kBytes));
}

/// The least shared memory that a streamed product and the large gradient need.
inline constexpr int kLargeKernelBytes =
    greater<int>(gradient_bytes(kLargeGradient),
                 staging_bytes(kMedium) + kHeldDepthMultiple * kMedium * sizeof(float));

inline constexpr int kWindowThreads = kWindowWarps * kWarpLanes;
inline constexpr int kStepBufferBytes = 2 * kWindowThreads * sizeof(StepPart);
/// The window follows the buffers of steps and two quads for each lane of one group per warp.
inline constexpr int kWindowOffset = kStepBufferBytes + kWindowWarps * 2 * kWindowSliceBytes;

constexpr int window_bytes(int rows) { return kWindowOffset + (1 + rows) * kWindowSliceBytes; }

/// The other stages need a quad per thread at most.
inline constexpr int kReductionBytes = kThreads * sizeof(Quad);

/// The most that any stage needs, if no tile is wider than `columns`.
constexpr int stage_bytes(int columns) {
  return greater(FusedLayout(columns, columns).bytes(), gradient_bytes(kSmallGradient));
}

static_assert(stage_bytes(kMedium) <= 64 << 10, "every supported GPU takes the medium shape");

}  // namespace gcn::kernels
