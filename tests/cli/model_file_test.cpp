#include "gcn/io/model_file.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <random>

#include "gcn/error.hpp"
#include "tests/cli/samples.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch.hpp"

namespace gcn::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;

const std::filesystem::path kFixtures = GCN_CLI_FIXTURES;

std::string safetensors(const std::string& header, std::string_view data) {
  const std::uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), 8).append(header).append(data);
}

std::string tensor(std::string_view name, std::string_view shape, std::string_view range,
                   std::string_view type = "F32") {
  return fmt::format(R"("layers.{}":{{"dtype":"{}","shape":[{}],"data_offsets":[{}]}})", name, type,
                     shape, range);
}

std::size_t header_end(const std::string& file) {
  std::uint64_t length = 0;
  std::memcpy(&length, file.data(), 8);
  return 8 + length;
}

class ModelFileTest : public ScratchTest {
 protected:
  std::filesystem::path with_tensors(const std::string& tensors, std::size_t bytes) const {
    return write("file", safetensors(fmt::format("{{{}}}", tensors), std::string(bytes, '\0')));
  }
  std::filesystem::path checkpoint_with(std::string_view before, std::string_view after) const {
    std::string header = checkpoint_file.substr(8, header_end(checkpoint_file) - 8);
    header.replace(header.rfind(before), before.size(), after);
    return write("file", safetensors(header, checkpoint_file.substr(header_end(checkpoint_file))));
  }

  Dataset data = sample_data();
  Options options = sample_model().options;
  const Job job{data, options};
  const std::string checkpoint_file = read_file(kFixtures / "checkpoint-v1.safetensors");
};

TEST_F(ModelFileTest, AModelComesBackToTheBit) {
  Model model = sample_model();
  model.target = TargetKind::kValue;
  model.featureless = true;
  model.target_scaling = {{-0.0F, 0.1F}, {1e-30F, 16777215}};
  save_model(path("model"), model);
  const Model loaded = load_model(path("model"));
  EXPECT_TRUE(loaded == model);
  EXPECT_TRUE(std::signbit(loaded.target_scaling.center[0]));
  EXPECT_TRUE(load_layers(path("model")) == model.layers);
}

TEST_F(ModelFileTest, FilesOfVersion1StillOpenAndPredictTheSame) {
  const Model model = load_model(kFixtures / "model-v1.safetensors");
  EXPECT_TRUE(model == sample_model());
  EXPECT_TRUE(load_checkpoint(kFixtures / "checkpoint-v1.safetensors", job) == sample_checkpoint());

  // Both scaled columns are (1, 2, 4). Each layer averages a node with the one before it, which
  // gives m = (1, 1.25, 2.25), and the logits are (m + 0.5, 1 - 2m).
  const auto first_class = [](float m) {
    return FloatNear(1 / (1 + std::exp(0.5F - 3 * m)), 1e-6F);
  };
  const Matrix p = predict(model, data, Device({.kind = DeviceKind::kCpu}));
  EXPECT_THAT((std::vector{p.row(0)[0], p.row(1)[0], p.row(2)[0]}),
              ElementsAre(first_class(1), first_class(1.25F), first_class(2.25F)));
}

TEST_F(ModelFileTest, FilesOfVersion2StillOpenAndPredictTheSame) {
  data = sample_data_v2();
  options = sample_model_v2().options;
  const Model model = load_model(kFixtures / "model-v2.safetensors");
  EXPECT_TRUE(model == sample_model_v2());
  EXPECT_TRUE(load_layers(kFixtures / "model-v2.safetensors") == model.layers);
  EXPECT_TRUE(load_checkpoint(kFixtures / "checkpoint-v2.safetensors", job) ==
              sample_checkpoint(model));
  // Worked out in float64 with NumPy.
  const Matrix p = predict(model, data, Device({.kind = DeviceKind::kCpu}));
  EXPECT_THAT((std::vector{p.row(0)[0], p.row(1)[0]}),
              ElementsAre(FloatNear(0.1834324F, 1e-5F), FloatNear(0.6497741F, 1e-5F)));
}

TEST_F(ModelFileTest, Version2IsWrittenOnlyWhereVersion1WouldMislead) {
  const auto is_version_1 = [&](const Model& model) {
    save_model(path("model"), model, Overwrite::kYes);
    EXPECT_TRUE(load_model(path("model")) == model);
    return read("model").find(R"("format_version":"1")") != std::string::npos;
  };
  EXPECT_TRUE(is_version_1(sample_model()));
  EXPECT_FALSE(is_version_1(sample_model_v2()));
  for (const auto change : std::vector<void (*)(Model&)>{
           [](Model& m) { m.task = Task::kGraph; }, [](Model& m) { m.options.model.supports = 1; },
           [](Model& m) { m.options.model.dense_first = 1; },
           [](Model& m) { m.options.model.dense_last = 1; },
           [](Model& m) { m.options.model.residual = true; },
           [](Model& m) { m.options.model.activation = Activation::kElu; },
           [](Model& m) {
             m.options.model.normalization = Normalization::kLayer;
             m.layers[0].gain = {1, 2};
           }}) {
    Model model = sample_model();
    change(model);
    EXPECT_FALSE(is_version_1(model));
  }
}

TEST_F(ModelFileTest, AModelThatCouldNotBeLoadedIsNotSaved) {
  Model model = sample_model();
  model.layers[1].bias[0] = NAN;
  GCN_EXPECT_ERROR(save_model(path("model"), model), InputError, "not finite");
  model = sample_model();
  model.input_names[0] = "\xE9";
  GCN_EXPECT_ERROR(save_model(path("model"), model), InputError, "UTF-8");
  EXPECT_THAT(files_in(), ElementsAre());
}

