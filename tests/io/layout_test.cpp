
#include "tests/io/reader_test.hpp"

namespace gcn::test {
namespace {

using Layouts = ReaderTest;

TEST_F(Layouts, LinqsKeepsItsOrderAndDropsCitationsOfMissingPapers) {
  const Dataset data = load_folder({{"toy.content", "x9\t0\t1\tML\n5\t1\t1\tAI\n"},
                                    {"toy.cites", "5\tx9\n5\tgone\n"},
                                    {"README", "text"}});
  EXPECT_EQ(edges_of(data), "5>x9");
  EXPECT_EQ(features_of(data), "x9:0,1 5:1,1");
  EXPECT_EQ(labels_of(data), "x9:ML 5:AI");
  GCN_EXPECT_NOTE(data, "dropped 1 edge");
  EXPECT_EQ(features_of(load_dataset(path("set/toy.cites"), options)), features_of(data));
  GCN_EXPECT_ERROR(load_folder({{"toy.content", "1 0 a\n"}}), IoError, "toy.cites is missing");
}

TEST_F(Layouts, PlanetoidPutsTestRowsWhereItsIndexSays) {
  const std::string folder = write_all("set", planetoid_files());
  for (const char* ending : {"", "/toy", "/ind.toy.allx", "/ind.toy.test.index"}) {
    const Dataset data = load_dataset(folder + ending, options);
    EXPECT_EQ(edges_of(data), "0>1 0>4 3>2");
    EXPECT_EQ(features_of(data), "0:1,0,0 1:0,2,0 2:4,0,0 3:0,0,0 4:0,0,3");
    EXPECT_EQ(labels_of(data), "0:0 1:1 2:0 3:? 4:1");
    EXPECT_EQ(data.split, (Split{{0}, {1}, {2, 4}}));
    GCN_EXPECT_NOTE(data, "1 node with no features");
  }
}

TEST_F(Layouts, NothingInAPickleIsRun) {
  const std::string command = "touch " + path("ran").string();
  Files files = planetoid_files();
  files["ind.toy.graph"] =
      "\x80\x02"
      "cos\nsystem\nT" +
      raw<int>({static_cast<int>(command.size())}) + command + "\x85R.";
  GCN_EXPECT_REFUSAL(load_folder(files), "Nothing in a pickle is run");
  EXPECT_FALSE(std::filesystem::exists(path("ran")));
}

TEST_F(Layouts, APickleCannotAskForMoreThanItHolds) {
  Files files = planetoid_files();
  std::string& graph = files["ind.toy.graph"] = "}K\x01](";
  for (int item = 0; item < 1000; ++item) graph += "K\x01";
  graph += "eq\x01s";
  for (int key = 0; key < 1000; ++key) graph += "K\x01h\x01s";
  graph += '.';
  GCN_EXPECT_REFUSAL(load_folder(files), "more edges than it has bytes");
  graph = "\x8E" + std::string(8, '\x7F');
  GCN_EXPECT_REFUSAL(load_folder(files), "cut short");
  files = planetoid_files();
  files["ind.toy.test.index"] = "2\n1999999999\n";
  GCN_EXPECT_REFUSAL(load_folder(files), "too many");
}

TEST_F(Layouts, OgbIsReadFromAFolderOrItsZip) {
  for (const Dataset& data :
       {load_folder(ogb_files()), load_file("toy.zip", stored_zip(ogb_files()))}) {
    EXPECT_EQ(edges_of(data), "0>1 2>1");
    EXPECT_EQ(features_of(data), "0:0,1 1:1,0.5 2:2,3 3:3,2");
    EXPECT_EQ(labels_of(data), "0:1 1:0 2:1 3:?");
    EXPECT_EQ(data.split, (Split{{2}, {0}, {1}}));
    GCN_EXPECT_NOTE(data, "left 1 unlabelled node out of the split");
  }
  Files files = ogb_files();
  files["toy/raw/edge.csv.gz"] = gzipped("0,1\n");
  GCN_EXPECT_REFUSAL(load_folder(files), "which is not what");
}

TEST_F(Layouts, OtherFilesAreKnownByTheirNames) {
  const Dataset data = load_folder({{"Club_Edges.CSV", "a,b\n"},
                                    {"edge_labels.csv", "1\n"},
                                    {"node_features.tsv.gz", gzipped("id\tx\na\t1\nb\t2\n")},
                                    {"node_labels.txt", "a u\nb v\n"},
                                    {"split.csv", "a,train\nb,test\n"},
                                    {"._edges.csv", "hidden"},
                                    {"notes.txt", "text"}});
  EXPECT_EQ(features_of(data), "a:1 b:2");
  EXPECT_EQ(labels_of(data), "a:u b:v");
  EXPECT_EQ(data.split, (Split{{0}, {}, {1}}));
  GCN_EXPECT_NOTE(data, "edges from 'Club_Edges.CSV'");
  GCN_EXPECT_NOTE(data, "left out 'notes.txt'");
}

TEST_F(Layouts, AnUnclearFolderIsRefused) {
  GCN_EXPECT_REFUSAL(load_folder({{"a.csv", "0,1\n"}, {"b.csv", "0,1\n"}}),
                     "any of 'a.csv', 'b.csv'");
  GCN_EXPECT_REFUSAL(load_folder({{"labels.csv", "0,1\n"}}), "holds no file of edges");
  Files two = planetoid_files("a");
  two.merge(planetoid_files("b"));
  GCN_EXPECT_REFUSAL(load_folder(two), "holds several data sets");
}

TEST_F(Layouts, PathsAreAlsoSoughtInTheDataFolder) {
  GCN_EXPECT_ERROR(load_dataset("my-club.txt", options), IoError,
                   "my-club.txt is no file or folder");
  options.data_dir = write_all("data", {{"my-club.txt", "0 1\n"}});
  EXPECT_EQ(edges_of(load_dataset("my-club.txt", options)), "0>1");
  GCN_EXPECT_ERROR(load_files({path("absent.csv")}), IoError, "No such file");
  GCN_EXPECT_ERROR(load_files({path("data")}), IoError, "is a folder");
}

TEST(DefaultPreset, GoesWithTheNameAlone) {
  EXPECT_EQ(default_preset("cora"), Preset::kKeras);
  EXPECT_EQ(default_preset("demo"), Preset::kPaper);
  EXPECT_EQ(default_preset("planetoid/pubmed"), Preset::kPaper);
  EXPECT_EQ(default_preset("./cora"), Preset::kStandard);
  EXPECT_EQ(default_preset("arxiv-like"), Preset::kStandard);
}

}  // namespace
}  // namespace gcn::test
