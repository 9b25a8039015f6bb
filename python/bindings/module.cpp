#include "python/bindings/bindings.hpp"

namespace gcn::python {
namespace {

// A later registration is tried first, so each class comes after its base.
void bind_errors(nb::module_& module) {
  const auto both = [](nb::handle ours, nb::handle python) { return nb::make_tuple(ours, python); };
  const nb::exception<Error> error(module, "Error");
  const nb::exception<InputError> input(module, "InputError", both(error, PyExc_ValueError));
  const nb::exception<IoError> io(module, "IoError", both(error, PyExc_OSError));
  const nb::exception<Diverged> diverged(module, "Diverged", both(error, PyExc_ArithmeticError));
  const nb::exception<DeviceError> device(module, "DeviceError", both(error, PyExc_RuntimeError));
  const nb::exception<OutOfMemory> memory(module, "OutOfMemory", both(device, PyExc_MemoryError));
}

}  // namespace
}  // namespace gcn::python

NB_MODULE(_core, module) {
  // Plans that are cached, or in use by another thread, rightly outlive the interpreter.
  nanobind::set_leak_warnings(false);
  module.def("version", [] { return GCN_VERSION; });
  gcn::python::bind_errors(module);
  gcn::python::bind_options(module);
  gcn::python::bind_data(module);
  gcn::python::bind_training(module);
  gcn::python::bind_operations(module);
}
