"""
    scan([T], x; dims, combine=:sum, exclusive=false, reverse=false, threads=0)
    scan([T], x; dims, initial, final, indices, ...)

The running `:sum`, `:prod`, `:min`, `:max` or `:logsumexp` along `dims`, which a vector does
not need. The result has element type `T`: by default that of `x`, and `Int64` for `Bool` and
`UInt8`. An `exclusive` scan leaves each value out of its own result.

Three keywords take arrays:
- `initial`, of the size of `x` without `dims`, is combined in first. It may also be one number
  for all; copying that to a device waits for it.
- `final`, of that size too, receives the total, to be the next chunk's `initial`. Both hold
  `T`, or `Float32` where `T` is a 16-bit float.
- `indices`, of the size of `x` and type `Int64`, receives the position along `dims` of each
  minimum or maximum; 0 where that is `initial` or the identity.
"""
function scan(
    x::AbstractArray;
    dims::Integer=only_dim(:scan, x),
    combine::Symbol=:sum,
    exclusive::Bool=false,
    reverse::Bool=false,
    initial::Union{OptionalArray,Real}=nothing,
    final::OptionalArray=nothing,
    indices::OptionalArray=nothing,
    threads::Integer=0,
)
    tag = initial isa Real ? nothing : type_tag(initial)
    T = something(Ops.scan_eltype(type_tag(x), tag), eltype(x))
    return scan(T, x; dims, combine, exclusive, reverse, initial, final, indices, threads)
end

function scan(
    ::Type{T},
    x::AbstractArray;
    dims::Integer=only_dim(:scan, x),
    combine::Symbol=:sum,
    exclusive::Bool=false,
    reverse::Bool=false,
    initial::Union{OptionalArray,Real}=nothing,
    final::OptionalArray=nothing,
    indices::OptionalArray=nothing,
    threads::Integer=0,
) where {T}
    y = allocate(x, T, size(x))
    return scan!(y, x; dims, combine, exclusive, reverse, initial, final, indices, threads)
end

"""
    scan!(y, x; dims, ...)

[`scan`](@ref) into `y`, which may be `x` itself.
"""
function scan!(
    y::AbstractArray,
    x::AbstractArray;
    dims::Integer=only_dim(:scan, x),
    combine::Symbol=:sum,
    exclusive::Bool=false,
    reverse::Bool=false,
    initial::Union{OptionalArray,Real}=nothing,
    final::OptionalArray=nothing,
    indices::OptionalArray=nothing,
    threads::Integer=0,
)
    starts = initial isa Real ? for_each_line(initial, eltype(y), x, dims) : initial
    Ops.scan!(y, x; dims, combine, exclusive, reverse, initial=starts, final, indices, threads)
    return count_from_one!(y, indices)
end

# One element of the accumulator's type, which strides of zero show to every line.
function for_each_line(value::Real, ::Type{T}, x::AbstractArray, dims::Integer) where {T}
    if T <: Integer && !(isinteger(value) && typemin(T) <= value <= typemax(T))
        throw_argument(:scan, "initial must fit ", T, ", got ", value)
    end
    total = T <: AbstractFloat && sizeof(T) == 2 ? Float32(value) : convert(T, value)
    lines = size_around(:scan, x, dims, ())
    return Restrided(beside(x, fill(total)), lines, map(zero, lines))
end

count_from_one!(result, ::Nothing) = result
function count_from_one!(result, indices::AbstractArray)
    if is_host(indices)
        indices .+= 1
    else
        increment!(indices, ones_on_device(indices))
    end
    return result
end

# A device's array type need not broadcast, so the next two make do with scans. The product
# of no values is 1.
function ones_on_device(x::AbstractArray{Int64})
    none, one = allocate(x, Int64, (0,)), allocate(x, Int64, ())
    Ops.scan!(none, none; combine=:prod, final=one)
    return one
end

# A sum along a new dimension of length 1 adds `initial` to every element.
function increment!(x::AbstractArray{Int64,N}, one::AbstractArray) where {N}
    if N == 8  # the library's most: there is no room for a new dimension
        foreach(slice -> increment!(slice, one), eachslice(x; dims=argmin(size(x))))
    else
        column = Restrided(x, (size(x)..., 1), (strides(x)..., 1))
        initial = Restrided(one, size(x), map(zero, size(x)))
        Ops.scan!(column, column; dims=N + 1, initial)
    end
    return nothing
end
