// One tile of the fused stage. Its rows stay in cache from the gather to the store, at any width.
#if defined(GCN_CPU_FUSED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GCN_CPU_FUSED_INL
#undef GCN_CPU_FUSED_INL
#else
#define GCN_CPU_FUSED_INL
#endif

#include "host/cpu/rows-inl.hpp"
#include "kernels/stage/loss.hpp"

HWY_BEFORE_NAMESPACE();
namespace gcn::cpu::HWY_NAMESPACE {

class FusedTile {
 public:
  FusedTile(const FusedStage& stage, int index, const Step& step, const Scratch& scratch)
      : stage_(stage), tile_(stage.tile(index)), step_(step), scratch_(scratch) {}

  void run() const {
    FloatRows rows = read_source();
    apply(stage_.before, rows, stage_.source.width);
    if (stage_.kept) store(stage_.kept, rows, {});
    if (stage_.weights) {
      const FloatRows product{scratch_.second, tile_pitch(stage_.width())};
      multiply({rows.data,
                rows.stride,
                1,
                {stage_.weights.row<float>(0), stage_.weights.stride},
                product,
                tile_.rows,
                stage_.source.width,
                readable_width(stage_.weights),
                false});
      rows = product;
      pad_if_ragged(rows, stage_.weights);
      apply(stage_.after, rows, stage_.width());
    }
    finish(rows);
  }

 private:
  std::int32_t node_of(int row) const {
    return stage_.nodes ? stage_.nodes[tile_.first_row + row] : tile_.first_row + row;
  }
  std::int64_t place_of(int row) const {
    return stage_.rows_by_node ? node_of(row) : tile_.first_row + row;
  }

  void pad_if_ragged(const FloatRows& rows, const View& made_from) const {
    if (made_from.whole_quads) return;
    for (int row = 0; row < tile_.rows; ++row) zero_padding(rows[row], made_from.width);
  }

  FloatRows read_source() const {
    const View& source = stage_.source;
    const FloatRows rows{scratch_.first, tile_pitch(source.width)};
    if (tile_.is_hub) {
      add_hub_pieces(rows.data);
    } else if (stage_.gather) {
      gather(rows);
      pad_if_ragged(rows, source);
    } else if (stage_.before || !source.whole_quads) {
      for (int row = 0; row < tile_.rows; ++row) {
        load_row(source, tile_.first_row + row, 0, source.width, rows[row]);
      }
    } else {
      return as_floats(source, tile_.first_row, tile_.rows, 0, source.width, scratch_.first);
    }
    return rows;
  }

  void add_hub_pieces(float* sum) const {
    const View& pieces = stage_.gather.hub_pieces;
    const int width = readable_width(pieces);
    const float scale = stage_.gather.row_scale ? stage_.gather.row_scale[tile_.first_row] : 1;
    for_each_column(width, [&](int column) HWY_ATTR { sum[column] = 0; });
    for (int piece = 0; piece < tile_.entries; ++piece) {
      const float* part = pieces.row<float>(tile_.first_entry + piece);
      for_each_column(width, [&](int column) HWY_ATTR { sum[column] += part[column]; });
    }
    for_each_column(width, [&](int column) HWY_ATTR { sum[column] *= scale; });
  }

  void gather(const FloatRows& rows) const {
    constexpr std::int64_t kCachedElements = 1 << 18;
    const Gather& matrix = stage_.gather;
    const TileEntries entries = TileEntries::of(matrix, tile_);
    GatherJob job{entries, entries.values,
                  matrix.row_scale ? &matrix.row_scale[tile_.first_row] : nullptr, stage_.source,
                  rows};
    if (entries.keys != nullptr) {
      const Dropout dropout(step_, 0);
      float* factors = scratch_.factors;
      for_each_column(tile_.entries, [=](int entry) HWY_ATTR {
        factors[entry] = entries.values[entry] * dropout.factor(entries.keys[entry]);
      });
      job.factors = factors;
    }
    if (stage_.source.storage == Storage::kBf16) {
      gather_rows<std::uint16_t, true>(job);
    } else if (matrix.source_rows * stage_.source.stride > kCachedElements) {
      gather_rows<float, true>(job);
    } else {
      gather_rows<float, false>(job);
    }
  }

  void apply(const Epilogue& epilogue, const FloatRows& rows, int width) const {
    if (!epilogue) return;
    const Dropout dropout(step_, epilogue.dropout_layer);
    for (int row = 0; row < tile_.rows; ++row) {
      apply_epilogue(epilogue, dropout, place_of(row), node_of(row), width, rows[row],
                     rows.data == scratch_.first ? scratch_.second : scratch_.first);
    }
  }

  void store(const View& view, const FloatRows& rows, Ref<const float> scale) const {
    for (int row = 0; row < tile_.rows; ++row) {
      store_row(view, place_of(row), rows[row], scale ? scale[tile_.first_row + row] : 1);
    }
  }

  void finish(const FloatRows& rows) const {
    if (stage_.loss) {
      for (int row = 0; row < tile_.rows; ++row)
        score_row(stage_, tile_.first_row + row, rows[row]);
    } else if (stage_.adam) {
      const AdamStep step = step_of(stage_.adam);
      const int width = readable_width(stage_.adam.weights);
      for (int row = 0; row < tile_.rows; ++row) {
        apply_adam(stage_.adam, step, tile_.first_row + row, 0, width, rows[row]);
      }
    } else {
      store(stage_.output, rows, stage_.output_scale);
    }
  }

  const FusedStage& stage_;
  Tile tile_;
  const Step& step_;
  const Scratch& scratch_;
};

}  // namespace gcn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
