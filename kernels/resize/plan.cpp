#include "plan.h"

#include <cmath>
#include <cstdlib>

#include "periods.h"
#include "tuning.h"

namespace millrace::resize {
namespace {

constexpr int kFirstSpatialAxis = 2;

// Steps beyond these give the same windows as these do, and would overflow the coordinates.
constexpr double kLargestStep = 0x1p60;
constexpr double kSmallestStep = 0x1p-120;

struct Options {
  ResizeMode mode;
  bool align_corners;
  bool antialias;
  List<double, 3> step;

  [[nodiscard]] bool interpolates() const {
    return mode == ResizeMode::kLinear || mode == ResizeMode::kCubic;
  }
  [[nodiscard]] bool is_nearest() const {
    return mode == ResizeMode::kNearest || mode == ResizeMode::kNearestExact;
  }
};

Status check_options(const Options& options, int spatial_rank) {
  if (options.align_corners && !options.interpolates()) {
    return invalid("align_corners needs mode linear or cubic, got ", options.mode);
  }
  if (options.antialias && !options.interpolates()) {
    return invalid("antialias needs mode linear or cubic, got ", options.mode);
  }
  if (options.antialias && options.align_corners) {
    return invalid("antialias and align_corners must not both be set");
  }
  if (!options.step.empty() && options.step.size != spatial_rank) {
    return invalid("step must be empty or have one value for each of the ", spatial_rank,
                   " spatial axes, got ", options.step.size);
  }
  for (const double step : options.step) {
    if (!std::isfinite(step) || step <= 0) {
      return invalid("step must be positive and finite, got ", options.step);
    }
  }
  return {};
}

Filter filter_of(const Options& options) {
  if (options.is_nearest()) return Filter::kNearest;
  if (options.mode == ResizeMode::kArea) return Filter::kArea;
  if (options.mode == ResizeMode::kLinear) {
    return options.antialias ? Filter::kSmoothLinear : Filter::kLinear;
  }
  return options.antialias ? Filter::kSmoothCubic : Filter::kCubic;
}

Axis make_axis(const Options& options, int index, int64_t inputs, int64_t outputs) {
  Axis axis{.inputs = inputs, .outputs = outputs};
  if (inputs == 0 || outputs == 0) return axis;

  const bool is_explicit = !options.step.empty() && options.mode != ResizeMode::kArea;
  double step = static_cast<double>(inputs) / static_cast<double>(outputs);
  if (is_explicit) {
    step = options.step[index];
  } else if (options.align_corners) {
    step = outputs > 1 ? static_cast<double>(inputs - 1) / static_cast<double>(outputs - 1) : 0;
  }
  if (inputs == outputs && (step == 1 || inputs == 1)) return axis;  // every mode copies

  const bool is_centred = options.mode == ResizeMode::kNearestExact ||
                          (options.interpolates() && !options.align_corners);
  axis.step = std::min(step, kLargestStep);
  axis.inverse_step = 1 / std::max(axis.step, kSmallestStep);
  axis.shift = is_centred ? 0.5 : 0;
  axis.filter = filter_of(options);
  axis.is_rational = !is_explicit;
  return axis;
}

// Whether channels lie closer together in memory than neighbours on any spatial axis do.
bool has_inner_channels(const View& view) {
  if (view.shape[1] == 1) return false;
  for (int axis = kFirstSpatialAxis; axis < view.rank; ++axis) {
    if (view.shape[axis] > 1 && std::abs(view.strides[axis]) <= std::abs(view.strides[1])) {
      return false;
    }
  }
  return view.strides[1] != 0;
}

void arrange_outer_axes(const View& source, const View& target, const View& leader,
                        Problem& problem) {
  const int64_t images = target.shape[0];
  const int64_t channels = target.shape[1];
  const auto assign = [&](int64_t Strides::* stride, int axis) {
    if (target.shape[axis] == 1) return;
    problem.source.*stride = source.strides[axis];
    problem.target.*stride = target.strides[axis];
  };
  const auto merges = [&](const View& view) {
    return images == 1 || view.strides[0] == view.strides[1] * channels;
  };
  if (channels == 1 || has_inner_channels(leader)) {
    problem.planes = images;
    problem.channels = channels;
    assign(&Strides::plane, 0);
    assign(&Strides::channel, 1);
  } else if (merges(source) && merges(target)) {
    problem.planes = images * channels;
    assign(&Strides::plane, 1);
  } else {
    problem.batches = images;
    problem.planes = channels;
    assign(&Strides::batch, 0);
    assign(&Strides::plane, 1);
  }
}

Problem make_problem(const View& source, const View& target, const Options& options,
                     bool is_transposed) {
  const View& input = is_transposed ? target : source;
  const View& output = is_transposed ? source : target;
  Problem problem;
  // Threads follow the layout of the tensor that is most of the traffic. A copy skips the rest.
  const bool copies = options.is_nearest() && !is_transposed;
  arrange_outer_axes(source, target, !copies && source.count() > target.count() ? source : target,
                     problem);
  int slot = kWidth;
  for (int axis = input.rank - 1; axis >= kFirstSpatialAxis; --axis) {
    if (input.shape[axis] == 1 && output.shape[axis] == 1) continue;
    problem.axes[slot] =
        make_axis(options, axis - kFirstSpatialAxis, input.shape[axis], output.shape[axis]);
    problem.axes[slot].is_transposed = is_transposed;
    problem.source.spatial[slot] = source.shape[axis] > 1 ? source.strides[axis] : 0;
    problem.target.spatial[slot] = target.shape[axis] > 1 ? target.strides[axis] : 0;
    --slot;
  }
  return problem;
}

bool is_filtered(DType dtype) {
  using enum DType;
  return dtype == kF16 || dtype == kBf16 || dtype == kF32 || dtype == kF64 || dtype == kU8;
}

bool has_few_lines(const Problem& problem) {
  const Axis& width = problem.axes[kWidth];
  return problem.axes[kHeight].is_single() && problem.lines() <= kMostLines && is_short(width) &&
         max_span(width, 1) <= kTuning.most_line_taps;
}

// The separable kernel takes rows in groups, which a few long lines of many channels cannot fill.
bool has_few_wide_lines(const Problem& problem) {
  return problem.axes[kHeight].is_single() && problem.channels >= kTuning.least_upright_channels &&
         problem.planes <= kTuning.most_upright_planes;
}

// Nor can rows of a few elements fill its packs. Loads and stores down a column are strided, but
// those of the next column find the same sectors in cache.
bool has_short_rows(const Problem& problem, int element_bytes) {
  const Axis& width = problem.axes[kWidth];
  const int64_t pixel_bytes = problem.channels * element_bytes;
  return std::min(width.inputs, width.outputs) * problem.channels <= kTuning.short_row &&
         width.sources() * pixel_bytes <= kTuning.most_load_stride &&
         width.targets() * pixel_bytes <= kTuning.most_store_stride &&
         problem.axes[kHeight].targets() >= kTuning.least_aspect * width.targets();
}

void swap_height_and_width(Problem& problem) {
  std::swap(problem.axes[kHeight], problem.axes[kWidth]);
  for (Strides* strides : {&problem.source, &problem.target})
    std::swap(strides->spatial[kHeight], strides->spatial[kWidth]);
}

void choose_filter(const View& source, const Device& device, Plan& plan) {
  if (!device.is_cuda) return;
  Problem& problem = plan.problem;
  const auto slabs = choose_slabs(problem, source.element_bytes, device);
  if (has_few_lines(problem) && !(slabs && problem.axes[kWidth].is_transposed)) {
    plan.kernel = Kernel::kLines;
    return;
  }
  if (slabs) {
    plan.kernel = Kernel::kDirect;
    plan.slabs = *slabs;
    return;
  }
  if (has_few_wide_lines(problem) || has_short_rows(problem, source.element_bytes))
    swap_height_and_width(problem);
  if (const auto tiling = choose_tiling(problem, source.element_bytes, device)) {
    plan.kernel = Kernel::kSeparable;
    plan.tiling = *tiling;
  } else {
    plan.teams = form_teams(problem, device, plan.workspace);
  }
}

}  // namespace

Status make_plan(const ResizeArgs& args, const Device& device, Plan& plan) {
  const Options options{args.mode, args.align_corners, args.antialias, args.step};
  MILLRACE_TRY(check_options(options, args.input.rank - kFirstSpatialAxis));
  if (!options.is_nearest() && !is_filtered(args.input.dtype)) {
    return unsupported("mode must be nearest or nearest_exact for input of dtype ",
                       args.input.dtype, ", got ", args.mode);
  }
  if (args.output.empty()) return {};
  if (args.input.empty()) {
    return invalid("input must not be empty when output is ", args.output.sizes(), ", got ",
                   args.input.sizes());
  }
  plan.problem = make_problem(args.input, args.output, options, false);
  if (std::ranges::all_of(plan.problem.axes,
                          [](const Axis& axis) { return axis.filter == Filter::kNearest; })) {
    plan.kernel = Kernel::kCopy;
  } else {
    choose_filter(args.input, device, plan);
  }
  return {};
}

Status make_plan(const ResizeBackwardArgs& args, const Device& device, Plan& plan) {
  const Options options{args.mode, args.align_corners, args.antialias, args.step};
  MILLRACE_TRY(check_options(options, args.grad_input.rank - kFirstSpatialAxis));
  if (args.grad_input.empty()) {
    if (args.grad_output.empty()) return {};
    return invalid("grad_input must not be empty when grad_output is ", args.grad_output.sizes(),
                   ", got ", args.grad_input.sizes());
  }
  plan.problem = make_problem(args.grad_output, args.grad_input, options, true);
  if (args.grad_output.empty()) {
    // Its data may be null, and its other axes of any length, so none of them may be walked.
    plan.problem.source = {};
    for (Axis& axis : plan.problem.axes) {
      axis = {.inputs = axis.inputs, .outputs = 0, .is_transposed = true};
    }
    plan.teams = form_teams(plan.problem, device, plan.workspace);
    return {};
  }
  if (plan.problem.is_identity() || has_inverse_mapping(plan.problem)) {
    plan.kernel = Kernel::kCopy;
  } else {
    choose_filter(args.grad_output, device, plan);
  }
  return {};
}

}  // namespace millrace::resize
