// The operations, on arrays that come by DLPack and are never copied.
#include "gcn/operations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <mutex>
#include <variant>

#include "python/bindings/bindings.hpp"

namespace gcn::python {
namespace {

// With no constraint in the type, nanobind never converts, which would write into a copy.
using Input = nb::ndarray<nb::ro>;
using Output = nb::ndarray<>;
template <class Array, class Value = float>
using ElementOf = std::conditional_t<Array::ReadOnly, const Value, Value>;

constexpr nb::dlpack::dtype kBfloat16{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Bfloat), 16,
                                      1};

/// An operation for nodes' rows of either type.
template <template <class> class Operation>
using Either = std::variant<Operation<float>, Operation<Bf16>>;

template <template <class> class Operation, class... Given>
Either<Operation> plan_for(bool bf16, const Given&... given) {
  if (bf16) return Operation<Bf16>(given...);
  return Operation<float>(given...);
}

/// Checks a call's arrays against what was planned, since the library sees only addresses.
class Arguments {
 public:
  Arguments(const Graph& graph, const Device& device)
      : nodes(graph.nodes), edges(std::ssize(graph.sources)), device_(device) {}

  template <class Value = float, class Array>
  Rows<ElementOf<Array, Value>> matrix(const Array& array, const char* name, std::int64_t rows,
                                       std::int64_t width) const {
    if (!array.is_valid()) return {};
    check<Value>(array, name, {rows, width});
    if (rows > 1 && array.stride(0) < width) reject(name, "has rows that overlap or run backwards");
    return {static_cast<ElementOf<Array, Value>*>(array.data()), rows > 1 ? array.stride(0) : 0};
  }

  template <class Array>
  ElementOf<Array>* vector(const Array& array, const char* name, std::int64_t size) const {
    if (!array.is_valid()) return nullptr;
    check<float>(array, name, {size});
    return static_cast<ElementOf<Array>*>(array.data());
  }

  /// Runs `call(operation)` without the GIL, and alone, since the operation owns scratch memory.
  template <class Operation, class Call>
  void run(const Operation& operation, const Call& call) const {
    const nb::gil_scoped_release unlocked;
    const std::scoped_lock lock(running_);
    std::visit(call, operation);
  }

  const std::int64_t nodes;
  const std::int64_t edges;

 private:
  [[noreturn]] static void reject(const char* name, const std::string& fault) {
    throw InputError(fmt::format("{} {}", name, fault));
  }

  template <class Value, class Array>
  void check(const Array& array, const char* name,
             std::initializer_list<std::int64_t> shape) const {
    constexpr bool kIsBf16 = std::same_as<Value, Bf16>;
    if (array.dtype() != (kIsBf16 ? kBfloat16 : nb::dtype<float>())) {
      reject(name, kIsBf16 ? "is not bfloat16" : "is not float32");
    }
    const bool is_there = device_.is_gpu()
                              ? array.device_type() == nb::device::cuda::value &&
                                    array.device_id() == device_.options().index
                              : array.device_type() == nb::device::cpu::value ||
                                    array.device_type() == nb::device::cuda_host::value;
    if (!is_there) reject(name, "is not on " + device_.name());
    const std::span<const std::int64_t> given(array.shape_ptr(), array.ndim());
    if (!std::ranges::equal(given, shape)) {
      reject(name, fmt::format("has shape ({}); it must be ({})", fmt::join(given, ", "),
                               fmt::join(shape, ", ")));
    }
    if (array.size() > 0 && given.back() > 1 && array.stride(array.ndim() - 1) != 1) {
      reject(name, "is not contiguous along its last axis");
    }
  }

