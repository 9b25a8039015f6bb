// The exact top pairs by dot product. No product exceeds that of the two lengths, so with the nodes
// in order of length the search ends as soon as that bound falls below the links in hand.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <queue>

#include "gcn/links.hpp"
#include "host/backend/threads.hpp"
#include "host/data/edges.hpp"
#include "host/data/indices.hpp"
#include "host/data/reject.hpp"
#include "kernels/stage/exponential.hpp"

namespace gcn {
namespace {

constexpr int kBlock = 128;

struct Candidate {
  float logit;
  NodePair pair;

  /// The likelier comes first, and of equals the lower pair.
  bool operator<(const Candidate& other) const {
    return logit != other.logit ? logit > other.logit : pair < other.pair;
  }
};

class Search {
 public:
  Search(const Matrix& embeddings, std::vector<NodePair> linked, std::int64_t count)
      : embeddings_(embeddings),
        linked_(std::move(linked)),
        count_(count),
        order_(count_to(embeddings.rows)),
        lengths_(embeddings.rows),
        by_column_(embeddings.columns * round_up<std::int64_t>(embeddings.rows, kBlock)) {
    for (std::int32_t node = 0; node < embeddings.rows; ++node) {
      const std::span<const float> row = embeddings.row(node);
      lengths_[node] = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
    }

    std::ranges::stable_sort(order_, std::greater(),
                             [&](std::int32_t node) { return lengths_[node]; });
    for (std::int64_t place = 0; place < embeddings.rows; ++place) {
      for (std::int64_t column = 0; column < embeddings.columns; ++column) {
        by_column_[start_of(place / kBlock * kBlock, column) + place % kBlock] =
            embeddings.row(order_[place])[column];
      }
    }
  }

  /// Many threads may call. The best pairs of all are among what they return.
  std::vector<Candidate> take_part() {
    std::priority_queue<Candidate> best;
    for (std::int64_t first = 0; (first = next_.fetch_add(kBlock)) < embeddings_.rows;) {
      for (std::int64_t others = 0; others <= first && may_reach(first, others, best);
           others += kBlock) {
        for (auto place = first; place < std::min(first + kBlock, embeddings_.rows); ++place)
          compare(place, others, best);
      }
    }
    std::vector<Candidate> found;
    for (; !best.empty(); best.pop()) found.push_back(best.top());
    return found;
  }

 private:
  std::int64_t start_of(std::int64_t first, std::int64_t column) const {
    return first * embeddings_.columns + column * kBlock;
  }

  float bar(const std::priority_queue<Candidate>& best) const {
    return std::ssize(best) < count_ ? -INFINITY : best.top().logit;
  }

  bool may_reach(std::int64_t place, std::int64_t other,
                 const std::priority_queue<Candidate>& best) const {
    const double rounding = 1 + 0x1p-22 * static_cast<double>(embeddings_.columns);
    return lengths_[order_[place]] * lengths_[order_[other]] * rounding >= bar(best);
  }

  /// One node with those of a block that come before it.
  void compare(std::int64_t place, std::int64_t others,
               std::priority_queue<Candidate>& best) const {
    const std::span<const float> own = embeddings_.row(order_[place]);
    float logits[kBlock] = {};
    for (std::int64_t column = 0; column < embeddings_.columns; ++column) {
      const float* values = &by_column_[start_of(others, column)];
      for (int i = 0; i < kBlock; ++i) logits[i] += own[column] * values[i];
    }
    const float least = bar(best);
    for (std::int64_t i = 0; i < std::min<std::int64_t>(kBlock, place - others); ++i) {
      if (logits[i] < least) continue;
      const Candidate candidate{logits[i], pair_of(order_[place], order_[others + i])};
      const bool is_full = std::ssize(best) == count_;
      if ((is_full && !(candidate < best.top())) ||
          std::ranges::binary_search(linked_, candidate.pair))
        continue;
      if (is_full) best.pop();
      best.push(candidate);
    }
  }

  const Matrix& embeddings_;
  std::vector<NodePair> linked_;
  std::int64_t count_;
  std::vector<std::int32_t> order_;
  std::vector<double> lengths_;
  std::vector<float> by_column_;  ///< Each block of nodes, transposed.
  std::atomic<std::int64_t> next_ = 0;
};

}  // namespace

std::vector<Link> missing_links(const Model& model, const Dataset& data, std::int64_t count,
                                const Device& device) {
  if (model.task != Task::kLink) reject("only a model of links finds missing links");
  if (count < 1 || count > kMaxLinks)
    reject("the number of links is {}; it must be 1 to {}", count, kMaxLinks);
  const Matrix embeddings = embed(model, data, static_cast<int>(model.layers.size()) - 1, device);
  Search search(embeddings, linked_pairs(data.graph), count);
  const int threads = device.options().threads;
  std::vector<std::vector<Candidate>> parts(threads);
  parallel_for(threads, threads, [&](std::int64_t i) { parts[i] = search.take_part(); });

  std::vector<Candidate> found;
  for (const std::vector<Candidate>& part : parts)
    found.insert(found.end(), part.begin(), part.end());
  std::ranges::sort(found, std::less());
  std::vector<Link> links;
  for (std::int64_t i = 0; i < std::min(count, std::ssize(found)); ++i) {
    links.push_back({found[i].pair.first, found[i].pair.second, sigmoid(found[i].logit)});
  }
  return links;
}

}  // namespace gcn
