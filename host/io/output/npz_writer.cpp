#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <exception>
#include <memory>

#include "gcn/error.hpp"
#include "gcn/io/results.hpp"
#include "host/io/output/npy_header.hpp"

namespace gcn {
namespace {

class NpzWriter {
 public:
  NpzWriter(const std::filesystem::path& path, Overwrite overwrite) : file_(path, overwrite) {
    check(archive_write_set_format_zip(zip_.get()));
    check(archive_write_zip_set_compression_store(zip_.get()));
    check(archive_write_set_bytes_per_block(zip_.get(), 0));
    check(archive_write_open(zip_.get(), this, nullptr, write_to_file, nullptr));
  }

  template <class Number>
  void add(const std::string& name, const std::vector<Number>& values,
           std::vector<std::int64_t> shape = {}) {
    if (shape.empty()) shape = {std::ssize(values)};
    add_member(name + ".npy", output::npy_header<Number>(shape), output::bytes_of(values));
  }
  void add(const std::string& name, const SparseMatrix& matrix) {
    add(name + "_shape", std::vector{matrix.rows, matrix.columns});
    add(name + "_indptr", matrix.offsets);
    add(name + "_indices", matrix.indices);
    add(name + "_data", matrix.values);
  }
  void commit() {
    check(archive_write_close(zip_.get()));
    file_.commit();
  }

 private:
  void add_member(const std::string& name, std::string_view header, std::string_view values) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), std::ssize(header) + std::ssize(values));
    check(archive_write_header(zip_.get(), entry.get()));
    for (std::string_view rest : {header, values}) {
      // libarchive takes at most 2 GiB a call.
      while (!rest.empty())
        rest.remove_prefix(check(archive_write_data(zip_.get(), rest.data(), rest.size())));
    }
  }

  // Exceptions must not pass through libarchive.
  static la_ssize_t write_to_file(archive*, void* writer, const void* bytes, std::size_t size) {
    auto& self = *static_cast<NpzWriter*>(writer);
    try {
      self.file_.write({static_cast<const char*>(bytes), size});
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      self.failure_ = std::current_exception();
      return -1;
    }
  }

  la_ssize_t check(la_ssize_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status >= 0) return status;
    const char* cause = archive_error_string(zip_.get());
    throw IoError(fmt::format("cannot write a zip archive: {}", cause == nullptr ? "" : cause));
  }

  OutputFile file_;
  std::exception_ptr failure_;
  std::unique_ptr<archive, decltype(&archive_write_free)> zip_{archive_write_new(),
                                                               archive_write_free};
};

}  // namespace

void save_npz(const std::filesystem::path& path, const Dataset& data, const GraphOptions& options,
              Overwrite overwrite) {
  if (options.directed || data.targets.kind != TargetKind::kClass || data.task() != Task::kNode ||
      !data.supports.empty()) {
    throw InputError("only a single undirected graph with one class per node can be saved as .npz");
  }
  NpzWriter npz(path, overwrite);
  npz.add("adj", normalized_adjacency(data.graph, {.norm = Norm::kNone,
                                                   .self_loops = SelfLoops::kNone,
                                                   .repeats = options.repeats}));
  if (const auto* sparse = std::get_if<SparseMatrix>(&data.features)) npz.add("attr", *sparse);
  if (const auto* dense = std::get_if<Matrix>(&data.features)) {
    npz.add("attr_matrix", dense->values, {dense->rows, dense->columns});
  }
  if (!data.targets.classes.empty()) npz.add("labels", data.targets.classes);
  if (!data.split.empty()) {
    npz.add("idx_train", data.split.train);
    npz.add("idx_val", data.split.validation);
    npz.add("idx_test", data.split.test);
  }
  if (data.generated) npz.add("generated", std::vector<std::int32_t>{1});
  npz.commit();
}

}  // namespace gcn
