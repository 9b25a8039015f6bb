#include "tests/io/samples.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <functional>
#include <stdexcept>

namespace gcn::test {
namespace {

std::string write_archive(const Files& files, const std::function<int(archive*)>& configure) {
  std::string bytes;
  const auto append = [](archive*, void* out, const void* data, std::size_t size) -> la_ssize_t {
    static_cast<std::string*>(out)->append(static_cast<const char*>(data), size);
    return static_cast<la_ssize_t>(size);
  };
  archive* writer = archive_write_new();
  archive_write_set_bytes_in_last_block(writer, 1);
  bool ok = configure(writer) == ARCHIVE_OK &&
            archive_write_open(writer, &bytes, nullptr, append, nullptr) == ARCHIVE_OK;
  for (const auto& [name, content] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(content));
    ok = ok && archive_write_header(writer, entry) == ARCHIVE_OK &&
         archive_write_data(writer, content.data(), content.size()) == std::ssize(content);
    archive_entry_free(entry);
  }
  if (archive_write_free(writer) != ARCHIVE_OK || !ok) throw std::runtime_error("cannot pack");
  return bytes;
}

// Pickle protocol 2, as Python 2 writes it.
std::string pickled_integer(int value) { return "J" + raw<std::int32_t>({value}); }
std::string pickled_text(const std::string& text) {
  return "T" + raw<std::int32_t>({static_cast<std::int32_t>(text.size())}) + text;
}
std::string pickled_tuple(const std::vector<int>& values) {
  std::string items;
  for (const int value : values) items += pickled_integer(value);
  return "(" + items + "t";
}

std::string pickled_array(const std::string& type, const std::vector<int>& shape,
                          const std::string& bytes) {
  const std::string dtype = "cnumpy\ndtype\n" + pickled_text(type) + "\x89\x88\x87R(" +
                            pickled_integer(3) + pickled_text("<") + "NNNtb";
  return "cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\n" + pickled_tuple({0}) +
         pickled_text("b") + "\x87R(" + pickled_integer(1) + pickled_tuple(shape) + dtype + "\x89" +
         pickled_text(bytes) + "tb";
}

/// Two rows and three columns, with one entry in each row.
std::string pickled_csr(const std::vector<std::int32_t>& indices,
                        const std::vector<float>& values) {
  return "cscipy.sparse.csr\ncsr_matrix\n)\x81}(" + pickled_text("_shape") + pickled_tuple({2, 3}) +
         pickled_text("indptr") + pickled_array("i4", {3}, raw<std::int32_t>({0, 1, 2})) +
         pickled_text("indices") + pickled_array("i4", {2}, raw(indices)) + pickled_text("data") +
         pickled_array("f4", {2}, raw(values)) + "ub";
}

std::string shape_or_length(std::string_view shape, std::size_t length) {
  return shape.empty() ? fmt::format("{},", length) : std::string(shape);
}

}  // namespace

std::string npy(std::string_view type, std::string_view shape, std::string_view bytes,
                bool fortran_order) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type,
                  fortran_order ? "True" : "False", shape);
  return "\x93NUMPY" + raw<std::uint16_t>({1, static_cast<std::uint16_t>(header.size())}) + header +
         std::string(bytes);
}

std::string npy_integers(const std::vector<std::int64_t>& values, std::string_view shape) {
  return npy("<i8", shape_or_length(shape, values.size()), raw(values));
}

std::string npy_floats(const std::vector<float>& values, std::string_view shape) {
  return npy("<f4", shape_or_length(shape, values.size()), raw(values));
}

std::string archive_of(const std::string& name, const Files& files) {
  return write_archive(files, [&](archive* writer) {
    return archive_write_set_format_filter_by_ext(writer, name.c_str());
  });
}

std::string stored_zip(const Files& files) {
  return write_archive(files, [](archive* writer) {
    archive_write_set_format_zip(writer);
    return archive_write_zip_set_compression_store(writer);
  });
}

