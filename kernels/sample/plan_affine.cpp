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

Status form_teams(const View& grid, const Problem& problem, const Numbering& numbering,
                  i64 part_points, AffineTeams& teams) {
  const i64 points = volume(problem.target);
  const i64 lanes =
      std::clamp<i64>(ceil_div(points, affine_steps(grid.element_bytes)), 1, kAffineThreads);
  const auto lane_bits = static_cast<int>(std::bit_width(static_cast<u64>(lanes - 1)));
  teams = {.numbering = numbering,
           .extent = problem.target,
           .stride = problem.rank == 2 ? numbering.index_of<2>(1U << lane_bits)
                                       : numbering.index_of<3>(1U << lane_bits),
           .batch = problem.batch,
           .points = static_cast<u32>(points),
           .part_points = static_cast<u32>(part_points),
           .parts = Divisor(std::max<i64>(ceil_div(points, part_points), 1)),
           .lane_bits = lane_bits,
           .is_dense = grid.is_dense()};
  return check_blocks(teams.blocks());
}

}  // namespace

Status make_plan(const AffineGridArgs& args, const Device& device, AffineGridPlan& plan) {
  MILLRACE_TRY(describe_grid("grid", args.grid, args.align_corners, plan.problem, plan.numbering));
  if (!device.is_cuda) return {};
  return form_teams(args.grid, plan.problem, plan.numbering,
                    i64{kAffineThreads} * affine_steps(args.grid.element_bytes), plan.teams);
}

Status make_plan(const AffineGridBackwardArgs& args, const Device& device,
                 AffineGridBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  MILLRACE_TRY(
      describe_grid("grad_grid", args.grad_grid, args.align_corners, plan.problem, plan.numbering));
  plan.parts = static_cast<int>(std::max<i64>(ceil_div(volume(problem.target), kReducePoints), 1));
  if (!device.is_cuda) return {};
  MILLRACE_TRY(form_teams(args.grad_grid, problem, plan.numbering, kReducePoints, plan.teams));
  if (plan.parts > 1) {
    plan.partial_sums = plan.workspace.reserve<f64>(args.grad_theta.count() * plan.parts);
  }
  return {};
}

}  // namespace millrace::sample
