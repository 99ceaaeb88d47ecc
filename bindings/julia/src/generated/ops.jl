# Generated from spec/ by `./run generate`. Do not edit.

"""
Internal: it may change in any release. Call the functions of `Millrace` instead.

Every op of the library on Julia arrays. Sizes are column-major, `dims` counts from 1, and
modes are symbols. Other numbers keep their C meaning: indices count from 0, and lists that
go by axis are row-major. `Millrace` refines the ops that have such numbers, and offers the
rest as they are here.
"""
module Ops

using ..Millrace: Op, OptionalArray, Raw, Sizes
using ..Millrace: allocate, call_library, size_around, size_between, type_tag
using ..Millrace: c_axis, c_enum, c_list, check_eltypes, check_ndims, checked_dim, only_dim

const NAMES = (
    :histogram!,
    :histogram,
    :histogramdd!,
    :histogramdd,
    :bincount!,
    :bincount,
    :minmax!,
    :permute!,
    :permute,
    :transpose_in_place!,
    :select!,
    :select,
    :resize!,
    :resize,
    :resize_backward!,
    :resize_backward,
    :grid_sample!,
    :grid_sample,
    :grid_sample_backward!,
    :grid_sample_backward,
    :affine_grid!,
    :affine_grid,
    :affine_grid_backward!,
    :affine_grid_backward,
    :warp_affine!,
    :warp_affine,
    :scan!,
    :scan,
)

const HISTOGRAM = Op(
    :histogram,
    Raw.histogram_run,
    Raw.histogram_workspace_size;
    by_width=false,
)

"""
    histogram!(counts, samples; weights, range, edges, accumulate, lower, upper, threads)

Counts samples into bins, which exactly one of the bounds, range and edges describes.
Returns `counts`.

- `samples`: The samples of each histogram. Size `(n, batch...)`, of `Float16`, `BFloat16`,
  `Float32`, `Float64`, `UInt8`, `UInt16`, `Int16`, `Int32`, `Int64`.
- `weights`: What each sample adds in place of 1. Size `(n, batch...)`, of `Float32`,
  `Float64`. May be `nothing`.
- `range`: Bounds of uniform bins, as minmax writes them. Equal ends widen by 0.5. Size `(2,
  1, batch...)`, of `Float64`. May be `nothing`.
- `edges`: The bins + 1 edges, in increasing order. Size `(E,)`, of `Float64`. May be
  `nothing`.
- `counts`: The counts, or with weights their sums. Size `(bins, batch...)`, of `Int32`,
  `Int64`, `Float32`, `Float64`.
- `accumulate`: Adds to the counts instead of overwriting them.
- `lower`: The left edge of uniform bins.
- `upper`: Their right edge. Both bounds are zero when range or edges is given.
- `threads`: The most CPU threads to use. 0: the library chooses.
"""
function histogram!(
    counts::AbstractArray,
    samples::AbstractArray;
    weights::OptionalArray=nothing,
    range::OptionalArray=nothing,
    edges::OptionalArray=nothing,
    accumulate::Bool=false,
    lower::Real=0,
    upper::Real=0,
    threads::Integer=0,
)
    options = Raw.HistogramOptions(; accumulate, lower, upper)
    call_library(HISTOGRAM, (; samples, weights, range, edges, counts), options, threads)
    return counts
end

"""
    histogram([T], samples, bins; weights, range, edges, lower, upper, threads)

Counts samples into bins, which exactly one of the bounds, range and edges describes.
Allocates and returns `counts`, with element type `T`. See [`histogram!`](@ref) for the
arguments and their sizes.
"""
function histogram(
    ::Type{T},
    samples::AbstractArray,
    bins::Integer;
    weights::OptionalArray=nothing,
    range::OptionalArray=nothing,
    edges::OptionalArray=nothing,
    lower::Real=0,
    upper::Real=0,
    threads::Integer=0,
) where {T}
    check_ndims(:histogram, (; samples), 1:8)
    batch = size_between(samples, Val(1), Val(0))
    counts = allocate(samples, T, (bins, batch...))
    return histogram!(counts, samples; weights, range, edges, lower, upper, threads)
end

function histogram(
    samples::AbstractArray,
    bins::Integer;
    weights::OptionalArray=nothing,
    range::OptionalArray=nothing,
    edges::OptionalArray=nothing,
    lower::Real=0,
    upper::Real=0,
    threads::Integer=0,
)
    T = something(histogram_eltype(type_tag(samples), type_tag(weights)), eltype(samples))
    return histogram(T, samples, bins; weights, range, edges, lower, upper, threads)
end