  Device device_;
  mutable std::mutex running_;
};

/// Of all the ways to overlap, only working in place is both a likely and a certain mistake.
void check_apart(const Output& output, const Input& input, const char* message) {
  if (output.size() > 0 && output.data() == input.data()) throw InputError(message);
}

Reuse reuse_of(bool reorder) { return reorder ? Reuse::kOften : Reuse::kOnce; }
EdgeValues values_of(bool per_call) {
  return per_call ? EdgeValues::kPerCall : EdgeValues::kFromGraph;
}

class CheckedSpmm {
 public:
  CheckedSpmm(const Graph& graph, std::int64_t width, const GraphOptions& options, bool reorder,
              bool takes_values, const Device& device, bool bf16)
      : given_(graph, device),
        width_(width),
        spmm_(plan_for<BasicSpmm>(bf16, graph, width,
                                  SpmmOptions{options, reuse_of(reorder), values_of(takes_values)},
                                  device)) {}

  void forward(const Input& x, const Output& y, const Input& values, std::uintptr_t stream) const {
    check_apart(y, x, "y overlaps x");
    given_.run(spmm_, [&]<class Value>(const BasicSpmm<Value>& spmm) {
      spmm.forward(per_edge(values, "values"), rows<Value>(x, "x"), rows<Value>(y, "y"),
                   std::bit_cast<Stream>(stream));
    });
  }
  void backward(const Input& dy, const Output& dx, const Input& values,
                std::uintptr_t stream) const {
    check_apart(dx, dy, "dx overlaps dy");
    given_.run(spmm_, [&]<class Value>(const BasicSpmm<Value>& spmm) {
      spmm.backward(per_edge(values, "values"), rows<Value>(dy, "dy"), rows<Value>(dx, "dx"),
                    std::bit_cast<Stream>(stream));
    });
  }
  void values_gradient(const Input& x, const Input& dy, const Output& dvalues,
                       std::uintptr_t stream) const {
    given_.run(spmm_, [&]<class Value>(const BasicSpmm<Value>& spmm) {
      spmm.values_gradient(rows<Value>(x, "x"), rows<Value>(dy, "dy"), per_edge(dvalues, "dvalues"),
                           std::bit_cast<Stream>(stream));
    });
  }

 private:
  template <class Value, class Array>
  Rows<ElementOf<Array, Value>> rows(const Array& array, const char* name) const {
    return given_.matrix<Value>(array, name, given_.nodes, width_);
  }
  template <class Array>
  ElementOf<Array>* per_edge(const Array& array, const char* name) const {
    return given_.vector(array, name, given_.edges);
  }

  Arguments given_;
  std::int64_t width_;
  Either<BasicSpmm> spmm_;
};

class CheckedLayer {
 public:
  CheckedLayer(const Graph& graph, std::int64_t inputs, std::int64_t outputs,
               const std::string& activation, bool bias, float dropout, const GraphOptions& options,
               bool reorder, bool takes_values, const Device& device, bool bf16)
      : given_(graph, device),
        inputs_(inputs),
        outputs_(outputs),
        layer_(plan_for<BasicFusedLayer>(
            bf16, graph,
            FusedLayerOptions{inputs, outputs, parse<Activation>(activation, "activation"), bias,
                              dropout, options, reuse_of(reorder), values_of(takes_values)},
            device)) {}

  std::int64_t saved_floats() const {
    const std::size_t bytes =
        std::visit([](const auto& layer) { return layer.saved_bytes(); }, layer_);
    return static_cast<std::int64_t>((bytes + sizeof(float) - 1) / sizeof(float));
  }
  std::int64_t device_bytes() const {
    return std::visit([](const auto& layer) { return layer.device_bytes(); }, layer_);
  }

  void forward(const Input& x, const Input& weight, const Input& bias, const Output& y,
               const Output& saved, const Input& values, std::uint64_t seed,
               std::uintptr_t stream) const {
    check_apart(y, x, "y overlaps x");
    given_.run(layer_, [&]<class Value>(const BasicFusedLayer<Value>& layer) {
      layer.forward({.x = given_.matrix<Value>(x, "x", given_.nodes, inputs_),
                     .weight = given_.matrix(weight, "weight", inputs_, outputs_),
                     .bias = given_.vector(bias, "bias", outputs_),
                     .y = given_.matrix<Value>(y, "y", given_.nodes, outputs_),
                     .saved = given_.vector(saved, "saved", saved_floats()),
                     .seed = seed,
                     .values = given_.vector(values, "values", given_.edges)},
                    std::bit_cast<Stream>(stream));
    });
  }

