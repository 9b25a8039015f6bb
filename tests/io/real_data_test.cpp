#include <set>

#include "tests/io/reader_test.hpp"
#include "tests/support/real_data.hpp"

namespace gcn::test {
namespace {

struct Counts {
  const char* path;
  std::int64_t nodes;
  std::int64_t edges;
  std::int64_t features;
  std::int64_t classes;
  std::int64_t graphs = 1;
};

void PrintTo(const Counts& counts, std::ostream* out) { *out << counts.path; }

void expect_counts(const Dataset& data, const Counts& counts) {
  const DataFacts facts = inspect(data);
  EXPECT_EQ(std::tuple(facts.nodes, facts.edges, facts.features, facts.classes, facts.graphs),
            std::tuple(counts.nodes, counts.edges, counts.features, counts.classes, counts.graphs));
}

std::set<std::pair<std::int32_t, std::int32_t>> joined_pairs(const Graph& graph) {
  std::set<std::pair<std::int32_t, std::int32_t>> pairs;
  for (std::size_t edge = 0; edge < graph.sources.size(); ++edge) {
    pairs.insert(std::minmax(graph.sources[edge], graph.targets[edge]));
  }
  return pairs;
}

using PublicData = ReaderTest;
class PublicCounts : public ReaderTest, public ::testing::WithParamInterface<Counts> {};

TEST_P(PublicCounts, AreThePublishedOnes) {
  GCN_NEEDS_DATA(GetParam().path);
  expect_counts(load_dataset(data_path(GetParam().path), options), GetParam());
}

constexpr Counts kPublicCounts[] = {
    {"cora", 2708, 5278, 1433, 7},
    {"citeseer.tgz", 3312, 4536, 3703, 6},
    {"planetoid/ind.citeseer.graph", 3327, 4552, 3703, 6},
    {"npz/planetoid_citeseer.npz", 3327, 4552, 3703, 6},
    {"npz/planetoid_pubmed.npz", 19717, 44324, 500, 3},
    {"npz/amazon_photo.npz", 7650, 119081, 745, 8},
    {"npz/cora_ml.npz", 2995, 8158, 2879, 7},
    {"npz/polblogs.npz", 1490, 16715, 0, 2},
    {"npz/tolokers.npz", 11758, 519000, 10, 2},
    {"npz/squirrel_filtered.npz", 2223, 46998, 2089, 5},
    {"karate", 34, 78, 0, 2},
    {"karate/karate.gml", 34, 78, 0, 0},
    {"karate/karate.mtx", 34, 78, 0, 0},
    {"mtx/netscience.mtx", 1589, 2742, 0, 0},
    {"snap/email-Enron.txt.gz", 36692, 183831, 0, 0},
    {"facebook", 22470, 170823, 4714, 4},
    {"ogb/ogbl_ddi", 4267, 1067911, 0, 0},
    {"ogb/ogbg_molbace", 51577, 55768, 30, 2, 1513},
    {"ogb/ogbg_molesol", 14991, 15428, 30, 1, 1128},
    {"tu/MUTAG", 3371, 3721, 7, 2, 188},
    {"tu/NCI1.zip", 122747, 132753, 37, 2, 4110},
    {"tu/PROTEINS.zip", 43471, 81044, 4, 2, 1113},
    {"tcga_brca", 2598, 23332, 1, 5},
};

INSTANTIATE_TEST_SUITE_P(Sets, PublicCounts, ::testing::ValuesIn(kPublicCounts),
                         [](const auto& test) {
                           std::string name = test.param.path;
                           std::ranges::replace_if(
                               name, [](char c) { return std::isalnum(c) == 0; }, '_');
                           return name;
                         });

TEST_F(PublicData, CoraHasKerasGcnsRowsAndSplit) {
  GCN_NEEDS_DATA("cora/cora.content");
  const Dataset data = load_dataset("cora", options);
  EXPECT_EQ(data.node_ids.at(0), "31336");
  EXPECT_EQ(data.targets.names.at(data.targets.classes.at(0)), "Neural_Networks");
  EXPECT_THAT(edges_of(data), ::testing::StartsWith("35>1033 "));
  EXPECT_EQ(inspect(data).reciprocal, 151);
  const auto span_of = [](const Nodes& part) {
    return Nodes{part.at(0), part.back(), int(part.size())};
  };
  EXPECT_EQ(span_of(data.split.train), (Nodes{0, 139, 140}));
  EXPECT_EQ(span_of(data.split.validation), (Nodes{200, 499, 300}));
  EXPECT_EQ(span_of(data.split.test), (Nodes{500, 1499, 1000}));
  EXPECT_EQ(notes_of(data), "");
}

TEST_F(PublicData, CiteseerSaysWhatItDropped) {
  GCN_NEEDS_DATA("citeseer.tgz");
  const Dataset data = load_dataset(data_path("citeseer.tgz"), options);
  GCN_EXPECT_NOTE(data, "dropped 17 edges to 15 ids");
  EXPECT_EQ(inspect(data).loops, 124);
}

TEST_F(PublicData, PlanetoidCoraAgreesWithItsNpz) {
  GCN_NEEDS_DATA("planetoid/ind.cora.graph");
  GCN_NEEDS_DATA("npz/planetoid_cora.npz");
  const Dataset pickled = load_dataset("planetoid/cora", options);
  const Dataset arrays = load_dataset(data_path("npz/planetoid_cora.npz"), options);
  EXPECT_TRUE(joined_pairs(pickled.graph) == joined_pairs(arrays.graph));
  const auto entries = [](const Dataset& data) {
    const auto& matrix = std::get<SparseMatrix>(data.features);
    std::set<std::tuple<std::int64_t, std::int32_t, float>> all;
    for (std::int64_t row = 0; row < matrix.rows; ++row) {
      for (auto at = matrix.offsets[row]; at < matrix.offsets[row + 1]; ++at) {
        all.emplace(row, matrix.indices[at], matrix.values[at]);
      }
    }
    return all;
  };
  EXPECT_TRUE(entries(pickled) == entries(arrays));
  EXPECT_EQ(pickled.targets.classes, arrays.targets.classes);
  EXPECT_EQ(pickled.split, arrays.split);
}

TEST_F(PublicData, MolesolHasItsValuesAndScaffoldSplit) {
  GCN_NEEDS_DATA("ogb/ogbg_molesol");
  const Dataset data = load_dataset(data_path("ogb/ogbg_molesol"), options);
  EXPECT_THAT(labels_of(data), ::testing::StartsWith("0:-0.77 1:-3.3 "));
  EXPECT_EQ(std::get<Graphs>(data.examples).offsets.at(2), 32 + 15);
  const DataFacts facts = inspect(data);
  EXPECT_EQ(std::tuple(facts.train, facts.validation, facts.test), std::tuple(902, 113, 113));
}

TEST_F(PublicData, TumoursAreLabelledBySubtype) {
  GCN_NEEDS_DATA("tcga_brca");
  const Dataset data = load_dataset(data_path("tcga_brca"), options);
  EXPECT_THAT(labels_of(data), ::testing::StartsWith("TCGA-AO-A03P-01A-11R-A00Z-07:LumB "));
  EXPECT_EQ(data.node_ids.at(1), "53947");
  EXPECT_EQ(std::get<Samples>(data.examples).values.row(1)[1], 1.394F);
  EXPECT_EQ(std::tuple(inspect(data).samples, inspect(data).labelled), std::tuple(520, 514));
}

TEST_F(PublicData, SnapLabelsJoinTheirEdges) {
  GCN_NEEDS_DATA("snap/email-Eu-core.txt");
  expect_counts(load_files({data_path("snap/email-Eu-core.txt"),
                            {},
                            data_path("snap/email-Eu-core-department-labels.txt")}),
                {"", 1005, 16064, 0, 42});
}

TEST_F(PublicData, KaratesTwoNumberingsAreNotMixedUp) {
  GCN_NEEDS_DATA("karate/karate.labels");
  const auto with_labels = [&](const char* graph) {
    return load_files({data_path(graph), {}, data_path("karate/karate.labels")}, options);
  };
  const Dataset from_zero = with_labels("karate/karate.edgelist");
  for (const char* graph : {"karate/karate.mtx", "karate/karate.gml"}) {
    options.edge_id_shift.reset();
    GCN_EXPECT_REFUSAL(with_labels(graph), "off by one");
    options.edge_id_shift = -1;
    const Dataset shifted = with_labels(graph);
    EXPECT_EQ(labels_of(shifted), labels_of(from_zero));
    EXPECT_TRUE(joined_pairs(shifted.graph) == joined_pairs(from_zero.graph));
  }
}

}  // namespace
}  // namespace gcn::test