histogram_eltype(samples, weights) = nothing
histogram_eltype(
    ::Union{
        Val{:f16}, Val{:bf16}, Val{:f32}, Val{:f64}, Val{:u8}, Val{:u16}, Val{:i16},
        Val{:i32}, Val{:i64}
    },
    ::Nothing,
) = Int64
histogram_eltype(
    ::Union{
        Val{:f16}, Val{:bf16}, Val{:f32}, Val{:f64}, Val{:u8}, Val{:u16}, Val{:i16},
        Val{:i32}, Val{:i64}
    },
    ::Val{:f32},
) = Float64
histogram_eltype(
    ::Union{
        Val{:f16}, Val{:bf16}, Val{:f32}, Val{:f64}, Val{:u8}, Val{:u16}, Val{:i16},
        Val{:i32}, Val{:i64}
    },
    ::Val{:f64},
) = Float64

const HISTOGRAMDD = Op(
    :histogramdd,
    Raw.histogramdd_run,
    Raw.histogramdd_workspace_size;
    by_width=false,
)

"""
    histogramdd!(counts, samples; weights, range, edges, accumulate, lower, upper, threads)

Counts points into a grid of bins, which exactly one of the bounds, range and edges
describes. Returns `counts`.

- `samples`: The points of each histogram. Size `(length(bins), n, batch...)`, of `Float16`,
  `BFloat16`, `Float32`, `Float64`, `UInt8`, `UInt16`, `Int16`, `Int32`, `Int64`.
- `weights`: What each sample adds in place of 1. Size `(n, batch...)`, of `Float32`,
  `Float64`. May be `nothing`.
- `range`: Bounds of uniform bins, as minmax writes them. Equal ends widen by 0.5. Size `(2,
  length(bins), batch...)`, of `Float64`. May be `nothing`.
- `edges`: Each dimension's bins + 1 edges in turn, in increasing order. Size `(E,)`, of
  `Float64`. May be `nothing`.
- `counts`: The counts, or with weights their sums. Size `(bins..., batch...)`, of `Int32`,
  `Int64`, `Float32`, `Float64`.
- `accumulate`: Adds to the counts instead of overwriting them.
- `lower`: The left edge of uniform bins in each dimension.
- `upper`: Their right edges. Both lists are empty when range or edges is given.
- `threads`: The most CPU threads to use. 0: the library chooses.
"""
function histogramdd!(
    counts::AbstractArray,
    samples::AbstractArray;
    weights::OptionalArray=nothing,
    range::OptionalArray=nothing,
    edges::OptionalArray=nothing,
    accumulate::Bool=false,
    lower=(),
    upper=(),
    threads::Integer=0,
)
    options = Raw.HistogramddOptions(;
        accumulate,
        lower_count=length(lower),
        lower=c_list(:histogramdd, :lower, NTuple{8,Float64}, lower),
        upper_count=length(upper),
        upper=c_list(:histogramdd, :upper, NTuple{8,Float64}, upper),
    )
    call_library(HISTOGRAMDD, (; samples, weights, range, edges, counts), options, threads)
    return counts
end

"""
    histogramdd([T], samples, bins; weights, range, edges, lower, upper, threads)

Counts points into a grid of bins, which exactly one of the bounds, range and edges
describes. Allocates and returns `counts`, with element type `T`. See [`histogramdd!`](@ref)
for the arguments and their sizes.
"""
function histogramdd(
    ::Type{T},
    samples::AbstractArray,
    bins::Sizes;
    weights::OptionalArray=nothing,
    range::OptionalArray=nothing,
    edges::OptionalArray=nothing,
    lower=(),
    upper=(),
    threads::Integer=0,
) where {T}
    check_ndims(:histogramdd, (; samples), 2:8)
    batch = size_between(samples, Val(2), Val(0))
    counts = allocate(samples, T, (bins..., batch...))
    return histogramdd!(counts, samples; weights, range, edges, lower, upper, threads)
end

function histogramdd(
    samples::AbstractArray,
    bins::Sizes;
    weights::OptionalArray=nothing,
    range::OptionalArray=nothing,
    edges::OptionalArray=nothing,
    lower=(),
    upper=(),
    threads::Integer=0,
)
    T = something(histogramdd_eltype(type_tag(samples), type_tag(weights)), eltype(samples))
    return histogramdd(T, samples, bins; weights, range, edges, lower, upper, threads)
end

histogramdd_eltype(samples, weights) = nothing
histogramdd_eltype(
    ::Union{
        Val{:f16}, Val{:bf16}, Val{:f32}, Val{:f64}, Val{:u8}, Val{:u16}, Val{:i16},
        Val{:i32}, Val{:i64}
    },
    ::Nothing,
) = Int64
histogramdd_eltype(
    ::Union{
        Val{:f16}, Val{:bf16}, Val{:f32}, Val{:f64}, Val{:u8}, Val{:u16}, Val{:i16},
        Val{:i32}, Val{:i64}
    },
    ::Val{:f32},
) = Float64
histogramdd_eltype(
    ::Union{
        Val{:f16}, Val{:bf16}, Val{:f32}, Val{:f64}, Val{:u8}, Val{:u16}, Val{:i16},
        Val{:i32}, Val{:i64}
    },
    ::Val{:f64},
) = Float64

