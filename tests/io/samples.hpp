// Small files in the binary formats, made without the code under test.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gcn::test {

/// Content by name.
using Files = std::map<std::string, std::string>;

template <class T>
std::string raw(const std::vector<T>& values) {
  return values.empty()
             ? std::string()
             : std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

/// `shape` is as Python writes it: "3, 2".
std::string npy(std::string_view type, std::string_view shape, std::string_view bytes,
                bool fortran_order = false);
std::string npy_integers(const std::vector<std::int64_t>& values, std::string_view shape = {});
std::string npy_floats(const std::vector<float>& values, std::string_view shape = {});

/// `name` gives the format: "a.zip", "a.tar.gz".
std::string archive_of(const std::string& name, const Files& files);
std::string stored_zip(const Files& files);
std::string gzipped(std::string_view content);

/// The path 0-1-2 with features, classes and a split, in the layout with CSR matrices.
Files csr_arrays();
/// Five nodes: 0 trains, 1 validates, 4 and 2 test in that order, and 3 has no row.
Files planetoid_files(const std::string& name = "toy");
Files ogb_files();
/// Graphs of 2, 3 and 1 nodes, with node labels, attributes and classes.
Files tu_files();
/// Likewise, with two columns of codes and a split.
Files ogb_graph_files();

}  // namespace gcn::test