std::string gzipped(std::string_view content) {
  return write_archive({{"data", std::string(content)}}, [](archive* writer) {
    archive_write_set_format_raw(writer);
    return archive_write_add_filter_gzip(writer);
  });
}

Files csr_arrays() {
  return {{"adj_shape.npy", npy_integers({3, 3})},
          {"adj_indptr.npy", npy_integers({0, 1, 2, 2})},
          {"adj_indices.npy", npy_integers({1, 2})},
          {"adj_data.npy", npy_floats({1, 1})},
          {"attr_shape.npy", npy_integers({3, 3})},
          {"attr_indptr.npy", npy_integers({0, 1, 1, 3})},
          {"attr_indices.npy", npy_integers({2, 1, 0})},
          {"attr_data.npy", npy_floats({5, 6, 7})},
          {"labels.npy", npy_integers({1, 0, 1})},
          {"idx_train.npy", npy_integers({2})},
          {"idx_val.npy", npy_integers({0})},
          {"idx_test.npy", npy_integers({1})}};
}

Files planetoid_files(const std::string& name) {
  const auto one_hot = [](const std::vector<std::int32_t>& flags) {
    return pickled_array("i4", {static_cast<int>(flags.size() / 2), 2}, raw(flags));
  };
  const std::string graph = "ccollections\ndefaultdict\nc__builtin__\nlist\n\x85Rq\x01(" +
                            pickled_integer(0) + "](K\x01K\x04" + "eK\x03]K\x02" + "au";
  const Files pickles = {{"graph", graph},
                         {"x", pickled_csr({0, 1}, {1, 2})},
                         {"allx", pickled_csr({0, 1}, {1, 2})},
                         {"tx", pickled_csr({2, 0}, {3, 4})},
                         {"y", one_hot({1, 0})},
                         {"ally", one_hot({1, 0, 0, 1})},
                         {"ty", one_hot({0, 1, 1, 0})}};
  Files files = {{"ind." + name + ".test.index", "4\n2\n"}};
  for (const auto& [part, body] : pickles) {
    files[fmt::format("ind.{}.{}", name, part)] = "\x80\x02" + body + ".";
  }
  return files;
}

Files ogb_files() {
  const Files plain = {
      {"raw/edge", "0,1\n2,1\n"},           {"raw/num-node-list", "4\n"},
      {"raw/num-edge-list", "2\n"},         {"raw/node-feat", "0,1\n1,0.5\n2,3\n3,2\n"},
      {"raw/node-label", "1\n0\n1\nnan\n"}, {"split/time/train", "2\n"},
      {"split/time/valid", "0\n"},          {"split/time/test", "3\n1\n"}};
  Files files;
  for (const auto& [name, content] : plain) files["toy/" + name + ".csv.gz"] = gzipped(content);
  return files;
}

Files tu_files() {
  return {{"Toy_A.txt", "1, 2\n2, 1\n3, 4\n5, 4\n"},
          {"Toy_graph_indicator.txt", "1\n1\n2\n2\n2\n3\n"},
          {"Toy_graph_labels.txt", "1\n-1\n0\n"},
          {"Toy_node_labels.txt", "10\n2\n2\n10\n2\n0\n"},
          {"Toy_node_attributes.txt", "0.5\n1\n0\n2\n3\n-4\n"}};
}

Files ogb_graph_files() {
  return {{"raw/edge.csv", "0,1\n0,1\n2,1\n"},
          {"raw/num-node-list.csv", "2\n3\n1\n"},
          {"raw/num-edge-list.csv", "1\n2\n0\n"},
          {"raw/node-feat.csv", "5,0\n7,0\n5,1\n5,0\n7,1\n5,0\n"},
          {"raw/graph-label.csv", "-0.5\n2\n1.5\n"},
          {"split/scaffold/train.csv", "2\n"},
          {"split/scaffold/valid.csv", "0\n"},
          {"split/scaffold/test.csv", "1\n"}};
}

}  // namespace gcn::test