const BINCOUNT = Op(
    :bincount,
    Raw.bincount_run,
    Raw.bincount_workspace_size;
    by_width=false,
)

"""
    bincount!(counts, samples; weights, accumulate, threads)

Counts how often each integer from 0 to bins - 1 occurs. Returns `counts`.

- `samples`: The samples of each histogram. Size `(n, batch...)`, of `UInt8`, `UInt16`,
  `Int32`, `UInt32`, `Int64`.
- `weights`: What each sample adds in place of 1. Size `(n, batch...)`, of `Float32`,
  `Float64`. May be `nothing`.
- `counts`: The counts, or with weights their sums. Size `(bins, batch...)`, of `Int32`,
  `Int64`, `Float32`, `Float64`.
- `accumulate`: Adds to the counts instead of overwriting them.
- `threads`: The most CPU threads to use. 0: the library chooses.
"""
function bincount!(
    counts::AbstractArray,
    samples::AbstractArray;
    weights::OptionalArray=nothing,
    accumulate::Bool=false,
    threads::Integer=0,
)
    options = Raw.BincountOptions(; accumulate)
    call_library(BINCOUNT, (; samples, weights, counts), options, threads)
    return counts
end

"""
    bincount([T], samples, bins; weights, threads)

Counts how often each integer from 0 to bins - 1 occurs. Allocates and returns `counts`,
with element type `T`. See [`bincount!`](@ref) for the arguments and their sizes.
"""
function bincount(
    ::Type{T},
    samples::AbstractArray,
    bins::Integer;
    weights::OptionalArray=nothing,
    threads::Integer=0,
) where {T}
    check_ndims(:bincount, (; samples), 1:8)
    batch = size_between(samples, Val(1), Val(0))
    counts = allocate(samples, T, (bins, batch...))
    return bincount!(counts, samples; weights, threads)
end

function bincount(
    samples::AbstractArray,
    bins::Integer;
    weights::OptionalArray=nothing,
    threads::Integer=0,
)
    T = something(bincount_eltype(type_tag(samples), type_tag(weights)), eltype(samples))
    return bincount(T, samples, bins; weights, threads)
end

bincount_eltype(samples, weights) = nothing
bincount_eltype(
    ::Union{Val{:u8}, Val{:u16}, Val{:i32}, Val{:u32}, Val{:i64}}, ::Nothing
) = Int64
bincount_eltype(
    ::Union{Val{:u8}, Val{:u16}, Val{:i32}, Val{:u32}, Val{:i64}}, ::Val{:f32}
) = Float64
bincount_eltype(
    ::Union{Val{:u8}, Val{:u16}, Val{:i32}, Val{:u32}, Val{:i64}}, ::Val{:f64}
) = Float64

const MINMAX = Op(
    :minmax,
    Raw.minmax_run,
    Raw.minmax_workspace_size;
    by_width=false,
)

"""
    minmax!(range, samples; threads)

Finds the smallest and the largest finite sample, or 0 and 1 where there is none. Returns
`range`.

- `samples`: Samples as histogram takes them (D = 1), or points as histogramdd does. Size
  `(point..., n, batch...)`, of `Float16`, `BFloat16`, `Float32`, `Float64`, `UInt8`,
  `UInt16`, `Int16`, `Int32`, `UInt32`, `Int64`.
- `range`: The two ends in each dimension. Size `(2, D, batch...)`, of `Float64`.
- `threads`: The most CPU threads to use. 0: the library chooses.
"""
function minmax!(range::AbstractArray, samples::AbstractArray; threads::Integer=0)
    options = Raw.MinmaxOptions()
    call_library(MINMAX, (; samples, range), options, threads)
    return range
end

const PERMUTE = Op(
    :permute,
    Raw.permute_run,
    nothing;
    by_width=true,
)

"""
    permute!(output, input; perm, threads)

Copies a tensor with its axes reordered, bit for bit. Returns `output`.

- `input`: The tensor. Size `(source...,)`, of any bits type.
- `output`: The copy, whose axis i is the input's axis perm[i]. Size `(target...,)`, of any
  bits type.
- `perm`: The input axis of each output axis; a negative one counts from the end. Empty: the
  axes reversed.
- `threads`: The most CPU threads to use. 0: the library chooses.
"""
function permute!(output::AbstractArray, input::AbstractArray; perm=(), threads::Integer=0)
    check_eltypes(:permute, (; input, output))
    options = Raw.PermuteOptions(;
        perm_count=length(perm), perm=c_list(:permute, :perm, NTuple{32,Int32}, perm)
    )
    call_library(PERMUTE, (; input, output), options, threads)
    return output
end

