#include <fmt/core.h>

#include "tests/io/reader_test.hpp"

namespace gcn::test {
namespace {

using Join = ReaderTest;

TEST_F(Join, FilesMeetByIdAndNodesFollowTheFeatures) {
  const Dataset data =
      load("a b\nc a\n", "id,x,y\nc,1,2\nb,3,4\nd,0,0\na,5,6\n", "a red\nc blue\n");
  EXPECT_EQ(edges_of(data), "a>b c>a");
  EXPECT_EQ(features_of(data), "c:1,2 b:3,4 d:0,0 a:5,6");
  EXPECT_EQ(labels_of(data), "c:blue b:? d:? a:red");
  EXPECT_EQ(data.feature_names, (Strings{"x", "y"}));
  EXPECT_TRUE(data.split.empty());
}

TEST_F(Join, WithoutFeaturesEveryNamedIdIsANode) {
  const Dataset data = load("30 10\n10 20\n", {}, "10 a\n99 b\n");
  EXPECT_EQ(labels_of(data), "10:a 20:? 30:? 99:b");
  EXPECT_EQ(features_of(data), "none");
  GCN_EXPECT_NOTE(data, "added 1 node that no edge names, such as '99'");
  EXPECT_TRUE(load("1 0\n2 1\n").node_ids.empty());
}

TEST_F(Join, AnEdgeToANodeWithNoRowIsRefusedOrDropped) {
  const char* features = "id,x\n0,1\n1,2\n2,3\n";
  for (const char* id : {"-1", "3", "70000000", "nobody"}) {
    const std::string edges = fmt::format("# a comment\n0,1,2\n\n2,{},3\n1,2,4\n", id);
    options.drop_unknown_edges = false;
    GCN_EXPECT_REFUSAL(load(edges, features),
                       fmt::format("edges.csv, line 4: the id '{}' has no row in", id));
    options.drop_unknown_edges = true;
    const Dataset data = load(edges, features);
    EXPECT_EQ(edges_of(data), "0>1*2 1>2*4");
    GCN_EXPECT_NOTE(data, "dropped 1 edge to 1 id");
  }
}

TEST_F(Join, BadRowsOfNodesAreRefused) {
  GCN_EXPECT_REFUSAL(load("a b\n", "id,x\na,1\nb,2\n", "a u\nz v\n"), "line 2: the id 'z' has no");
  GCN_EXPECT_REFUSAL(load("a b\n", "id,x\na,1\nb,2\na,3\n"), "line 4: the id 'a' already has a");
  GCN_EXPECT_REFUSAL(load("a b\n", {}, "a u\nb v\na v\n"), "line 3: the id 'a' already has a row");
  GCN_EXPECT_REFUSAL(load("a b\n", "id,x\na,1\nb,\n"), "line 3, column 'x': the value is missing");
  GCN_EXPECT_REFUSAL(load("a b\n", "id,x\na,$1\nb,$2\n"), "'$1' is not a number");
  GCN_EXPECT_REFUSAL(load("a b\n", {}, "id,label\nx,u\ny,v\n"), "no id in");
  GCN_EXPECT_REFUSAL(load("0 1\n", {}, "0,u\n1,v\nTotal,2\n"), "line 3: the id 'Total' is not a");
}

TEST_F(Join, IdsThatAreOffByOneAreRefusedEvenWhenDropping) {
  options.drop_unknown_edges = true;
  const char* from_one = "1 2\n2 3\n";
  const char* labels = "0 a\n1 b\n2 c\n";
  GCN_EXPECT_REFUSAL(load(from_one, "id,x\n0,1\n1,2\n2,3\n"), "line 2: the id '3' has no row, and");
  GCN_EXPECT_REFUSAL(load(from_one, {}, labels), "--edge-id-shift -1");
  GCN_EXPECT_REFUSAL(load("0 1\n1 2\n", {}, "3 a\n1 b\n"), "--edge-id-shift 1");
  GCN_EXPECT_REFUSAL(load(from_one, "id,x\n1,1\n2,2\n3,3\n", labels), "off by one");

  options.edge_id_shift = -1;
  EXPECT_EQ(edges_of(load(from_one, {}, labels)), "0>1 1>2");
  GCN_EXPECT_REFUSAL(load("0 1\n"), "cannot be applied to the id '0'");
  options.edge_id_shift = 0;
  EXPECT_EQ(labels_of(load(from_one, {}, labels)), "0:a 1:b 2:c 3:?");
}

TEST_F(Join, AShiftThatWouldAlsoFitIsNoted) {
  GCN_EXPECT_NOTE(load("1 2\n", "id,x\n0,1\n1,2\n2,3\n"), "if the edges count from 1");
}

TEST_F(Join, RowsWithNoIdsGoByPosition) {
  const char* rows = "0.5 1\n1.5 2\n2.5 3\n";
  EXPECT_EQ(features_of(load("0 2\n", rows)), "0:0.5,1 1:1.5,2 2:2.5,3");
  const Dataset from_one = load("1 3\n", rows, "a\nb\nb\n");
  EXPECT_EQ(labels_of(from_one), "1:a 2:b 3:b");
  GCN_EXPECT_NOTE(from_one, "its rows are taken to be nodes 1 to 3");
  const Dataset by_labels = load("x z\n", rows, "z a\ny b\nx a\n");
  EXPECT_EQ(features_of(by_labels), "z:0.5,1 y:1.5,2 x:2.5,3");
  GCN_EXPECT_NOTE(by_labels, "in the order of");
  GCN_EXPECT_REFUSAL(load("0 2\n", rows, "1\n0\n"), "has 2 rows and no ids, but");
}

TEST_F(Join, WhatPandasAddsIsNoFeature) {
  EXPECT_EQ(features_of(load("0 1\n", "0,1\n0.5,1.5\n2.5,3.5\n")), "0:0.5,1.5 1:2.5,3.5");
  EXPECT_EQ(features_of(load("0 1\n", ",0,1\n0,5,6\n1,7,8\n")), "0:5,6 1:7,8");
  EXPECT_EQ(features_of(load("a b\n", ",id,x\n0,b,5\n1,a,7\n")), "b:5 a:7");
}

TEST_F(Join, IdsTextAndLabelsAreLeftOutOfTheFeatures) {
  const Dataset data =
      load("0 1\n", "x,user_id,Node,city,label,member\n4,71,1,Rome,0,TRUE\n4,95,0,Oslo,1,false\n",
           "0 a\n1 b\n");
  EXPECT_EQ(features_of(data), "1:4,1 0:4,0");
  GCN_EXPECT_NOTE(data, "left column 'user_id' out of the features, as ids");
  GCN_EXPECT_NOTE(data, "left column 'city' out of the features, as text");
  GCN_EXPECT_NOTE(data, "left column 'label' out of the features, as labels");
}

TEST_F(Join, AFeatureThatLooksLikeIdsIsNoted) {
  std::string table = "x,paper\n";
  std::vector<float> array;
  for (int row = 0; row < 20; ++row) {
    table += fmt::format("0.5,{}\n", 100 + 7 * row);
    array.insert(array.end(), {static_cast<float>(row), 0.5F});
  }
  GCN_EXPECT_NOTE(load("0 1\n", table), "'paper' is used as a feature, though it looks like ids");
  GCN_EXPECT_NOTE(load("0 1\n", npy_floats(array, "20, 2")), "though it looks like ids");
}

TEST_F(Join, TheIdColumnCanBeNamed) {
  options.id_column = "Paper";
  EXPECT_EQ(features_of(load("7 9\n", "x,paper\n1,9\n2,7\n")), "9:1 7:2");
  GCN_EXPECT_REFUSAL(load("1 2\n", "x,y\n1,9\n2,7\n"), "has no column 'Paper' (--id-column)");
  options.id_column = "none";
  EXPECT_EQ(features_of(load("0 1\n", "1,9\n2,7\n")), "0:1,9 1:2,7");
}

TEST_F(Join, OneTableCanHoldFeaturesAndLabels) {
  const auto nodes = write("nodes.csv", "id,x,grade\na,1,3\nb,2,4\n");
  const auto edges = write("e.txt", "a b\n");
  options.label_column = "grade";
  for (const auto& labels : {nodes, std::filesystem::path()}) {
    const Dataset data = load_files({edges, nodes, labels}, options);
    EXPECT_EQ(features_of(data), "a:1 b:2");
    EXPECT_EQ(labels_of(data), "a:3 b:4");
  }
}

TEST_F(Join, TheLabelsCannotStayAmongTheFeatures) {
  const auto both = [&] {
    return load("a b\n", "id,x,grade\na,1,3\nb,2,4\n", "id,grade\na,3\nb,4\n");
  };
  GCN_EXPECT_REFUSAL(both(), "has the labels' column 'grade' too");
  options.label_column = "grade";
  EXPECT_EQ(features_of(both()), "a:1 b:2");
}

TEST_F(Join, AnIdInAnotherCaseIsPointedOut) {
  GCN_EXPECT_REFUSAL(load("Ann bob\n", "id,x\nann,1\nbob,2\n"),
                     "'ann' has, and letter case counts");
}

TEST_F(Join, ASpreadsheetsErrorIsNoComment) {
  GCN_EXPECT_REFUSAL(load("0,1\n#REF!,1\n", "id,x\n0,1\n1,2\n"), "line 2: the id '#REF!' has no");
}

TEST_F(Join, FeaturesAreSparseWhereMostAreZero) {
  for (const bool sparse : {true, false}) {
    std::string table;
    for (int row = 0; row < 25'000; ++row) {
      table += fmt::format("{},{},{}.5\n", row, sparse ? "0,0" : "2,3", row);
    }
    const Dataset data = load("0 1\n", table);
    EXPECT_EQ(std::holds_alternative<SparseMatrix>(data.features), sparse);
    EXPECT_THAT(features_of(data),
                ::testing::EndsWith(sparse ? " 24999:0,0,24999.5" : " 24999:2,3,24999.5"));
  }
}

}  // namespace
}  // namespace gcn::test
