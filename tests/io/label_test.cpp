#include <fmt/core.h>

#include "tests/io/reader_test.hpp"

namespace gcn::test {
namespace {

class LabelFiles : public ReaderTest {
 protected:
  Dataset labelled(std::string_view labels) const { return load("0 1\n2 3\n", {}, labels); }
};

TEST_F(LabelFiles, ClassesAreNumberedInSortedOrder) {
  const Targets words = labelled("0 pear\n1 Fig\n2 10\n3 9\n").targets;
  EXPECT_EQ(words.names, (Strings{"10", "9", "Fig", "pear"}));
  EXPECT_EQ(words.classes, (Nodes{3, 2, 0, 1}));
  EXPECT_EQ(labelled("0 10\n1 9\n2 -1\n3 9.0\n").targets.names, (Strings{"-1", "9", "10"}));
}

TEST_F(LabelFiles, GapsAreUnlabelled) {
  EXPECT_EQ(labels_of(labelled("0,a\n1,\n3,b\n")), "0:a 1:? 2:? 3:b");
  EXPECT_EQ(labels_of(labelled("0\n1 a\n2\n3 b\n")), "0:? 1:a 2:? 3:b");
  EXPECT_EQ(labels_of(labelled("1\n\"\"\n0\n1\n")), "0:1 1:? 2:0 3:1");
  GCN_EXPECT_NOTE(labelled("0,EU\n1,NA\n"), "'NA' is read as \"no label\" in 1 cell");
  const Dataset minus_one = labelled("0 0\n1 -1\n2 1\n");
  EXPECT_EQ(labels_of(minus_one), "0:0 1:? 2:1 3:?");
  GCN_EXPECT_NOTE(minus_one, "-1 is read as \"no label\"");
}

TEST_F(LabelFiles, HeadersOfAnyNameAreFound) {
  EXPECT_EQ(labels_of(labelled("topic\na\nb\nb\nb\n")), "0:a 1:b 2:b 3:b");
  EXPECT_EQ(labels_of(load("x y\n", {}, "Our people,\nperson,team\nx,red\ny,red\n")),
            "x:red y:red");
  EXPECT_EQ(labels_of(load("x y\n", {}, "x,red\ny,blue\n")), "x:red y:blue");
}

TEST_F(LabelFiles, TheColumnIsChosenOnlyWhereItIsClear) {
  EXPECT_EQ(labels_of(labelled("id,city,Label\n0,a,u\n1,a,v\n")), "0:u 1:v 2:? 3:?");
  const Dataset data = labelled("id,name,kind\n0,ann,u\n1,bob,v\n2,cy,u\n3,di,u\n");
  EXPECT_EQ(labels_of(data), "0:u 1:v 2:u 3:u");
  GCN_EXPECT_NOTE(data, "the labels are read from column 'kind'");
  const char* two = "id,colour,size\n0,red,s\n1,red,s\n";
  GCN_EXPECT_REFUSAL(labelled(two), "columns 'colour', 'size'; say which holds the labels");
  options.label_column = "3";
  EXPECT_EQ(labels_of(labelled(two)), "0:s 1:s 2:? 3:?");
  options.label_column = "id";
  GCN_EXPECT_REFUSAL(labelled(two), "cannot hold both ids and labels");
  GCN_EXPECT_NOTE(load("0 1\n"), "--label-column has no effect");
}

TEST_F(LabelFiles, FractionsAndVariedNumbersAreValues) {
  const Dataset data = labelled("id;price\n0;1,5\n1;-1\n3;0\n");
  EXPECT_EQ(data.targets.kind, TargetKind::kValue);
  EXPECT_EQ(data.targets.names, Strings{"price"});
  EXPECT_EQ(labels_of(data), "0:1.5 1:-1 2:? 3:0");
  GCN_EXPECT_REFUSAL(labelled("0,1.5\n1,2.5\n2,3.5\n3,4.O\n"), "the label '4.O' is not a number");

  std::string amounts;
  for (int node = 0; node < 100; ++node) amounts += fmt::format("{} {}\n", node, 3 * node);
  EXPECT_EQ(labelled(amounts).targets.kind, TargetKind::kValue);
  options.target = TargetKind::kClass;
  EXPECT_EQ(labelled(amounts).targets.outputs(), 100);
}

TEST_F(LabelFiles, ColumnsOfFlagsAreLabelSetsUnlessOneHot) {
  const Dataset sets = labelled("id,a,b\n0,1,1\n1,0,0\n2,,\n3,1,\n");
  EXPECT_EQ(sets.targets.kind, TargetKind::kMultilabel);
  EXPECT_EQ(labels_of(sets), "0:1,1 1:0,0 2:? 3:1,nan");
  GCN_EXPECT_NOTE(sets, "1 row with only some of the labels");
  EXPECT_EQ(labels_of(labelled("id,b,a\n0,1,0\n1,0,1\n2,0,0\n")), "0:b 1:a 2:? 3:?");
}

TEST_F(LabelFiles, TheKindCanBeAskedFor) {
  options.target = TargetKind::kMultilabel;
  const Dataset lists = labelled("id,tags\n0,red|big\n1,\"small, red\"\n2,big\n");
  EXPECT_EQ(lists.targets.names, (Strings{"big", "red", "small"}));
  EXPECT_EQ(labels_of(lists), "0:1,1,0 1:0,1,1 2:1,0,0 3:?");
  GCN_EXPECT_REFUSAL(labelled("id,a,b\n0,1,2\n"), "has the label 2, which is not 0 or 1");
  options.target = TargetKind::kValue;
  options.label_column = "b, a";
  EXPECT_EQ(labels_of(labelled("id,a,b,c\n0,1,2,x\n")), "0:2,1 1:? 2:? 3:?");
}

TEST_F(LabelFiles, ARemarkOnEveryRowIsNotTheLabels) {
  EXPECT_EQ(labels_of(labelled("id,remark,kind\n0,seen,u\n1,seen,v\n2,seen,u\n3,seen,v\n")),
            "0:u 1:v 2:u 3:v");
}

TEST_F(LabelFiles, LikelyTyposAreNoted) {
  const Dataset data = labelled("0,yes\n1,Yes\n2,yes\n3,yes\n");
  GCN_EXPECT_NOTE(data, "the classes 'Yes' and 'yes' look alike");
  GCN_EXPECT_NOTE(data, "only one example is in class 'Yes'");
}

}  // namespace
}  // namespace gcn::test
