// One tile of the fused stage. Its rows stay in cache from the gather to the store, at any width.
#if defined(GCN_CPU_FUSED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GCN_CPU_FUSED_INL
#undef GCN_CPU_FUSED_INL
#else
#define GCN_CPU_FUSED_INL
#endif

#include "host/cpu/epilogue-inl.hpp"
#include "host/cpu/gather-inl.hpp"
#include "host/cpu/product-inl.hpp"
#include "kernels/stage/loss.hpp"

HWY_BEFORE_NAMESPACE();
namespace gcn::cpu::HWY_NAMESPACE {

/// Leaves a row's gradient in the tile.
struct ScoringTeam : RowTeam {
  float* out;

  template <class GradientOf>
  void store(int count, const GradientOf& gradient_of) const {
    each(count, [&](int column) HWY_ATTR { out[column] = gradient_of(column); });
    zero_padding(out, count);
  }
};

/// Each step writes straight to the matrix that keeps its result, where that has the form of a
/// tile.
class FusedTile {
 public:
  FusedTile(const FusedStage& stage, int index, const Step& step, const Scratch& scratch)
      : stage_(stage), tile_(stage.tile(index)), step_(step), scratch_(scratch) {
    const std::int32_t* listed = stage.nodes ? &stage.nodes[tile_.first_row] : nullptr;
    for_each_column(tile_.rows,
                    [&, first = tile_.first_row](int row) HWY_ATTR { places_[row] = first + row; });
    const std::int32_t* nodes = listed != nullptr ? listed : places_;
    for_each_column(tile_.rows, [&](int row) HWY_ATTR { keys_[row] = node_key(nodes[row]); });
    if (stage.rows_by_node && listed != nullptr) std::copy_n(listed, tile_.rows, places_);
  }

  void run() const {
    const int inputs = stage_.source.width;
    if (!stage_.weights) {
      const FloatRows own{scratch_.first, tile_pitch(inputs)};
      return finish(stage_.before,
                    read_source(is_last_step(stage_.before) ? place_in(stage_.output, own) : own),
                    own);
    }
    const FloatRows held = place_in(stage_.kept, {scratch_.first, tile_pitch(inputs)});
    FloatRows rows = read_source(held);
    if (stage_.before) rows = apply(stage_.before, rows, held, inputs, nullptr);
    if (stage_.kept) store(stage_.kept, rows);

    const FloatRows own{scratch_.second, tile_pitch(stage_.width())};
    const FloatRows product = is_last_step(stage_.after) ? place_in(stage_.output, own) : own;
    multiply({rows.data,
              rows.stride,
              1,
              {stage_.weights.row<float>(0), stage_.weights.stride},
              product,
              tile_.rows,
              inputs,
              readable_width(stage_.weights),
              false});
    pad_if_ragged(product, stage_.weights);
    finish(stage_.after, product, own);
  }

 private:
  bool is_last_step(const Epilogue& next) const {
    return !next && !stage_.loss && !stage_.output_scale;
  }

  /// The tile's rows in the matrix, if they can be worked on there.
  FloatRows place_in(const View& view, const FloatRows& otherwise) const {
    const bool fits =
        view && view.storage == Storage::kFp32 && view.whole_quads && !stage_.rows_by_node;
    return fits ? FloatRows{view.row<float>(tile_.first_row), view.stride} : otherwise;
  }

  void pad_if_ragged(const FloatRows& rows, const View& made_from) const {
    if (made_from.whole_quads) return;
    for (int row = 0; row < tile_.rows; ++row) zero_padding(rows[row], made_from.width);
  }

  /// Into `rows`, unless they can be read where they are.
  FloatRows read_source(const FloatRows& rows) const {
    const View& source = stage_.source;
    if (tile_.is_hub) {
      add_hub_pieces(rows.data);
    } else if (stage_.gather) {
      gather(rows);
      pad_if_ragged(rows, source);
    } else if (source.storage != Storage::kFp32 || !source.whole_quads) {
      for (int row = 0; row < tile_.rows; ++row) {
        load_row(source, tile_.first_row + row, 0, source.width, rows[row]);
      }
    } else {
      return {source.row<float>(tile_.first_row), source.stride};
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
      float* factors = scratch_.block;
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

  FloatRows apply(const Epilogue& epilogue, const FloatRows& from, const FloatRows& to, int width,
                  const float* scales) const {
    apply_epilogue({epilogue, Dropout(step_, epilogue.dropout_layer), from, to, tile_.rows, width,
                    places_, keys_, scales},
                   scratch_.row);
    return to;
  }

  void store(const View& view, const FloatRows& rows) const {
    if (rows.data == place_in(view, {}).data) return;
    for (int row = 0; row < tile_.rows; ++row) store_row(view, places_[row], rows[row]);
  }

  /// `own` is the tile that may be written.
  void finish(const Epilogue& epilogue, FloatRows rows, const FloatRows& own) const {
    const int width = stage_.width();
    const float* scales = stage_.output_scale ? &stage_.output_scale[tile_.first_row] : nullptr;
    const FloatRows out = place_in(stage_.output, own);
    if (stage_.loss) {
      if (epilogue) rows = apply(epilogue, rows, own, width, nullptr);
      score(rows, out);
      if (stage_.output) store(stage_.output, out);
      return;
    }
    if (epilogue || scales != nullptr) rows = apply(epilogue, rows, out, width, scales);
    if (!stage_.adam) return store(stage_.output, rows);
    const AdamStep step = step_of(stage_.adam);
    for (int row = 0; row < tile_.rows; ++row) {
      apply_adam(stage_.adam, step, tile_.first_row + row, 0, round_up(width, kQuad), rows[row]);
    }
  }

  HWY_FLATTEN void score(const FloatRows& logits, const FloatRows& gradients) const {
    for (int row = 0; row < tile_.rows; ++row)
      score_row(stage_, tile_.first_row + row, logits[row], ScoringTeam{{}, gradients[row]});
  }

  const FusedStage& stage_;
  Tile tile_;
  const Step& step_;
  const Scratch& scratch_;
  std::int32_t places_[kTileRows];
  std::uint32_t keys_[kTileRows];
};

}  // namespace gcn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
