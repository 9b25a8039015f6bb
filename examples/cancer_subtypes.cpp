// Breast-cancer subtypes (PAM50), from each tumour's gene expression on one protein network.
// On TCGA's tumours the network's gain over plain logistic regression is within the noise.
//
//     example_cancer_subtypes ppi_edges.csv expression.csv.gz labels.csv
#include <gcn/gcn.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: example_cancer_subtypes EDGES SAMPLES LABELS");
  const gcn::Dataset tumours = gcn::load_files(
      {.edges = argv[1], .labels = argv[3], .samples = argv[2]}, {.label_column = "pam50"});
  const std::vector<gcn::Split> folds = gcn::stratified_folds(tumours.targets, 5);

  const auto show = [&](const char* name, const gcn::Options& options) {
    double sum = 0;
    std::cout << name << ':';
    for (const gcn::Result& fold :
         gcn::cross_validate(tumours, folds, options, {options.run}).results) {
      std::cout << ' ' << fold.test.accuracy.value();
      sum += fold.test.accuracy.value();
    }
    std::cout << "; mean accuracy " << sum / static_cast<double>(folds.size()) << '\n';
  };
  gcn::Options options = gcn::preset(gcn::Preset::kStandard, gcn::Task::kSample);
  show("GCN", options);
  options.model.hidden = {};  // One dense layer on all genes is left: logistic regression.
  show("no graph", options);
  std::cout << "A gain that is smaller than the spread of the folds is within the noise.\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
