include("samples.jl")

"""
    minmax(x; dims=:, threads=0)

The smallest and the largest finite value over `dims`, or 0 and 1 where there is none, as a
`Float64` array of size `(2, other dimensions...)` on the device of `x`. It can be passed as a
histogram's `range`; for the points of [`histogramdd`](@ref), leave dimension 1 out of `dims`.
"""
function minmax(x::AbstractArray; dims::SampleDims=:, threads::Integer=0)
    batch = batch_size(x, Roles(:minmax, x, dims, ()))
    return minmax!(allocate(x, Float64, (2, batch...)), x; dims, threads)
end

"""
    minmax!(range, x; dims=:, threads=0)

[`minmax`](@ref) into `range`.
"""
function minmax!(range::AbstractArray, x::AbstractArray; dims::SampleDims=:, threads::Integer=0)
    roles = Roles(:minmax, x, dims, ())
    Ops.minmax!(as_point_range(:minmax, range, batch_size(x, roles)), fold(x, roles); threads)
    return range
end

const Bounds = Tuple{Real,Real}

# The library would refuse more too, but only once the counts and the edges fill the memory.
function check_total(op::Symbol, bins::Integer...)
    prod(float, bins) <= Raw.MAX_BINS && return nothing
    throw_argument(op, "there must be at most ", Raw.MAX_BINS, " bins, got ", join(bins, " x "))
end

count_type(::Nothing) = Int64
count_type(weights::AbstractArray) = eltype(weights)

function bin_count(op::Symbol, bins::Integer)
    bins >= 1 || throw_argument(op, "bins must be 1 or more, got ", bins)
    check_total(op, bins)
    return Int(bins)
end

function bin_count(op::Symbol, edges::AbstractVector)
    length(edges) >= 2 || throw_argument(op, "edges must be 2 or more, got ", length(edges))
    return length(edges) - 1
end

function checked_bounds(op::Symbol, bounds::Bounds)
    lower, upper = map(Float64, bounds)
    if !(isfinite(lower) && isfinite(upper) && lower < upper)
        throw_argument(op, "range must be finite and increase, got ", bounds)
    end
    return lower, upper
end

# The edges that decide the counts are NumPy's linspace. Base's `range` rounds differently.
function uniform_edges(op::Symbol, bounds::Bounds, bins::Int)
    lower, upper = checked_bounds(op, bounds)
    step = (upper - lower) / bins
    edges = [i == bins ? upper : i * step + lower for i in 0:bins]
    isfinite(step) && all(i -> edges[i] < edges[i + 1], 1:bins) && return edges
    throw_argument(op, "the range ", bounds, " cannot be cut into ", bins, " bins of Float64")
end

# The equal ends that `minmax` finds in constant data widen, as in NumPy.
function uniform_edges(op::Symbol, range::AbstractArray, bins::Int)
    ends = reshape(Array(range), 2, :)
    edges = Array{Float64}(undef, bins + 1, size(ends, 2))
    for j in axes(ends, 2)
        margin = ends[1, j] == ends[2, j] ? 0.5 : 0.0
        edges[:, j] = uniform_edges(op, (ends[1, j] - margin, ends[2, j] + margin), bins)
    end
    return reshape(edges, (bins + 1, Base.tail(size(range))...))
end

function host_edges(op::Symbol, edges::AbstractVector, bins::Int)
    length(edges) == bins + 1 ||
        throw_mismatch(op, bins, " bins need ", bins + 1, " edges, got ", length(edges))
    values = edges isa Vector{Float64} ? edges : convert(Vector{Float64}, Array(edges))
    if !all(i -> values[i] < values[i + 1], 1:bins)
        throw_argument(op, "edges must be in increasing order")
    end
    return values
end

# Edges that are already on a device stay there, unread.
function edges_beside(op::Symbol, x::AbstractArray, edges::AbstractVector, bins::Int)
    is_on_device = !is_host(edges) && device(storage(edges)) !== nothing
    return is_on_device ? edges : beside(x, host_edges(op, edges, bins))
end

function check_bins(op::Symbol, range, edges, accumulate::Bool)
    if range !== nothing && edges !== nothing
        throw_argument(op, "range cannot be given with edges")
    elseif range === nothing && edges === nothing && accumulate
        throw_argument(op, "accumulate needs a range or edges, so that the bins stay the same")
    end
    return nothing
end

