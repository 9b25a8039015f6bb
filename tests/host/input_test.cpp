// What the trainer and `predict` accept, how they scale it, and what they refuse.
#include <gtest/gtest.h>

#include <cmath>

#include "gcn/error.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/problems.hpp"

namespace gcn::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::Pointwise;

Matrix dense_form(const SparseMatrix& sparse) {
  Matrix dense = Matrix::zeros(sparse.rows, sparse.columns);
  for (int row = 0; row < sparse.rows; ++row) {
    for (auto i = sparse.offsets[row]; i < sparse.offsets[row + 1]; ++i) {
      dense.row(row)[sparse.indices[i]] += sparse.values[i];
    }
  }
  return dense;
}

class Input : public ::testing::Test {
 protected:
  Result fit(const FitOptions& how = {}) const { return Trainer(data_, options_, cpu_).fit(how); }
  Matrix& features() { return std::get<Matrix>(data_.features); }

  Device cpu_{{.kind = DeviceKind::kCpu}};
  Dataset data_ = random_problem({.form = FeatureForm::kDense, .features = 3});
  Options options_ = quick_options(3);
};

/// Makes one change to a fresh copy of the fixture's input.
#define GCN_EXPECT_REFUSED(change, text)            \
  {                                                 \
    const auto before = std::pair(data_, options_); \
    change;                                         \
    GCN_EXPECT_ERROR(fit(), InputError, text);      \
    std::tie(data_, options_) = before;             \
  }

TEST_F(Input, BadDataIsRefusedWithItsCause) {
  for (int node = 0; node < 100; ++node) data_.node_ids.push_back("n" + std::to_string(node));
  GCN_EXPECT_REFUSED(features().row(7)[2] = NAN, "feature 2 of node n7 is nan");
  GCN_EXPECT_REFUSED(features().values.pop_back(), "100 x 3, but has 299");
  GCN_EXPECT_REFUSED(features() = Matrix::zeros(99, 3), "99 rows of features for 100 nodes");
  GCN_EXPECT_REFUSED(features() = Matrix::zeros(100, 0), "0 features");
  GCN_EXPECT_REFUSED(data_.features = (SparseMatrix{100, 3}), "101 offsets");
  GCN_EXPECT_REFUSED(data_.graph.targets[3] = 100, "edge 3 names node 100");
  GCN_EXPECT_REFUSED(data_.targets.classes[5] = 3, "node n5 has class 3");
  GCN_EXPECT_REFUSED(data_.targets.classes[5] = kUnlabelled,
                     "n5 is in the training set but has no label");
  GCN_EXPECT_REFUSED(data_.targets = {}, "no labels");
  GCN_EXPECT_REFUSED(data_.split.test.push_back(0), "training set and again in the test set");
  GCN_EXPECT_REFUSED(data_.split.test.push_back(-4), "names node -4");
  GCN_EXPECT_REFUSED(data_.split.train.clear(), "no labelled nodes to train on");
  GCN_EXPECT_REFUSED(data_ = {}, "no nodes");

  data_ = random_problem({.target = TargetKind::kMultilabel});
  GCN_EXPECT_REFUSED(data_.targets.values.values[0] = 2, "0 or 1");
  GCN_EXPECT_REFUSED(std::get<SparseMatrix>(data_.features).indices[0] = 40, "has feature 40");
  GCN_EXPECT_REFUSED(std::get<SparseMatrix>(data_.features).values[0] = INFINITY, "is inf");
}

TEST_F(Input, BadOptionsAreRefusedWithTheirCause) {
  GCN_EXPECT_REFUSED(options_.model.hidden = {0}, "hidden width is 0");
  GCN_EXPECT_REFUSED(options_.model.hidden.resize(kMaxLayers, 1), "the limit is 256");
  GCN_EXPECT_REFUSED(options_.run.dropout = 1, "dropout is 1");
  GCN_EXPECT_REFUSED(options_.run.input_dropout = NAN, "input dropout is nan");
  GCN_EXPECT_REFUSED(options_.run.learning_rate = 0, "learning rate is 0");
  GCN_EXPECT_REFUSED(options_.run.weight_decay = -1, "weight decay is -1");
  GCN_EXPECT_REFUSED(options_.run.epochs = -1, "epochs is -1");
  GCN_EXPECT_REFUSED(options_.class_weights = {1}, "1 class weights for 3 classes");
  GCN_EXPECT_REFUSED(options_.class_weights.assign(3, 0), "class weights are 0");
  GCN_EXPECT_ERROR(fit({.initial_layers = random_layers({3, 9, 3}, true)}), InputError,
                   "3 x 9 in layer 0, which needs 3 x 8");
  options_.model.filter = Filter::kChebyshev;
  GCN_EXPECT_REFUSED(options_.model.degree = 0, "degree is 0");
  GCN_EXPECT_REFUSED(options_.model.largest_eigenvalue = NAN, "eigenvalue is nan");
  GCN_EXPECT_REFUSED(options_.graph.norm = Norm::kNone, "sym or row");
  GCN_EXPECT_ERROR(fit({.resume = Checkpoint{}}), InputError, "checkpoint's weights have 0 layers");
  GCN_EXPECT_ERROR(Device({.kind = DeviceKind::kCuda, .index = 99}), DeviceError,
                   "cannot use cuda:99");
  GCN_EXPECT_ERROR(Device({.kind = DeviceKind::kCpu, .schedule = Schedule::kBaseline}), DeviceError,
                   "need a GPU");
}

