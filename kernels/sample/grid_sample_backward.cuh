// grid_sample_backward: a pass over the points (survey.cuh or sort_parcels.cuh), then one over the
// tiles (gather.cuh or scatter.cuh). Where points are few, the kernels of sparse/ take the place of
// the tiles. For nearest, so do those of pool.cuh where points are many, those of links/ where
// they are fewer than the pixels and those are wide, and that of chains.cuh where images are small.
#pragma once

#include "../core/clear.cuh"
#include "chains.cuh"
#include "gather.cuh"
#include "links/sum_links.cuh"
#include "pool.cuh"
#include "scatter.cuh"
#include "sort_parcels.cuh"
#include "sparse/sort_terms.cuh"
#include "sparse/sum_terms.cuh"
#include "survey.cuh"
#include "survey_resident.cuh"

namespace millrace::sample {

template <class T, int kRank, int kTaps, Access kAccess>
__global__ void __launch_bounds__(tuning::kPatchThreads,
                                  resident_blocks(tuning::kPatchThreads,
                                                  tuning::surveying_patches(sizeof(T), kRank, kTaps,
                                                                            is_thin(kAccess),
                                                                            chunk_width(kAccess))))
    survey_patches(const __grid_constant__ Backward<T> call) {
  survey_patch<T, kRank, kTaps, kAccess>(call, blockIdx.x);
}

// The first `tile_blocks` blocks make the second pass, and the others the first, for any strides.
// A launch may hold both if there are no lists for one to wait for.
template <class T, int kRank, int kTaps>
__global__ void __launch_bounds__(tuning::most_scatter_threads(sizeof(T), kRank))
    scatter_or_survey(const __grid_constant__ Backward<T> call, u32 tile_blocks) {
  if (blockIdx.x < tile_blocks) {
    scatter_tiles<T, kRank, kTaps, kChunk>(call);
  } else if (threadIdx.x < call.patches.threads) {
    survey_patch<T, kRank, kTaps, Access::kStrided>(call, blockIdx.x - tile_blocks);
  }
}

// The second pass alone, for one or two channels at a time.
template <class T, int kRank, int kTaps, int kWidth>
__global__ void __launch_bounds__(tuning::most_scatter_threads(sizeof(T), kRank), 1)
    scatter_planes(const __grid_constant__ Backward<T> call) {
  scatter_tiles<T, kRank, kTaps, kWidth>(call);
}

template <class T>
Status launch_passes(const Backward<T>& call, const LaunchShape& shape, i64 tile_blocks,
                     const Context& context) {
  const auto kernel = with_filter(call.problem, []<int kRank, int kTaps>(Filter<kRank, kTaps>) {
    return &scatter_or_survey<T, kRank, kTaps>;
  });
  return launch(context, kernel, shape, call, static_cast<u32>(tile_blocks));
}

template <class T>
using SurveyKernel = void (*)(Backward<T>);

// With the fastest access that the images and the gradients allow; null if that is the strided one.
template <class T, int kRank, int kTaps>
SurveyKernel<T> fast_survey(const Backward<T>& call, bool is_sparse) {
  const int channels = call.problem.channels;
  const auto come_in_vectors = [&](int width) {
    return channels % width == 0 && call.input.template has_vectors<T>(width) &&
           call.grad_output.template has_vectors<T>(width);
  };
  // Rows are fetched in whole lines, for which sparse points have no use.
  const bool come_in_rows = call.input.axis[0] == sizeof(T) && !is_sparse;
  const bool is_one_chunk = channels <= kChunk && call.patches.lanes.value == 1;
  if (come_in_vectors(kChunk)) return survey_patches<T, kRank, kTaps, Access::kPixels>;
  if constexpr (kTaps == 2) {
    if (is_one_chunk && channels == 2 && come_in_vectors(2))
      return survey_patches<T, kRank, kTaps, Access::kPairs>;
    if (is_one_chunk && channels > 2 && come_in_rows)
      return survey_patches<T, kRank, kTaps, Access::kThinRows>;
    if (!come_in_rows && call.input.channel == sizeof(T)) {
      return is_one_chunk ? survey_patches<T, kRank, kTaps, Access::kThinPixels>
                          : survey_patches<T, kRank, kTaps, Access::kLoosePixels>;
    }
  }
  if constexpr (kTaps > 1) {
    if (is_one_chunk && channels <= 2 && come_in_rows)
      return survey_patches<T, kRank, kTaps, Access::kTwoRows>;
    if (come_in_rows) return survey_patches<T, kRank, kTaps, Access::kRows>;
  }
  return nullptr;
}

template <class T>
Status survey(const Backward<T>& call, const GridSampleBackwardArgs& args,
              const GridSampleBackwardPlan& plan, bool overlaps, const Context& context) {
  const Problem& problem = plan.problem;
  const View& grad_grid = args.grad_grid;
  if (problem.mode == SampleMode::kNearest && call.lists.records == nullptr && grad_grid.is_dense())
    return fill_bytes(context, grad_grid.data, 0, grad_grid.count() * grad_grid.element_bytes);
  if (plan.residence.blocks > 0) {
    const ResidentPlanes<T> planes(problem, plan.residence, args.input);
    return launch(context, survey_resident<T>, planes.shape(), call, planes,
                  reinterpret_cast<Vec<Real<T>, 2>*>(context.at(plan.partial_gradients)));
  }
  const LaunchShape shape{.blocks = plan.patches.blocks,
                          .threads = plan.patches.threads,
                          .shared_bytes = note_bytes(plan.patches),
                          .overlaps = overlaps};
  const SurveyKernel<T> kernel =
      with_filter(problem, [&]<int kRank, int kTaps>(Filter<kRank, kTaps>) {
        return fast_survey<T, kRank, kTaps>(call, plan.takes<SparsePlan>());
      });
  return kernel ? launch(context, kernel, shape, call) : launch_passes(call, shape, 0, context);
}

// Also writes the grid's gradient, unless the plan has batches that cannot.
template <class T>
Status list_points(const Backward<T>& call, const GridSampleBackwardArgs& args,
                   const GridSampleBackwardPlan& plan, const Context& context) {
  MILLRACE_TRY(clear_between(context, plan.claims, plan.crowded_pages));
  const Batches& batches = plan.batches;
  if (batches.blocks == 0) return survey(call, args, plan, /*overlaps=*/true, context);
  const LaunchShape shape{.blocks = batches.blocks + batches.clearing_blocks,
                          .threads = batches.threads,
                          .shared_bytes = static_cast<size_t>(batches.shared_bytes),
                          .overlaps = true};
  const i64 first_clearing = batches.clearing_blocks > 0 ? batches.blocks : 0;
  const Zeros zeros = batches.writes_grid
                          ? Zeros(args.grad_grid, shape.blocks - first_clearing, first_clearing)
                          : Zeros();
  return with_filter(plan.problem, [&]<int kRank, int kTaps>(Filter<kRank, kTaps>) {
    return launch(context, sort_parcels<T, kRank, std::min(kTaps, 2)>, shape, call, batches, zeros);
  });
}

template <class T>
Status gather(Backward<T> call, const Gathering& plan, const Batches& batches,
              const Context& context) {
  call.tiles = plan.tiles;
  const LaunchShape shape{.blocks = plan.tiles.blocks,
                          .threads = plan.tiles.threads,
                          .shared_bytes = static_cast<size_t>(plan.tiles.shared_bytes),
                          .overlaps = true};
  return launch(context, call.problem.rank == 3 ? gather_tiles<T, 3> : gather_tiles<T, 2>, shape,
                call, batches.steps.grad_output);
}

template <class T>
Status scatter(const Backward<T>& call, const LaunchShape& shape, const Context& context) {
  return with_filter(call.problem, [&]<int kRank, int kTaps>(Filter<kRank, kTaps>) {
    if (call.tiles.depth == 1 && call.tiles.lane_bits == 0)
      return launch(context, scatter_planes<T, kRank, kTaps, 1>, shape, call);
    if (call.tiles.depth == 2 && call.tiles.lane_bits == 0)
      return launch(context, scatter_planes<T, kRank, kTaps, 2>, shape, call);
    return launch_passes(call, shape, shape.blocks, context);
  });
}

// The grid's gradient needs nothing of the other two kernels, and runs beside one of them. With
// many loads its blocks take long, so they go first.
template <class T>
Status run_sparse(const Backward<T>& call, const GridSampleBackwardArgs& args,
                  const GridSampleBackwardPlan& plan, const SparsePlan& sparse,
                  const Context& context) {
  const Problem& problem = plan.problem;
  const View& grad_grid = args.grad_grid;
  const bool is_nearest = problem.mode == SampleMode::kNearest;
  const bool clears = grad_grid.present && is_nearest && Zeros::can_be(grad_grid);
  const bool surveys = grad_grid.present && !clears;
  const i64 loads = i64{problem.channels} * tap_count(problem.rank, taps_of(problem.mode));
  const bool surveys_first =
      surveys && !is_nearest && problem.channels > 1 && loads > tuning::kMostLateLoads;
  if (surveys_first) MILLRACE_TRY(survey(call, args, plan, /*overlaps=*/false, context));

  const Terms<T> terms(sparse, args.grad_input, context);
  const LaunchShape batches{.blocks = i64{problem.batch} * sparse.batches.value,
                            .threads = tuning::kTermSortingThreads,
                            .overlaps = surveys_first,
                            .room_bytes = sparse.room_bytes};
  MILLRACE_TRY(with_filter(problem, [&]<int kRank, int kTaps>(Filter<kRank, kTaps>) {
    return launch(context, sort_terms<T, kRank, kTaps>, batches, call, terms,
                  clears ? Zeros(grad_grid, batches.blocks) : Zeros());
  }));
  const LaunchShape owners{.blocks = i64{problem.batch} * sparse.owners.value,
                           .threads = tuning::kOwnerThreads,
                           .shared_bytes = sparse.shared_bytes,
                           .overlaps = true};
  MILLRACE_TRY(launch(context, sum_terms<T>, owners, terms));
  return surveys && !surveys_first ? survey(call, args, plan, /*overlaps=*/true, context)
                                   : Status{};
}

// For the pool, the links and the chains, which clear the grid's gradient if they can.
template <class T, class Plan>
Status run_nearest(const Backward<T>& call, const GridSampleBackwardArgs& args,
                   const GridSampleBackwardPlan& plan, const Plan& sums, const Context& context) {
  const View& grad_grid = args.grad_grid;
  const bool clears = grad_grid.present && Zeros::can_be(grad_grid);
  if (grad_grid.present && !clears)
    MILLRACE_TRY(survey(call, args, plan, /*overlaps=*/false, context));
  return sum_nearest(call, sums, clears ? grad_grid : View{}, context);
}

template <class T>
Status run_tiles(const Backward<T>& call, const GridSampleBackwardArgs& args,
                 const GridSampleBackwardPlan& plan, const Context& context) {
  const Tiles& tiles = plan.tiles;
  LaunchShape shape{tiles.blocks, tiles.threads, static_cast<size_t>(tiles.shared_bytes)};
  if (plan.is_one_launch) {
    shape.blocks += plan.patches.blocks;
    shape.shared_bytes = std::max(shape.shared_bytes, note_bytes(plan.patches));
    return launch_passes(call, shape, tiles.blocks, context);
  }
  const bool makes_lists = call.lists.records != nullptr;
  const bool lists_write_grid =
      makes_lists && (plan.batches.blocks == 0 || plan.batches.writes_grid);
  if (args.grad_grid.present && !lists_write_grid) {
    Backward<T> without_lists = call;
    without_lists.lists = {};
    MILLRACE_TRY(survey(without_lists, args, plan, /*overlaps=*/false, context));
  }
  if (makes_lists) MILLRACE_TRY(list_points(call, args, plan, context));
  if (const auto* gathering = std::get_if<Gathering>(&plan.route))
    MILLRACE_TRY(gather(call, *gathering, plan.batches, context));
  shape.overlaps = makes_lists;
  return args.grad_input.present ? scatter(call, shape, context) : Status{};
}

template <class T>
Status run_cuda(const GridSampleBackwardArgs& args, const GridSampleBackwardPlan& plan,
                const Context& context) {
  const Backward<T> call{plan.problem,
                         plan.patches,
                         plan.tiles,
                         plan.numbering,
                         make_sampler<Real<T>>(plan.problem),
                         lists_of(plan, context),
                         Layout(args.grad_output),
                         Source(args.input),
                         Grid<T>(args.grid),
                         Layout(args.grad_input),
                         Grid<T>(args.grad_grid),
                         Parcels<T>(plan, context),
                         plan.blanks};
  const auto run = [&]<class Way>(const Way& way) {
    if constexpr (std::is_same_v<Way, Scattering> || std::is_same_v<Way, Gathering>) {
      return run_tiles(call, args, plan, context);
    } else if constexpr (std::is_same_v<Way, SparsePlan>) {
      return run_sparse(call, args, plan, way, context);
    } else {
      return run_nearest(call, args, plan, way, context);
    }
  };
  return std::visit(run, plan.route);
}

}  // namespace millrace::sample
