// Host arrays cross as NumPy arrays, and an enum as its name.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <string>
#include <vector>

#include "gcn/error.hpp"
#include "gcn/io/names.hpp"

namespace gcn::python {

template <class T, int kAxes = 1>
using HostArray = nanobind::ndarray<nanobind::numpy, const T, nanobind::ndim<kAxes>,
                                    nanobind::c_contig, nanobind::device::cpu>;
template <class T>
using NewArray = nanobind::ndarray<nanobind::numpy, T>;

template <class Array>
auto copy_of(const Array& array) {
  return std::vector(array.data(), array.data() + array.size());
}

inline Matrix matrix_of(const HostArray<float, 2>& array) {
  return {array.shape_ptr()[0], array.shape_ptr()[1], copy_of(array)};
}

/// The array takes the values over.
template <class T>
NewArray<T> array_of(std::vector<T> values, std::vector<std::size_t> shape = {}) {
  if (shape.empty()) shape = {values.size()};
  auto* kept = new std::vector<T>(std::move(values));
  const nanobind::capsule owner(
      kept, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return {kept->data(), shape.size(), shape.data(), owner};
}

inline NewArray<float> array_of(Matrix matrix) {
  return array_of(std::move(matrix.values), {static_cast<std::size_t>(matrix.rows),
                                             static_cast<std::size_t>(matrix.columns)});
}

/// Throws InputError, which lists the names that `what` can have.
template <class Enum>
Enum parse(const std::string& name, const std::string& what) {
  if (const auto value = from_name<Enum>(name)) return *value;
  std::string choices;
  for (const auto& entry : kNames<Enum>) {
    choices.append(choices.empty() ? "'" : ", '").append(entry.name).append("'");
  }
  throw InputError(what + " is '" + name + "'; it must be one of " + choices);
}

template <class Owner, class Enum>
void def_named(nanobind::class_<Owner>& type, const char* name, Enum Owner::* field) {
  type.def_prop_rw(
      name, [field](const Owner& owner) { return std::string(name_of(owner.*field)); },
      [field, name](Owner& owner, const std::string& value) {
        owner.*field = parse<Enum>(value, name);
      });
}

}  // namespace gcn::python