"""
    permute(input, target; perm, threads)

Copies a tensor with its axes reordered, bit for bit. Allocates and returns `output`. See
[`permute!`](@ref) for the arguments and their sizes.
"""
function permute(input::AbstractArray, target::Sizes; perm=(), threads::Integer=0)
    output = allocate(input, eltype(input), (target...,))
    return permute!(output, input; perm, threads)
end

const TRANSPOSE_IN_PLACE = Op(
    :transpose_in_place,
    Raw.transpose_in_place_run,
    Raw.transpose_in_place_workspace_size;
    by_width=true,
)

"""
    transpose_in_place!(matrix; threads)

Turns a dense rows x cols matrix into its dense cols x rows transpose in the same memory.
Returns `matrix`.

- `matrix`: The row-major matrix. A square one needs no workspace. Size `(cols, rows)`, of
  any bits type.
- `threads`: The most CPU threads to use. 0: the library chooses.
"""
function transpose_in_place!(matrix::AbstractArray; threads::Integer=0)
    options = Raw.TransposeInPlaceOptions()
    call_library(TRANSPOSE_IN_PLACE, (; matrix), options, threads)
    return matrix
end

const SELECT = Op(
    :select,
    Raw.select_run,
    nothing;
    by_width=true,
)

"""
    select!(output, input; dims, index, threads)

Copies out one index of one axis, bit for bit. Returns `output`.

- `input`: The tensor. Size `(inner..., B, outer...)`, of any bits type.
- `output`: The slice. Size `(inner..., outer...)`, of any bits type.
- `dims`: The dimension of `input` to work along. A vector needs none.
- `index`: The position along it. A negative one counts from the end.
- `threads`: The most CPU threads to use. 0: the library chooses.
"""
function select!(
    output::AbstractArray,
    input::AbstractArray;
    dims::Integer=only_dim(:select, input),
    index::Integer=0,
    threads::Integer=0,
)
    check_eltypes(:select, (; input, output))
    options = Raw.SelectOptions(; axis=c_axis(:select, input, dims), index)
    call_library(SELECT, (; input, output), options, threads)
    return output
end

"""
    select(input; dims, index, threads)

Copies out one index of one axis, bit for bit. Allocates and returns `output`. See
[`select!`](@ref) for the arguments and their sizes.
"""
function select(
    input::AbstractArray;
    dims::Integer=only_dim(:select, input),
    index::Integer=0,
    threads::Integer=0,
)
    output = allocate(input, eltype(input), size_around(:select, input, dims, ()))
    return select!(output, input; dims, index, threads)
end

const RESIZE = Op(
    :resize,
    Raw.resize_run,
    Raw.resize_workspace_size;
    by_width=false,
)

"""
    resize!(output, input; mode, align_corners, antialias, step, threads)

Resamples the spatial axes of a batch of images to the output's size. Returns `output`.

- `input`: The images. Size `(source..., C, N)`, of `Float16`, `BFloat16`, `Float32`,
  `Float64`, `UInt8`, `Bool`, `Int8`, `Int16`, `UInt16`, `Int32`, `UInt32`, `Int64`,
  `UInt64`.
- `output`: The resized images. Size `(target..., C, N)`, of `Float16`, `BFloat16`,
  `Float32`, `Float64`, `UInt8`, `Bool`, `Int8`, `Int16`, `UInt16`, `Int32`, `UInt32`,
  `Int64`, `UInt64`.
- `mode`: The filter. Integers other than u8 take the nearest modes only. One of `:nearest`,
  `:nearest_exact`, `:linear`, `:cubic`, `:area`.
- `align_corners`: Maps the first and last elements onto each other. For linear and cubic
  only.
- `antialias`: Widens the filter when shrinking. For linear and cubic without align_corners.
- `step`: Input elements per output element, for each spatial axis. Empty: from the sizes.
- `threads`: The most CPU threads to use. 0: the library chooses.
"""
function resize!(
    output::AbstractArray,
    input::AbstractArray;
    mode::Symbol=:nearest,
    align_corners::Bool=false,
    antialias::Bool=false,
    step=(),
    threads::Integer=0,
)
    options = Raw.ResizeOptions(;
        mode=c_enum(:resize, :mode, Raw.RESIZE_MODE, mode),
        align_corners,
        antialias,
        step_count=length(step),
        step=c_list(:resize, :step, NTuple{3,Float64}, step),
    )
    call_library(RESIZE, (; input, output), options, threads)
    return output
end

"""
    resize(input, target; mode, align_corners, antialias, step, threads)

Resamples the spatial axes of a batch of images to the output's size. Allocates and returns
`output`. See [`resize!`](@ref) for the arguments and their sizes.
"""
function resize(
    input::AbstractArray,
    target::Sizes;
    mode::Symbol=:nearest,
    align_corners::Bool=false,
    antialias::Bool=false,
    step=(),
    threads::Integer=0,
)
    check_ndims(:resize, (; input), 3:5)
    N = Base.size(input)[end]
    C = Base.size(input)[end - 1]
    output = allocate(input, eltype(input), (target..., C, N))
    return resize!(output, input; mode, align_corners, antialias, step, threads)
