#include "host/io/output/pyg_weights.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "gcn/error.hpp"

namespace gcn::output {
namespace {

constexpr std::string_view kWeightSuffix = "lin.weight";

bool is_conv_weight(std::string_view name) {
  return name == kWeightSuffix || name.ends_with(fmt::format(".{}", kWeightSuffix));
}

// A layer's name, such as "convs.10.", taken apart into its numbers and the rest.
struct Conv {
  explicit Conv(std::string_view weight_name)
      : prefix(weight_name.substr(0, weight_name.size() - kWeightSuffix.size())) {
    bool in_number = false;
    for (const char letter : prefix) {
      const bool digit = letter >= '0' && letter <= '9';
      if (digit && !in_number) numbers.push_back(0);
      if (digit) numbers.back() = 10 * numbers.back() + (letter - '0');
      if (!digit || !in_number) pattern += digit ? '0' : letter;
      in_number = digit;
    }
  }
  std::string weight() const { return prefix + std::string(kWeightSuffix); }
  std::string bias() const { return prefix + "bias"; }

  std::string prefix;
  std::string pattern;
  std::vector<std::uint64_t> numbers;
};

void refuse_other_tensors(const std::vector<std::string>& names, const std::vector<Conv>& convs) {
  std::set<std::string> others(names.begin(), names.end());
  for (const Conv& conv : convs) {
    others.erase(conv.weight());
    others.erase(conv.bias());
  }
  if (others.empty()) return;
  throw InputError(fmt::format(
      "tensor {:.80}{} is no part of a GCNConv layer, and only a plain stack of those can be run",
      *others.begin(), others.size() > 1 ? fmt::format(" (like {} more)", others.size() - 1) : ""));
}

// The file does not keep the order in which the layers were defined, let alone called.
std::vector<Conv> ordered_convs(const std::vector<std::string>& names) {
  std::vector<Conv> convs;
  for (const std::string& name : names) {
    if (is_conv_weight(name)) convs.emplace_back(name);
  }
  refuse_other_tensors(names, convs);
  std::ranges::sort(convs, {}, &Conv::numbers);
  const auto unordered = std::ranges::adjacent_find(convs, [](const Conv& one, const Conv& next) {
    return one.pattern != next.pattern || one.numbers == next.numbers;
  });
  if (unordered != convs.end()) {
    throw InputError(
        fmt::format("the names {:.80} and {:.80} do not say which layer comes first; number them "
                    "alike, as in conv1 and conv2",
                    unordered[0].weight(), unordered[1].weight()));
  }
  return convs;
}

Matrix transposed(const Tensor& tensor) {
  Matrix matrix = Matrix::zeros(tensor.shape[1], tensor.shape[0]);
  auto next = tensor.values.begin();
  for (std::int64_t column = 0; column < matrix.columns; ++column) {
    for (std::int64_t row = 0; row < matrix.rows; ++row) matrix.row(row)[column] = *next++;
  }
  return matrix;
}

}  // namespace

bool has_pyg_tensors(const SafetensorsReader& file) {
  return std::ranges::any_of(file.names(), is_conv_weight);
}

Model read_pyg_model(SafetensorsReader& file) {
  Model model{
      .options = {
          .graph = {.self_loops = SelfLoops::kFill, .directed = true, .repeats = Repeats::kSum},
          .model = {.hidden = {}, .scale = Scale::kNone}}};
  for (const Conv& conv : ordered_convs(file.names())) {
    Layer layer{transposed(file.read(conv.weight(), 2))};
    layer.bias = file.has(conv.bias()) ? file.read(conv.bias(), 1).values
                                       : std::vector<float>(layer.weight.columns);
    if (!model.layers.empty()) {
      const std::int64_t width = model.layers.back().weight.columns;
      if (layer.weight.rows != width) {
        throw InputError(fmt::format("{:.80} takes {} inputs, and the layer before it gives {}",
                                     conv.weight(), layer.weight.rows, width));
      }
      model.options.model.hidden.push_back(width);
    }
    model.layers.push_back(std::move(layer));
  }
  // A softmax over one output would always be 1.
  if (model.layers.back().weight.columns == 1) model.target = TargetKind::kValue;
  return model;
}

}  // namespace gcn::output
