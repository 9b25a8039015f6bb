#include <fmt/core.h>

#include "tests/io/reader_test.hpp"

namespace gcn::test {
namespace {

class SupportFiles : public ReaderTest {
 protected:
  Dataset supports(const Files& lists, DataFiles files = {}) const {
    for (const auto& [name, content] : lists) files.supports.push_back(write(name, content));
    return load_files(files, options);
  }

  const std::string matrix = "%%MatrixMarket matrix coordinate pattern general\n3 3 1\n1 2\n";
};

TEST_F(SupportFiles, NodesAreJoinedAcrossFilesAndTheGraphIsTheirUnion) {
  const Dataset data =
      supports({{"Knows.csv.gz", gzipped("a,b\nb,c\n")}, {"likes.v2.txt", "d a 2.5\nb a 1\n"}});
  EXPECT_EQ(supports_of(data), "Knows: a>b b>c; likes.v2: d>a*2.5 b>a*1");
  EXPECT_EQ(edges_of(data), "a>b*1 b>c*1 d>a*2.5 b>a*1");
  EXPECT_EQ(std::get<Graph>(data.supports.at(0).matrix).nodes, 4);
  EXPECT_EQ(inspect(data).supports, 2);
}

TEST_F(SupportFiles, AFileOfEdgesStaysTheGraph) {
  const Dataset data = supports({{"a.mtx", matrix}, {"b.txt", "3 1 4\n"}, {"c.txt", ""}},
                                {write("edges.txt", "2 3\n")});
  EXPECT_EQ(edges_of(data), "2>3");
  EXPECT_EQ(supports_of(data), "a: 1>2; b: 3>1*4; c: ");
  GCN_EXPECT_NOTE(data, "the support 'c' has no edges");
}

TEST_F(SupportFiles, EachFileHasItsOwnHeaderAndLines) {
  const DataFiles nodes{.features = write("features.csv", "id,x\na,1\nb,2\n")};
  const Files lists = {{"p.csv", "one,two\na,b\n"}, {"q.csv", "one,two\nb,z\nb,a\n"}};
  GCN_EXPECT_REFUSAL(supports(lists, nodes), "q.csv, line 2: the id 'z' has no row");
  GCN_EXPECT_NOTE(supports(lists), "q.csv, line 1: read as an edge, though");
  options.drop_unknown_edges = true;
  EXPECT_EQ(supports_of(supports(lists, nodes)), "p: a>b; q: b>a");
}

TEST_F(SupportFiles, FilesThatClashAreRefused) {
  GCN_EXPECT_REFUSAL(supports({{"a.csv", "0,1\n"}, {"a.txt", "1 2\n"}}), "also called 'a'");
  const std::string from_zero = npy_floats({0, 1, 0, 0, 0, 0, 0, 0, 0}, "3, 3");
  GCN_EXPECT_REFUSAL(supports({{"a.mtx", matrix}, {"b.npy", from_zero}}), "off by one");
  GCN_EXPECT_REFUSAL(supports({{"a.mtx", matrix}, {"b.txt", "0 1\n"}}), "the id '0' has no row");
}

TEST_F(SupportFiles, AColumnGivesASupportPerValue) {
  options.relation_column = "Bond";
  const Dataset data = load("from,bond,to,weight\na,single,b,1\nb,double,c,2\nc,single,a,1\n");
  EXPECT_EQ(supports_of(data), "double: b>c*2; single: a>b c>a");
  EXPECT_EQ(edges_of(data), "a>b*1 b>c*2 c>a*1");
  options.relation_column = "3";
  EXPECT_EQ(supports_of(load("0 1 10\n1 2 2\n2 0 2.0\n")), "2: 1>2 2>0; 10: 0>1");
  options.relation_column = "2";
  EXPECT_EQ(supports_of(load("h r t\na likes b\nb likes a\n", "id,x\na,1\nb,2\n")),
            "likes: a>b b>a");
}

TEST_F(SupportFiles, ABadColumnOfRelationsIsRefused) {
  options.relation_column = "3";
  GCN_EXPECT_REFUSAL(load("0,1,u\n1,2,\n"), "line 2: the relation is missing");
  GCN_EXPECT_REFUSAL(load("0,1\n"), "has no column '3' (--relation-column)");
  GCN_EXPECT_REFUSAL(load(matrix), "needs one graph with a table of edges");
  GCN_EXPECT_REFUSAL(supports({{"a.txt", "0 1 u\n"}}), "is a column of --edges");
  std::string edges;
  for (int kind = 0; kind < kMaxSupports; ++kind) edges += fmt::format("0,1,{}\n", kind);
  EXPECT_EQ(inspect(load(edges)).supports, kMaxSupports);
  GCN_EXPECT_REFUSAL(load(edges + "0,1,-1\n"), "the limit on supports");
  options.relation_column = "1";
  GCN_EXPECT_REFUSAL(load("0,1\n"), "cannot hold both ids and relations");
}

}  // namespace
}  // namespace gcn::test
