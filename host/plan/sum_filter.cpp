// A sum of graph convolutions, one per support. A dense layer is the case with no matrix.
#include "host/plan/filter.hpp"

namespace gcn {
namespace {

class SumFilter final : public LayerFilter {
 public:
  explicit SumFilter(const LayerSite& site) : site_(site) {}

  void forward(Chain& chain) override {
    const bool shares_input = site_.shape.terms > 1 && site_.input == LayerInput::kChain;
    const View input = shares_input ? chain.stored() : View{};
    const RowList rows = chain.row_list();
    for (int term = 0; term < site_.shape.terms; ++term) {
      const View earlier = term > 0 ? chain.stored() : View{};
      if (shares_input) chain.restart(input, rows);
      if (site_.input == LayerInput::kSparseFeatures) site_.multiply_features(chain, term);
      if (site_.input == LayerInput::kAggregatedFeatures) {
        chain.restart(site_.features.aggregated(site_.batch, site_.outputs, term),
                      site_.batch.rows_of(site_.graph, site_.outputs));
      }
      LayerPlan& plan = terms_.emplace_back(LayerPlan{form(), site_.term_weights(term).weights});
      if (!is_only_features()) plan_product(chain, plan, matrix(term, false), site_.training);
      chain.apply({.blend = {.plus = earlier}});
    }
  }

  void backward(Chain& chain, const Adam& bias, bool to_input) override {
    const View gradient = terms_.size() > 1 ? chain.stored() : View{};
    const RowList rows = chain.row_list();
    for (int term = 0; term < site_.shape.terms; ++term) {
      const View earlier = term > 0 && to_input ? chain.stored() : View{};
      if (term > 0) chain.restart(gradient, rows);
      pass_back(chain, term, term == 0 ? bias : Adam{}, to_input);
      if (site_.input == LayerInput::kSparseFeatures) site_.update_through_features(chain, term);
      chain.apply({.blend = {.plus = earlier}});
    }
  }

 private:
  bool is_dense() const { return site_.shape.kind == LayerKind::kDense; }
  /// The product with sparse features is all that the layer does.
  bool is_only_features() const { return is_dense() && site_.input == LayerInput::kSparseFeatures; }

  LayerForm form() const {
    if (site_.input == LayerInput::kSparseFeatures) return LayerForm::kMultiplied;
    if (site_.input == LayerInput::kAggregatedFeatures) return LayerForm::kAggregated;
    if (!is_dense()) return cheaper_form(site_.shape.inputs, site_.shape.outputs);
    return site_.inputs == site_.outputs ? LayerForm::kAggregated : LayerForm::kAggregateFirst;
  }

  /// A dense layer may have to pick its rows from those of the layer before.
  SparseOperand matrix(int term, bool transposed) const {
    if (form() == LayerForm::kAggregated) return {};
    return is_dense() ? site_.graph.selection(site_.outputs, site_.inputs, transposed)
                      : site_.support(term, site_.outputs, transposed);
  }

  void pass_back(Chain& chain, int term, const Adam& bias, bool to_input) const {
    LayerGradients gradients{.weights = {.adam = site_.term_weights(term)}, .bias = {.adam = bias}};
    if (is_only_features()) {
      if (bias) plan_row_sums(chain, chain.rows(), {}, chain.stored(), nullptr, &gradients.bias);
      return;
    }
    LayerPlan plan = terms_[term];
    plan.bias = bias.weights;
    if (to_input) {
      gradients.transposed_weights =
          plan_transpose(chain.builder(), chain.program(), plan.weights, site_.shape.inputs);
    }
    if (to_input || plan.form != LayerForm::kAggregateFirst)
      gradients.transposed_adjacency = matrix(term, true);
    if (gradients.transposed_adjacency.source_scale) {
      gradients.inverse_source_scale = site_.graph.inverse_receiver_scale(site_.outputs);
    }
    plan_product_gradient(chain, plan, gradients);
  }

  LayerSite site_;
  std::vector<LayerPlan> terms_;
};

}  // namespace

std::unique_ptr<LayerFilter> sum_filter(const LayerSite& site) {
  return std::make_unique<SumFilter>(site);
}

}  // namespace gcn
