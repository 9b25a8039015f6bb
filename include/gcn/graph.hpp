// A graph, and how it becomes the normalised adjacency that layers multiply by.
#pragma once

#include <cstdint>
#include <vector>

#include "gcn/matrix.hpp"

#pragma GCC visibility push(default)
namespace gcn {

inline constexpr std::int64_t kMaxNodes = 2'000'000'000;

/// Edge i joins `sources[i]` and `targets[i]`. Nodes count from 0.
struct Graph {
  std::int64_t nodes = 0;
  std::vector<std::int32_t> sources;
  std::vector<std::int32_t> targets;
  std::vector<float> weights;  ///< One per edge, or empty for an unweighted graph.
};

enum class Norm {
  kSymmetric,  ///< D^-1/2 A D^-1/2, with D the weighted in-degree.
  kRow,        ///< D^-1 A.
  kNone,       ///< A itself. Only this allows negative weights.
};

enum class SelfLoops {
  kAdd,   ///< A + I.
  kFill,  ///< A loop of weight 1 wherever there is none.
  kNone,
};

/// What a repeated unweighted edge means. Repeated weighted edges always add.
enum class Repeats { kOnce, kSum };

struct GraphOptions {
  Norm norm = Norm::kSymmetric;
  SelfLoops self_loops = SelfLoops::kAdd;
  /// If set, messages go from source to target only. If not, they go both ways, and the two
  /// directions of an edge take the larger weight.
  bool directed = false;
  Repeats repeats = Repeats::kOnce;

  bool operator==(const GraphOptions&) const = default;
};

/// The matrix whose row t holds the weights of the messages that node t receives, indices
/// sorted. Throws InputError, naming the edge, for a bad id or weight.
SparseMatrix normalized_adjacency(const Graph& graph, const GraphOptions& options = {});

}  // namespace gcn
#pragma GCC visibility pop
