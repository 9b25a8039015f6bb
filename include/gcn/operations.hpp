// SpMM and the fused layer on the caller's memory and stream.
//
// A constructor plans and allocates. The calls after it only enqueue: they neither allocate nor
// synchronise, so they can be captured in a CUDA graph. An object owns scratch memory, so its
// calls must be ordered, as they are on one stream. Outputs must not overlap inputs. Before
// destroying an object, wait for its calls on any stream but the device's.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "gcn/device.hpp"
#include "gcn/graph.hpp"
#include "gcn/options.hpp"

#pragma GCC visibility push(default)
namespace gcn {

inline constexpr std::int64_t kMaxStride = 1 << 29;

/// The upper half of a float's bits, as in `__nv_bfloat16` and `torch.bfloat16`.
struct Bf16 {
  std::uint16_t bits;
};

/// What the matrices with a row per node may hold. Sums are made in fp32 either way.
template <class T>
concept NodeValue = std::same_as<T, float> || std::same_as<T, Bf16>;

/// A row-major matrix in the device's memory; the operation knows the shape. Any stride works, and
/// any address that is aligned for one element. It is fastest if address, stride and width are
/// multiples of 16 bytes.
template <class Element>
struct Rows {
  Element* data = nullptr;
  std::int64_t stride = 0;  ///< Elements from one row to the next; 0 means the width.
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
template <NodeValue Value>
class BasicSpmm {
 public:
  using Input = Rows<const Value>;
  using Output = Rows<Value>;

  BasicSpmm(const Graph& graph, std::int64_t width, const SpmmOptions& options = {},
            const Device& device = Device());

  std::int64_t entries() const;
  /// y = A x
  void forward(Input x, Output y, Stream stream = kDeviceStream) const;
  /// dx = A^T dy
  void backward(Input dy, Output dx, Stream stream = kDeviceStream) const;

  // For EdgeValues::kPerCall.
  void forward(const float* values, Input x, Output y, Stream stream = kDeviceStream) const;
  void backward(const float* values, Input dy, Output dx, Stream stream = kDeviceStream) const;
  /// dvalues[e] = dy[target of e] . x[source of e]
  void values_gradient(Input x, Input dy, float* dvalues, Stream stream = kDeviceStream) const;

 private:
  std::shared_ptr<const OperationPlan> plan_;
};

extern template class BasicSpmm<float>;
extern template class BasicSpmm<Bf16>;

class Spmm : public BasicSpmm<float> {
 public:
  using BasicSpmm::BasicSpmm;
};
using Bf16Spmm = BasicSpmm<Bf16>;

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

/// y = dropout(act(A x W + b)), and its gradients. Parameters and edge values are always floats.
template <NodeValue Value>
class BasicFusedLayer {
 public:
  struct Forward {
    Rows<const Value> x;          ///< Nodes x inputs.
    InputRows weight;             ///< Inputs x outputs.
    const float* bias = nullptr;  ///< Outputs, if the layer has a bias.
    Rows<Value> y;                ///< Nodes x outputs.
    /// `saved_bytes()` of device memory, 16-byte aligned, to hand to `backward`. Null means
    /// inference: nothing is kept and nothing is dropped.
    void* saved = nullptr;
    std::uint64_t seed = 0;         ///< Chooses what dropout drops.
    const float* values = nullptr;  ///< For EdgeValues::kPerCall.
  };
  struct Backward {
    Rows<const Value> x;
    InputRows weight;
    Rows<const Value> dy;
    const void* saved = nullptr;  ///< As `forward` left it.
    std::uint64_t seed = 0;       ///< As given to `forward`.
    Rows<Value> dx;               ///< Null skips it.
    OutputRows dweight;
    float* dbias = nullptr;         ///< If the layer has a bias.
    const float* values = nullptr;  ///< As given to `forward`.
    float* dvalues = nullptr;       ///< One per edge, for EdgeValues::kPerCall. Null skips it.
  };

  BasicFusedLayer(const Graph& graph, const FusedLayerOptions& options,
                  const Device& device = Device());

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

extern template class BasicFusedLayer<float>;
extern template class BasicFusedLayer<Bf16>;

class FusedLayer : public BasicFusedLayer<float> {
 public:
  using BasicFusedLayer::BasicFusedLayer;
};
using Bf16FusedLayer = BasicFusedLayer<Bf16>;

}  // namespace gcn
#pragma GCC visibility pop
