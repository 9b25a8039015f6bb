#include "gcn/options.hpp"

#include <nanobind/stl/function.h>

#include "gcn/device.hpp"
#include "python/bindings/bindings.hpp"

namespace gcn::python {
namespace {

using Allocate = std::function<std::uintptr_t(std::size_t)>;
using Release = std::function<void(std::uintptr_t)>;

/// Two Python functions, which know the device and the stream.
class PythonAllocator final : public Allocator {
 public:
  PythonAllocator(Allocate allocate, Release release)
      : allocate_(std::move(allocate)), release_(std::move(release)) {}

  void* allocate(std::size_t bytes, Stream /*stream*/) override {
    const nb::gil_scoped_acquire gil;
    try {
      return std::bit_cast<void*>(allocate_(bytes));
    } catch (const nb::python_error& error) {
      // The library quotes the message, which should not be a whole traceback.
      throw std::runtime_error(nb::str(error.value()).c_str());
    }
  }
  void release(void* address, std::size_t /*bytes*/, Stream /*stream*/) noexcept override {
    if (!nb::is_alive()) return;
    const nb::gil_scoped_acquire gil;
    try {
      release_(std::bit_cast<std::uintptr_t>(address));
    } catch (nb::python_error& error) {
      error.discard_as_unraisable("releasing a plan's memory");
    }
  }

 private:
  Allocate allocate_;
  Release release_;
};

void open_device(Device* device, std::optional<bool> gpu, int index, int threads,
                 const std::string& precision, std::uintptr_t stream,
                 std::optional<Allocate> allocate, std::optional<Release> release) {
  DeviceOptions options{.index = index,
                        .threads = threads,
                        .precision = parse<Precision>(precision, "precision"),
                        .stream = std::bit_cast<Stream>(stream)};
  if (gpu) options.kind = *gpu ? DeviceKind::kCuda : DeviceKind::kCpu;
  if (allocate && release) {
    options.allocator =
        std::make_shared<PythonAllocator>(std::move(*allocate), std::move(*release));
  }
  const nb::gil_scoped_release unlocked;
  new (device) Device(options);
}

void bind_graph_options(nb::module_& module) {
  nb::class_<GraphOptions> type(module, "GraphOptions");
  type.def(nb::init<>()).def_rw("directed", &GraphOptions::directed);
  def_named(type, "norm", &GraphOptions::norm);
  def_named(type, "self_loops", &GraphOptions::self_loops);
  def_named(type, "repeats", &GraphOptions::repeats);
}

void bind_model_options(nb::module_& module) {
  nb::class_<ModelOptions> type(module, "ModelOptions");
  type.def_rw("hidden", &ModelOptions::hidden)
      .def_rw("bias", &ModelOptions::bias)
      .def_rw("degree", &ModelOptions::degree)
      .def_rw("largest_eigenvalue", &ModelOptions::largest_eigenvalue)
      .def_rw("dense_first", &ModelOptions::dense_first)
      .def_rw("dense_last", &ModelOptions::dense_last)
      .def_rw("residual", &ModelOptions::residual);
  def_named(type, "activation", &ModelOptions::activation);
  def_named(type, "scale", &ModelOptions::scale);
  def_named(type, "filter", &ModelOptions::filter);
  def_named(type, "normalization", &ModelOptions::normalization);
  def_named(type, "readout", &ModelOptions::readout);
}

void bind_run_options(nb::module_& module) {
  nb::class_<RunOptions> type(module, "RunOptions");
  type.def_rw("dropout", &RunOptions::dropout)
      .def_rw("input_dropout", &RunOptions::input_dropout)
      .def_rw("lr", &RunOptions::learning_rate)
      .def_rw("weight_decay", &RunOptions::weight_decay)
      .def_rw("epochs", &RunOptions::epochs)
      .def_rw("patience", &RunOptions::patience)
      .def_rw("seed", &RunOptions::seed);
  def_named(type, "stop_rule", &RunOptions::stop_rule);
}

}  // namespace

void bind_options(nb::module_& module) {
  bind_graph_options(module);
  bind_model_options(module);
  bind_run_options(module);
  nb::class_<Options>(module, "Options")
      .def_rw("graph", &Options::graph)
      .def_rw("model", &Options::model)
      .def_rw("run", &Options::run)
      .def_rw("class_weights", &Options::class_weights);
  module.def(
      "preset",
      [](const std::string& name, const std::string& task) {
        return preset(parse<Preset>(name, "preset"), parse<Task>(task, "task"));
      },
      "name"_a, "task"_a);

  nb::class_<Device>(module, "Device")
      .def("__init__", open_device, "gpu"_a = nb::none(), "index"_a = 0, "threads"_a = 0,
           "precision"_a = "fp32", "stream"_a = 0, "allocate"_a = nb::none(),
           "release"_a = nb::none())
      .def_prop_ro("name", &Device::name);
}

}  // namespace gcn::python