"""
    histogram([T], x, bins=10; range, weights, dims=:, threads=0) -> (; counts, edges)

Counts the values of `x` into bins, as NumPy does: each bin holds its left edge, the last its
right edge too, and NaN and values outside are dropped.

- `bins`: Their number, or a vector of edges.
- `range`: `(lower, upper)`, or an array from [`minmax`](@ref). By default it spans the finite
  values of each histogram.
- `weights`: What each value adds in place of 1, in an array of the size of `x`.
- `dims`: The dimensions to count over. The others form a batch, and `counts` has the size
  `(bins, other dimensions...)`.
- `T`: `Int64` (the default) or `Int32`; with weights, their type (the default) or the other
  of `Float32` and `Float64`.

`counts` lies on the device of `x`. `edges` is a `Float64` array on the host, with a column
for each histogram if they have their own ranges. Reading those ranges waits for the device,
which [`histogram!`](@ref) does not.
"""
function histogram(
    ::Type{T},
    x::AbstractArray,
    bins::Union{Integer,AbstractVector}=10;
    range::Union{Bounds,AbstractArray,Nothing}=nothing,
    weights::OptionalArray=nothing,
    dims::SampleDims=:,
    threads::Integer=0,
) where {T}
    count = bin_count(:histogram, bins)
    batch = batch_size(x, Roles(:histogram, x, dims, ()))
    counts = allocate(x, T, (count, batch...))
    if bins isa AbstractVector
        edges = host_edges(:histogram, bins, count)
        histogram!(counts, x; range, edges, weights, dims, threads)
    else
        ends = @something range minmax(x; dims, threads)
        ends isa Bounds || check_size(:histogram, :range, ends, (2, batch...))
        edges = uniform_edges(:histogram, ends, count)
        histogram!(counts, x; range=ends, weights, dims, threads)
    end
    return (; counts, edges)
end

function histogram(x::AbstractArray, bins=10; range=nothing, weights=nothing, dims=:, threads=0)
    return histogram(count_type(weights), x, bins; range, weights, dims, threads)
end

"""
    histogram!(counts, x; range, edges, weights, dims=:, accumulate=false, threads=0)

[`histogram`](@ref) into `counts`, whose first size is the number of bins. `accumulate` adds
to what is there, and needs a `range` or `edges`.
"""
function histogram!(
    counts::AbstractArray,
    x::AbstractArray;
    range::Union{Bounds,AbstractArray,Nothing}=nothing,
    edges::Union{AbstractVector,Nothing}=nothing,
    weights::OptionalArray=nothing,
    dims::SampleDims=:,
    accumulate::Bool=false,
    threads::Integer=0,
)
    op = :histogram
    check_bins(op, range, edges, accumulate)
    roles = Roles(op, x, dims, ())
    samples = fold(x, roles)
    bins = if edges !== nothing
        (; edges=edges_beside(op, x, edges, size(counts, 1)))
    elseif range isa Bounds
        NamedTuple{(:lower, :upper)}(checked_bounds(op, range))
    elseif range === nothing
        (; range=point_range(samples, 1, batch_size(x, roles), threads))
    else
        (; range=as_point_range(op, range, batch_size(x, roles)))
    end
    weights = fold_weights(op, weights, x, roles)
    return Ops.histogram!(counts, samples; bins..., weights, accumulate, threads)
end

function point_range(samples::AbstractArray, coordinates::Int, batch::Dims, threads::Integer)
    return Ops.minmax!(allocate(samples, Float64, (2, coordinates, batch...)), samples; threads)
end

"""
    histogramdd([T], points, bins; range, weights, dims=:, threads=0) -> (; counts, edges)

[`histogram`](@ref) of points, whose `D` coordinates run along the first dimension.
`counts[i, j]` is the bin that is `i`th in the first coordinate and `j`th in the second.

- `bins`: A tuple of `D` numbers, or of `D` vectors of edges.
- `range`: A tuple of `D` pairs `(lower, upper)`, or an array `(2, D, batch...)`.
- `weights`: An array of the size of `points` without its first dimension.
- `dims`: The dimensions to count over; by default all but the first.

`edges` is a tuple with the edges of each coordinate.
"""
function histogramdd(
    ::Type{T},
    points::AbstractArray,
    bins::Union{Sizes,Tuple{Vararg{AbstractVector}}};
    range::Union{Tuple{Vararg{Bounds}},AbstractArray,Nothing}=nothing,
    weights::OptionalArray=nothing,
    dims::SampleDims=:,
    threads::Integer=0,
) where {T}
    op = :histogramdd
    check_points(points, length(bins))
    sizes = map(each -> bin_count(op, each), bins)
    check_total(op, sizes...)
    roles = Roles(op, points, dims, (1,))
    batch = batch_size(points, roles)
    counts = allocate(points, T, (sizes..., batch...))
    if bins isa Sizes
        ends = @something range point_range(fold(points, roles), length(bins), batch, threads)
        bounds = by_coordinate(ends, sizes, batch)
        edges = map((each, count) -> uniform_edges(op, each, count), bounds, sizes)
        histogramdd!(counts, points; range=ends, weights, dims, threads)
    else
        edges = map((each, count) -> host_edges(op, each, count), bins, sizes)
        histogramdd!(counts, points; range, edges, weights, dims, threads)
    end
    return (; counts, edges)
end

function histogramdd(points::AbstractArray, bins; range=nothing, weights=nothing, dims=:, threads=0)
    return histogramdd(count_type(weights), points, bins; range, weights, dims, threads)
end

function by_coordinate(items::Tuple, ::Dims{D}, ::Dims) where {D}
    length(items) == D && return items
    throw_mismatch(:histogramdd, "range or edges must have ", D, " items, got ", length(items))
