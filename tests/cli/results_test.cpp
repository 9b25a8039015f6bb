#include "gcn/io/results.hpp"

#include <fmt/core.h>

#include <cmath>

#include "gcn/error.hpp"
#include "gcn/io/advice.hpp"
#include "gcn/io/load.hpp"
#include "tests/cli/samples.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch.hpp"

namespace gcn::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::FloatEq;
using ::testing::HasSubstr;
using ::testing::Not;

class ResultsTest : public ScratchTest {
 protected:
  std::string predictions_file() {
    save_predictions(path("p.csv"), result.model, data, predictions, Overwrite::kYes);
    return read("p.csv");
  }
  std::string history_row() {
    save_history(path("h.csv"), result, Overwrite::kYes);
    return read("h.csv").substr(
        std::string_view("epoch,train_loss,val_loss,val_accuracy\n").size());
  }
  std::string report() {
    save_report(path("r.html"), {data, data.split, result, predictions, predictions},
                Overwrite::kYes);
    return read("r.html");
  }

  Dataset data = sample_data();
  Result result{sample_model(), {{1.5F, 0.25F, 0.75F}}, 1, {.accuracy = 1}, {.accuracy = 1}};
  Matrix predictions{3, 2, {0.75F, 0.25F, 0.1F, 0.9F, 1e-9F, 1}};
};

TEST_F(ResultsTest, HistoryLeavesBlankWhatWasNotMeasured) {
  EXPECT_EQ(history_row(), "1,1.50000000,0.25000000,0.75000000\n");
  result.validation = {.rmse = 1};
  EXPECT_EQ(history_row(), "1,1.50000000,0.25000000,\n");
  result.validation = {};
  EXPECT_EQ(history_row(), "1,1.50000000,,\n");
}

TEST_F(ResultsTest, PredictionsSuitEachKindOfTarget) {
  EXPECT_EQ(predictions_file(),
            "id,prediction,p_=1+1,p_<script>\n"
            "a,'=1+1,0.75,0.25\nb,<script>,0.1,0.9\nc,<script>,1e-09,1\n");
  result.model.output_names = {"x", "y"};
  result.model.target = TargetKind::kMultilabel;
  predictions.values = {0.6F, 0.7F, 0, 0, 0, 1};
  EXPECT_EQ(predictions_file(), "id,prediction,p_x,p_y\na,x|y,0.6,0.7\nb,,0,0\nc,y,0,1\n");
  result.model.target = TargetKind::kValue;
  predictions = {3, 1, {-1.5F, 0, 2}};
  data.node_ids.clear();
  EXPECT_EQ(predictions_file(), "id,prediction\n0,-1.5\n1,0\n2,2\n");
  predictions.rows = 2;
  GCN_EXPECT_ERROR(predictions_file(), InputError, "the data has 3 nodes");
}

TEST_F(ResultsTest, TextStaysTextInASpreadsheet) {
  for (const auto& [id, cell] :
       std::vector<std::pair<std::string, std::string>>{{"@SUM(A1)", "'@SUM(A1)"},
                                                        {"-1+1", "'-1+1"},
                                                        {"+-1", "'+-1"},
                                                        {"-inf", "'-inf"},
                                                        {"-", "'-"},
                                                        {"-1.5e3", "-1.5e3"},
                                                        {"+7", "+7"},
                                                        {"'=1", "''=1"},
                                                        {"'-1", "''-1"},
                                                        {"'tis", "'tis"},
                                                        {"\t=1", "\"'\t=1\""},
                                                        {"a;=1", "\"a;=1\""},
                                                        {"a,\"b\"\n", "\"a,\"\"b\"\"\n\""},
                                                        {"#1", "\"#1\""}}) {
    data.node_ids[1] = id;
    EXPECT_THAT(predictions_file(), HasSubstr(fmt::format("\n{},<script>,", cell)));
  }
}

TEST_F(ResultsTest, EmbeddingsAreCsvOrNumPy) {
  const Matrix embeddings{3, 1, {0, 0, 1}};
  save_embeddings(path("e.csv"), data, embeddings);
  EXPECT_EQ(read("e.csv"), "id,e0\na,0\nb,0\nc,1\n");
  save_embeddings(path("e.npy"), data, embeddings);
  const std::string file = read("e.npy");
  EXPECT_EQ(file.substr(0, 10), std::string("\x93NUMPY\x01\x00\x76\x00", 10));
  EXPECT_THAT(file, HasSubstr("{'descr': '<f4', 'fortran_order': False, 'shape': (3, 1, )}"));
  EXPECT_EQ(file.substr(127), std::string("\n\0\0\0\0\0\0\0\0\0\0\x80\x3f", 13));
}