end

const RESIZE_BACKWARD = Op(
    :resize_backward,
    Raw.resize_backward_run,
    Raw.resize_backward_workspace_size;
    by_width=false,
)

"""
    resize_backward!(grad_input, grad_output; mode, align_corners, antialias, step, threads)

The gradient of resize with respect to its input, which is its exact adjoint. Returns
`grad_input`.

- `grad_output`: The gradient of the resized images. Size `(target..., C, N)`, of `Float16`,
  `BFloat16`, `Float32`, `Float64`.
- `grad_input`: The gradient of the images. Size `(source..., C, N)`, of `Float16`,
  `BFloat16`, `Float32`, `Float64`.
- `mode`: The filter. Integers other than u8 take the nearest modes only. One of `:nearest`,
  `:nearest_exact`, `:linear`, `:cubic`, `:area`.
- `align_corners`: Maps the first and last elements onto each other. For linear and cubic
  only.
- `antialias`: Widens the filter when shrinking. For linear and cubic without align_corners.
- `step`: Input elements per output element, for each spatial axis. Empty: from the sizes.
- `threads`: The most CPU threads to use. 0: the library chooses.
"""
function resize_backward!(
    grad_input::AbstractArray,
    grad_output::AbstractArray;
    mode::Symbol=:nearest,
    align_corners::Bool=false,
    antialias::Bool=false,
    step=(),
    threads::Integer=0,
)
    options = Raw.ResizeBackwardOptions(;
        mode=c_enum(:resize_backward, :mode, Raw.RESIZE_MODE, mode),
        align_corners,
        antialias,
        step_count=length(step),
        step=c_list(:resize_backward, :step, NTuple{3,Float64}, step),
    )
    call_library(RESIZE_BACKWARD, (; grad_output, grad_input), options, threads)
    return grad_input
end

"""
    resize_backward(grad_output, source; mode, align_corners, antialias, step, threads)

The gradient of resize with respect to its input, which is its exact adjoint. Allocates and
returns `grad_input`. See [`resize_backward!`](@ref) for the arguments and their sizes.
"""
function resize_backward(
    grad_output::AbstractArray,
    source::Sizes;
    mode::Symbol=:nearest,
    align_corners::Bool=false,
    antialias::Bool=false,
    step=(),
    threads::Integer=0,
)
    check_ndims(:resize_backward, (; grad_output), 3:5)
    N = Base.size(grad_output)[end]
    C = Base.size(grad_output)[end - 1]
    grad_input = allocate(grad_output, eltype(grad_output), (source..., C, N))
    return resize_backward!(
        grad_input, grad_output; mode, align_corners, antialias, step, threads
    )
end

const GRID_SAMPLE = Op(
    :grid_sample,
    Raw.grid_sample_run,
    Raw.grid_sample_workspace_size;
    by_width=false,
)

"""
    grid_sample!(output, input, grid; mode, padding, align_corners, coordinates, threads)

Reads a batch of images at the points of a grid. Returns `output`.

- `input`: The images. Size `(source..., C, N)`, of `Float16`, `BFloat16`, `Float32`,
  `Float64`, `UInt8`.
- `grid`: The points, in (x, y, z) order. Size `(length(source), target..., N)`, of
  `Float16`, `BFloat16`, `Float32`, `Float64`.
- `output`: The values at the points. Size `(target..., C, N)`, of `Float16`, `BFloat16`,
  `Float32`, `Float64`, `UInt8`.
- `mode`: The filter. One of `:linear`, `:nearest`, `:cubic`.
- `padding`: What lies outside the image. One of `:zeros`, `:border`, `:reflection`.
- `align_corners`: -1 and 1 are the centres of the corner elements, not their outer edges.
- `coordinates`: What the grid's numbers mean. One of `:normalized`, `:pixel`, `:flow`.
- `threads`: The most CPU threads to use. 0: the library chooses.
"""
function grid_sample!(
    output::AbstractArray,
    input::AbstractArray,
    grid::AbstractArray;
    mode::Symbol=:linear,
    padding::Symbol=:zeros,
    align_corners::Bool=false,
    coordinates::Symbol=:normalized,
    threads::Integer=0,
)
    options = Raw.GridSampleOptions(;
        mode=c_enum(:grid_sample, :mode, Raw.SAMPLE_MODE, mode),
        padding=c_enum(:grid_sample, :padding, Raw.PADDING, padding),
        align_corners,
        coordinates=c_enum(:grid_sample, :coordinates, Raw.COORDINATES, coordinates),
    )
    call_library(GRID_SAMPLE, (; input, grid, output), options, threads)
    return output
end

