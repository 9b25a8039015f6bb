// SpMM and the fused layer on the caller's memory and stream.
//
// A constructor plans and allocates. The calls after it only enqueue: they neither allocate nor
// synchronise, so they can be captured in a CUDA graph. An object owns scratch memory, so its
// calls must be ordered, as they are on one stream. Outputs must not overlap inputs. Before
// destroying an object, wait for its calls on any stream but the device's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "gcn/device.hpp"
#include "gcn/graph.hpp"
#include "gcn/options.hpp"

#pragma GCC visibility push(default)
namespace gcn {

inline constexpr std::int64_t kMaxStride = 1 << 29;

/// Row-major floats in the device's memory; the operation knows the shape. Any stride and any
/// float alignment work. It is fastest if address, stride and width are multiples of 16 bytes.
template <class Float>
struct Rows {
  Float* data = nullptr;
  std::int64_t stride = 0;  ///< Floats from one row to the next; 0 means the width.
};
using InputRows = Rows<const float>;
using OutputRows = Rows<float>;

/// How much planning is worth.
enum class Reuse {
  kOften,  ///< Reorders the work on a large graph for the cache, which takes several passes.
  kOnce,
};

/// Where the entries of A come from.
enum class EdgeValues {
  kFromGraph,  ///< A is the graph's normalised adjacency.
  /// Each call brings a float per edge in the device's memory, in the order of the graph's edges,
  /// and A[target][source] is their sum. The graph's weights and GraphOptions do not apply.
  kPerCall,
};

struct SpmmOptions {
  GraphOptions graph;
  Reuse reuse = Reuse::kOften;
  EdgeValues values = EdgeValues::kFromGraph;
};

class [[gnu::visibility("hidden")]] OperationPlan;

/// Products of the normalised adjacency A with matrices of nodes x `width`.
class Spmm {
 public:
  Spmm(const Graph& graph, std::int64_t width, const SpmmOptions& options = {},
       const Device& device = Device());

  std::int64_t entries() const;
  /// y = A x
  void forward(InputRows x, OutputRows y, Stream stream = kDeviceStream) const;
  /// dx = A^T dy
  void backward(InputRows dy, OutputRows dx, Stream stream = kDeviceStream) const;

  // For EdgeValues::kPerCall.
  void forward(const float* values, InputRows x, OutputRows y, Stream stream = kDeviceStream) const;
  void backward(const float* values, InputRows dy, OutputRows dx,
                Stream stream = kDeviceStream) const;
  /// dvalues[e] = dy[target of e] . x[source of e]
  void values_gradient(InputRows x, InputRows dy, float* dvalues,
                       Stream stream = kDeviceStream) const;

 private:
  std::shared_ptr<const OperationPlan> plan_;
};

struct FusedLayerOptions {
  std::int64_t inputs = 0;
  std::int64_t outputs = 0;
  Activation activation = Activation::kRelu;
  bool bias = true;
  float dropout = 0;  ///< On the output.
  GraphOptions graph;
  Reuse reuse = Reuse::kOften;
  EdgeValues values = EdgeValues::kFromGraph;
};

/// y = dropout(act(A x W + b)), and its gradients.
class FusedLayer {
 public:
  struct Forward {
    InputRows x;                  ///< Nodes x inputs.
    InputRows weight;             ///< Inputs x outputs.
    const float* bias = nullptr;  ///< Outputs, if the layer has a bias.
    OutputRows y;                 ///< Nodes x outputs.
    /// `saved_bytes()` of device memory, 16-byte aligned, to hand to `backward`. Null means
    /// inference: nothing is kept and nothing is dropped.
    void* saved = nullptr;
    std::uint64_t seed = 0;         ///< Chooses what dropout drops.
    const float* values = nullptr;  ///< For EdgeValues::kPerCall.
  };
  struct Backward {
    InputRows x;
    InputRows weight;
    InputRows dy;
    const void* saved = nullptr;  ///< As `forward` left it.
    std::uint64_t seed = 0;       ///< As given to `forward`.
    OutputRows dx;                ///< Null skips it.
    OutputRows dweight;
    float* dbias = nullptr;         ///< If the layer has a bias.
    const float* values = nullptr;  ///< As given to `forward`.
    float* dvalues = nullptr;       ///< One per edge, for EdgeValues::kPerCall. Null skips it.
  };

  FusedLayer(const Graph& graph, const FusedLayerOptions& options, const Device& device = Device());

  std::size_t saved_bytes() const;
  /// What the object holds of the device's memory.
  std::int64_t device_bytes() const;
  void forward(const Forward& arguments, Stream stream = kDeviceStream) const;
  /// Overwrites the gradients.
  void backward(const Backward& arguments, Stream stream = kDeviceStream) const;

 private:
  float dropout_;
  std::shared_ptr<const OperationPlan> plan_;
};

}  // namespace gcn
#pragma GCC visibility pop
