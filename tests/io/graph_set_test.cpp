#include <fmt/core.h>

#include "tests/io/reader_test.hpp"

namespace gcn::test {
namespace {

class GraphSet : public ReaderTest {
 protected:
  /// An empty content takes the file away.
  Dataset changed(Files files, const Files& changes) const {
    for (const auto& [name, content] : changes) {
      files[name] = content;
      if (content.empty()) files.erase(name);
    }
    return load_folder(files);
  }
  Dataset tu(const Files& changes = {}) const { return changed(tu_files(), changes); }
  Dataset ogb(const Files& changes = {}) const { return changed(ogb_graph_files(), changes); }
  Dataset ogb_labelled(const std::string& labels) const {
    return ogb({{"raw/graph-label.csv", labels}});
  }

  static Nodes offsets_of(const Dataset& data) { return std::get<Graphs>(data.examples).offsets; }
};

TEST_F(GraphSet, TuIsReadFromAFolderItsZipOrItsIndicator) {
  for (const Dataset& data : {tu(), load_file("toy.zip", stored_zip(tu_files())),
                              load_dataset(path("set/Toy_graph_indicator.txt"), options)}) {
    EXPECT_EQ(offsets_of(data), (Nodes{0, 2, 5, 6}));
    EXPECT_EQ(edges_of(data), "0>1 1>0 2>3 4>3");
    EXPECT_EQ(data.feature_names, (Strings{"label=0", "label=2", "label=10", "attribute0"}));
    EXPECT_EQ(data.category_features, 3);
    EXPECT_EQ(features_of(data), "0:0,0,1,0.5 1:0,1,0,1 2:0,1,0,0 3:0,0,1,2 4:0,1,0,3 5:1,0,0,-4");
    EXPECT_EQ(labels_of(data), "1:1 2:-1 3:0");
    EXPECT_EQ(inspect(data).graphs, 3);
    EXPECT_EQ(notes_of(data), "");
  }
}

TEST_F(GraphSet, NodesAreGatheredByGraph) {
  const Dataset data = tu({{"Toy_graph_indicator.txt", "3\n1\n2\n1\n3\n2\n"},
                           {"Toy_A.txt", "1, 5\n4, 2\n"},
                           {"Toy_node_labels.txt", ""}});
  EXPECT_EQ(offsets_of(data), (Nodes{0, 2, 4, 6}));
  EXPECT_EQ(edges_of(data), "4>5 1>0");
  EXPECT_EQ(features_of(data), "0:1 1:2 2:0 3:-4 4:0.5 5:3");
  EXPECT_EQ(data.category_features, 0);
}

TEST_F(GraphSet, AGraphWithNoNodesIsLeftOutWithItsLabel) {
  const Dataset data = tu({{"Toy_graph_indicator.txt", "1\n1\n3\n3\n3\n3\n"}});
  EXPECT_EQ(labels_of(data), "1:1 3:0");
  GCN_EXPECT_NOTE(data, "left out 1 graph with no nodes");
}

TEST_F(GraphSet, AttributesCanBeLeftOut) {
  options.node_attributes = false;
  EXPECT_EQ(tu().feature_names, (Strings{"label=0", "label=2", "label=10"}));
}

TEST_F(GraphSet, GraphAttributesAreValues) {
  const Files::value_type values = {"Toy_graph_attributes.txt", "3\n4\n5\n"};
  GCN_EXPECT_NOTE(tu({values}), "--target value predicts it");
  EXPECT_EQ(tu({values, {"Toy_graph_labels.txt", ""}}).targets.kind, TargetKind::kValue);
  options.target = TargetKind::kValue;
  EXPECT_EQ(labels_of(tu({values})), "1:3 2:4 3:5");
}

TEST_F(GraphSet, NodesWithNoFeaturesAreKnownByDegree) {
  std::string edges = "2, 1\n1, 1\n";  // Neither the way back nor a loop counts.
  std::string indicator = "1\n";
  for (int leaf = 2; leaf <= 101; ++leaf) {
    edges += fmt::format("1, {}\n", leaf);
    indicator += "1\n";
  }
  const Dataset data =
      load_folder({{"s_A.txt", edges}, {"s_graph_indicator.txt", indicator + "2\n"}});
  EXPECT_EQ(data.feature_names, (Strings{"degree=0", "degree=1", "degree=64-127"}));
  EXPECT_EQ(data.category_features, 3);
  EXPECT_THAT(features_of(data), ::testing::StartsWith("0:0,0,1 1:0,1,0 "));
  EXPECT_EQ(labels_of(data), "1:? 2:?");
}

TEST_F(GraphSet, TuFilesThatDoNotFitAreRefused) {
  GCN_EXPECT_REFUSAL(tu({{"Toy_A.txt", "1, 2\n2, 3\n"}}), "line 2: node 2 is in graph 1 and node");
  GCN_EXPECT_REFUSAL(tu({{"Toy_A.txt", "6, 7\n"}}), "line 1: there is no node 7");
  GCN_EXPECT_REFUSAL(tu({{"Toy_A.txt", "1, 2\n2, x\n"}}), "'x' is not the number of a node");
  GCN_EXPECT_REFUSAL(tu({{"Toy_node_labels.txt", "1\n2\n"}}), "has 2 rows, for 6 nodes");
  GCN_EXPECT_REFUSAL(tu({{"Toy_node_labels.txt", "1\n2.5\n"}}), "line 2: '2.5' is not the code");
  GCN_EXPECT_REFUSAL(tu({{"Toy_graph_labels.txt", "1\n2\n"}}), "has 2 rows, for 3 graphs");
  GCN_EXPECT_REFUSAL(tu({{"Toy_graph_labels.txt", "y\n1\n2\n"}}), "has 2 rows, for 3 graphs");
  GCN_EXPECT_REFUSAL(tu({{"Toy_graph_indicator.txt", "1\n1999999999\n"}}), "too many");
  GCN_EXPECT_REFUSAL(tu({{"Toy_A.txt", "0, 1\n"}}), "--edge-id-shift 1");
  options.edge_id_shift = 1;
  EXPECT_EQ(edges_of(tu({{"Toy_A.txt", "0, 1\n"}})), "0>1");
}

TEST_F(GraphSet, OgbNumbersNodesWithinEachGraph) {
  const Dataset data = ogb({{"raw/edge-feat.csv", "0\n0\n1\n"}});
  EXPECT_EQ(offsets_of(data), (Nodes{0, 2, 5, 6}));
  EXPECT_EQ(edges_of(data), "0>1 2>3 4>3");
  EXPECT_EQ(data.feature_names, (Strings{"x0=5", "x0=7", "x1=0", "x1=1"}));
  EXPECT_EQ(features_of(data), "0:1,0,1,0 1:0,1,1,0 2:1,0,0,1 3:1,0,1,0 4:0,1,0,1 5:1,0,1,0");
  EXPECT_EQ(labels_of(data), "0:-0.5 1:2 2:1.5");
  EXPECT_EQ(data.split, (Split{{2}, {0}, {1}}));
  GCN_EXPECT_NOTE(data, "edge-feat.csv is left out");
}

TEST_F(GraphSet, ColumnsWithADecimalPointAreAmountsAndComeLast) {
  const Dataset data = ogb({{"raw/node-feat.csv", "1.0,4\n2.0,4\n3.0,4\n4.0,4\n5.0,4\n6.0,9\n"}});
  EXPECT_EQ(data.feature_names, (Strings{"x1=4", "x1=9", "x0"}));
  EXPECT_EQ(data.category_features, 2);
  GCN_EXPECT_NOTE(data, "column '1' is read as amounts");
}

TEST_F(GraphSet, BlankLabelsKeepTheirPlaces) {
  for (const char* labels : {"1\n\n0\n", "1\n\"\"\n0\n", "1.0\nnan\n0.0\n", "1,\n,\n0,\n\n"}) {
    const Dataset data = ogb_labelled(labels);
    EXPECT_EQ(labels_of(data), "0:1 1:? 2:0") << labels;
    GCN_EXPECT_NOTE(data, "left 1 unlabelled graph out of the split");
  }
  EXPECT_EQ(labels_of(ogb_labelled("\n\n\n")), "0:? 1:? 2:?");
}

TEST_F(GraphSet, EachColumnOfLabelsIsATaskWithItsOwnGaps) {
  const Dataset data = ogb_labelled(",0,1\n,,\n,1,\n");
  EXPECT_EQ(data.targets.kind, TargetKind::kMultilabel);
  EXPECT_EQ(labels_of(data), "0:nan,0,1 1:? 2:nan,1,nan");
}

TEST_F(GraphSet, CountsMayBeSavedAsASpreadsheetDoes) {
  for (const char* counts :
       {"\"2\"\n\"3\"\n\"1\"\n", "Atoms\n2,\n3,\n1,\n", ",0\n0,2\n1,3\n2,1\n"}) {
    EXPECT_EQ(offsets_of(ogb({{"raw/num-node-list.csv", counts}})), (Nodes{0, 2, 5, 6}));
  }
}

TEST_F(GraphSet, OgbFilesThatDoNotFitAreRefused) {
  GCN_EXPECT_REFUSAL(ogb({{"raw/edge.csv", "0,1\n2,3\n4,3\n"}}), "line 2: there is no node 3");
  GCN_EXPECT_REFUSAL(ogb({{"raw/num-edge-list.csv", "1\n2\n"}}), "lists 2 graphs");
  GCN_EXPECT_REFUSAL(ogb({{"raw/num-edge-list.csv", "1\n2\n1\n"}}), "which is not what");
  GCN_EXPECT_REFUSAL(ogb({{"raw/num-node-list.csv", "2\n3\n0\n"}}), "graph 2 (from 0) has no");
  GCN_EXPECT_REFUSAL(ogb({{"split/scaffold/test.csv", "3\n"}}), "item 0 is 3");
  options.relation_column = "3";
  GCN_EXPECT_REFUSAL(ogb(), "--relation-column needs one graph");
}

TEST_F(GraphSet, OneUnlabelledGraphIsASetIfThatIsAskedFor) {
  const Files one = {
      {"raw/edge.csv", "0,1\n"}, {"raw/num-node-list.csv", "2\n"}, {"raw/node-feat.csv", "5\n7\n"}};
  EXPECT_EQ(load_folder(one).task(), Task::kNode);
  EXPECT_EQ(changed(one, {{"raw/graph-label.csv", "1\n"}}).task(), Task::kGraph);
  options.task = Task::kGraph;
  EXPECT_EQ(load_folder(one).feature_names, (Strings{"x0=5", "x0=7"}));
}

TEST_F(GraphSet, ASplitNamesGraphsAsTheirFilesDo) {
  const auto split = write("split.csv", "3,train\n1,test\n");
  EXPECT_EQ(load_split(split, tu()), (Split{{2}, {}, {0}}));
  GCN_EXPECT_REFUSAL(load_split(split, ogb()), "line 1: no graph has the id '3'");
}

}  // namespace
}  // namespace gcn::test