"""
    grid_sample(input, grid; mode, padding, align_corners, coordinates, threads)

Reads a batch of images at the points of a grid. Allocates and returns `output`. See
[`grid_sample!`](@ref) for the arguments and their sizes.
"""
function grid_sample(
    input::AbstractArray,
    grid::AbstractArray;
    mode::Symbol=:linear,
    padding::Symbol=:zeros,
    align_corners::Bool=false,
    coordinates::Symbol=:normalized,
    threads::Integer=0,
)
    check_ndims(:grid_sample, (; input), 4:5)
    check_ndims(:grid_sample, (; grid), 4:5)
    N = Base.size(input)[end]
    C = Base.size(input)[end - 1]
    target = size_between(grid, Val(1), Val(1))
    output = allocate(input, eltype(input), (target..., C, N))
    return grid_sample!(
        output, input, grid; mode, padding, align_corners, coordinates, threads
    )
end

const GRID_SAMPLE_BACKWARD = Op(
    :grid_sample_backward,
    Raw.grid_sample_backward_run,
    Raw.grid_sample_backward_workspace_size;
    by_width=false,
)

"""
    grid_sample_backward!(
        grad_input, grad_grid, grad_output, input, grid; mode, padding, align_corners,
        coordinates, threads
    )

The gradients of grid_sample with respect to its images and its grid. Returns `grad_input,
grad_grid`.

- `grad_output`: The gradient of the values. Size `(target..., C, N)`, of `Float16`,
  `BFloat16`, `Float32`, `Float64`.
- `input`: The images. Size `(source..., C, N)`, of `Float16`, `BFloat16`, `Float32`,
  `Float64`.
- `grid`: The points, in (x, y, z) order. Size `(length(source), target..., N)`, of
  `Float16`, `BFloat16`, `Float32`, `Float64`.
- `grad_input`: The gradient of the images. Size `(source..., C, N)`, of `Float16`,
  `BFloat16`, `Float32`, `Float64`. May be `nothing`.
- `grad_grid`: The gradient of the points. Size `(length(source), target..., N)`, of
  `Float16`, `BFloat16`, `Float32`, `Float64`. May be `nothing`.
- `mode`: The filter. One of `:linear`, `:nearest`, `:cubic`.
- `padding`: What lies outside the image. One of `:zeros`, `:border`, `:reflection`.
- `align_corners`: -1 and 1 are the centres of the corner elements, not their outer edges.
- `coordinates`: What the grid's numbers mean. One of `:normalized`, `:pixel`, `:flow`.
- `threads`: The most CPU threads to use. 0: the library chooses.
"""
function grid_sample_backward!(
    grad_input::OptionalArray,
    grad_grid::OptionalArray,
    grad_output::AbstractArray,
    input::AbstractArray,
    grid::AbstractArray;
    mode::Symbol=:linear,
    padding::Symbol=:zeros,
    align_corners::Bool=false,
    coordinates::Symbol=:normalized,
    threads::Integer=0,
)
    options = Raw.GridSampleBackwardOptions(;
        mode=c_enum(:grid_sample_backward, :mode, Raw.SAMPLE_MODE, mode),
        padding=c_enum(:grid_sample_backward, :padding, Raw.PADDING, padding),
        align_corners,
        coordinates=c_enum(:grid_sample_backward, :coordinates, Raw.COORDINATES, coordinates),
    )
    call_library(
        GRID_SAMPLE_BACKWARD, (; grad_output, input, grid, grad_input, grad_grid), options,
        threads
    )
    return grad_input, grad_grid
end

"""
    grid_sample_backward(
        grad_output, input, grid; mode, padding, align_corners, coordinates, threads
    )

The gradients of grid_sample with respect to its images and its grid. Allocates and returns
`grad_input, grad_grid`. See [`grid_sample_backward!`](@ref) for the arguments and their
sizes.
"""
function grid_sample_backward(
    grad_output::AbstractArray,
    input::AbstractArray,
    grid::AbstractArray;
    mode::Symbol=:linear,
    padding::Symbol=:zeros,
    align_corners::Bool=false,
    coordinates::Symbol=:normalized,
    threads::Integer=0,
)
    grad_input = allocate(grad_output, eltype(grad_output), Base.size(input))
    grad_grid = allocate(grad_output, eltype(grid), Base.size(grid))
    return grid_sample_backward!(
        grad_input, grad_grid, grad_output, input, grid; mode, padding, align_corners,
        coordinates, threads
    )
end

const AFFINE_GRID = Op(
    :affine_grid,
    Raw.affine_grid_run,
    Raw.affine_grid_workspace_size;
    by_width=false,
)

