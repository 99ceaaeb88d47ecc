"""
NNlib's upsampling and sampling functions, with its signatures and defaults, on Millrace's
kernels. They are this module's own functions, and add no method to NNlib's:

    using Millrace.NNlibCompat: upsample_bilinear, grid_sample
"""
module NNlibCompat

using ..Millrace: Millrace, Scale, Sizes, spatial_size, throw_argument

export upsample_nearest, upsample_linear, upsample_bilinear, upsample_trilinear, grid_sample
export ∇upsample_nearest, ∇upsample_linear, ∇upsample_bilinear, ∇upsample_trilinear
export ∇grid_sample

"""
    upsample_nearest(x, scales::Tuple)
    upsample_nearest(x; size::Tuple)

Repeats each element along the first one to three dimensions, a whole number of times.
"""
function upsample_nearest(x::AbstractArray, scales::Sizes)
    check_scales(:upsample_nearest, x, scales)
    sizes = leading_size(x, scales) .* scales
    return like(x, Millrace.resize(as_images(x, scales), sizes))
end

function upsample_nearest(x::AbstractArray; size::Sizes)
    return upsample_nearest(x, quotients(:upsample_nearest, size, leading_size(x, size)))
end

"""
    ∇upsample_nearest(Δ, scales::Tuple)

The gradient of [`upsample_nearest`](@ref).
"""
function ∇upsample_nearest(Δ::AbstractArray, scales::Sizes)
    check_scales(:∇upsample_nearest, Δ, scales)
    sizes = quotients(:∇upsample_nearest, leading_size(Δ, scales), scales)
    return like(Δ, Millrace.resize_backward(as_images(Δ, scales), sizes))
end

function check_scales(op::Symbol, x::AbstractArray, scales::Sizes)
    most = min(ndims(x), 3)
    1 <= length(scales) <= most && all(>=(0), scales) && return nothing
    throw_argument(op, "scales must be 1 to ", most, " whole numbers, got ", scales)
end

function quotients(op::Symbol, sizes::Sizes, divisors::Sizes)
    all(>(0), divisors) && all(iszero, sizes .% divisors) && return sizes .÷ divisors
    throw_argument(op, "the size ", sizes, " must be a multiple of ", divisors)
end

leading_size(x::AbstractArray, ::NTuple{S,Any}) where {S} = ntuple(d -> size(x, d), Val(S))

# NNlib lets any number of dimensions follow the scaled ones, and Millrace exactly two.
function as_images(x::AbstractArray, ::NTuple{S,Any}) where {S}
    return ndims(x) == S + 2 ? x : reshape(x, Val(S + 2))
end

# `images`, with the trailing dimensions that `x` had.
function like(x::AbstractArray{<:Any,N}, images::AbstractArray{<:Any,M}) where {N,M}
    N == M && return images
    return reshape(images, ntuple(d -> d <= M - 2 ? size(images, d) : size(x, d), Val(N)))
end

"""
    upsample_linear(x, scale; align_corners=true)
    upsample_linear(x; size, align_corners=true)

Linear resampling of all but the last two dimensions. A scale only sets the size, from which
the ratio is worked out again. `upsample_bilinear` and `upsample_trilinear` are the same.
"""
function upsample_linear(x::AbstractArray, scale::Scale; align_corners::Bool=true)
    from = spatial_size(x)
    factors = Millrace.scale_factors(:upsample_linear, scale, from)
    return upsample_linear(x; size=map((n, k) -> floor(Int, k * n), from, factors), align_corners)
end

function upsample_linear(
    x::AbstractArray{T}; size::Union{Integer,Sizes}, align_corners::Bool=true
) where {T}
    if T <: Integer && T != UInt8  # the library interpolates no other integers
        return round.(T, upsample_linear(float.(x); size, align_corners))
    end
    return Millrace.resize(x, size; mode=:linear, align_corners)
end

"""
    ∇upsample_linear(Δ; size, align_corners=true)

The gradient of [`upsample_linear`](@ref), where `size` is the spatial size of its input.
`∇upsample_bilinear` and `∇upsample_trilinear` are the same.
"""
function ∇upsample_linear(Δ::AbstractArray; size::Union{Integer,Sizes}, align_corners::Bool=true)
    return Millrace.resize_backward(Δ, size; mode=:linear, align_corners)
end

const upsample_bilinear = upsample_linear
const upsample_trilinear = upsample_linear
const ∇upsample_bilinear = ∇upsample_linear
const ∇upsample_trilinear = ∇upsample_linear

"""
    grid_sample(x, grid; padding_mode=:zeros)

Linear sampling with aligned corners. `padding_mode` is `:zeros`, `:border` or `:reflection`.
"""
function grid_sample(x::AbstractArray, grid::AbstractArray; padding_mode::Symbol=:zeros)
    return Millrace.grid_sample(x, grid; padding=padding_mode, align_corners=true)
end

"""
    ∇grid_sample(Δ, x, grid; padding_mode=:zeros) -> (dx, dgrid)

The gradients of [`grid_sample`](@ref).
"""
function ∇grid_sample(
    Δ::AbstractArray, x::AbstractArray, grid::AbstractArray; padding_mode::Symbol=:zeros
)
    return Millrace.grid_sample_backward(Δ, x, grid; padding=padding_mode, align_corners=true)
end

end
