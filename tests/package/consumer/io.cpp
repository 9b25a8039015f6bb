// Loads data, and takes a model through the file that it is given.
#include <gcn/gcn.hpp>

int main(int /*argc*/, char** argv) {
  const gcn::Dataset data = gcn::load_dataset("demo");
  const gcn::Result result = gcn::Trainer(data, gcn::preset(gcn::Preset::kPaper)).fit();
  gcn::save_model(argv[1], result.model, gcn::Overwrite::kYes);
  return result.test.accuracy > 0.7 && gcn::load_model(argv[1]) == result.model ? 0 : 1;
}
