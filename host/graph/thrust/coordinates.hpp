// Building compressed rows by sorting coordinates: adjacencies and transposes.
#pragma once

#include <thrust/copy.h>
#include <thrust/merge.h>
#include <thrust/sort.h>

#ifndef __CUDACC__
#include <hwy/contrib/sort/vqsort.h>
#endif

#include "host/graph/thrust/system.hpp"

namespace gcn::GCN_SYSTEM {

/// Entries in any order. A key has the row in its upper half and the column in its lower.
struct Coordinates {
  Array<std::uint64_t> keys;
  Array<float> values;  ///< May be absent.
};

GCN_SHARED_CODE std::uint64_t key_of(std::uint64_t row, std::uint64_t column) {
  return row << 32 | column;
}

/// Equal keys keep their order, so that sums of their values are repeatable.
inline void sort_by_key(Memory& memory, const Coordinates& list) {
  if (list.values) {
    thrust::stable_sort_by_key(Launcher(memory).policy(), list.keys.data(), list.keys.end(),
                               list.values.data());
    return;
  }
#ifdef __CUDACC__
  thrust::sort(Launcher(memory).policy(), list.keys.data(), list.keys.end());
#else
  // On one core it is several times as fast as Thrust's radix sort, and it needs no second copy.
  hwy::Sorter()(list.keys.data(), list.keys.size(), hwy::SortAscending());
#endif
}

enum class Merge { kSum, kLargest, kFirst };

struct StartsRun {
  const std::uint64_t* keys;
  GCN_HOST_DEVICE bool operator()(std::int64_t i) const { return i == 0 || keys[i] != keys[i - 1]; }
};

inline Coordinates sorted(Memory& memory, Coordinates list) {
  sort_by_key(memory, list);
  return list;
}

/// Leaves one entry per key of a sorted list.
inline Coordinates merged(Memory& memory, const Coordinates& list, Merge merge) {
  const std::int64_t count = list.keys.size();
  const std::uint64_t* keys = list.keys.data();
  const float* values = list.values.data();

  // Holds where each run starts, until the run's key replaces that.
  Coordinates result{{memory, count}, {}};
  std::uint64_t* runs = result.keys.data();
  const thrust::counting_iterator<std::int64_t> first(0);
  result.keys.truncate(
      thrust::copy_if(Launcher(memory).policy(), first, first + count, runs, StartsRun{keys}) -
      runs);
  if (list.values) result.values = {memory, result.keys.size()};

  float* merged_values = result.values.data();
  for_each_index(memory, result.keys.size(), [=] GCN_HOST_DEVICE(std::int64_t run) {
    const auto start = static_cast<std::int64_t>(runs[run]);
    runs[run] = keys[start];
    if (values == nullptr) return;
    double value = values[start];
    for (auto i = start + 1; i < count && keys[i] == keys[start]; ++i) {
      if (merge == Merge::kSum) value += values[i];
      if (merge == Merge::kLargest) value = greater<double>(value, values[i]);
    }
    merged_values[run] = static_cast<float>(value);
  });
  return result;
}

/// The list, then its mirror image.
inline Coordinates mirrored(Memory& memory, const Coordinates& list) {
  const std::int64_t count = list.keys.size();
  Coordinates result{{memory, 2 * count}, {}};
  if (list.values) result.values = {memory, 2 * count};

  const std::uint64_t* keys = list.keys.data();
  const float* values = list.values.data();
  std::uint64_t* new_keys = result.keys.data();
  float* new_values = result.values.data();
  for_each_index(memory, count, [=] GCN_HOST_DEVICE(std::int64_t i) {
    new_keys[i] = keys[i];
    new_keys[count + i] = key_of(keys[i] & 0xffffffffU, keys[i] >> 32);
    if (values != nullptr) new_values[i] = new_values[count + i] = values[i];
  });
  return result;
}

/// A sorted list with a loop on each of `nodes` nodes, after any that it has.
inline Coordinates with_loops(Memory& memory, const Coordinates& list, std::int64_t nodes,
                              float weight) {
  const Coordinates loops{{memory, nodes}, {memory, nodes}};
  std::uint64_t* keys = loops.keys.data();
  float* values = loops.values.data();
  for_each_index(memory, nodes, [=] GCN_HOST_DEVICE(std::int64_t node) {
    keys[node] = key_of(node, node);
    values[node] = weight;
  });
  Coordinates result{{memory, list.keys.size() + nodes}, {}};
  if (list.values) {
    result.values = {memory, result.keys.size()};
    thrust::merge_by_key(Launcher(memory).policy(), list.keys.data(), list.keys.end(), keys,
                         loops.keys.end(), list.values.data(), values, result.keys.data(),
                         result.values.data());
  } else {
    thrust::merge(Launcher(memory).policy(), list.keys.data(), list.keys.end(), keys,
                  loops.keys.end(), result.keys.data());
  }
  return result;
}

inline Csr compressed(Memory& memory, const Coordinates& list, std::int64_t rows,
                      std::int64_t columns) {
  const std::int64_t count = list.keys.size();
  Csr matrix{.columns = columns, .indices = {memory, count}, .values = list.values};
  const Array<std::int64_t> row_starts(memory, rows + 1);
  const std::uint64_t* keys = list.keys.data();
  std::int64_t* offsets = row_starts.data();
  std::int32_t* indices = matrix.indices.data();
  // Each entry, and one past the last, starts all the rows since the entry before.
  for_each_index(memory, count + 1, [=] GCN_HOST_DEVICE(std::int64_t i) {
    const std::int64_t first = i == 0 ? 0 : static_cast<std::int64_t>(keys[i - 1] >> 32) + 1;
    const std::int64_t last = i == count ? rows : static_cast<std::int64_t>(keys[i] >> 32);
    for (std::int64_t row = first; row <= last; ++row) offsets[row] = i;
    if (i < count) indices[i] = static_cast<std::int32_t>(keys[i] & 0xffffffffU);
  });
  set_offsets(matrix, row_starts);
  return matrix;
}

inline Coordinates coordinates_of(Memory& memory, const Graph& graph, bool needs_values) {
  const Array<std::int32_t> source_array(memory, graph.sources);
  const Array<std::int32_t> target_array(memory, graph.targets);
  Coordinates list{{memory, source_array.size()}, {}};
  const bool fills_ones = needs_values && graph.weights.empty();
  if (needs_values) {
    list.values = fills_ones ? Array<float>(memory, source_array.size())
                             : Array<float>(memory, graph.weights);
  }
  const std::int32_t* sources = source_array.data();
  const std::int32_t* targets = target_array.data();
  std::uint64_t* keys = list.keys.data();
  float* values = list.values.data();
  for_each_index(memory, list.keys.size(), [=] GCN_HOST_DEVICE(std::int64_t i) {
    keys[i] = key_of(targets[i], sources[i]);
    if (fills_ones) values[i] = 1;
  });
  return list;
}

inline bool has_loop(const Graph& graph) {
  for (std::size_t i = 0; i < graph.sources.size(); ++i) {
    if (graph.sources[i] == graph.targets[i]) return true;
  }
  return false;
}

inline Csr build_adjacency(Memory& memory, const Graph& graph, const GraphOptions& options) {
  const bool adds_up = !graph.weights.empty() || options.repeats == Repeats::kSum;
  const bool adds_loops = options.self_loops == SelfLoops::kAdd;
  const std::int64_t loops = options.self_loops == SelfLoops::kNone ? 0 : graph.nodes;
  Coordinates list = coordinates_of(memory, graph, adds_up || (adds_loops && has_loop(graph)));
  if (list.values) {
    // Keys alone sort much faster, and values that are all 1 need no moving.
    sort_by_key(memory, graph.weights.empty() ? Coordinates{list.keys, {}} : list);
    list = merged(memory, list, adds_up ? Merge::kSum : Merge::kFirst);
    if (!options.directed)
      list = merged(memory, sorted(memory, mirrored(memory, list)), Merge::kLargest);
  } else {
    list = sorted(memory, options.directed ? list : mirrored(memory, list));
  }
  list = with_loops(memory, list, loops, 1);
  list = merged(memory, list, adds_loops ? Merge::kSum : Merge::kFirst);
  return compressed(memory, list, graph.nodes, graph.nodes);
}

inline Coordinates coordinates_of(Memory& memory, const Csr& matrix, bool transposed,
                                  float factor) {
  Coordinates list{{memory, matrix.entries()}, {}};
  if (matrix.values) list.values = {memory, matrix.entries()};
  const Entries from(matrix);
  std::uint64_t* keys = list.keys.data();
  float* values = list.values.data();
  for_each_entry(memory, matrix, [=] GCN_HOST_DEVICE(std::int64_t row, std::int64_t entry) {
    keys[entry] = transposed ? key_of(from.indices[entry], row) : key_of(row, from.indices[entry]);
    if (values != nullptr) values[entry] = factor * from.values[entry];
  });
  return list;
}

inline Csr transpose(Memory& memory, const Csr& matrix) {
  Coordinates list = coordinates_of(memory, matrix, true, 1);
  if (!list.values || matrix.entries() > 0xffffffffLL) {
    return compressed(memory, sorted(memory, list), matrix.columns, matrix.rows());
  }
  // The entries are in the order of their old rows, so their numbers can stand in for those and
  // for the values while the keys are sorted.
  const Coordinates result{{memory, matrix.entries()}, {memory, matrix.entries()}};
  const std::uint64_t* old_keys = list.keys.data();
  const float* old_values = list.values.data();
  std::uint64_t* keys = result.keys.data();
  float* values = result.values.data();
  for_each_index(memory, matrix.entries(),
                 [=] GCN_HOST_DEVICE(std::int64_t i) { keys[i] = key_of(old_keys[i] >> 32, i); });
  sort_by_key(memory, {result.keys, {}});
  for_each_index(memory, matrix.entries(), [=] GCN_HOST_DEVICE(std::int64_t i) {
    const std::uint64_t entry = keys[i] & 0xffffffffU;
    keys[i] = old_keys[entry];
    values[i] = old_values[entry];
  });
  list = {};
  return compressed(memory, result, matrix.columns, matrix.rows());
}

inline Csr shift(Memory& memory, const Csr& matrix, float factor, float diagonal) {
  const Coordinates list =
      with_loops(memory, coordinates_of(memory, matrix, false, factor), matrix.rows(), diagonal);
  return compressed(memory, merged(memory, list, Merge::kSum), matrix.rows(), matrix.columns);
}

}  // namespace gcn::GCN_SYSTEM
