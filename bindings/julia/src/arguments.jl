# Checking Julia's arguments and turning them into C's.

const OptionalArray = Union{AbstractArray,Nothing}
const Sizes = Tuple{Vararg{Integer}}

function only_dim(op::Symbol, x::AbstractArray)
    ndims(x) > 1 && throw_argument(op, "dims must be given for an array of size ", size(x))
    return 1
end

function checked_dim(op::Symbol, x::AbstractArray, dims::Integer)
    1 <= dims <= ndims(x) || throw_argument(op, "dims must be in ", 1:ndims(x), ", got ", dims)
    return Int(dims)
end

c_axis(op::Symbol, x::AbstractArray, dims::Integer) = ndims(x) - checked_dim(op, x, dims)

function c_enum(op::Symbol, name::Symbol, values::NamedTuple, given::Symbol)
    haskey(values, given) && return values[given]
    throw_argument(op, name, " must be one of ", keys(values), ", got :", given)
end

function c_list(op::Symbol, name::Symbol, ::Type{NTuple{N,T}}, items) where {N,T}
    count = length(items)
    count <= N || throw_argument(op, name, " must have at most ", N, " items, got ", count)
    return ntuple(i -> i <= count ? T(items[i]) : zero(T), Val(N))
end

function check_ndims(op::Symbol, named::NamedTuple, allowed::UnitRange{Int})
    ndims(named[1]) in allowed && return nothing
    low, high = extrema(allowed)
    expected = low == high ? (low,) : (low, " to ", high)
    name, got = keys(named)[1], size(named[1])
    throw_mismatch(op, name, " must have ", expected..., " dimensions, got size ", got)
end

function check_size(op::Symbol, name::Symbol, x::AbstractArray, expected::Dims)
    size(x) == expected || throw_mismatch(op, name, " must be ", expected, ", got ", size(x))
    return nothing
end

function check_eltypes(op::Symbol, pair::NamedTuple)
    (model, other), (model_name, name) = pair, keys(pair)
    (model === nothing || other === nothing || eltype(model) == eltype(other)) && return nothing
    throw_argument(
        op, name, " must hold ", eltype(model), " like ", model_name, ", got ", eltype(other)
    )
end

# What the generated choice of an output's type dispatches on.
type_tag(::Nothing) = nothing
type_tag(::AbstractArray{T}) where {T} = Val(Raw.dtype_name(T))

# The size of `x` without its first `A` and last `B` dimensions.
function size_between(x::AbstractArray{<:Any,N}, ::Val{A}, ::Val{B}) where {N,A,B}
    return ntuple(i -> size(x, A + i), Val(max(N - A - B, 0)))
end

spatial_size(images::AbstractArray) = size_between(images, Val(0), Val(2))

# The size of `x`, with `middle` in place of dimension `dims`.
function size_around(op::Symbol, x::AbstractArray, dims::Integer, middle::Sizes)
    d, count = checked_dim(op, x, dims), length(middle)
    return ntuple(Val(max(ndims(x) - 1, 0) + count)) do i
        i < d ? size(x, i) : i < d + count ? Int(middle[i - d + 1]) : size(x, i - count + 1)
    end
end
