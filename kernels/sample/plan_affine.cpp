#include "plan_affine.h"

namespace millrace::sample {

namespace {

using namespace tuning;

Status describe_grid(const char* name, const View& grid, bool align_corners, Problem& problem,
                     Numbering& numbering) {
  MILLRACE_TRY(check_axes(name, grid));
  problem.rank = grid.rank - 2;
  problem.batch = static_cast<int>(grid.shape[0]);
  problem.target = extent_of(grid, grid.rank - 1, problem.rank);
  problem.align_corners = align_corners;
  return number_points(name, problem.target, numbering);
}

}  // namespace

Status make_plan(const AffineGridArgs& args, const Device& device, AffineGridPlan& plan) {
  MILLRACE_TRY(describe_grid("grid", args.grid, args.align_corners, plan.problem, plan.numbering));
  const i64 parts = ceil_div(args.grid.count(1, args.grid.rank), kAffineThreads * kAffineSteps);
  return device.is_cuda ? check_blocks(plan.problem.batch * parts) : Status{};
}

Status make_plan(const AffineGridBackwardArgs& args, const Device& device,
                 AffineGridBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  MILLRACE_TRY(
      describe_grid("grad_grid", args.grad_grid, args.align_corners, plan.problem, plan.numbering));
  plan.parts = static_cast<int>(std::max<i64>(ceil_div(volume(problem.target), kReducePoints), 1));
  if (!device.is_cuda) return {};
  MILLRACE_TRY(check_blocks(i64{problem.batch} * plan.parts));
  if (plan.parts > 1) {
    plan.partial_sums = plan.workspace.reserve<f64>(args.grad_theta.count() * plan.parts);
  }
  return {};
}

}  // namespace millrace::sample
