// Graphs, samples, links, supports and folds, from the files that a user has to those they get.
#include <fmt/core.h>

#include <set>

#include "gcn/io/model_file.hpp"
#include "tests/cli/command.hpp"

namespace gcn::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr int kCount = 40;
const std::string kGraphs = " toy --threads 1 ";
const std::string kSamples =
    " --edges genes.csv --samples expression.csv --labels tumours.csv --threads 1 ";
const std::string kCliques = " --edges cliques.csv --threads 1 ";

class TasksTest : public CommandTest {
 protected:
  template <class Lines>
  void write_each(const std::string& name, std::string text, Lines lines) const {
    for (int index = 0; index < kCount; ++index) text += lines(index);
    write(name, text);
  }

  // Paths of three atoms, whose last is of the graph's class.
  void write_graphs() const {
    create_directory(path("toy"));
    write_each("toy/toy_A.txt", "", [](int graph) {
      return fmt::format("{0}, {1}\n{1}, {0}\n{1}, {2}\n{2}, {1}\n", 3 * graph + 1, 3 * graph + 2,
                         3 * graph + 3);
    });
    write_each("toy/toy_graph_indicator.txt", "",
               [](int graph) { return fmt::format("{0}\n{0}\n{0}\n", graph + 1); });
    write_each("toy/toy_node_labels.txt", "",
               [](int graph) { return fmt::format("2\n{}\n{}\n", 2 + graph % 3, graph % 2); });
    write_each("toy/toy_graph_labels.txt", "",
               [](int graph) { return fmt::format("{}\n", graph % 2); });
  }

  // The first gene tells the class.
  void write_samples() const {
    write("genes.csv", "source,target\nTP53,MDM2\nMDM2,ESR1\n");
    write_each("expression.csv", "sample,TP53,MDM2,ESR1\n", [](int sample) {
      return fmt::format("s{},{}.5,0.{},0.{}\n", sample, 9 * (sample % 2), sample % 7, sample % 5);
    });
    write_each("tumours.csv", "sample,subtype\n", [](int sample) {
      return fmt::format("s{},{}\n", sample, sample % 2 == 0 ? "basal" : "luminal");
    });
  }

  // Four cliques of ten, of which the first lacks one edge.
  void write_cliques() const {
    write_each("cliques.csv", "source,target\n", [](int node) {
      std::string lines;
      for (int other = node / 10 * 10; other < node && node != 1; ++other)
        lines += fmt::format("n{},n{}\n", other, node);
      return lines;
    });
  }

  void expect_predict_to_repeat(const std::string& arguments) const {
    run_json("gcn predict a/model.safetensors --out p.csv --embeddings e.csv --overwrite" +
             arguments);
    EXPECT_EQ(read("p.csv"), read("a/predictions.csv"));
    EXPECT_THAT(read("a/report.html"), AllOf(HasSubstr(">Embeddings<"), Not(HasSubstr("nan"))));
  }
};

TEST_F(TasksTest, GraphsGetARowEach) {
  write_graphs();
  const Json facts = run_json("gcn inspect" + kGraphs);
  EXPECT_EQ(facts["graphs"], kCount);
  EXPECT_EQ(facts["train_graphs"], 24);
  const Json json = run_json("gcn train --out a --epochs 30 --readout max" + kGraphs);
  EXPECT_EQ(json.text("task"), "graph");
  EXPECT_EQ(json["test_accuracy"], 1);
  EXPECT_EQ(read_table("a/predictions.csv").size(), 1 + kCount);
  EXPECT_THAT(read("a/report.html"), HasSubstr("on the 8 test graphs"));
  expect_predict_to_repeat(kGraphs);
  EXPECT_EQ(read_table("e.csv").size(), 1 + 3 * kCount);

  // What is not given comes from the preset for graphs.
  const Options options = load_model(path("a/model.safetensors")).options;
  EXPECT_EQ(options.model.readout, Readout::kMax);
  EXPECT_EQ(options.model.hidden, preset(Preset::kStandard, Task::kGraph).model.hidden);
}

