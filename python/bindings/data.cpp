#include <nanobind/stl/array.h>
#include <nanobind/stl/tuple.h>

#include "gcn/dataset.hpp"
#include "gcn/io/advice.hpp"
#include "gcn/io/load.hpp"
#include "gcn/links.hpp"
#include "python/bindings/bindings.hpp"

namespace gcn::python {
namespace {

using Numbers = HostArray<std::int32_t>;
using Shares = std::optional<std::array<double, 3>>;

SplitShares shares_of(const Shares& given, const SplitShares& otherwise) {
  return given ? SplitShares{(*given)[0], (*given)[1], (*given)[2]} : otherwise;
}

void bind_matrices(nb::module_& module) {
  nb::class_<Graph>(module, "Graph")
      .def(
          "__init__",
          [](Graph* graph, std::int64_t nodes, const Numbers& sources, const Numbers& targets,
             const std::optional<HostArray<float>>& weights) {
            new (graph) Graph{nodes, copy_of(sources), copy_of(targets),
                              weights ? copy_of(*weights) : std::vector<float>()};
          },
          "nodes"_a, "sources"_a, "targets"_a, "weights"_a = nb::none())
      .def_ro("nodes", &Graph::nodes);

  nb::class_<SparseMatrix>(module, "SparseMatrix")
      .def(
          "__init__",
          [](SparseMatrix* matrix, std::int64_t columns, const HostArray<std::int64_t>& offsets,
             const Numbers& indices, const HostArray<float>& values) {
            new (matrix) SparseMatrix{offsets.shape_ptr()[0] - 1, columns, copy_of(offsets),
                                      copy_of(indices), copy_of(values)};
          },
          "columns"_a, "offsets"_a, "indices"_a, "values"_a);
}

void bind_setters(nb::class_<Dataset>& type) {
  type.def("set_dense_features",
           [](Dataset& data, const HostArray<float, 2>& x) { data.features = matrix_of(x); })
      .def("set_sparse_features", [](Dataset& data, const SparseMatrix& x) { data.features = x; })
      .def("set_graphs",
           [](Dataset& data, const Numbers& offsets) { data.examples = Graphs{copy_of(offsets)}; })
      .def("set_samples",
           [](Dataset& data, const HostArray<float, 2>& x) {
             data.examples = Samples{matrix_of(x)};
           })
      .def("set_pairs",
           [](Dataset& data, const Numbers& sources, const Numbers& targets) {
             data.examples = Pairs{copy_of(sources), copy_of(targets)};
             data.targets = {};
             data.split = {};
           })
      .def("add_support",
           [](Dataset& data, std::string name, std::variant<Graph, SparseMatrix> matrix) {
             data.supports.push_back({std::move(name), std::move(matrix)});
           })
      .def("set_classes",
           [](Dataset& data, const Numbers& classes, std::vector<std::string> names) {
             data.targets = {.classes = copy_of(classes), .names = std::move(names)};
           })
      .def("set_values",
           [](Dataset& data, const std::string& kind, const HostArray<float, 2>& values,
              std::vector<std::string> names) {
             data.targets = {
                 parse<TargetKind>(kind, "target"), {}, matrix_of(values), std::move(names)};
           })
      .def("set_split",
           [](Dataset& data, const Numbers& train, const Numbers& validation, const Numbers& test) {
             data.split = {copy_of(train), copy_of(validation), copy_of(test)};
           })
      .def(
          "draw_split",
          [](Dataset& data, const Shares& shares, std::uint64_t seed) {
            data.split = stratified_split(data.targets, shares_of(shares, {}), seed);
          },
          "shares"_a.none(), "seed"_a);
}

}  // namespace

void bind_data(nb::module_& module) {
  bind_matrices(module);
  nb::class_<Dataset> type(module, "Dataset");
  type.def(nb::init<>())
      .def(nb::init<const Dataset&>())
      .def_rw("graph", &Dataset::graph)
      .def_rw("node_ids", &Dataset::node_ids)
      .def_rw("feature_names", &Dataset::feature_names)
      .def_rw("category_features", &Dataset::category_features)
      .def_ro("notes", &Dataset::notes)
      .def_prop_ro("task", [](const Dataset& data) { return std::string(name_of(data.task())); })
      .def_prop_ro("target",
                   [](const Dataset& data) { return std::string(name_of(data.targets.kind)); })
      .def_prop_ro("examples", &Dataset::example_count)
      .def_prop_ro("has_split", [](const Dataset& data) { return !data.split.empty(); })
      .def("balanced_class_weights",
           [](const Dataset& data) { return balanced_class_weights(data.targets, data.split); })
      .def("labelled", [](const Dataset& data) {
        std::vector<std::int32_t> examples;
        const auto rows =
            std::max<std::int64_t>(std::ssize(data.targets.classes), data.targets.values.rows);
        for (std::int32_t example = 0; example < rows; ++example) {
          if (data.targets.is_labelled(example)) examples.push_back(example);
        }
        return array_of(std::move(examples));
      });
  bind_setters(type);

  module.def(
      "load_dataset",
      [](const std::filesystem::path& name, const std::optional<std::filesystem::path>& data_dir) {
        return load_dataset(name, {.data_dir = data_dir.value_or(""),
                                   .on_progress = [](auto...) { check_signals(); }});
      },
      "name_or_path"_a, "data_dir"_a = nb::none(), WithoutGil(),
      "Reads a name such as 'cora', a folder, an archive or a file, as the commands do.");
  module.def(
      "hold_out_links",
      [](const Dataset& data, const Shares& shares, std::uint64_t seed) {
        return hold_out_links(data, shares_of(shares, kLinkShares), seed);
      },
      "data"_a, "shares"_a.none(), "seed"_a, WithoutGil());
}

}  // namespace gcn::python