TEST_F(ResultsTest, RowsAreNamedAfterGraphsOrPairs) {
  data.examples = Graphs{{0, 2, 3}};
  data.example_ids = {"ethane", "argon"};
  predictions = {2, 2, {1, 0, 0, 1}};
  EXPECT_THAT(predictions_file(), HasSubstr("\nethane,'=1+1,1,0\nargon,<script>,0,1\n"));
  save_embeddings(path("nodes.csv"), data, {3, 1, {1, 2, 3}});
  EXPECT_EQ(read("nodes.csv"), "id,graph,e0\na,ethane,1\nb,ethane,2\nc,argon,3\n");
  save_embeddings(path("graphs.csv"), data, {2, 1, {1, 2}});
  EXPECT_EQ(read("graphs.csv"), "id,e0\nethane,1\nargon,2\n");
  GCN_EXPECT_ERROR(save_npz(path("copy.npz"), data), InputError, "a single undirected graph");

  data.examples = Pairs{{0}, {2}};
  data.node_ids[0] = "=a";
  predictions = {1, 1, {0.25F}};
  EXPECT_EQ(predictions_file(), "source,target,probability\n'=a,c,0.25\n");
}

TEST_F(ResultsTest, AnNpzCopyLoadsAsTheSameJob) {
  data.graph.weights = {2, 3};
  save_npz(path("copy.npz"), data);
  const Dataset copy = load_dataset(path("copy.npz"));
  EXPECT_TRUE(normalized_adjacency(copy.graph) == normalized_adjacency(data.graph));
  EXPECT_TRUE(copy.features == data.features);
  EXPECT_EQ(copy.targets.classes, data.targets.classes);
  EXPECT_TRUE(copy.split == data.split);
}

TEST_F(ResultsTest, TheReportHasItsPartsAndRunsNothing) {
  data.name = "/home/me/<script>";
  data.node_ids[0] = "\"><img src=x>";
  data.generated = true;
  const std::string page = report();
  for (const char* part :
       {">Loss<", ">Accuracy<", ">Confusion matrix<", ">Scores per class<", ">Embeddings<",
        ">Graph<", "generated", "&#60;script&#62;", "default-src 'none'"}) {
    EXPECT_THAT(page, HasSubstr(part));
  }
  for (const char* part : {"<script", "<img", "/home/me", "nan", "http:", "https:"})
    EXPECT_THAT(page, Not(HasSubstr(part)));
}

TEST_F(ResultsTest, TheReportScoresEachClass) {
  data.split = {{0}, {}, {0, 1, 2}};
  predictions.values = {1, 0, 1, 0, 0, 1};
  EXPECT_THAT(report(), AllOf(HasSubstr("<td>1</td><td>50.0%</td><td>100.0%</td><td>66.7%</td>"),
                              HasSubstr("<td>2</td><td>100.0%</td><td>50.0%</td><td>66.7%</td>")));
}

TEST_F(ResultsTest, TheReportLeavesGapsInTheTargetsOut) {
  data.targets = {.kind = TargetKind::kMultilabel, .values = {3, 2, {1, 0, NAN, 1, 0, NAN}}};
  data.split = {{0}, {}, {0, 1, 2}};
  predictions.values = {1, 0, 1, 1, 0, 1};
  EXPECT_THAT(report(), AllOf(HasSubstr("<td>100.0%</td>"), Not(HasSubstr("<td>50.0%</td>"))));
  data.targets.kind = TargetKind::kValue;
  EXPECT_THAT(report(), AllOf(HasSubstr("Predicted against true"), Not(HasSubstr("nan"))));
}

TEST_F(ResultsTest, TheReportSaysWhenItCutsOffAHugeLoss) {
  result.history.assign(20, {0.5F, 0.5F});
  EXPECT_THAT(report(), Not(HasSubstr("cut off")));
  result.history[0].train_loss = 100;
  EXPECT_THAT(report(), HasSubstr("up to 100 are cut off at 2."));
}