"""
    affine_grid!(grid, theta; align_corners, threads)

Writes the normalized grid of a batch of affine transforms. Returns `grid`.

- `theta`: The transforms, from output to input coordinates. Size `(length(target) + 1,
  length(target), N)`, of `Float16`, `BFloat16`, `Float32`, `Float64`.
- `grid`: The points, in (x, y, z) order. Size `(length(target), target..., N)`, of
  `Float16`, `BFloat16`, `Float32`, `Float64`.
- `align_corners`: -1 and 1 are the centres of the corner elements, not their outer edges.
- `threads`: The most CPU threads to use. 0: the library chooses.
"""
function affine_grid!(
    grid::AbstractArray, theta::AbstractArray; align_corners::Bool=false, threads::Integer=0
)
    options = Raw.AffineGridOptions(; align_corners)
    call_library(AFFINE_GRID, (; theta, grid), options, threads)
    return grid
end

"""
    affine_grid(theta, target; align_corners, threads)

Writes the normalized grid of a batch of affine transforms. Allocates and returns `grid`.
See [`affine_grid!`](@ref) for the arguments and their sizes.
"""
function affine_grid(
    theta::AbstractArray, target::Sizes; align_corners::Bool=false, threads::Integer=0
)
    check_ndims(:affine_grid, (; theta), 3:3)
    N = Base.size(theta, 3)
    grid = allocate(theta, eltype(theta), (length(target), target..., N))
    return affine_grid!(grid, theta; align_corners, threads)
end

const AFFINE_GRID_BACKWARD = Op(
    :affine_grid_backward,
    Raw.affine_grid_backward_run,
    Raw.affine_grid_backward_workspace_size;
    by_width=false,
)

"""
    affine_grid_backward!(grad_theta, grad_grid; align_corners, threads)

The gradient of affine_grid with respect to its transforms. Returns `grad_theta`.

- `grad_grid`: The gradient of the points. Size `(length(target), target..., N)`, of
  `Float16`, `BFloat16`, `Float32`, `Float64`.
- `grad_theta`: The gradient of the transforms. Size `(length(target) + 1, length(target),
  N)`, of `Float16`, `BFloat16`, `Float32`, `Float64`.
- `align_corners`: -1 and 1 are the centres of the corner elements, not their outer edges.
- `threads`: The most CPU threads to use. 0: the library chooses.
"""
function affine_grid_backward!(
    grad_theta::AbstractArray,
    grad_grid::AbstractArray;
    align_corners::Bool=false,
    threads::Integer=0,
)
    options = Raw.AffineGridBackwardOptions(; align_corners)
    call_library(AFFINE_GRID_BACKWARD, (; grad_grid, grad_theta), options, threads)
    return grad_theta
end

"""
    affine_grid_backward(grad_grid; align_corners, threads)

The gradient of affine_grid with respect to its transforms. Allocates and returns
`grad_theta`. See [`affine_grid_backward!`](@ref) for the arguments and their sizes.
"""
function affine_grid_backward(
    grad_grid::AbstractArray; align_corners::Bool=false, threads::Integer=0
)
    check_ndims(:affine_grid_backward, (; grad_grid), 4:5)
    N = Base.size(grad_grid)[end]
    target = size_between(grad_grid, Val(1), Val(1))
    grad_theta = allocate(
        grad_grid, eltype(grad_grid), (length(target) + 1, length(target), N)
    )
    return affine_grid_backward!(grad_theta, grad_grid; align_corners, threads)
end

const WARP_AFFINE = Op(
    :warp_affine,
    Raw.warp_affine_run,
    Raw.warp_affine_workspace_size;
    by_width=false,
)

"""
    warp_affine!(output, input, theta; mode, padding, align_corners, threads)

grid_sample of affine_grid, with no grid in memory. Returns `output`.

- `input`: The images. Size `(source..., C, N)`, of `Float16`, `BFloat16`, `Float32`,
  `Float64`, `UInt8`.
- `theta`: The transforms, from output to input coordinates. Size `(length(source) + 1,
  length(source), N)`, of `Float16`, `BFloat16`, `Float32`, `Float64`.
- `output`: The values at the points. Size `(target..., C, N)`, of `Float16`, `BFloat16`,
  `Float32`, `Float64`, `UInt8`.
- `mode`: The filter. One of `:linear`, `:nearest`, `:cubic`.
- `padding`: What lies outside the image. One of `:zeros`, `:border`, `:reflection`.
- `align_corners`: -1 and 1 are the centres of the corner elements, not their outer edges.
- `threads`: The most CPU threads to use. 0: the library chooses.
"""
function warp_affine!(
    output::AbstractArray,
    input::AbstractArray,
    theta::AbstractArray;
    mode::Symbol=:linear,
    padding::Symbol=:zeros,
    align_corners::Bool=false,
    threads::Integer=0,
)
    options = Raw.WarpAffineOptions(;
        mode=c_enum(:warp_affine, :mode, Raw.SAMPLE_MODE, mode),
        padding=c_enum(:warp_affine, :padding, Raw.PADDING, padding),
        align_corners,
    )
    call_library(WARP_AFFINE, (; input, theta, output), options, threads)
    return output
