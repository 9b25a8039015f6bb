#include "host/io/output/fingerprint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "host/io/output/bytes.hpp"

namespace gcn::output {
namespace {

// Guards against mistakes, not against forgery. A change to any one word always shows.
class Digest {
 public:
  template <class Numbers>
  void add(const Numbers& numbers) {
    const std::string_view bytes = bytes_of(numbers);
    mix(bytes.size());
    for (std::size_t start = 0; start < bytes.size(); start += sizeof(std::uint64_t)) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes.data() + start, std::min(sizeof(word), bytes.size() - start));
      mix(word);
    }
  }
  void add(const SparseMatrix& matrix) {
    add(matrix.offsets);
    add(matrix.indices);
    add(matrix.values);
  }
  void add(const std::vector<std::string>& names) {
    add(std::array{std::int64_t{std::ssize(names)}});
    for (const std::string& name : names) add(name);
  }
  void add(const Graph& graph) {
    add(graph.sources);
    add(graph.targets);
    add(graph.weights);
  }
  // Adds nothing, so that such data keeps the digest that checkpoints of version 1 hold.
  void add(const Nodes& /*nodes*/) {}
  void add(const Graphs& graphs) { add(graphs.offsets); }
  void add(const Samples& samples) { add(samples.values.values); }
  void add(const Pairs& pairs) {
    add(pairs.sources);
    add(pairs.targets);
  }
  std::string text() const { return fmt::format("{:016x}", state_); }

 private:
  void mix(std::uint64_t word) {
    state_ = (state_ ^ word) * 0x9E3779B97F4A7C15;
    state_ ^= state_ >> 29;
  }

  std::uint64_t state_ = 1;
};

}  // namespace

std::string fingerprint(const Dataset& data) {
  Digest digest;
  digest.add(std::array{data.graph.nodes, data.input_width(), data.targets.outputs(),
                        std::int64_t{data.targets.kind == TargetKind::kValue}});
  for (const auto* numbers : {&data.graph.sources, &data.graph.targets, &data.targets.classes,
                              &data.split.train, &data.split.validation, &data.split.test}) {
    digest.add(*numbers);
  }
  digest.add(data.graph.weights);
  digest.add(data.targets.values.values);
  if (const auto* dense = std::get_if<Matrix>(&data.features)) digest.add(dense->values);
  if (const auto* sparse = std::get_if<SparseMatrix>(&data.features)) digest.add(*sparse);
  for (const auto* names : {&data.node_ids, &data.feature_names, &data.targets.names}) {
    digest.add(*names);
  }
  const auto add = [&](const auto& part) { digest.add(part); };
  std::visit(add, data.examples);
  for (const Support& support : data.supports) {
    digest.add(support.name);
    digest.add(std::array{support.matrix.index()});
    std::visit(add, support.matrix);
  }
  return digest.text();
}

}  // namespace gcn::output