TEST_F(TasksTest, ADeepModelIsSavedWithAllItsParts) {
  write_graphs();
  const std::string model =
      " --epochs 20 --hidden 4,4,3 --dense-first 1 --dense-last 2 --residual --normalization batch "
      "--activation elu";
  const Json json = run_json("gcn train --out a" + model + kGraphs);
  EXPECT_EQ(json["parameters"], (5 + 2) * 4 + (4 + 2) * 4 + (4 + 2) * 3 + (3 + 1) * 2);
  const ModelOptions saved = load_model(path("a/model.safetensors")).options.model;
  EXPECT_TRUE(saved.residual && saved.dense_first == 1 && saved.activation == Activation::kElu);
  expect_predict_to_repeat(kGraphs);
  EXPECT_EQ(read_table("e.csv").size(), 1 + kCount);
  run_json("gcn train --out b --init a/model.safetensors" + model + kGraphs);
}

TEST_F(TasksTest, SamplesAreShownBesideABaselineWithNoGraph) {
  write_samples();
  EXPECT_EQ(run_json("gcn inspect" + kSamples)["samples"], kCount);
  const std::string train = "gcn train --out a --overwrite --lr 0.05 --device cpu" + kSamples;
  EXPECT_THAT(run(train).out, AllOf(HasSubstr("Test, no graph"), HasSubstr("within the noise")));
  const Json json(read("a/metrics.json"));
  EXPECT_EQ(json["test_accuracy"], 1);
  EXPECT_EQ(json["no_graph_test_accuracy"], 1);
  EXPECT_EQ(json.text("graph_gain_is_within_noise"), "true");
  EXPECT_THAT(read("a/report.html"), HasSubstr("within the noise"));
  EXPECT_THAT(read("a/predictions.csv"), HasSubstr("\ns1,luminal,"));
  expect_predict_to_repeat(kSamples);
  EXPECT_EQ(read_table("e.csv").at(kCount).at(0), "s39");

  const std::string brief = "gcn_bench --epochs 3 --folds 3" + kSamples;
  EXPECT_EQ(run_json(brief)["no_graph_test_auc"], run_json(brief + "--hidden none")["test_auc"]);
}

TEST_F(TasksTest, TheMissingLinkComesFirstAndNoHeldOutOneIsListed) {
  write_cliques();
  const Json json = run_json("gcn train --out a --task link --top 7 --split 70/10/20" + kCliques);
  EXPECT_GT(json["test_auc"], 0.95);
  EXPECT_FALSE(json.has("test_accuracy"));
  EXPECT_LT(json["entries"], 0.71 * 2 * 179 + kCount);
  const Table links = read_table("a/predictions.csv");
  ASSERT_EQ(links.size(), 1 + 7);
  EXPECT_THAT(links[0], ElementsAre("source", "target", "probability"));
  EXPECT_EQ((std::set{links[1][0], links[1][1]}), (std::set<std::string>{"n0", "n1"}));
  for (std::size_t row = 2; row < links.size(); ++row) {
    EXPECT_NE(std::stoi(links[row][0].substr(1)) / 10, std::stoi(links[row][1].substr(1)) / 10);
  }
  EXPECT_EQ(read_table("a/history.csv").at(0).back(), "val_auc");
  expect_predict_to_repeat(kCliques + "--top 7");
  EXPECT_EQ(read_table("e.csv").at(kCount).size(), 1 + 16);
}

TEST_F(TasksTest, SupportsComeFromFilesOrFromAColumn) {
  write_each("near.csv", "source,target\n",
             [](int node) { return fmt::format("n{},n{}\n", node, (node + 1) % kCount); });
  write_each("far.csv", "source,target\n",
             [](int node) { return fmt::format("n{},n{}\n", node, (node + 2) % kCount); });
  write_each("both.csv", "source,target,kind\n", [](int node) {
    return fmt::format("n{0},n{1},near\nn{0},n{2},far\n", node, (node + 1) % kCount,
                       (node + 2) % kCount);
  });
  write_each("labels.csv", "id,parity\n",
             [](int node) { return fmt::format("n{},{}\n", node, node % 2); });
  const Json json = run_json(
      "gcn train --out a --hidden 4 --epochs 5 --supports far.csv,near.csv --labels labels.csv");
  EXPECT_EQ(json["supports"], 2);
  EXPECT_EQ(json["parameters"], (2 * kCount + 1) * 4 + (2 * 4 + 1) * 2);
  expect_predict_to_repeat(" --supports far.csv,near.csv");
  EXPECT_EQ(run_json("gcn inspect --edges both.csv --relation-column kind").text("support_names/1"),
            "near");
}

