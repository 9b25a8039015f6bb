#include "host/graph/eigenvalue.hpp"

#include <Spectra/SymEigsSolver.h>

#include <algorithm>

namespace gcn {
namespace {

constexpr double kUpperBound = 2;
constexpr Eigen::Index kBasisVectors = 24;
constexpr Eigen::Index kMostRestarts = 40;
// Of the residual. The eigenvalue's error is about its square, over the gap to the next.
constexpr double kTolerance = 1e-4;
constexpr std::int64_t kParallelEntries = 1 << 18;

/// 2 I - A, as Spectra wants it. Shifted by one, since it never maps a start vector to zero.
class ShiftedLaplacian {
 public:
  using Scalar = double;

  explicit ShiftedLaplacian(const Csr& normalized)
      : offsets_(*normalized.host_offsets),
        indices_(normalized.indices.to_host()),
        values_(normalized.values.to_host()) {}

  Eigen::Index rows() const { return std::ssize(offsets_) - 1; }
  Eigen::Index cols() const { return rows(); }

  void perform_op(const double* in, double* out) const {
#pragma omp parallel for schedule(guided) if (offsets_.back() > kParallelEntries)
    for (Eigen::Index row = 0; row < rows(); ++row) {
      double sum = 0;
      for (auto entry = offsets_[row]; entry < offsets_[row + 1]; ++entry) {
        sum += values_[entry] * in[indices_[entry]];
      }
      out[row] = 2 * in[row] - sum;
    }
  }

  /// Whether some component with an edge splits into two sides that only link to each other.
  bool has_bipartite_component() const {
    std::vector<std::int8_t> sides(rows());
    std::vector<std::int32_t> members;
    for (std::int32_t first = 0; first < rows(); ++first) {
      if (sides[first] != 0) continue;
      sides[first] = 1;
      members = {first};
      bool splits = true;
      for (std::size_t next = 0; next < members.size(); ++next) {
        const std::int32_t node = members[next];
        for (auto entry = offsets_[node]; entry < offsets_[node + 1]; ++entry) {
          if (values_[entry] == 0) continue;
          std::int8_t& side = sides[indices_[entry]];
          if (side == 0) {
            side = static_cast<std::int8_t>(-sides[node]);
            members.push_back(indices_[entry]);
          }
          splits = splits && side != sides[node];
        }
      }
      if (splits && members.size() > 1) return true;
    }
    return false;
  }

 private:
  const std::vector<std::int64_t>& offsets_;
  std::vector<std::int32_t> indices_;
  std::vector<float> values_;
};

}  // namespace

double largest_laplacian_eigenvalue(const Csr& normalized) {
  if (normalized.rows() < 2 || normalized.entries() == 0) return 1;
  ShiftedLaplacian matrix(normalized);
  // Exact, and where iterating is slowest: on paths, trees and grids.
  if (matrix.has_bipartite_component()) return kUpperBound;
  Spectra::SymEigsSolver<ShiftedLaplacian> solver(matrix, 1,
                                                  std::min(kBasisVectors, matrix.rows()));
  solver.init();
  // Where the top of the spectrum is too crowded to settle, as on a long odd cycle, the bound
  // serves.
  if (solver.compute(Spectra::SortRule::LargestAlge, kMostRestarts, kTolerance) == 0)
    return kUpperBound;
  // Only loops, which add to no frequency, can bring it below 1.
  return std::clamp(solver.eigenvalues()[0] - 1, 1.0, kUpperBound);
}

}  // namespace gcn
