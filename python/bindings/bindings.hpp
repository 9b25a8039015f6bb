// What the parts of the extension module share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "python/bindings/casters.hpp"

namespace gcn::python {

namespace nb = nanobind;
using nb::literals::operator""_a;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// Lets Python handle Ctrl-C, from a callback that runs without the GIL. Throws what it raises.
inline void check_signals() {
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void bind_options(nb::module_& module);
void bind_data(nb::module_& module);
void bind_training(nb::module_& module);
void bind_operations(nb::module_& module);

}  // namespace gcn::python
