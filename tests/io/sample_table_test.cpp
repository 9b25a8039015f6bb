#include "tests/io/reader_test.hpp"

namespace gcn::test {
namespace {

class SampleTables : public ReaderTest {
 protected:
  Dataset samples(std::string_view table, std::string_view labels = {}) const {
    return load_files({.edges = write("edges.txt", edges),
                       .labels = labels.empty() ? "" : write("labels.csv", labels),
                       .samples = write("values.csv", table)},
                      options);
  }

  static constexpr const char* kTable = "sample,70,5,31\ns,1.5,2,3\nt,4,5,6\n";
  std::string edges = "5 70\n";
};

TEST_F(SampleTables, TheHeaderGivesTheNodesAndLabelsGoWithRows) {
  const Dataset data = samples(kTable, "barcode,subtype\nt,LumA\ns,\n");
  EXPECT_EQ(data.node_ids, (Strings{"70", "5", "31"}));
  EXPECT_EQ(edges_of(data), "5>70");
  EXPECT_EQ(samples_of(data), "s:1.5,2,3 t:4,5,6");
  EXPECT_EQ(labels_of(data), "s:? t:LumA");
  EXPECT_EQ(features_of(data), "none");
  EXPECT_TRUE(data.feature_names.empty());
  EXPECT_EQ(labels_of(samples(kTable)), "s:? t:?");
}

TEST_F(SampleTables, EveryUsualWayToSaveItGivesTheSame) {
  for (const std::string& table : Strings{
           gzipped(kTable),
           "who;70;5;31\r\ns;1,5;2;3\r\n\r\nt;4;5;6\r\n",
           ",70,5,31\ns,1.5,2,3\nt,4,5,6\n",
           "\"70\" \"5\" \"31\"\n\"s\" 1.5 2 3\n\"t\" 4 5 6\n",
           "Cohort 1,,,,\nsample,70,5,31,\ns,1.5,2,3,\nt,4,5,6,\n",
           "70,5,31,Patient\n1.5,2,3,s\n4,5,6,t\n",
           "sample,site,70,5,31\ns,Oslo,1.5,2,3\nt,Rome,4,5,6\n",
           "gene\ts\tt\n70\t1.5\t4\n5\t2\t5\n31\t3\t6\n",
           "s,t\n70,1.5,4\n5,2,5\n31,3,6\n",
           "#1.2\n3\t2\nName\tDescription\ts\tt\n70\tx\t1.5\t4\n5\ty\t2\t5\n31\tz\t3\t6\n",
       }) {
    SCOPED_TRACE(table);
    const Dataset data = samples(table, "s u\nt v\n");
    EXPECT_EQ(data.node_ids, (Strings{"70", "5", "31"}));
    EXPECT_EQ(samples_of(data), "s:1.5,2,3 t:4,5,6");
    EXPECT_EQ(labels_of(data), "s:u t:v");
  }
}

TEST_F(SampleTables, OneSampleIsEnough) {
  EXPECT_EQ(samples_of(samples("who,70,5\ns,1,2\n")), "s:1,2");
  EXPECT_EQ(samples_of(samples("what,s\n70,1\n5,2\n")), "s:1,2");
}

TEST_F(SampleTables, RowsWithNoIdsGoByPosition) {
  const Dataset data = samples("70,5\n1.5,2\n2.5,3\n", "u\nv\n");
  EXPECT_EQ(samples_of(data), "0:1.5,2 1:2.5,3");
  EXPECT_EQ(labels_of(data), "0:u 1:v");
  GCN_EXPECT_NOTE(data, "in the order of");
}

TEST_F(SampleTables, NumbersOnBothSidesNeedSomethingToDecide) {
  edges = "0 1\n";
  const std::string square = ",0,1\n0,5,6\n1,7,8\n";
  GCN_EXPECT_REFUSAL(samples(square), "both in the header and in the first column");
  EXPECT_EQ(samples_of(samples("sample" + square)), "0:5,6 1:7,8");
  EXPECT_EQ(samples_of(samples("node" + square)), "0:5,7 1:6,8");
  const std::string labels = "0 u\n1 v\n2 u\n";
  EXPECT_EQ(samples_of(samples(square + "2,9,1\n", labels)), "0:5,6 1:7,8 2:9,1");
  EXPECT_EQ(samples_of(samples(",0,1,2\n0,5,7,9\n1,6,8,1\n", labels)), "0:5,6 1:7,8 2:9,1");
}

TEST_F(SampleTables, LabelsInTheTableAreNoNode) {
  EXPECT_EQ(labels_of(samples("sample,70,label,5\ns,1,0,2\nt,3,1,4\n")), "s:0 t:1");
  options.label_column = "grade";
  const Dataset data = samples("sample,70,grade,5\ns,1,0,2\nt,3,1,4\n");
  EXPECT_EQ(samples_of(data), "s:1,2 t:3,4");
  EXPECT_EQ(labels_of(data), "s:0 t:1");
}

TEST_F(SampleTables, OfAFewLabelingsTheFirstIsUsed) {
  const std::string table = "sample,70,5\na,1,2\nb,1,2\nc,1,2\nd,1,2\n";
  const Dataset data = samples(table, "sample,kind,er\na,u,x\nb,u,y\nc,v,x\nd,v,y\n");
  EXPECT_EQ(labels_of(data), "a:u b:u c:v d:v");
  GCN_EXPECT_NOTE(data, "columns 'kind', 'er'; the first is used");
  GCN_EXPECT_REFUSAL(samples(table, "sample,batch,er\na,1,x\nb,1,y\nc,2,x\nd,2,y\n"),
                     "say which holds the labels");
}

TEST_F(SampleTables, EdgesAndLabelsWithNoValuesAreRefusedOrDropped) {
  GCN_EXPECT_REFUSAL(samples(kTable, "s u\nz v\n"), "line 2: the id 'z' has no row");
  edges = "5 70\n5 900\n";
  GCN_EXPECT_REFUSAL(samples(kTable), "line 2: the id '900' has no column");
  options.drop_unknown_edges = true;
  const Dataset data = samples(kTable, "s u\nz v\n");
  EXPECT_EQ(edges_of(data), "5>70");
  EXPECT_EQ(labels_of(data), "s:u t:?");
  GCN_EXPECT_REFUSAL(samples("sample,X70,X5\ns,1,2\n"), "is in the header of");
}

TEST_F(SampleTables, FaultsAreRefusedByPlace) {
  GCN_EXPECT_REFUSAL(samples("sample,70,5\ns,1,2\nt,3,NA\n"), "line 3, column '5': the value is m");
  GCN_EXPECT_REFUSAL(samples("sample,70,5\ns,1,2\nt,3\n"), "line 3, column '5': the value is miss");
  GCN_EXPECT_REFUSAL(samples("sample,70,5,70\ns,1,2,3\n"), "column 4: the id '70' already has a");
  GCN_EXPECT_REFUSAL(samples("sample,70,5\ns,1,2\ns,3,4\n"), "line 3: the id 's' already has a");
  GCN_EXPECT_REFUSAL(samples("sample,70,,5,6\ns,1,2,3,4\n"), "column '3' has no id in the header");
  GCN_EXPECT_REFUSAL(samples(std::string(kTable) + "Total,5,7,9\n"), "like a row of totals");
  GCN_EXPECT_REFUSAL(samples("sample,70,5,Sum\ns,1,2,3\n"), "like a column of totals");
  GCN_EXPECT_REFUSAL(samples(npy_floats({1, 2}, "1, 2")), "a table whose header holds ids");
  const auto file = write("values.csv", kTable);
  GCN_EXPECT_REFUSAL(load_files({.edges = file, .features = file, .samples = file}), "together");
}

TEST_F(SampleTables, AFolderAndASplitAreUnderstood) {
  const Dataset data = load_folder({{"ppi.txt", edges},
                                    {"Expression.csv", kTable},
                                    {"sample_labels.csv", "s,u\nt,v\n"},
                                    {"split.csv", "sample,split\nt,train\ns,test\n"}});
  EXPECT_EQ(samples_of(data), "s:1.5,2,3 t:4,5,6");
  EXPECT_EQ(data.split, (Split{{1}, {}, {0}}));
  GCN_EXPECT_REFUSAL(load_split(write("split.csv", "70,train\n"), data), "no sample has the id");
}

}  // namespace
}  // namespace gcn::test