end

function by_coordinate(range::AbstractArray, ::Dims{D}, batch::Dims) where {D}
    check_size(:histogramdd, :range, range, (2, D, batch...))
    ends = Array(range)
    return ntuple(d -> ends[:, d, map(_ -> Colon(), batch)...], Val(D))
end

function check_points(points::AbstractArray, coordinates::Int)
    ndims(points) >= 1 && size(points, 1) == coordinates >= 1 && return nothing
    got = size(points)
    throw_mismatch(:histogramdd, "points must be (", coordinates, ", ...) like the bins, got ", got)
end

"""
    histogramdd!(counts, points; range, edges, weights, dims=:, accumulate=false, threads=0)

[`histogramdd`](@ref) into `counts`, whose first sizes are the numbers of bins. `edges` is a
tuple of vectors. `accumulate` adds to what is there, and needs a `range` or `edges`.
"""
function histogramdd!(
    counts::AbstractArray,
    points::AbstractArray;
    range::Union{Tuple{Vararg{Bounds}},AbstractArray,Nothing}=nothing,
    edges::Union{Tuple{Vararg{AbstractVector}},Nothing}=nothing,
    weights::OptionalArray=nothing,
    dims::SampleDims=:,
    accumulate::Bool=false,
    threads::Integer=0,
)
    op = :histogramdd
    check_bins(op, range, edges, accumulate)
    check_strided(op, :counts, counts)
    roles = Roles(op, points, dims, (1,))
    batch = batch_size(points, roles)
    sizes = size_between(counts, Val(0), Val(length(batch)))
    D = length(sizes)
    check_points(points, D)
    check_size(op, :counts, counts, (sizes..., batch...))

    samples = fold(points, roles)
    bins = if edges !== nothing
        lists = by_coordinate(edges, sizes, batch)
        checked = map((each, count) -> host_edges(op, each, count), lists, sizes)
        (; edges=beside(points, vcat(checked...)))
    elseif range isa Tuple
        bounds = map(each -> checked_bounds(op, each), by_coordinate(range, sizes, batch))
        (; lower=map(first, bounds), upper=map(last, bounds))
    else
        (; range=@something range point_range(samples, D, batch, threads))
    end
    # The library puts the first coordinate on the slowest axis, and Julia on the fastest.
    order = ntuple(i -> i <= D ? D + 1 - i : i, Val(ndims(counts)))
    grid = Restrided(counts, pick(size(counts), order), pick(strides(counts), order))
    weights = fold_weights(op, weights, points, roles)
    Ops.histogramdd!(grid, samples; bins..., weights, accumulate, threads)
    return counts
end

"""
    bincount([T], x; minlength=0, bins, weights, dims=:, threads=0)

How often each integer from 0 on occurs in `x`: `counts[v + 1]` is the count of `v`. Negative
values are dropped. The length is one more than the largest value, and at least `minlength`;
finding it waits for the device. `bins` fixes the length instead, and drops larger values.
`T`, `weights` and `dims` are as in [`histogram`](@ref).
"""
function bincount(
    ::Type{T},
    x::AbstractArray;
    minlength::Integer=0,
    bins::Union{Integer,Nothing}=nothing,
    weights::OptionalArray=nothing,
    dims::SampleDims=:,
    threads::Integer=0,
) where {T}
    minlength >= 0 || throw_argument(:bincount, "minlength must be 0 or more, got ", minlength)
    bins === nothing || minlength == 0 || throw_argument(:bincount, "bins excludes minlength")
    batch = batch_size(x, Roles(:bincount, x, dims, ()))
    count = @something bins max(Int(minlength), needed_bins(x, dims, threads))
    check_total(:bincount, count)
    return bincount!(allocate(x, T, (count, batch...)), x; weights, dims, threads)
end

function bincount(x::AbstractArray; minlength=0, bins=nothing, weights=nothing, dims=:, threads=0)
    return bincount(count_type(weights), x; minlength, bins, weights, dims, threads)
end

function needed_bins(x::AbstractArray, dims::SampleDims, threads::Integer)
    eltype(x) <: Integer || throw_argument(:bincount, "x must hold integers, got ", eltype(x))
    isempty(x) && return 0
    largest = maximum(Array(minmax(x; dims, threads)))
    largest < Raw.MAX_BINS ||
        throw_argument(:bincount, "the value ", largest, " needs too many bins")
    return Int(max(largest, -1)) + 1
end

"""
    bincount!(counts, x; weights, dims=:, accumulate=false, threads=0)

[`bincount`](@ref) into `counts`, whose first size is the number of bins. `accumulate` adds
to what is there.
"""
function bincount!(
    counts::AbstractArray,
    x::AbstractArray;
    weights::OptionalArray=nothing,
    dims::SampleDims=:,
    accumulate::Bool=false,
    threads::Integer=0,
)
    roles = Roles(:bincount, x, dims, ())
    weights = fold_weights(:bincount, weights, x, roles)
    return Ops.bincount!(counts, fold(x, roles); weights, accumulate, threads)
end