end

"""
    warp_affine(input, theta, target; mode, padding, align_corners, threads)

grid_sample of affine_grid, with no grid in memory. Allocates and returns `output`. See
[`warp_affine!`](@ref) for the arguments and their sizes.
"""
function warp_affine(
    input::AbstractArray,
    theta::AbstractArray,
    target::Sizes;
    mode::Symbol=:linear,
    padding::Symbol=:zeros,
    align_corners::Bool=false,
    threads::Integer=0,
)
    check_ndims(:warp_affine, (; input), 4:5)
    N = Base.size(input)[end]
    C = Base.size(input)[end - 1]
    output = allocate(input, eltype(input), (target..., C, N))
    return warp_affine!(output, input, theta; mode, padding, align_corners, threads)
end

const SCAN = Op(
    :scan,
    Raw.scan_run,
    Raw.scan_workspace_size;
    by_width=false,
)

"""
    scan!(
        output, input; initial, indices, final, dims, combine, exclusive, reverse, threads
    )

Writes the running sum, product, minimum, maximum or logsumexp along one axis. Returns
`output`.

- `input`: The values. Size `(inner..., B, outer...)`, of `Float32`, `Float64`, `Int32`,
  `Int64`, `UInt32`, `Float16`, `BFloat16`, `Bool`, `UInt8`.
- `initial`: Combined in before the first value. Size `(inner..., outer...)`, of `Float32`,
  `Float64`, `Int32`, `Int64`, `UInt32`. May be `nothing`.
- `output`: The running results. It may be the input itself. Size `(inner..., B, outer...)`,
  of `Float32`, `Float64`, `Int32`, `Int64`, `UInt32`, `Float16`, `BFloat16`.
- `indices`: For min and max, where each result came from; -1 for the identity or initial.
  Size `(inner..., B, outer...)`, of `Int64`. May be `nothing`.
- `final`: The total, to pass on as the next chunk's initial. Size `(inner..., outer...)`,
  of `Float32`, `Float64`, `Int32`, `Int64`, `UInt32`. May be `nothing`.
- `dims`: The dimension of `input` to work along. A vector needs none.
- `combine`: The operator. One of `:sum`, `:prod`, `:min`, `:max`, `:logsumexp`.
- `exclusive`: Leaves each value out of its own result, so that the first result is the
  identity or initial.
- `reverse`: Visits the values from last to first.
- `threads`: The most CPU threads to use. 0: the library chooses.
"""
function scan!(
    output::AbstractArray,
    input::AbstractArray;
    initial::OptionalArray=nothing,
    indices::OptionalArray=nothing,
    final::OptionalArray=nothing,
    dims::Integer=only_dim(:scan, input),
    combine::Symbol=:sum,
    exclusive::Bool=false,
    reverse::Bool=false,
    threads::Integer=0,
)
    options = Raw.ScanOptions(;
        axis=c_axis(:scan, input, dims),
        combine=c_enum(:scan, :combine, Raw.COMBINE, combine),
        exclusive,
        reverse,
    )
    call_library(SCAN, (; input, initial, output, indices, final), options, threads)
    return output
end

"""
    scan([T], input; initial, indices, final, dims, combine, exclusive, reverse, threads)

Writes the running sum, product, minimum, maximum or logsumexp along one axis. Allocates and
returns `output`, with element type `T`. See [`scan!`](@ref) for the arguments and their
sizes.
"""
function scan(
    ::Type{T},
    input::AbstractArray;
    initial::OptionalArray=nothing,
    indices::OptionalArray=nothing,
    final::OptionalArray=nothing,
    dims::Integer=only_dim(:scan, input),
    combine::Symbol=:sum,
    exclusive::Bool=false,
    reverse::Bool=false,
    threads::Integer=0,
) where {T}
    output = allocate(input, T, Base.size(input))
    return scan!(
        output, input; initial, indices, final, dims, combine, exclusive, reverse, threads
    )
end

function scan(
    input::AbstractArray;
    initial::OptionalArray=nothing,
    indices::OptionalArray=nothing,
    final::OptionalArray=nothing,
    dims::Integer=only_dim(:scan, input),
    combine::Symbol=:sum,
    exclusive::Bool=false,
    reverse::Bool=false,
    threads::Integer=0,
)
    T = something(scan_eltype(type_tag(input), type_tag(initial)), eltype(input))
    return scan(
        T, input; initial, indices, final, dims, combine, exclusive, reverse, threads
    )
end

scan_eltype(input, initial) = nothing
scan_eltype(::Union{Val{:bool}, Val{:u8}}, ::Nothing) = Int64
scan_eltype(::Union{Val{:bool}, Val{:u8}}, ::Val{:i32}) = Int32
scan_eltype(::Union{Val{:bool}, Val{:u8}, Val{:i32}}, ::Val{:i64}) = Int64

end
