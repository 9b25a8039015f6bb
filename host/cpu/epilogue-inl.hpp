// An epilogue on a tile, in one pass that can also be the tile's load or its store.
#if defined(GCN_CPU_EPILOGUE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GCN_CPU_EPILOGUE_INL
#undef GCN_CPU_EPILOGUE_INL
#else
#define GCN_CPU_EPILOGUE_INL
#endif

#include <cstring>

#include "host/cpu/rows-inl.hpp"
#include "kernels/stage/epilogue.hpp"

HWY_BEFORE_NAMESPACE();
namespace gcn::cpu::HWY_NAMESPACE {

/// Both `from` and `to` are whole quads, and they may be the same.
struct EpilogueJob {
  const Epilogue& epilogue;
  Dropout dropout;
  FloatRows from;
  FloatRows to;
  int rows;
  int width;
  const std::int32_t* places;  ///< Per row: where its gates are, and what is blended in.
  const std::uint32_t* keys;   ///< Per row: its node's, for dropout.
  const float* scales;         ///< Per row, for the result; null if all are 1.
};

// A row's gates are one bit per column.

template <class Tag>
HWY_INLINE void write_gates(Tag tag, hn::Vec<Tag> values, std::uint8_t* gates, unsigned column) {
  constexpr int kLanes = hn::MaxLanes(Tag());
  const auto bits = bits_of(tag, hn::Gt(values, hn::Zero(tag)));
  if constexpr (kLanes >= 8) {
    std::memcpy(gates + column / 8, &bits, kLanes / 8);
  } else {
    gates[column / 8] = (column % 8 == 0 ? 0 : gates[column / 8]) | bits << column % 8;
  }
}

template <class Tag>
HWY_INLINE hn::Mask<Tag> open_gates(Tag tag, const std::uint8_t* gates, unsigned column) {
  MaskBits<Tag> stored = 0;
  std::memcpy(&stored, gates + column / 8, sizeof(stored));
  const auto bytes =
      bits_as<MaskBytes>(std::uint64_t{stored} >> (hn::MaxLanes(Tag()) < 8 ? column % 8 : 0));
  return hn::LoadMaskBits(tag, bytes.data());
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> load_planned(Tag tag, const View& view, std::int64_t row, int column) {
  return view.storage == Storage::kBf16 ? load_floats(tag, view.row<std::uint16_t>(row) + column)
                                        : load_floats(tag, view.row<float>(row) + column);
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> dropout_factors(Tag tag, const Dropout& dropout, std::uint32_t key,
                                        int column) {
  HWY_ALIGN float factors[hn::MaxLanes(Tag())];
  in_run<hn::MaxLanes(Tag())>([&, first = element_key(key, column)](int i)
                                  HWY_ATTR { factors[i] = dropout.factor(element_key(first, i)); });
  return hn::Load(tag, factors);
}

/// Returns the slopes.
template <class Tag>
HWY_INLINE hn::Vec<Tag> activate_all(Tag tag, Activation activation, hn::Vec<Tag>& values) {
  HWY_ALIGN float results[hn::MaxLanes(Tag())];
  HWY_ALIGN float slopes[hn::MaxLanes(Tag())];
  hn::Store(values, tag, results);
  const auto as = [&](auto known) HWY_ATTR {
    in_run<hn::MaxLanes(Tag())>([&](int i) HWY_ATTR {
      const Activated activated = activate(known, results[i]);
      results[i] = activated.value;
      slopes[i] = activated.slope;
    });
  };
  if (activation == Activation::kLeakyRelu) {
    as(std::integral_constant<Activation, Activation::kLeakyRelu>());
  } else if (activation == Activation::kElu) {
    as(std::integral_constant<Activation, Activation::kElu>());
  } else if (activation == Activation::kTanh) {
    as(std::integral_constant<Activation, Activation::kTanh>());
  } else {
    as(std::integral_constant<Activation, Activation::kSigmoid>());
  }
  values = hn::Load(tag, results);
  return hn::Load(tag, slopes);
}

/// kPlain leaves out the code for blends, gains and slopes. `bias` is null or whole quads.
template <class Tag, bool kPlain>
HWY_NOINLINE HWY_FLATTEN void apply_to_stretch(const EpilogueJob& given, const float* bias,
                                               int first, int end) {
  const Tag tag;
  // Copies, since for all the compiler knows a store changes the job.
  const EpilogueJob job = given;
  const Epilogue epilogue = job.epilogue;
  const Blend& blend = epilogue.blend;
  const std::uint8_t* const read = epilogue.read_gates.data;
  std::uint8_t* const written = epilogue.write_gates.data;
  const bool drops = draws_dropout(epilogue);
  const bool rectifies = epilogue.activation == Activation::kRelu && read == nullptr;
  const auto open = hn::Set(tag, open_gate_factor(epilogue, job.dropout));
  const std::int64_t row_bytes = gate_row_bytes(epilogue.activation, job.width);
  for (int row = 0; row < job.rows; ++row) {
    const auto scale = hn::Set(tag, job.scales == nullptr ? 1 : job.scales[row]);
    const std::int64_t place = job.places[row];
    const std::int64_t gates = place * row_bytes;
    const std::uint32_t key = job.keys[row];
    const float* from = job.from[row];
    float* to = job.to[row];
    for (int column = first; column < end; column += hn::MaxLanes(tag)) {
      auto values = hn::LoadU(tag, from + column);
      if constexpr (!kPlain) {
        values = hn::Mul(values, hn::Set(tag, blend.own));
        if (blend.plus) values = hn::Add(values, load_planned(tag, blend.plus, place, column));
        if (blend.minus) values = hn::Sub(values, load_planned(tag, blend.minus, place, column));
        if (epilogue.gain)
          values = hn::Mul(values, hn::LoadU(tag, epilogue.gain.row<float>(0) + column));
      }
      if (bias != nullptr) values = hn::Add(values, hn::LoadU(tag, bias + column));

      if (kPlain || !has_slopes(epilogue.activation)) {
        if (rectifies) values = hn::IfThenZeroElse(hn::Lt(values, hn::Zero(tag)), values);
        if (drops) values = hn::Mul(values, dropout_factors(tag, job.dropout, key, column));
        if (read != nullptr)
          values = hn::Mul(values, hn::IfThenElseZero(open_gates(tag, read + gates, column), open));
        if (written != nullptr) write_gates(tag, values, written + gates, column);
      } else if (read != nullptr) {
        values =
            hn::Mul(values, hn::LoadU(tag, reinterpret_cast<const float*>(read + gates) + column));
      } else {
        const auto kept = drops ? dropout_factors(tag, job.dropout, key, column) : hn::Set(tag, 1);
        const auto factors = hn::IfThenElseZero(
            hn::FirstN(tag, lesser<int>(hn::MaxLanes(tag), greater(0, job.width - column))), kept);
        const auto slopes = hn::Mul(activate_all(tag, epilogue.activation, values), factors);
        values = hn::Mul(values, factors);
        if (written != nullptr)
          hn::StoreU(slopes, tag, reinterpret_cast<float*>(written + gates) + column);
      }
      hn::StoreU(hn::Mul(values, scale), tag, to + column);
    }
  }
}

/// `spare` has room for a row.
inline void apply_epilogue(const EpilogueJob& job, float* spare) {
  const Epilogue& epilogue = job.epilogue;
  const float* bias = epilogue.bias ? epilogue.bias.row<float>(0) : nullptr;
  if (bias != nullptr && !epilogue.bias.whole_quads) {
    load_row(epilogue.bias, 0, 0, job.width, spare);
    bias = spare;
  }
  const bool is_plain = !epilogue.blend && !epilogue.gain && !has_slopes(epilogue.activation);
  for_each_stretch(round_up(job.width, kQuad), [&]<int kRun>(Count<kRun>, int first,
                                                             int end) HWY_ATTR {
    using Tag = hn::CappedTag<float, kRun>;
    (is_plain ? apply_to_stretch<Tag, true> : apply_to_stretch<Tag, false>)(job, bias, first, end);
  });
}

}  // namespace gcn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
