// Seeded fuzzing: a damaged file gives one of our errors or a sound data set, and nothing else.
// GCN_FUZZ_ROUNDS and GCN_FUZZ_SEED make a longer or another run, best under the sanitizers.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>

#include "tests/io/reader_test.hpp"

namespace gcn::test {
namespace {

struct Corpus {
  const char* name;
  Files files;
  const char* archive = nullptr;  ///< If set, the files are damaged and then packed as this.
  const char* relation_column = "";
};

void PrintTo(const Corpus& corpus, std::ostream* out) { *out << corpus.name; }

std::vector<Corpus> corpora() {
  const std::string edges = "0 1\n1 2\n";
  const std::string banner = "%%MatrixMarket matrix ";
  return {
      {"EdgeList",
       {{"edges.csv", "Title\n# c\nsource,target,weight\n\"a\",b,1.5\r\nb,'=c,2\n7,8.0,1\n"}}},
      {"NetworkX", {{"edges.txt", "0 1 {'weight': 2}\n1 2 {} # c\n2 4000000000 {}\n"}}},
      {"Tables",
       {{"edges.txt", edges},
        {"features.csv", ";id;x;name;y\n0;0;1,5;a;0\n1;1;0;b;true\n2;2;3;c;1\n"},
        {"labels.csv", "who,topic\n0,a\n1,NA\n2,b;c\n"},
        {"split.csv", "id,split\n0,train\n2,test\n"}}},
      {"Positional",
       {{"edges.txt", edges},
        {"features.txt", "0.5 1\n0 2\n0 0\n"},
        {"labels.txt", "1 1\n1 0\n1 1\n"}}},
      {"Linqs", {{"a.cites", "1\t2\n2\tx\n"}, {"a.content", "1\t0\t1\tu\n2\t1\t0\tv\n"}}},
      {"MatrixMarket",
       {{"adj.mtx", banner + "coordinate real symmetric\n% c\n3 3 2\n2 1 .5\n3 3 1\n"},
        {"features.mtx", banner + "coordinate pattern general\n3 4 2\n1 4\n3 1\n"},
        {"labels.mtx", banner + "array integer general\n3 1\n1\n0\n2\n"}}},
      {"Gml",
       {{"a.gml",
         "graph [ directed 1 node [ id 1 label \"a&#233;\" value 0 g [ x 1 ] ]\n"
         "node [ id 2 label \"b\" value 1 ] edge [ source 1 target 2 weight 3 ] ]"}}},
      {"Json",
       {{"edges.txt", edges},
        {"features.json", R"({"2": [0, 3], "0": [], "1": [1]})"},
        {"labels.json", R"([1, null, "a"])"}}},
      {"Npy",
       {{"links.npy", npy_integers({0, 1, 1, 2}, "2, 2")},
        {"features.npy", npy(">f2", "3, 2", "abcdefghijkl", true)},
        {"labels.npy", npy("<U1", "3,", raw<char32_t>({'a', 'b', 0xE9}))}}},
      {"Npz", csr_arrays(), "a.npz"},
      {"NpzMasks",
       {{"edges.npy", npy_integers({0, 1, 1, 2}, "2, 2")},
        {"y.npy", npy_floats({1, 0, 1, 1, 0, 0}, "3, 2")},
        {"class_names.npy", npy("|S1", "2,", "ab")},
        {"train_masks.npy", npy("|b1", "2, 3", raw<char>({1, 0, 0, 0, 1, 0}))}},
       "a.npz"},
      {"Planetoid", planetoid_files()},
      {"Ogb", ogb_files()},
      {"Tu", tu_files()},
      {"OgbGraphs", ogb_graph_files()},
      {"OgbTasks",
       {{"raw/edge.csv", "0,1\n"},
        {"raw/num-node-list.csv", "2\n1\n1\n"},
        {"raw/num-edge-list.csv", "1\n0\n0\n"},
        {"raw/graph-label.csv", ",1,\n,,\n0,1,\n"}}},
      {"Samples",
       {{"edges.txt", edges},
        {"samples.csv", "Title\nsample,2,0,1,kind\ns,1.5,2,3,u\nt,0,0,-1,v\n"},
        {"labels.csv", "barcode,kind\ns,x\nt,\n"},
        {"split.csv", "s,train\n"}}},
      {"SamplesInColumns",
       {{"edges.txt", "a b\nb c\n"}, {"expression.tsv", "s\tt\na\t1\t2\nb\t3\t4\nc\t0\t5\n"}}},
      {"Relations",
       {{"edges.csv", "source,kind,target,weight\na,x,b,1\nb,2.0,c,2\nc,x,a,1\n"},
        {"features.csv", "id,f\na,1\nb,2\nc,3\n"}},
       nullptr,
       "kind"},
      {"Zip", {{"a.npz", archive_of("a.zip", csr_arrays())}}},
  };
}

void mutate(std::string& bytes, std::mt19937& random) {
  static const Strings kTokens = {"\"",
                                  ",",
                                  ";",
                                  " ",
                                  "\t",
                                  "\n",
                                  "\r",
                                  "#",
                                  "[",
                                  "]",
                                  "{",
                                  "}",
                                  "(",
                                  "'",
                                  "-",
                                  "0",
                                  "9",
                                  ".",
                                  "-1",
                                  "1e+99",
                                  "nan",
                                  "2147483647",
                                  "99999999999999999999",
                                  "\xFF\xFF\xFF\x7F",
                                  "id",
                                  "label",
                                  "&#",
                                  "\x94",
                                  "h\x01"};
  const auto below = [&](std::size_t bound) { return random() % (bound + 1); };
  const std::size_t at = below(bytes.size());
  switch (random() % 8) {
    case 0:
      bytes.resize(at);
      break;
    case 1:
      bytes.erase(at, 1 + below(8));
      break;
    case 2:
      bytes.insert(at, bytes.substr(below(bytes.size()), below(24)));
      break;
    case 3:
      bytes.replace(at, 1, 1, static_cast<char>(random()));
      break;
    case 4:
      bytes.replace(at, 1, 1, static_cast<char>(bytes[at] + below(2) - 1));
      break;
    case 5:
      bytes.replace(at, 1, kTokens[random() % kTokens.size()]);
      break;
    default:
      bytes.insert(at, kTokens[random() % kTokens.size()]);
  }
}

void expect_sound_examples(const Dataset& data) {
  if (!data.example_ids.empty()) {
    EXPECT_EQ(std::ssize(data.example_ids), data.example_count());
  }
  if (!data.targets.names.empty()) {
    EXPECT_EQ(std::ssize(data.targets.classes) + data.targets.values.rows, data.example_count());
  }
  if (const auto* samples = std::get_if<Samples>(&data.examples)) {
    EXPECT_EQ(samples->values.columns, data.graph.nodes);
    for (const float value : samples->values.values) EXPECT_TRUE(std::isfinite(value));
  }
  const auto* graphs = std::get_if<Graphs>(&data.examples);
  if (graphs == nullptr) return;
  const Nodes& offsets = graphs->offsets;
  EXPECT_EQ(std::ranges::adjacent_find(offsets, std::greater_equal()), offsets.end());
  EXPECT_EQ(offsets.back(), data.graph.nodes);
  EXPECT_EQ(std::ssize(data.feature_names), data.input_width());
  for (std::size_t edge = 0; edge < data.graph.sources.size(); ++edge) {
    EXPECT_EQ(std::ranges::upper_bound(offsets, data.graph.sources[edge]),
              std::ranges::upper_bound(offsets, data.graph.targets[edge]));
  }
}

void expect_sound(const Dataset& data) {
  const DataFacts facts = inspect(data);  // Throws for an edge or a class that is out of range.
  if (facts.nodes * data.input_width() > 10'000) return;
  // They check each index.
  EXPECT_NO_THROW(edges_of(data) + supports_of(data) + features_of(data) + labels_of(data));
  expect_sound_examples(data);
  EXPECT_EQ(facts.classes, std::ssize(data.targets.names));
  for (const float weight : data.graph.weights) EXPECT_TRUE(std::isfinite(weight));
  for (const std::int32_t node : data.split.train) EXPECT_TRUE(data.targets.is_labelled(node));
}

unsigned long setting(const char* name, unsigned long usual) {
  const char* value = std::getenv(name);
  return value == nullptr ? usual : std::stoul(value);
}

class Mutation : public ReaderTest, public ::testing::WithParamInterface<Corpus> {
 protected:
  /// `changed` is the one file that differs from those on disk.
  Dataset load_corpus(const Files& files, const std::string& changed) const {
    if (GetParam().archive != nullptr) return load_file(GetParam().archive, stored_zip(files));
    write("set/" + changed, files.at(changed));
    return load_dataset(path("set"), options);
  }
};

TEST_P(Mutation, GivesAnErrorOrASoundResult) {
  const Files& original = GetParam().files;
  write_all("set", original);
  options.relation_column = GetParam().relation_column;
  expect_sound(load_corpus(original, original.begin()->first));

  std::mt19937 random(setting("GCN_FUZZ_SEED", 1));
  const std::optional<TargetKind> kinds[] = {
      {}, {}, TargetKind::kClass, TargetKind::kMultilabel, TargetKind::kValue};
  int refused = 0;
  for (unsigned long round = 0; round < setting("GCN_FUZZ_ROUNDS", 150); ++round) {
    Files files = original;
    auto& [name, bytes] = *std::next(files.begin(), random() % files.size());
    for (int edits = static_cast<int>(1 + random() % 3); edits > 0; --edits) mutate(bytes, random);
    options.target = kinds[random() % std::size(kinds)];
    options.drop_unknown_edges = random() % 2 == 0;
    SCOPED_TRACE(name + ": " + ::testing::PrintToString(bytes));
    std::optional<Dataset> data;
    try {
      data = load_corpus(files, name);
    } catch (const Error&) {
      ++refused;
    }
    if (data) expect_sound(*data);
    if (GetParam().archive == nullptr) write("set/" + name, original.at(name));
  }
  EXPECT_GT(refused, 0);
}

INSTANTIATE_TEST_SUITE_P(Formats, Mutation, ::testing::ValuesIn(corpora()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace gcn::test
