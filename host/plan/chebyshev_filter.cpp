// The sum over k of T_k(L) H W_k. No T_k is ever built: both passes are recurrences on rows of the
// output's width. They run on the input's rows, which reach as many steps past the output's as the
// degree, so they are exact wherever that matters.
#include "host/plan/filter.hpp"

namespace gcn {
namespace {

/// T_1 = L T_0, and from then on T_(k+1) = 2 L T_k - T_(k-1).
float recurrence_factor(int term) { return term == 0 ? 1 : 2; }

class ChebyshevFilter final : public LayerFilter {
 public:
  explicit ChebyshevFilter(const LayerSite& site)
      : site_(site),
        degree_(site.shape.terms - 1),
        rows_(site.batch.rows_of(site.graph, site.inputs)) {}

  // Clenshaw's recurrence, from the last term down: b_k = H W_k + 2 L b_(k+1) - b_(k+2).
  void forward(Chain& chain) override {
    if (site_.input == LayerInput::kChain) input_ = chain.stored();
    chain.restart(product(chain, degree_), rows_);
    View two_later;
    for (int term = degree_ - 1; term >= 0; --term) {
      const View one_later = chain.gather(laplacian(false));
      chain.apply({.blend = {recurrence_factor(term), product(chain, term), two_later}});
      two_later = one_later;
    }
    select(chain, false);
  }

  // With G_k = T_k(L^T) G, a term's gradient is H^T G_k, and the input's is the sum of G_k W_k^T.
  void backward(Chain& chain, const Adam& bias, bool to_input) override {
    std::vector<View> transposes;
    for (int term = 0; to_input && term <= degree_; ++term) {
      transposes.push_back(plan_transpose(chain.builder(), chain.program(),
                                          site_.term_weights(term).weights, site_.shape.inputs));
    }
    const GradientSink to_bias{.adam = bias};
    if (bias) plan_row_sums(chain, chain.rows(), {}, chain.stored(), nullptr, &to_bias);
    select(chain, true);

    View previous;
    View input_gradient;
    const auto add_share = [&](Chain& on, int term) {
      on.multiply(transposes[term], false);
      on.apply({.blend = {.plus = input_gradient}});
    };
    for (int term = 0; term < degree_; ++term) {
      const View gradient = update(chain, term);
      if (to_input) {
        Chain branch = chain.branch(gradient, rows_);
        add_share(branch, term);
        input_gradient = branch.stored();
      }
      chain.gather(laplacian(true));
      chain.apply({.blend = {.own = recurrence_factor(term), .minus = previous}});
      previous = gradient;
    }
    update(chain, degree_);
    if (to_input) add_share(chain, degree_);
  }

 private:
  SparseOperand laplacian(bool transposed) const {
    return site_.support(0, site_.inputs, transposed);
  }

  void select(Chain& chain, bool transposed) const {
    if (site_.outputs != site_.inputs)
      chain.gather(site_.graph.selection(site_.outputs, site_.inputs, transposed));
  }

  View product(const Chain& chain, int term) const {
    Chain branch = chain.branch(input_, rows_);
    if (input_) {
      branch.multiply(site_.term_weights(term).weights, false);
    } else {
      site_.multiply_features(branch, term);
    }
    return branch.stored();
  }

  /// Updates a term's weights from G_k, which the chain holds, and returns G_k.
  View update(Chain& chain, int term) const {
    const View gradient = chain.stored();
    if (input_) {
      const GradientSink to_weights{.adam = site_.term_weights(term)};
      plan_row_sums(chain, rows_.count, input_, gradient, &to_weights, nullptr);
    } else {
      Chain branch = chain.branch(gradient, rows_);
      site_.update_through_features(branch, term);
    }
    return gradient;
  }

  LayerSite site_;
  int degree_;
  RowList rows_;
  View input_;  ///< Absent if it is the sparse features.
};

}  // namespace

std::unique_ptr<LayerFilter> chebyshev_filter(const LayerSite& site) {
  return std::make_unique<ChebyshevFilter>(site);
}

}  // namespace gcn
