// A molecule's solubility in water, from its atoms and bonds (OGB's ogbg-molesol).
//
//     example_molecules ogbg_molesol
#include <gcn/gcn.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: example_molecules FOLDER");
  const gcn::Dataset molecules = gcn::load_dataset(argv[1]);  // With its split by scaffold.
  const gcn::Options options = {.model = {.hidden = {64, 64, 64}, .readout = gcn::Readout::kSum},
                                .run = {.dropout = 0, .epochs = 500, .patience = 0}};
  const gcn::Result result = gcn::Trainer(molecules, options).fit();

  const gcn::Matrix solubility = gcn::predict(result.model, molecules);  // A row per molecule.
  const int unseen = molecules.split.test.at(0);
  std::cout << "test RMSE " << result.test.rmse.value() << "; molecule " << unseen << " has "
            << molecules.targets.values.row(unseen)[0] << ", predicted "
            << solubility.row(unseen)[0] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
