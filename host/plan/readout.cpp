#include "host/plan/readout.hpp"

#include <numeric>

namespace gcn {
namespace {

SparseMatrix members_of(const Dataset& data, const Batch& batch, bool averages) {
  const auto* graphs = std::get_if<Graphs>(&data.examples);
  SparseMatrix members{std::ssize(batch.examples)};
  for (std::int32_t place = 0; place < members.rows; ++place) {
    const std::int32_t example = batch.examples[place];
    const std::int64_t size = graphs != nullptr
                                  ? graphs->offsets[example + 1] - graphs->offsets[example]
                                  : data.graph.nodes;
    for (std::int32_t node = 0; node < size; ++node) {
      members.indices.push_back(graphs != nullptr
                                    ? static_cast<std::int32_t>(members.indices.size())
                                    : node * batch.copies + place);
    }
    members.values.resize(members.indices.size(), averages ? 1 / static_cast<float>(size) : 1);
    members.offsets.push_back(std::ssize(members.indices));
  }
  members.columns = std::ssize(members.indices);
  return members;
}

void plan_flatten(Chain& chain, const Flatten& flatten) {
  chain.then(RowStage<Flatten>{flatten.rows(), padded_width(flatten.narrow), flatten});
}

}  // namespace

PlannedReadout::PlannedReadout(PlanBuilder& builder, const SparseAlgorithms& algorithms,
                               const Dataset& data, const Batch& batch, Readout kind)
    : builder_(builder),
      algorithms_(algorithms),
      kind_(kind),
      examples_{static_cast<std::int32_t>(batch.examples.size()),
                builder.constant(batch.examples)} {
  if (kind != Readout::kFlatten) members_ = members_of(data, batch, kind == Readout::kMean);
  if (kind == Readout::kMax)
    maximum_ = {builder.constant(members_.offsets), builder.constant(members_.indices)};
}

void PlannedReadout::forward(Chain& chain) {
  nodes_ = chain.row_list();
  width_ = chain.width();
  if (kind_ == Readout::kFlatten) {
    const View narrow = chain.stored_as_floats();
    const View flat = builder_.matrix(Role::kScratch, examples_.count,
                                      std::int64_t{nodes_.count / examples_.count} * width_);
    plan_flatten(chain, {narrow, flat, static_cast<std::uint32_t>(examples_.count)});
    chain.restart(flat, examples_);
  } else if (kind_ == Readout::kMax) {
    maximum_.input = chain.stored_as_floats();
    maximum_.output = builder_.matrix(Role::kScratch, examples_.count, width_);
    maximum_.winners = builder_.array<std::int32_t>(
        Role::kScratch, std::int64_t{examples_.count} * padded_width(maximum_.input));
    chain.then(RowStage<Maximum>{examples_.count,
                                 std::int64_t{nodes_.count / examples_.count} * width_, maximum_});
    chain.restart(maximum_.output, examples_);
  } else {
    if (!sums_) sums_ = planned(members_);
    chain.gather({*sums_, examples_});
  }
}

void PlannedReadout::backward(Chain& chain) {
  if (kind_ == Readout::kMean || kind_ == Readout::kSum) {
    if (!shares_) shares_ = planned(owners());
    chain.gather({*shares_, nodes_});
    return;
  }
  const View gradient = chain.stored_as_floats();
  const View output = builder_.matrix(Role::kScratch, nodes_.count, width_);
  if (kind_ == Readout::kFlatten) {
    plan_flatten(chain, {output, gradient, static_cast<std::uint32_t>(examples_.count), true});
  } else {
    if (!owners_) owners_ = builder_.constant(owners().indices);
    chain.then(RowStage<MaximumGradient>{
        nodes_.count, width_, {owners_, for_reading(maximum_.winners), gradient, output}});
  }
  chain.restart(output, nodes_);
}

PlannedMatrix PlannedReadout::planned(const SparseMatrix& matrix) const {
  return {builder_, upload(algorithms_.memory(), matrix)};
}

SparseMatrix PlannedReadout::owners() const {
  const std::int64_t rows = members_.columns;
  SparseMatrix matrix{rows, members_.rows, std::vector<std::int64_t>(rows + 1),
                      std::vector<std::int32_t>(rows), std::vector<float>(rows)};
  std::iota(matrix.offsets.begin(), matrix.offsets.end(), 0);
  for (std::int32_t example = 0; example < members_.rows; ++example) {
    for (auto entry = members_.offsets[example]; entry < members_.offsets[example + 1]; ++entry) {
      matrix.indices[members_.indices[entry]] = example;
      matrix.values[members_.indices[entry]] = members_.values[entry];
    }
  }
  return matrix;
}

}  // namespace gcn