TEST_F(ModelFileTest, ACheckpointRefusesAnotherJob) {
  save_checkpoint(path("c"), sample_checkpoint(), job);
  data.name = "moved";
  EXPECT_TRUE(load_checkpoint(path("c"), job) == sample_checkpoint());

  const std::vector<void (*)(Dataset&)> changes = {
      [](Dataset& d) { d.graph.targets[0] = 2; },
      [](Dataset& d) { d.graph.weights = {1, 2}; },
      [](Dataset& d) { std::get<Matrix>(d.features).values.back() = 8; },
      [](Dataset& d) { d.features = NoFeatures(); },
      [](Dataset& d) { d.targets.classes[2] = 0; },
      [](Dataset& d) { std::swap(d.split.validation, d.split.test); },
      [](Dataset& d) { d.examples = Graphs{{0, 3}}; },
      [](Dataset& d) { d.examples = Samples{{1, 3, {1, 2, 3}}}; },
      [](Dataset& d) { d.examples = Pairs{{0}, {2}}; },
      [](Dataset& d) { d.supports = {{"cites", d.graph}}; },
      [](Dataset& d) { d.node_ids[0] = "A"; }};
  for (const auto change : changes) {
    Dataset other = data;
    change(other);
    GCN_EXPECT_ERROR(load_checkpoint(path("c"), {other, options}), InputError, "other data");
  }
  GCN_EXPECT_ERROR(load_checkpoint(path("c"), {data, options, Precision::kBf16}), InputError,
                   "precision was fp32 and is now bf16");
  GCN_EXPECT_ERROR(load_checkpoint(kFixtures / "model-v1.safetensors", job), InputError,
                   "not a checkpoint");
  options.run.dropout = 0.2F;
  GCN_EXPECT_ERROR(load_checkpoint(path("c"), job), InputError, "dropout was 0.1 and is now 0.2");
}

TEST_F(ModelFileTest, InitialWeightsNeedNoMetadata) {
  const auto file = with_tensors(tensor("0.weight", "1,2", "0,8"), 8);
  EXPECT_TRUE(load_layers(file) == (std::vector<Layer>{{{1, 2, {0, 0}}}}));
  GCN_EXPECT_ERROR(load_model(file), InputError, "can be given to --init");
}

TEST_F(ModelFileTest, WrongTensorsAreRefusedByName) {
  const std::string first = tensor("0.weight", "1,2", "0,8") + ",";
  struct Case {
    std::string tensors;
    std::size_t bytes;
    const char* message;
  };
  for (const Case& bad : std::vector<Case>{
           {"", 0, "no tensor layers.0.weight"},
           {tensor("0.weight", "1,1", "0,8", "F64"), 8, "save it as float32"},
           {tensor("0.weight", "2", "0,8"), 8, "1 dimensions"},
           {tensor("0.weight", "-1,-2", "0,8"), 8, "not a whole number"},
           {tensor("0.weight", "4611686018427387905,2", "0,8"), 8, "does not fit its 8 bytes"},
           {tensor("0.weight", "0,9000000000000", "0,0"), 0, "does not fit"},
           {tensor("0.weight", "1000000,1000000", "0,4000000000000"), 8, "cut short"},
           {first + tensor("1.weight", "2,1", "0,8"), 8, "overlap"},
           {first + tensor("2.weight", "2,1", "8,16"), 16, "no tensor layers.1.weight"},
           {first + tensor("1.weight", "1,2", "8,16"), 16, "weights are [in, out]"},
           {tensor("0.weight", std::string(100'000, '[') + std::string(100'000, ']'), "0,8"), 8,
            "not a whole number"}}) {
    GCN_EXPECT_ERROR(load_layers(with_tensors(bad.tensors, bad.bytes)), InputError, bad.message);
  }
  GCN_EXPECT_ERROR(load_layers(write("file", "id,prediction\n")), InputError, "not a safetensors");
  GCN_EXPECT_ERROR(load_layers(path("missing")), IoError, "missing");
}

TEST_F(ModelFileTest, MetadataThatWouldBeMisreadIsRefused) {
  for (const auto& [before, after, message] : std::vector<std::array<const char*, 3>>{
           {R"("format_version":"1")", R"("format_version":"3")", "format version 3"},
           {R"("format_version":"1")", R"("format_version":"2")", "is not valid"},
           {"identity", "gelu", "\"activation\" is not valid"},
           {R"(epochs\":7)", R"(epochs\":4294967303)", "\"epochs\" is not valid"},
           {R"(hidden\":[2])", R"(hidden\":[3])", "not as wide"},
           {"[1.0,2.0]", "[1.0]", "scales 1 features, but has 2"},
           {"[1.0,2.0]", "[1.0,1e300]", "\"feature_spread\" is not valid"},
           {R"("best_epoch":"1")", R"("best_epoch":"3")", "best epoch"}}) {
    const auto file = checkpoint_with(before, after);
    EXPECT_THAT([&] { load_checkpoint(file, job); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(message)));
  }
}

TEST_F(ModelFileTest, EveryTruncationIsRefused) {
  for (std::size_t size = 0; size < checkpoint_file.size(); size += size < 16 ? 1 : 7) {
    EXPECT_THROW(load_model(write("file", checkpoint_file.substr(0, size))), InputError) << size;
  }
}

TEST_F(ModelFileTest, DamagedHeadersAreRefusedOrGiveAWholeCheckpoint) {
  constexpr std::string_view kLetters = "0123456789-e.,:\"\\[]{}x";
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string file = checkpoint_file;
    file[random() % header_end(checkpoint_file)] = kLetters[random() % kLetters.size()];
    try {
      EXPECT_EQ(load_checkpoint(write("file", file), job).model.parameters(), 12);
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 500);
}

}  // namespace
}  // namespace gcn::test
