#include "host/cli/option_table.hpp"
#include "gcn/links.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/cli/tuning_file.hpp"
#include "host/cli/values.hpp"

namespace gcn::cli {
namespace {

using Text = std::string_view;
using Rows = std::vector<Option>;

constexpr Commands kTrainers = kBench | kTrain;
constexpr Commands kPlanners = kTrainers | kInspect;
constexpr Commands kAll = kPlanners | kPredict;

constexpr auto kDevices = std::to_array<Named<DeviceKind>>(
    {{"auto", DeviceKind::kAuto}, {"cpu", DeviceKind::kCpu}, {"cuda", DeviceKind::kCuda}});
constexpr auto kSchedules = std::to_array<Named<Schedule>>(
    {{"auto", Schedule::kAuto}, {"graph", Schedule::kGraph}, {"resident", Schedule::kResident}});
constexpr auto kYesNo = std::to_array<Named<bool>>({{"yes", true}, {"no", false}});

// An option whose value is one of `choices`, and goes to `place(settings)`.
template <class Choices, class Place>
Option pick(std::string name, const Choices& choices, std::string help, Place place) {
  return {std::move(name), alternatives(choices), std::move(help),
          [&choices, place](Settings& s, Text value) { *place(s) = choice(value, choices); }};
}

Option only(Commands commands, Option option) {
  option.commands = commands;
  return option;
}

// An empty value usually comes from an unset shell variable, and must not pass for "not given".
Text nonempty(Text value) {
  if (value.empty()) throw UsageError("the value is empty");
  return value;
}

float dropout_rate(Text value) {
  const float rate = number(value, 0.0F, 1.0F);
  if (rate == 1) throw UsageError("1 would drop everything");
  return rate;
}

std::int64_t byte_count(Text value) {
  constexpr auto kUnits = std::to_array<Named<int>>(
      {{"K", 10}, {"M", 20}, {"G", 30}, {"KiB", 10}, {"MiB", 20}, {"GiB", 30}});
  const std::size_t unit_start = std::min(value.find_first_not_of("0123456789."), value.size());
  const int shift = choice(value.substr(unit_start), kUnits);
  const double amount = number(value.substr(0, unit_start), 0.001, 1e9);
  return static_cast<std::int64_t>(amount * (1 << shift));
}

void set_data(Settings& s, Text value) {
  if (!s.data.empty()) throw UsageError("the data is named twice");
  s.data = nonempty(value);
}

void set_supports(Settings& s, Text value) {
  for (const Text file : split(value, ",")) s.files.supports.emplace_back(nonempty(file));
}

void set_split(Settings& s, Text value) {
  if (value.find_first_not_of("0123456789./") != Text::npos) {
    s.split_file = value;
    return;
  }
  const std::vector<double> shares = numbers(value, "/", 0.0);
  if (shares.size() != 3 || shares[0] == 0) {
    throw UsageError("give three shares, such as 60/20/20, or a file");
  }
  s.split_shares = {shares[0], shares[1], shares[2]};
}

void set_device(Settings& s, Text value) {
  constexpr Text kNumberedGpu = "cuda:";
  if (value.starts_with(kNumberedGpu)) {
    s.device.index = number(value.substr(kNumberedGpu.size()), 0);
    value = "cuda";
  }
  s.device.kind = choice(value, kDevices);
}

void set_hidden(Settings& s, Text value) {
  s.options.model.hidden.clear();
  if (value != "none") s.options.model.hidden = numbers<std::int64_t>(value, ",x", 1, kMaxWidth);
}

void set_class_weights(Settings& s, Text value) {
  s.balance_classes = value == "balanced";
  if (!s.balance_classes) s.options.class_weights = numbers(value, ",", 0.0F);
}

Rows data_options() {
  return {
      only(kPredict, {"MODEL", "FILE", "A model that gcn train saved, or GCNConv weights from PyG",
                      [](Settings& s, Text v) { s.model = nonempty(v); }}),
      {"DATA", "TEXT", "A name (demo, cora, planetoid/cora, ...), a folder, an archive or a file",
       set_data},
      {"--dataset", "DATA", "The same as DATA", set_data},
      {"--edges", "FILE", "Instead of DATA: an edge list, Matrix Market or GML file",
       [](Settings& s, Text v) { s.files.edges = nonempty(v); }},
      {"--supports", "FILE,FILE,...",
       "Instead of --edges: several edge files, each with weights of its own", set_supports},
      {"--relation-column", "COLUMN",
       "A column of the edge file; each of its values gives a support",
       [](Settings& s, Text v) { s.load.relation_column = nonempty(v); }},
      {"--features", "FILE", "With --edges: a row of features per node",
       [](Settings& s, Text v) { s.files.features = nonempty(v); }},
      {"--samples", "FILE", "With --edges: a row per sample and a column per node",
       [](Settings& s, Text v) { s.files.samples = nonempty(v); }},
      {"--labels", "FILE", "With --edges: the labels of some or all nodes or samples",
       [](Settings& s, Text v) { s.files.labels = nonempty(v); }},
      {"--id-column", "COLUMN", "The tables' column of ids: a name, or a position from 1",
       [](Settings& s, Text v) { s.load.id_column = nonempty(v); }},
      {"--label-column", "COLUMN,...", "The column or columns to predict",
       [](Settings& s, Text v) { s.load.label_column = nonempty(v); }},
      pick("--target", kNames<TargetKind>, "What is predicted; by default the labels decide",
           [](Settings& s) { return &s.load.target; }),
      {"--drop-unknown-edges", "", "Drop edges to nodes that have no row, instead of stopping",
       [](Settings& s, Text) { s.load.drop_unknown_edges = true; }},
      {"--no-node-attributes", "", "Of a TU set's node features, use only the labels",
       [](Settings& s, Text) { s.load.node_attributes = false; }},
      {"--edge-columns", "A,B[,W]", "The edge list's source, target and weight columns",
       [](Settings& s, Text v) { s.load.edge_columns = nonempty(v); }},
      {"--edge-id-shift", "N",
       "Add N to the edge file's ids; 0 says that they are right as they are",
       [](Settings& s, Text v) {
         s.load.edge_id_shift = number(v, -1'000'000'000, 1'000'000'000);
       }},
      {"--max-expansion", "TIMES", "How much large compressed data may grow; 400 by default",
       [](Settings& s, Text v) { s.load.max_expansion = number(v, 1.0); }},
      {"--mirror", "URL", "Download named data from here instead of from its publisher",
       [](Settings& s, Text v) { s.load.mirror = nonempty(v); }},
      {"--data-dir", "DIR", "Where to look for named data, before $GCN_DATA_DIR and the cache",
       [](Settings& s, Text v) { s.load.data_dir = nonempty(v); }},
  };
}

Rows task_options() {
  return {
      pick("--task", kNames<Task>, "What gets a prediction; the data decides, apart from link",
           [](Settings& s) { return &s.task; }),
      {"--split", "60/20/20|FILE",
       "Training, validation and test; by default the data's own, else 60/20/20, and 85/5/10 for "
       "links",
       set_split},
      {"--folds", "K", "Instead of one split: cross-validate on K stratified folds",
       [](Settings& s, Text v) { s.folds = number(v, 2, kMaxFolds); }},
      {"--split-seed", "N", "Seeds a random split or the folds; by default --seed",
       [](Settings& s, Text v) { s.split_seed = number<std::uint64_t>(v, 0); }},
      {"--split-index", "I", "Which of the data's own splits to use, from 0",
       [](Settings& s, Text v) { s.load.split_index = number(v, 0); }},
  };
}

Rows generator_options() {
  return {{"--graph-scale", "FACTOR", "Multiplies the nodes and edges",
           [](Settings& s, Text v) { s.load.generated_scale = number(v, 0.0); }},
          {"--graph-seed", "N", "Seeds the graph, its features and its labels",
           [](Settings& s, Text v) { s.load.generated_seed = number<std::uint64_t>(v, 0); }},
          {"--homophily", "SHARE", "The share of edges inside communities",
           [](Settings& s, Text v) { s.load.generated_homophily = number(v, 0.0, 1.0); }}};
}

Rows preset_options() {
  return {
      {"--preset", alternatives(kNames<Preset>),
       "Defaults for the options below: keras for cora, paper for demo and planetoid/*, else "
       "standard",
       [](Settings& s, Text v) { s.preset = choice(v, kNames<Preset>); }},
      {"--directed", "", "Edge 'a b' sends a message from a to b only",
       [](Settings& s, Text) { s.options.graph.directed = true; }},
      {"--class-weights", "balanced|W,W,...",
       "A weight in the loss per class, in the order that gcn inspect lists", set_class_weights},
      {"--seed", "N", "Seeds weights and dropout",
       [](Settings& s, Text v) { s.options.run.seed = number<std::uint64_t>(v, 0); }}};
}

Rows sweepable_options() {
  return {
      {"--hidden", "N,N,...|none", "The hidden layers' widths", set_hidden},
      pick("--activation", kNames<Activation>, "After each hidden layer",
           [](Settings& s) { return &s.options.model.activation; }),
      pick("--normalization", kNames<Normalization>, "Of each hidden layer's sums",
           [](Settings& s) { return &s.options.model.normalization; }),
      {"--residual", "", "Hidden layers add their input, where the widths agree",
       [](Settings& s, Text v) { s.options.model.residual = choice(v, kYesNo); }},
      {"--dense-first", "N", "The first N layers ignore the graph",
       [](Settings& s, Text v) { s.options.model.dense_first = number(v, 0, kMaxLayers); }},
      {"--dense-last", "N", "Likewise the last N, with the output layer; they follow the readout",
       [](Settings& s, Text v) { s.options.model.dense_last = number(v, 0, kMaxLayers); }},
      pick("--readout", kNames<Readout>, "How a graph's or a sample's nodes become one row",
           [](Settings& s) { return &s.options.model.readout; }),
      pick("--filter", kNames<Filter>, "Kipf and Welling's filter, or a Chebyshev polynomial",
           [](Settings& s) { return &s.options.model.filter; }),
      {"--degree", "K", "Of the Chebyshev filter, which has K + 1 terms; 2 by default",
       [](Settings& s, Text v) { s.options.model.degree = number(v, 1, kMaxDegree); }},
      {"--largest-eigenvalue", "L",
       "Of the Laplacian, for the Chebyshev filter; by default computed",
       [](Settings& s, Text v) { s.options.model.largest_eigenvalue = number(v, 0.0F); }},
      pick("--bias", kYesNo, "Whether layers add a bias",
           [](Settings& s) { return &s.options.model.bias; }),
      pick("--scale", kNames<Scale>, "Feature scaling; row divides by the row's L1 norm",
           [](Settings& s) { return &s.options.model.scale; }),
      pick("--norm", kNames<Norm>, "D^-1/2 A D^-1/2, D^-1 A, or A",
           [](Settings& s) { return &s.options.graph.norm; }),
      pick("--self-loops", kNames<SelfLoops>, "A + I, a loop only where there is none, or neither",
           [](Settings& s) { return &s.options.graph.self_loops; }),
      pick("--repeats", kNames<Repeats>, "How often a repeated unweighted edge counts",
           [](Settings& s) { return &s.options.graph.repeats; }),
      {"--dropout", "RATE", "Dropout on the hidden layers",
       [](Settings& s, Text v) { s.options.run.dropout = dropout_rate(v); }},
      {"--input-dropout", "RATE", "Dropout on the features",
       [](Settings& s, Text v) { s.options.run.input_dropout = dropout_rate(v); }},
      {"--lr", "RATE", "Adam's learning rate",
       [](Settings& s, Text v) { s.options.run.learning_rate = number(v, 0.0F); }},
      {"--weight-decay", "L",
       "Adds L w to the gradient of the first weights; with flatten, of the first after it",
       [](Settings& s, Text v) { s.options.run.weight_decay = number(v, 0.0F); }},
      {"--epochs", "N", "The most epochs to train",
       [](Settings& s, Text v) { s.options.run.epochs = number(v, 1, kMaxEpochs); }},
      {"--patience", "N", "Epochs without progress before stopping; 0 never stops early",
       [](Settings& s, Text v) { s.options.run.patience = number(v, 0, kMaxEpochs); }},
      pick("--stop-rule", kNames<StopRule>, "What counts as progress, and which weights are kept",
           [](Settings& s) { return &s.options.run.stop_rule; }),
  };
}

Rows pyg_options(const Rows& table) {
  constexpr auto kShared = std::to_array<Text>(
      {"--directed", "--activation", "--scale", "--norm", "--self-loops", "--repeats"});
  Rows rows = {{"--undirected", "", "Edges go both ways and count once, as after to_undirected",
                [](Settings& s, Text) {
                  s.options.graph.directed = false;
                  s.options.graph.repeats = Repeats::kOnce;
                }}};
  for (const Text name : kShared)
    rows.push_back(only(kPredict, *std::ranges::find(table, name, &Option::name)));
  return rows;
}

Rows run_options() {
  return {
      {"--runs", "N", "Train N models together, with seeds from --seed up",
       [](Settings& s, Text v) { s.runs = number(v, 1, kMaxModels); }},
      {"--sweep", "NAME=A,B ...",
       "Train every combination, such as lr=0.01,0.005 hidden=16,64x64; rank by validation score",
       [](Settings& s, Text v) { s.sweep.emplace_back(v); }},
      {"--init", "FILE", "Initial weights, as safetensors",
       [](Settings& s, Text v) { s.initial_weights = nonempty(v); }},
      only(kTrain, {"--resume", "", "Continue from the checkpoint in --out, if there is one",
                    [](Settings& s, Text) { s.resume = true; }}),
      only(kTrain, {"--checkpoint-every", "SECONDS", "The time between checkpoints; 60 by default",
                    [](Settings& s, Text v) { s.checkpoint_seconds = number(v, 0.0); }}),
  };
}

Rows device_options() {
  return {
      {"--device", "auto|cpu|cuda[:N]", "auto takes a GPU if there is one; cuda never falls back",
       set_device},
      {"--threads", "N", "The most CPU threads to use; by default one per core",
       [](Settings& s, Text v) { s.device.threads = number(v, 0, 4096); }},
      pick("--precision", kNames<Precision>, "fp32 by default; all accumulate in fp32",
           [](Settings& s) { return &s.device.precision; }),
      only(kPlanners,
           pick("--schedule", kSchedules, "On a GPU: a CUDA graph, or one persistent kernel",
                [](Settings& s) { return &s.device.schedule; })),
      {"--memory-limit", "SIZE", "The most device memory to take, such as 512M or 8G",
       [](Settings& s, Text v) { s.device.memory_limit = byte_count(v); }},
      {"--tuning", "FILE", "On a GPU: plan with the choices that gcn_bench --tune saved",
       [](Settings& s, Text v) { s.device.tuning = load_tuning(nonempty(v)); }},
  };
}

Rows benchmark_options() {
  return {
      {"--check", "", "Instead of training, compare the GPU with the CPU on every kind of stage",
       [](Settings& s, Text) { s.checks_gpu = true; }},
      {"--baseline", "", "Also time the step unfused, on cuSPARSE and cuBLAS",
       [](Settings& s, Text) { s.baseline = true; }},
      {"--ops", "", "Time SpMM and the fused layer instead of training",
       [](Settings& s, Text) { s.operations = true; }},
      {"--profile", "", "Instead of training, time each stage of a step beside its floor",
       [](Settings& s, Text) { s.profiles = true; }},
      {"--tune", "FILE",
       "Instead of training, time the planner's choices on this GPU; save the best",
       [](Settings& s, Text v) { s.tuned_file = nonempty(v); }},
      {"--widths", "N,N,...", "For --ops; 16,64,256 by default",
       [](Settings& s, Text v) { s.widths = numbers<std::int64_t>(v, ",", 1, kMaxWidth); }},
      {"--compare", "OLD.json", "Fail on a loss of speed or accuracy since an earlier --json",
       [](Settings& s, Text v) { s.earlier_json = nonempty(v); }},
      {"--export", "FILE.npz", "Instead of training, save the data and its split for the peers",
       [](Settings& s, Text v) { s.npz_copy = nonempty(v); }},
  };
}

Rows output_options() {
  const auto set_out = [](Settings& s, Text v) { s.out = nonempty(v); };
  return {
      only(kTrain,
           {"--out", "DIR", "The folder for the model and the results (required)", set_out}),
      only(kPredict, {"--out", "FILE.csv", "The predictions (required)", set_out}),
      only(kTrain | kPredict,
           {"--top", "K", "How many missing links to write; 100 by default",
            [](Settings& s, Text v) { s.top_links = number<std::int64_t>(v, 1, kMaxLinks); }}),
      only(kPredict, {"--embeddings", "FILE.npy|.csv", "Also save a layer's output",
                      [](Settings& s, Text v) { s.embeddings = nonempty(v); }}),
      only(kPredict, {"--layer", "I", "Which layer, from 0; by default the last hidden one",
                      [](Settings& s, Text v) { s.layer = number(v, 0, kMaxLayers); }}),
      only(kTrainers, {"--history", "FILE", "Save the table of epochs",
                       [](Settings& s, Text v) { s.history = nonempty(v); }}),
      only(kTrainers | kPredict, {"--overwrite", "", "Replace files that are already there",
                                  [](Settings& s, Text) { s.overwrite = Overwrite::kYes; }}),
      {"--json", "", "Print one JSON object instead of text",
       [](Settings& s, Text) { s.json = true; }},
  };
}

Rows build_table() {
  Rows table;
  const auto add = [&](Text group, Commands commands, Rows rows, bool sweepable = false) {
    for (Option& row : rows) {
      if (row.commands == 0) row.commands = commands;
      row.group = group;
      row.sweepable = sweepable;
      table.push_back(std::move(row));
    }
  };
  add("Data", kAll, data_options());
  add("Generated data (demo, arxiv-like, reddit-like, products-like)", kAll, generator_options());
  add("Task and split", kPlanners, task_options());
  add("Model and training", kPlanners, preset_options());
  add("Model and training", kPlanners, sweepable_options(), true);
  add(kPygGroup, kPredict, pyg_options(table));
  add("Runs", kTrainers, run_options());
  add("Device", kAll, device_options());
  add("Benchmarks", kBench, benchmark_options());
  add("Output", kAll, output_options());
  return table;
}

}  // namespace

void Option::apply(Settings& settings, std::string_view value) const {
  try {
    set(settings, value);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", name, error.what()));
  }
}

const std::vector<Option>& option_table() {
  static const Rows table = build_table();
  return table;
}

}  // namespace gcn::cli
