// The per-entry work of laying a matrix out for windows. A thread takes each segment.
#pragma once

#include "host/graph/thrust/system.hpp"

namespace gcn::GCN_SYSTEM {

inline std::vector<std::int32_t> count_near(Memory& memory, const Csr& matrix,
                                            const Segments& segments) {
  const Array<Segment> segment_array(memory, segments.list);
  const Array<ColumnPlace> place_array(memory, segments.column_places);
  const Array<std::int32_t> result(memory, segment_array.size());
  const Segment* list = segment_array.data();
  const ColumnPlace* places = place_array.data();
  std::int32_t* counts = result.data();
  const Entries from(matrix);
  for_each_index(memory, result.size(), [=] GCN_HOST_DEVICE(std::int64_t index) {
    const Segment segment = list[index];
    std::int32_t count = 0;
    for (auto entry = from.offsets[segment.row]; entry < from.offsets[segment.row + 1]; ++entry)
      count += places[from.indices[entry]].window == segment.window ? 1 : 0;
    counts[index] = count;
  });
  return result.to_host();
}

/// Writes one segment into steps that are zero. Its sharers take turns at the units.
class SegmentWriter {
 public:
  GCN_SHARED_CODE SegmentWriter(const Segment& segment, const WindowPass& pass, StepPart* steps,
                                bool has_values)
      : segment_(segment),
        first_(steps + (pass.first_step + segment.step) * kBundleRows),
        warp_steps_(pass.warp_steps),
        has_values_(has_values),
        near_per_round_(
            greater(1, divide_up<int>(segment.near_units, greater<int>(1, segment.far_units)))) {}

  GCN_SHARED_CODE void write_headers() const {
    for (int sharer = 0; sharer < segment_.sharers; sharer += kBundleRows) {
      *part(sharer, 0) = bits_as<StepPart>(BundleHeader{
          sharer == 0 ? segment_.row + 1 : 0, segment_.partial_row, segment_.far_units,
          segment_.near_units, static_cast<std::uint16_t>(near_per_round_), segment_.sharers});
    }
  }

  GCN_SHARED_CODE void write_near(int index, std::uint32_t place, float value) const {
    const auto [sharer, unit, slot] = locate(index);
    const int step = step_after(lesser<int>(unit / near_per_round_ + 1, segment_.far_units), unit);
    part(sharer, step)->words[slot / 2] |= (place + 1) << slot % 2 * 16;
    if (has_values_) word(sharer, step + 1, slot) = bits_as<std::uint32_t>(value);
  }

  GCN_SHARED_CODE void write_far(int index, std::uint32_t row, float value) const {
    const auto [sharer, unit, slot] = locate(index);
    const int step = step_after(unit, lesser<int>(unit * near_per_round_, segment_.near_units));
    word(sharer, step, slot) = row + 1;
    if (has_values_) word(sharer, step + 2, slot) = bits_as<std::uint32_t>(value);
  }

 private:
  struct Position {
    int sharer, unit, slot;
  };

  GCN_SHARED_CODE Position locate(int index) const {
    const int unit = index / kUnitEntries;
    return {unit % segment_.sharers, unit / segment_.sharers, index % kUnitEntries};
  }
  GCN_SHARED_CODE int step_after(int far_units, int near_units) const {
    return 1 + far_units * far_unit_steps(has_values_) + near_units * near_unit_steps(has_values_);
  }
  GCN_SHARED_CODE StepPart* part(int sharer, int step) const {
    const int group = segment_.first_group + sharer;
    return first_ + (group / kBundleRows * warp_steps_ + step) * kBundleRows + group % kBundleRows;
  }
  GCN_SHARED_CODE std::uint32_t& word(int sharer, int step, int slot) const {
    return part(sharer, step + slot / 4)->words[slot % 4];
  }

  Segment segment_;
  StepPart* first_;
  std::int64_t warp_steps_;
  bool has_values_;
  int near_per_round_;
};

inline Array<StepPart> write_steps(Memory& memory, const Csr& matrix, const Segments& segments,
                                   std::span<const WindowPass> pass_list, std::int64_t count) {
  const Array<Segment> segment_array(memory, segments.list);
  const Array<ColumnPlace> place_array(memory, segments.column_places);
  const Array<WindowPass> pass_array(memory, pass_list);
  Array<StepPart> result(memory, count * kBundleRows);
  const Segment* list = segment_array.data();
  const ColumnPlace* places = place_array.data();
  const WindowPass* passes = pass_array.data();
  StepPart* steps = result.data();
  for_each_index(memory, result.size(),
                 [=] GCN_HOST_DEVICE(std::int64_t part) { steps[part] = {}; });
  const Entries from(matrix);
  for_each_index(memory, segment_array.size(), [=] GCN_HOST_DEVICE(std::int64_t index) {
    const Segment segment = list[index];
    const SegmentWriter writer(segment, passes[segment.pass], steps, from.values != nullptr);
    writer.write_headers();
    int near = 0;
    int far = -segment.first_far;
    for (auto entry = from.offsets[segment.row]; entry < from.offsets[segment.row + 1]; ++entry) {
      const std::int32_t column = from.indices[entry];
      const float value = from.values == nullptr ? 1 : from.values[entry];
      const auto [window, place] = places[column];
      if (window == segment.window) writer.write_near(near++, place, value);
      if (window >= segment.first_window && window < segment.first_window + segment.windows)
        continue;
      if (far >= 0 && far < segment.far_entries) writer.write_far(far, column, value);
      ++far;
    }
  });
  return result;
}

}  // namespace gcn::GCN_SYSTEM
