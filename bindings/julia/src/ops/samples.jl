# The library counts along one axis of samples. `dims` may name any number of dimensions, which
# are folded into that one here.

const SampleDims = Union{Colon,Integer,Tuple{Vararg{Integer}},AbstractVector{<:Integer}}

# The dimensions of an array, by role. Together they are a permutation.
struct Roles{P,S,B}
    point::Dims{P}  # the coordinates of one sample: none, or the first dimension
    sample::Dims{S}
    batch::Dims{B}
end

function Roles(op::Symbol, x::AbstractArray{<:Any,N}, dims::SampleDims, point::Dims{P}) where {N,P}
    check_strided(op, :samples, x)
    sample = dims isa Colon ? ntuple(i -> P + i, Val(max(N - P, 0))) : map(Int, Tuple(dims))
    if !(all(in((P + 1):N), sample) && allunique(sample))
        throw_argument(op, "dims must be distinct dimensions in ", (P + 1):N, ", got ", dims)
    end
    batch = ntuple(Val(max(N - P - length(sample), 0))) do i
        first(Iterators.drop(Iterators.filter(!in(sample), (P + 1):N), i - 1))
    end
    return Roles(point, sample, batch)
end

batch_size(x::AbstractArray, roles::Roles) = pick(size(x), roles.batch)

# `x` as (point..., n, batch...). It is copied only if no one stride reaches all its samples.
function fold(x::AbstractArray, roles::Roles)
    (; point, sample, batch) = roles
    sizes = (pick(size(x), point)..., prod(pick(size(x), sample)), batch_size(x, roles)...)
    stride = common_stride(x, sample)
    if stride === nothing
        dense = permute(x, (point..., sample..., batch...))
        return Restrided(dense, sizes, (1, cumprod(Base.front(sizes))...))
    end
    return Restrided(x, sizes, (pick(strides(x), point)..., stride, pick(strides(x), batch)...))
end

# Weights have the size of `x`, without a point's dimension.
fold_weights(::Symbol, ::Nothing, ::AbstractArray, ::Roles) = nothing
function fold_weights(
    op::Symbol, weights::AbstractArray, x::AbstractArray, roles::Roles{P}
) where {P}
    check_strided(op, :weights, weights)
    check_size(op, :weights, weights, size_between(x, Val(P), Val(0)))
    return fold(weights, Roles((), roles.sample .- P, roles.batch .- P))
end

# A range (2, batch...) as the library has it: that of points with one coordinate.
function as_point_range(op::Symbol, range::AbstractArray, batch::Dims)
    check_strided(op, :range, range)
    check_size(op, :range, range, (2, batch...))
    first_stride, others... = strides(range)
    return Restrided(range, (2, 1, batch...), (first_stride, 1, others...))
end
