// affine_grid and its gradient on the CPU.
#pragma once

#include <vector>

#include "../core/threads.h"
#include "../core/wide_vectors.h"
#include "affine.h"
#include "plan.h"

namespace millrace::sample {

// Calls visit(index, length) on the pieces of rows that make up points [begin, end) of an image.
template <int kRank, class Visit>
void for_each_row(const Numbering& numbering, i64 begin, i64 end, Visit visit) {
  while (begin < end) {
    const Index index = numbering.index_of<kRank>(static_cast<u32>(begin));
    const auto length =
        static_cast<int>(std::min<i64>(end - begin, numbering.width.value - index[0]));
    visit(index, length);
    begin += length;
  }
}

template <class R>
std::vector<R> tabulate(const Ruler<R>& ruler) {
  std::vector<R> bases(ruler.size);
  for (int i = 0; i < ruler.size; ++i) bases[i] = ruler.at(i);
  return bases;
}

template <class T, int kRank>
void write_affine_grid(const AffineGridArgs& args, const AffineGridPlan& plan,
                       const Context& context) {
  using R = Real<T>;
  const auto rulers = make_rulers<R>(plan.problem);
  const std::vector<R> bases = tabulate(rulers[0]);
  const auto theta = transforms_of<const T>(args.theta);
  const auto grid = grid_of<T>(args.grid);
  const i64 points = volume(plan.problem.target);
  parallel_for(context, plan.problem.batch * points, kRank, [&](i64 begin, i64 end) {
    for (auto image = static_cast<int>(begin / points); image * points < end; ++image) {
      std::array<AffineRow<R, kRank>, kRank> rows;
      for (int a = 0; a < kRank; ++a) rows[a] = read_affine_row<R, kRank>(theta, image, a);
      // The terms are added as in apply_affine.
      const auto write_row = [&](const Index& index, int length) {
        with_wide_vectors([rows, rulers, grid, image, index, length, across = bases.data()] {
          std::array<R, kRank> base{};
          for (int k = 1; k < kRank; ++k) base[k] = rulers[k].at(index[k]);
          T* point = grid.at(image, index);
          for (int x = index[0]; x < index[0] + length; ++x, point += grid.axis[0]) {
            base[0] = across[x];
            for (int a = 0; a < kRank; ++a) {
              R sum = rows[a][kRank];
              for (int k = 0; k < kRank; ++k) sum = std::fma(rows[a][k], base[k], sum);
              point[a * grid.channel] = narrow<T>(sum);
            }
          }
        });
      };
      const i64 start = image * points;
      for_each_row<kRank>(plan.numbering, std::max<i64>(begin - start, 0),
                          std::min(end - start, points), write_row);
    }
  });
}

// Each part of an image is summed by one thread, in f64, and then the parts in order.
template <class T, int kRank>
void reduce_affine_grid(const AffineGridBackwardArgs& args, const AffineGridBackwardPlan& plan,
                        const Context& context) {
  using Sums = std::array<AffineRow<f64, kRank>, kRank>;
  const auto rulers = make_rulers<f64>(plan.problem);
  const i64 points = volume(plan.problem.target);
  // An empty grid may be of any width.
  const std::vector<f64> bases = points > 0 ? tabulate(rulers[0]) : std::vector<f64>();
  const auto grad_grid = grid_of<const T>(args.grad_grid);
  std::vector<Sums> partial_sums(i64{plan.problem.batch} * plan.parts);
  const auto sum_part = [&](i64 part) {
    const auto add_row = [&](const Index& index, int length) {
      std::array<f64, kRank> totals{};
      std::array<f64, kRank> moments{};
      const T* point = grad_grid.at(static_cast<int>(part / plan.parts), index);
      for (int x = index[0]; x < index[0] + length; ++x, point += grad_grid.axis[0]) {
        for (int a = 0; a < kRank; ++a) {
          const f64 gradient = widen(point[a * grad_grid.channel]);
          totals[a] += gradient;
          moments[a] += gradient * bases[x];
        }
      }
      for (int a = 0; a < kRank; ++a) {
        AffineRow<f64, kRank>& row = partial_sums[part][a];
        row[0] += moments[a];
        for (int k = 1; k < kRank; ++k) row[k] += totals[a] * rulers[k].at(index[k]);
        row[kRank] += totals[a];
      }
    };
    const i64 first = part % plan.parts * tuning::kReducePoints;
    for_each_row<kRank>(plan.numbering, first, std::min(first + tuning::kReducePoints, points),
                        add_row);
  };
  parallel_for(context, std::ssize(partial_sums), kRank * points / plan.parts + 1,
               [&](i64 begin, i64 end) {
                 for (i64 part = begin; part < end; ++part) sum_part(part);
               });

  const auto grad_theta = transforms_of<T>(args.grad_theta);
  for (int image = 0; image < plan.problem.batch; ++image) {
    const Sums* parts = &partial_sums[i64{image} * plan.parts];
    for (int a = 0; a < kRank; ++a) {
      for (int k = 0; k <= kRank; ++k) {
        f64 sum = 0;
        for (int part = 0; part < plan.parts; ++part) sum += parts[part][a][k];
        grad_theta.at(image, {a})[k * grad_theta.channel] = narrow<T>(static_cast<Real<T>>(sum));
      }
    }
  }
}

template <class T>
Status run_cpu(const AffineGridArgs& args, const AffineGridPlan& plan, const Context& context) {
  (plan.problem.rank == 2 ? write_affine_grid<T, 2> : write_affine_grid<T, 3>)(args, plan, context);
  return {};
}

template <class T>
Status run_cpu(const AffineGridBackwardArgs& args, const AffineGridBackwardPlan& plan,
               const Context& context) {
  (plan.problem.rank == 2 ? reduce_affine_grid<T, 2> : reduce_affine_grid<T, 3>)(args, plan,
                                                                                 context);
  return {};
}

}  // namespace millrace::sample
