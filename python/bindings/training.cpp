#include <nanobind/stl/map.h>
#include <nanobind/stl/tuple.h>

#include "gcn/io/advice.hpp"
#include "gcn/io/model_file.hpp"
#include "gcn/links.hpp"
#include "gcn/trainer.hpp"
#include "python/bindings/bindings.hpp"

namespace gcn::python {
namespace {

/// Runs `work` without the GIL, and returns its matrix as an array.
template <class Work>
NewArray<float> computed(const Work& work) {
  Matrix matrix;
  {
    const nb::gil_scoped_release unlocked;
    matrix = work();
  }
  return array_of(std::move(matrix));
}

std::map<std::string, double> by_name(const Scores& scores) {
  std::map<std::string, double> named;
  for (const auto& [name, field] : kScoreFields) {
    if (scores.*field) named.emplace(name, *(scores.*field));
  }
  return named;
}

void bind_model(nb::module_& module) {
  nb::class_<Link>(module, "Link")
      .def_ro("source", &Link::source)
      .def_ro("target", &Link::target)
      .def_ro("probability", &Link::probability);

  nb::class_<Model> type(module, "Model");
  def_named(type, "target", &Model::target);
  def_named(type, "task", &Model::task);
  type.def_ro("options", &Model::options)
      .def_ro("output_names", &Model::output_names)
      .def_prop_ro("depth", [](const Model& model) { return model.layers.size(); })
      .def_prop_ro("outputs", [](const Model& model) { return model.layers.back().weight.columns; })
      .def("predict",
           [](const Model& model, const Dataset& data, const Device& device) {
             return computed([&] { return predict(model, data, device); });
           })
      .def("embed",
           [](const Model& model, const Dataset& data, int layer, const Device& device) {
             return computed([&] { return embed(model, data, layer, device); });
           })
      .def("missing_links", missing_links, WithoutGil())
      .def(
          "save",
          [](const Model& model, const std::filesystem::path& path, bool overwrite) {
            save_model(path, model, overwrite ? Overwrite::kYes : Overwrite::kNo);
          },
          WithoutGil())
      .def_static(
          "load", [](const std::filesystem::path& path) { return load_model(path); }, WithoutGil());
}

void bind_result(nb::module_& module) {
  nb::class_<Epoch>(module, "Epoch")
      .def_ro("train_loss", &Epoch::train_loss)
      .def_ro("val_loss", &Epoch::validation_loss)
      .def_ro("val_accuracy", &Epoch::validation_accuracy);
  nb::class_<Result>(module, "Result")
      .def_ro("model", &Result::model)
      .def_ro("history", &Result::history)
      .def_ro("model_epoch", &Result::model_epoch)
      .def_prop_ro("validation", [](const Result& result) { return by_name(result.validation); })
      .def_prop_ro("test", [](const Result& result) { return by_name(result.test); });
}

}  // namespace

void bind_training(nb::module_& module) {
  bind_model(module);
  bind_result(module);
  module.def("holds_pyg_weights", holds_pyg_weights, WithoutGil());
  nb::class_<Trainer>(module, "Trainer")
      .def(nb::init<const Dataset&, const Options&, const Device&>(), WithoutGil())
      .def(
          "fit",
          [](Trainer& trainer) {
            return trainer.fit({.on_progress = [](const Progress&) { check_signals(); }});
          },
          WithoutGil())
      .def("warnings",
           [](const Trainer& trainer, const Result& result, const Dataset& data) {
             return training_warnings(result, data.targets, trainer.split());
           })
      .def("split", [](const Trainer& trainer) {
        const Split& split = trainer.split();
        return std::tuple(array_of(split.train), array_of(split.validation), array_of(split.test));
      });
}

}  // namespace gcn::python
