# Seeing through views, to the array that owns the memory.

# The memory of `parent` from its first element on, with other sizes and strides. Only the
# library reads it.
struct Restrided{T,N,P<:AbstractArray{T}} <: AbstractArray{T,N}
    parent::P
    size::Dims{N}
    strides::Dims{N}
end

Base.parent(x::Restrided) = x.parent
Base.size(x::Restrided) = x.size
Base.strides(x::Restrided) = x.strides

pick(items::Tuple, positions::Tuple) = map(i -> items[i], positions)

const StridedView = SubArray{<:Any,<:Any,<:Any,<:Tuple{Vararg{Union{Int,AbstractRange{Int}}}}}

# The wrappers that start at their parent's first element.
const Rearranged = Union{
    Base.ReshapedArray,
    Base.ReinterpretArray,
    PermutedDimsArray,
    Transpose{<:Number},
    Adjoint{<:Real},
    Restrided,
}

storage(x::AbstractArray) = x
storage(x::Union{StridedView,Rearranged}) = storage(parent(x))

# The bytes from the first element of `storage(x)` to that of `x`.
byte_offset(::AbstractArray) = 0
byte_offset(x::Rearranged) = byte_offset(parent(x))
function byte_offset(x::StridedView)
    steps = map((i, stride) -> (first(i) - 1) * stride, parentindices(x), strides(parent(x)))
    return byte_offset(parent(x)) + sum(steps; init=0) * sizeof(eltype(x))
end

# The one stride that steps through all of `dims`, or nothing.
function common_stride(x::AbstractArray, dims::Dims)
    stride, count = 1, 1
    isempty(x) && return stride
    for d in dims
        size(x, d) == 1 && continue
        count == 1 && (stride = strides(x)[d])
        strides(x)[d] == stride * count || return nothing
        count *= size(x, d)
    end
    return stride
end

is_host(x::AbstractArray) = storage(x) isa Array

# A new dense array on the device of `x`. Where the ops do not take `x`, the call says so.
function allocate(x::AbstractArray, ::Type{T}, dims::Tuple{Vararg{Integer}}) where {T}
    any(<(0), dims) && throw_argument(:Millrace, "sizes must be 0 or more, got ", dims)
    return similar(storage(x), T, map(Int, dims))
end

# `values`, on the device of `x`.
function beside(x::AbstractArray, values::Array{T}) where {T}
    return is_host(x) ? values : copyto!(allocate(x, T, size(values)), values)
end