TEST_F(ResultsTest, TheReportStaysSmallOnALargeJob) {
  constexpr int kNodes = 5000;
  constexpr int kClasses = 120;
  data = {.graph = {kNodes}, .split = {{0}}};
  predictions = Matrix::zeros(kNodes, kClasses);
  for (int node = 0; node < kNodes; ++node) {
    data.targets.classes.push_back(node % kClasses);
    data.split.test.push_back(node);
    predictions.row(node)[node / 2 % kClasses] = 1;
  }
  result.history.resize(100'000);
  const std::string page = report();
  EXPECT_LT(page.size(), 600'000);
  EXPECT_THAT(page, AllOf(HasSubstr("The 50 largest of 120 classes"), HasSubstr("3000 of the 5000"),
                          Not(HasSubstr(">Graph<")), Not(HasSubstr("nan"))));
}

TEST_F(ResultsTest, TheReportOnLinksStaysSmallAndRunsNothing) {
  constexpr int kPairs = 100'000;
  data.node_ids[0] = "<script>";
  data.examples = Pairs{std::vector(kPairs, 0), std::vector(kPairs, 2)};
  data.targets = {.kind = TargetKind::kMultilabel, .values = Matrix::zeros(kPairs, 1)};
  data.split = {};
  predictions = Matrix::zeros(kPairs, 1);
  for (int pair = 0; pair < kPairs; ++pair) {
    data.split.test.push_back(pair);
    data.targets.values.values[pair] = pair < kPairs / 2 ? 0 : 1;
    predictions.values[pair] = static_cast<float>(pair) / kPairs;
  }
  result.model.task = Task::kLink;
  result.test.auc = 0.5;
  const std::vector<std::string> remarks = {"<img>"};
  const std::vector links(kPairs, Link{0, 2, 0.5F});
  save_report(path("r.html"),
              {data, data.split, result, predictions, {3, 1, {1, 2, 3}}, remarks, links});
  const std::string page = read("r.html");
  EXPECT_LT(page.size(), 50'000);
  // The ranking is perfect, so the curve passes through the top left corner.
  EXPECT_THAT(page, AllOf(HasSubstr(" 64.0,16.0 "), HasSubstr(">Missing links<"),
                          HasSubstr("no better than chance"), Not(HasSubstr("<script")),
                          Not(HasSubstr("<img"))));
}

TEST(AdviceTest, BalancedWeightsComeFromTheTrainingNodesAlone) {
  const Targets classes{.classes = {0, 0, 0, 1, 1, 2}};
  const Split split{{0, 1, 2, 3}, {4}, {5}};
  EXPECT_THAT(balanced_class_weights(classes, split), ElementsAre(FloatEq(2.0F / 3), 2, 1));
  Targets labels{.kind = TargetKind::kMultilabel, .values = {4, 2, {1, 0, 0, 0, 0, 0, 0, 0}}};
  EXPECT_THAT(balanced_class_weights(labels, split), ElementsAre(3, 1));
  labels.kind = TargetKind::kValue;
  GCN_EXPECT_ERROR(balanced_class_weights(labels, split), InputError, "these targets are values");
}

TEST(AdviceTest, LeavesGapsOut) {
  Targets targets{.kind = TargetKind::kMultilabel,
                  .values = {5, 3, {1, 0, NAN, 0, NAN, NAN, 0, 1, NAN, NAN, 0, NAN, 0, 1, 1}}};
  const Split split{{0, 1, 2, 3}, {}, {4}};
  EXPECT_THAT(balanced_class_weights(targets, split), ElementsAre(FloatEq(2), FloatEq(2), 1));
  EXPECT_THAT(training_warnings({.test = {.accuracy = 0}}, targets, split),
              ElementsAre(HasSubstr("against 33.33%")));
  targets.kind = TargetKind::kValue;
  EXPECT_THAT(training_warnings({.test = {.rmse = 1}}, targets, split),
              ElementsAre(HasSubstr("1 against 0.72")));
}

TEST(AdviceTest, WarnsOfAnUntrainedModelAndOfOneThatOnlyMatchesGuessing) {
  const Targets classes{.classes = {1, 1, 0, 1, 0, 0, 0}};
  const Split split{{0, 1, 2}, {}, {3, 4, 5, 6}};
  Result result{.history = {{}}, .model_epoch = 1, .test = {.accuracy = 0.5}};
  EXPECT_THAT(training_warnings(result, classes, split), ElementsAre());
  result.test.accuracy = 0.25;
  result.model_epoch = 0;
  EXPECT_THAT(training_warnings(result, classes, split),
              ElementsAre(HasSubstr("untrained"),
                          HasSubstr("majority class: test accuracy 25.00% against 25.00%")));

  const Targets values{.kind = TargetKind::kValue, .values = {7, 1, {1, 2, 3, 0, 4, 0, 4}}};
  result = {.model_epoch = 1, .test = {.rmse = 2.5}};
  EXPECT_THAT(training_warnings(result, values, split), ElementsAre(HasSubstr("2.5 against 2")));
}

}  // namespace
}  // namespace gcn::test
