// Text GCN (Yao, Mao and Luo, 2019): documents and their words are the nodes of one graph.
// Standard input has a document per line, and LABELS a line "ID train|test CLASS" for each.
//
//     zcat R8.clean.txt.gz | example_text R8.txt
#include <algorithm>
#include <cmath>
#include <fstream>
#include <gcn/gcn.hpp>
#include <iostream>
#include <map>
#include <sstream>

namespace {

using Document = std::vector<int>;  // The numbers of its words.
using Numbering = std::map<std::string, int>;

int number_of(const std::string& name, Numbering& known) {
  return known.try_emplace(name, static_cast<int>(known.size())).first->second;
}

void add_edge(gcn::Graph& graph, int one, int other, double weight) {
  graph.sources.push_back(one);
  graph.targets.push_back(other);
  graph.weights.push_back(static_cast<float>(weight));
}

// A document is linked to each of its words by TF-IDF. The words' nodes follow the documents'.
void link_documents(gcn::Graph& graph, const std::vector<Document>& documents, int words) {
  const int count = static_cast<int>(documents.size());
  std::vector<std::map<int, int>> uses(count);
  std::vector<double> documents_with(words);
  for (int document = 0; document < count; ++document) {
    for (const int word : documents[document]) documents_with[word] += uses[document][word]++ == 0;
  }
  for (int document = 0; document < count; ++document) {
    for (const auto& [word, times] : uses[document]) {
      add_edge(graph, document, count + word, times * std::log(count / documents_with[word]));
    }
  }
}

// Two words are linked by their pointwise mutual information over windows, where it is positive.
void link_words(gcn::Graph& graph, const std::vector<Document>& documents, int words) {
  constexpr std::size_t kWindow = 20;
  double windows = 0;
  std::vector<double> windows_with(words);
  std::vector<std::vector<int>> together(words);  // Of each word with those before it.
  for (int word = 0; word < words; ++word) together[word].resize(word);
  for (const Document& document : documents) {
    const std::size_t width = std::min(kWindow, document.size());
    for (auto start = document.begin(); start <= document.end() - width; ++start, ++windows) {
      Document window(start, start + width);
      std::ranges::sort(window);
      window.erase(std::unique(window.begin(), window.end()), window.end());
      for (auto word = window.begin(); word != window.end(); ++word) {
        ++windows_with[*word];
        for (auto other = window.begin(); other != word; ++other) ++together[*word][*other];
      }
    }
  }
  const int first = static_cast<int>(documents.size());
  for (int word = 0; word < words; ++word) {
    for (int other = 0; other < word; ++other) {
      const double lift =
          together[word][other] * windows / (windows_with[word] * windows_with[other]);
      if (lift > 1) add_edge(graph, first + word, first + other, std::log(lift));
    }
  }
}

gcn::Dataset read_corpus(std::istream& text, std::istream& labels) {
  gcn::Dataset data;
  std::vector<Document> documents;
  Numbering words;
  Numbering classes;
  for (std::string line, id, part, name;
       std::getline(text, line) && labels >> id >> part >> name;) {
    // A tenth of the training documents validate.
    const int node = static_cast<int>(documents.size());
    gcn::Split& split = data.split;
    (part == "test" ? split.test : node % 10 == 0 ? split.validation : split.train).push_back(node);
    data.targets.classes.push_back(number_of(name, classes));
    documents.emplace_back();
    std::istringstream stream(line);
    for (std::string word; stream >> word;) documents.back().push_back(number_of(word, words));
  }
  data.graph.nodes = std::ssize(documents) + std::ssize(words);
  data.targets.classes.resize(data.graph.nodes, gcn::kUnlabelled);
  link_documents(data.graph, documents, static_cast<int>(words.size()));
  link_words(data.graph, documents, static_cast<int>(words.size()));
  return data;
}

}  // namespace

int main(int argc, char** argv) try {
  std::ifstream labels(argc == 2 ? argv[1] : "");
  if (!labels) throw std::runtime_error("usage: example_text LABELS < DOCUMENTS");
  gcn::Trainer trainer(
      read_corpus(std::cin, labels),
      {.model = {.hidden = {200}}, .run = {.learning_rate = 0.02F, .patience = 20}});
  const gcn::Result result = trainer.fit();
  std::cout << trainer.summary().nodes << " nodes, " << trainer.summary().entries
            << " entries; test accuracy " << result.test.accuracy.value() << " after "
            << result.model_epoch << " epochs\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