TEST_F(Input, SparseAndDenseFormsGiveTheSameModel) {
  for (const int width : {3, 40}) {
    for (const Scale scale : {Scale::kAuto, Scale::kNone, Scale::kRow, Scale::kStandard}) {
      options_.model.scale = scale;
      data_ = random_problem({.features = width});
      const Model from_sparse = fit().model;
      data_.features = dense_form(std::get<SparseMatrix>(data_.features));
      const Model from_dense = fit().model;
      EXPECT_EQ(from_dense.options.model.scale, from_sparse.options.model.scale);
      EXPECT_THAT(from_dense.layers[0].weight.values,
                  Pointwise(FloatNear(1e-5F), from_sparse.layers[0].weight.values));
    }
  }
}

TEST_F(Input, StandardScalingSurvivesLargeMeansAndConstantColumns) {
  for (int node = 0; node < 100; ++node) {
    features().row(node)[0] = node % 2 == 0 ? 1e7F - 2 : 1e7F + 2;
    features().row(node)[1] = 0.1F;
    features().row(node)[2] = node % 2 == 0 ? 1 : 7;
  }
  options_.model.scale = Scale::kAuto;
  const Model model = fit().model;
  EXPECT_EQ(model.options.model.scale, Scale::kStandard);
  EXPECT_THAT(model.feature_scaling.center, ElementsAre(1e7F, 0.1F, 4));
  EXPECT_THAT(model.feature_scaling.spread, ElementsAre(2, 1, 3));
}

TEST_F(Input, PredictMatchesFeaturesByName) {
  options_.model.scale = Scale::kStandard;
  options_.model.filter = Filter::kChebyshev;  // Its weights repeat the features per term.
  data_.feature_names = {"a", "b", "c"};
  const Model model = fit().model;
  const Matrix expected = predict(model, data_, cpu_);
  for (int node = 0; node < 100; ++node)
    std::swap(features().row(node)[0], features().row(node)[2]);
  data_.feature_names = {"c", "b", "a"};
  EXPECT_THAT(predict(model, data_, cpu_).values, Pointwise(FloatNear(1e-6F), expected.values));

  data_.feature_names[0] = "z";
  GCN_EXPECT_ERROR(predict(model, data_, cpu_), InputError, "'z' is repeated or unknown");
  data_.features = Matrix::zeros(100, 2);
  data_.feature_names = {"a", "c"};
  GCN_EXPECT_ERROR(predict(model, data_, cpu_), InputError, "needs feature 'b'");
  data_.feature_names.clear();
  GCN_EXPECT_ERROR(predict(model, data_, cpu_), InputError, "needs 3 features");
  GCN_EXPECT_ERROR(embed(model, data_, 2, cpu_), InputError, "no layer 2");
}

TEST_F(Input, AFeaturelessModelKnowsOnlyItsOwnNodes) {
  const Model model{
      .layers = {{{3, 1, {10, 20, 30}}}}, .input_names = {"x", "y", "z"}, .featureless = true};
  Dataset other{.graph = {2}, .node_ids = {"z", "x"}};
  EXPECT_THAT(embed(model, other, 0, cpu_).values, ElementsAre(30, 10));
  other.node_ids[1] = "w";
  GCN_EXPECT_ERROR(predict(model, other, cpu_), InputError, "node 'w' is new");
  GCN_EXPECT_ERROR(predict(model, data_, cpu_), InputError, "trained without features");
}

TEST_F(Input, TheDefaultSplitIsStratified) {
  data_.split = {};
  for (int node = 0; node < 100; ++node) data_.targets.classes[node] = node < 80 ? 0 : kUnlabelled;
  std::fill_n(data_.targets.classes.begin() + 80, 10, 1);
  data_.targets.classes[99] = 2;
  const Split split = Trainer(data_, options_, cpu_).split();
  EXPECT_EQ(split.train.size(), 48 + 6 + 1);
  EXPECT_EQ(split.validation.size(), 16 + 2);
  EXPECT_EQ(split.test.size(), 16 + 2);
  EXPECT_FALSE(split == stratified_split(data_.targets, {}, 1));
}

TEST(Metrics, ScoreClasses) {
  const Matrix predictions{4, 2, {0.9F, 0.1F, 0.4F, 0.6F, 0.4F, 0.6F, 0.2F, 0.8F}};
  const Scores scores = score(predictions, {.classes = {0, 0, 1, 1}}, std::vector{0, 1, 2, 3});
  EXPECT_EQ(scores.accuracy, 0.75);
  EXPECT_DOUBLE_EQ(*scores.macro_f1, (2.0 / 3 + 0.8) / 2);
  EXPECT_EQ(scores.auc, 0.875);
  EXPECT_FALSE(scores.rmse);
  GCN_EXPECT_ERROR(score({1, 2, {NAN, NAN}}, {.classes = {0}}, std::vector{0}), InputError,
                   "example 0");
}

TEST(Metrics, ScoreLabelsAndValuesLeavingOutWhatIsMissing) {
  const Matrix predictions{2, 2, {0.9F, 0.75F, 0.25F, 0.5F}};
  Targets targets{TargetKind::kMultilabel, {}, {2, 2, {1, 0, 0, NAN}}};
  const Scores labels = score(predictions, targets, std::vector{0, 1});
  EXPECT_DOUBLE_EQ(*labels.accuracy, 2.0 / 3);
  EXPECT_EQ(labels.macro_f1, 0.5);
  EXPECT_EQ(labels.auc, 1);
  targets.kind = TargetKind::kValue;
  EXPECT_EQ(score(predictions, targets, std::vector{1}).rmse, 0.25);
}

}  // namespace
}  // namespace gcn::test