  void backward(const Input& x, const Input& weight, const Input& dy, const Input& saved,
                const Output& dweight, const Output& dbias, const Output& dx, const Input& values,
                const Output& dvalues, std::uint64_t seed, std::uintptr_t stream) const {
    check_apart(dx, dy, "dx overlaps dy");
    given_.run(layer_, [&]<class Value>(const BasicFusedLayer<Value>& layer) {
      layer.backward({.x = given_.matrix<Value>(x, "x", given_.nodes, inputs_),
                      .weight = given_.matrix(weight, "weight", inputs_, outputs_),
                      .dy = given_.matrix<Value>(dy, "dy", given_.nodes, outputs_),
                      .saved = given_.vector(saved, "saved", saved_floats()),
                      .seed = seed,
                      .dx = given_.matrix<Value>(dx, "dx", given_.nodes, inputs_),
                      .dweight = given_.matrix(dweight, "dweight", inputs_, outputs_),
                      .dbias = given_.vector(dbias, "dbias", outputs_),
                      .values = given_.vector(values, "values", given_.edges),
                      .dvalues = given_.vector(dvalues, "dvalues", given_.edges)},
                     std::bit_cast<Stream>(stream));
    });
  }

 private:
  Arguments given_;
  std::int64_t inputs_;
  std::int64_t outputs_;
  Either<BasicFusedLayer> layer_;
};

}  // namespace

void bind_operations(nb::module_& module) {
  const auto absent = nb::none();
  nb::class_<CheckedSpmm>(module, "Spmm")
      .def(nb::init<const Graph&, std::int64_t, const GraphOptions&, bool, bool, const Device&,
                    bool>(),
           "graph"_a, "width"_a, "options"_a, "reorder"_a, "takes_values"_a, "device"_a,
           "bf16"_a = false, WithoutGil())
      .def("forward", &CheckedSpmm::forward, "x"_a, "y"_a, "values"_a = absent, "stream"_a = 0,
           "y = A x")
      .def("backward", &CheckedSpmm::backward, "dy"_a, "dx"_a, "values"_a = absent, "stream"_a = 0,
           "dx = A^T dy")
      .def("values_gradient", &CheckedSpmm::values_gradient, "x"_a, "dy"_a, "dvalues"_a,
           "stream"_a = 0, "dvalues[e] = dy[target of e] . x[source of e]");

  nb::class_<CheckedLayer>(module, "FusedLayer")
      .def(nb::init<const Graph&, std::int64_t, std::int64_t, const std::string&, bool, float,
                    const GraphOptions&, bool, bool, const Device&, bool>(),
           "graph"_a, "inputs"_a, "outputs"_a, "activation"_a, "bias"_a, "dropout"_a, "options"_a,
           "reorder"_a, "takes_values"_a, "device"_a, "bf16"_a = false, WithoutGil())
      .def_prop_ro("saved_floats", &CheckedLayer::saved_floats)
      .def_prop_ro("device_bytes", &CheckedLayer::device_bytes)
      .def("forward", &CheckedLayer::forward, "x"_a, "weight"_a, "bias"_a.none(), "y"_a,
           "saved"_a = absent, "values"_a = absent, "seed"_a = 0, "stream"_a = 0,
           "y = dropout(act(A x weight + bias)). Without `saved`, nothing is kept or dropped.")
      .def("backward", &CheckedLayer::backward, "x"_a, "weight"_a, "dy"_a, "saved"_a, "dweight"_a,
           "dbias"_a = absent, "dx"_a = absent, "values"_a = absent, "dvalues"_a = absent,
           "seed"_a = 0, "stream"_a = 0, "Overwrites the gradients that are given.");
}

}  // namespace gcn::python