TEST_F(TasksTest, FoldsLeaveOutOfFoldPredictionsAndSayWhichModelWasSaved) {
  write_graphs();
  const std::string train =
      "gcn train --out a --overwrite --epochs 2 --hidden 2 --stop-rule no-improvement" + kGraphs;
  const Json json = run_json(train + "--folds 4");
  EXPECT_EQ(json["folds"], 4);
  EXPECT_EQ(json["runs"], 1);
  EXPECT_THAT(read("a/report.html"),
              HasSubstr("The model is that of fold " + json.text("model_fold")));
  expect_predict_to_repeat(kGraphs);
  // The folds are equally large, so the mean over them is the accuracy of these predictions.
  const Table table = read_table("a/out_of_fold_predictions.csv");
  int right = 0;
  for (int graph = 0; graph < kCount; ++graph)
    right += table.at(1 + graph).at(1) == std::to_string(graph % 2);
  EXPECT_NEAR(json["test_accuracy"], 1.0 * right / kCount, 1e-9);
  EXPECT_NE(read("a/out_of_fold_predictions.csv"), read("a/predictions.csv"));

  run_json(train);
  EXPECT_FALSE(exists(path("a/out_of_fold_predictions.csv")));
}

TEST_F(TasksTest, FoldsCombineWithRunsAndASweep) {
  write_graphs();
  const std::string bench = "gcn_bench --epochs 2 --hidden 2 --folds 3 --split-seed 0" + kGraphs;
  const Json all = run_json(bench + "--runs 2 --sweep lr=0.001,0.2");
  EXPECT_EQ(all["runs"], 2);
  for (const std::string row : {"sweep/0/", "sweep/1/"}) {
    const std::string alone = fmt::format("{}--lr {} --seed ", bench, all.text(row + "lr"));
    EXPECT_NEAR(all[row + "test_auc"],
                (run_json(alone + "0")["test_auc"] + run_json(alone + "1")["test_auc"]) / 2, 1e-9);
  }
}

TEST_F(TasksTest, EveryTaskIsTimed) {
  write_graphs();
  write_samples();
  write_cliques();
  for (const std::string& data : {kGraphs, kSamples, kCliques + "--task link"}) {
    const Json json = run_json("gcn_bench --epochs 1" + data);
    EXPECT_GT(json["step_ms"], 0) << data;
    EXPECT_GT(json["inference_ms"], 0) << data;
  }
}

TEST_F(TasksTest, WhatTheDataCannotGiveIsRefused) {
  write_graphs();
  write_samples();
  write_cliques();
  expect_failure("gcn_bench --task graph" + kCliques, 1, "needs many graphs");
  expect_failure("gcn_bench --task node" + kGraphs, 1, "this data is about 40 graphs");
  expect_failure("gcn_bench --task link" + kSamples, 1, "this data is about 40 samples");
  expect_failure("gcn_bench --readout sum", 1, "--readout is for graphs or samples");
  expect_failure("gcn_bench --readout flatten" + kGraphs, 1, "samples");
  expect_failure("gcn train --out a --top 5" + kGraphs, 1, "--top is for links");
  expect_failure("gcn_bench" + kCliques, 1, "--task link");
  expect_failure("gcn_bench --folds 41" + kGraphs, 1, "2 to 40 folds");
  run_json("gcn train --out a --epochs 1" + kGraphs);
  expect_failure("gcn predict a/model.safetensors --out p.csv" + kSamples, 1, "graphs");
}

}  // namespace
}  // namespace gcn::test
