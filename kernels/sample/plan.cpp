#include "plan.h"

#include <algorithm>

#include "planners.h"

namespace millrace::sample {
namespace {

template <class Args>
Status describe_sampling(const Args& args, const char* values_name, const View& values,
                         Problem& problem) {
  MILLRACE_TRY(check_axes("input", args.input));
  MILLRACE_TRY(check_axes(values_name, values));
  const int rank = values.rank - 2;
  problem = {.rank = rank,
             .batch = static_cast<int>(values.shape[0]),
             .channels = static_cast<int>(values.shape[1]),
             .source = extent_of(args.input, values.rank, rank),
             .target = extent_of(values, values.rank, rank),
             .mode = args.mode,
             .padding = args.padding,
             .coordinates = args.coordinates,
             .align_corners = args.align_corners};
  if (args.input.empty() && !values.empty()) {
    return invalid("input must have at least one pixel to sample, got ", args.input.sizes());
  }
  return {};
}

Status plan_forward(const GridSampleArgs& args, const Device& device, GridSamplePlan& plan) {
  MILLRACE_TRY(describe_sampling(args, "output", args.output, plan.problem));
  if (!device.is_cuda || args.output.empty()) return {};
  plan.residence = plan_forward_residence(plan.problem, args.input, args.output, device);
  if (plan.residence.blocks > 0) return {};
  plan.runs = plan_runs(plan.problem, args.input, args.output, device);
  return plan_forward_patches(args.input, device, plan);
}

bool may_be_sparse(const GridSampleBackwardPlan& plan, const View& grad_input) {
  if (plan.tiles.is_listed) return true;
  const Problem& problem = plan.problem;
  return problem.mode == SampleMode::kNearest && chunks_of(problem) > 1 &&
         grad_input.count() >= tuning::kLeastSparseBatch &&
         grad_input.count() / problem.batch >= tuning::kLeastSparseImage;
}

bool fits_one_launch(const Problem& problem) {
  return has_few_values(problem) &&
         problem.all_points() <= tuning::most_points_in_one_launch(problem.channels);
}

// Chooses how terms reach their sums: along chains or links, sorted, through a pool, by lists, or
// by the tiles alone.
Status plan_sums(const GridSampleBackwardArgs& args, const Device& device,
                 GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  const bool has_points = !args.grid.empty();
  const auto take = [&](const auto& route) {
    if (route) plan.route = *route;
    return route.has_value();
  };
  if (take(plan_chains(args, problem, device))) return {};
  if (has_points && may_be_sparse(plan, args.grad_input)) {
    if (take(plan_links(args, problem, device, plan.workspace))) return {};
    if (take(plan_sparse(problem, args.grad_input, device, plan.workspace))) return {};
  }
  if (plan.tiles.is_listed) {
    const bool may_pool =
        has_points && !lists_beat_pool(plan, args.grad_input.element_bytes, device);
    if (may_pool && take(plan_pool(args, problem, device, plan.workspace))) return {};
    MILLRACE_TRY(plan_lists(args, device, plan));
  }
  if (!args.input.empty()) plan.blanks = plan_blanks(problem, args.grad_input, plan.tiles);
  return {};
}

}  // namespace

Status make_plan(const GridSampleArgs& args, const Device& device, GridSamplePlan& plan) {
  return plan_forward(args, device, plan);
}

Status make_plan(const WarpAffineArgs& args, const Device& device, WarpAffinePlan& plan) {
  plan.is_affine = true;
  return plan_forward(as_grid_sample(args), device, plan);
}

Status make_plan(const GridSampleBackwardArgs& args, const Device& device,
                 GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  MILLRACE_TRY(describe_sampling(args, "grad_output", args.grad_output, plan.problem));
  MILLRACE_TRY(number_points("grid", problem.target, plan.numbering));
  if (!device.is_cuda) return {};

  // Tiles are planned even without grad_input, so that grad_grid's bits do not depend on it.
  if (!args.input.empty()) MILLRACE_TRY(plan_tiles(problem, args.grad_output, device, plan.tiles));
  if (args.grad_input.present) MILLRACE_TRY(plan_sums(args, device, plan));
  if (args.grid.empty()) return {};

  if (!plan.tiles.is_listed) plan.residence = plan_backward_residence(problem, args.input, device);
  if (args.grad_grid.present && plan.residence.groups.value > 1) {
    const int real_bytes = std::max(args.input.element_bytes, 4);
    plan.partial_gradients =
        plan.workspace.reserve(problem.all_points() * problem.rank * real_bytes);
  }
  MILLRACE_TRY(plan_backward_patches(args.input, device, plan));
  plan.is_one_launch = args.grad_input.present && args.grad_grid.present && !args.input.empty() &&
                       !plan.tiles.is_listed && plan.takes<Scattering>() &&
                       plan.residence.blocks == 0 && fits_one_launch(problem);
  if (plan.is_one_launch) widen_blocks(problem, plan.patches.threads, plan.tiles);
  return {};
}

}  // namespace millrace::sample
