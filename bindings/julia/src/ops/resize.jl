const Scale = Union{Real,Tuple{Vararg{Real}}}

scale_factors(::Symbol, scale::Real, sizes::Sizes) = map(_ -> scale, sizes)
function scale_factors(op::Symbol, scale::Tuple, sizes::Sizes)
    length(scale) == length(sizes) && return scale
    throw_argument(op, "scale must be one number or ", length(sizes), ", got ", scale)
end

# PyTorch scales in Float64. A Rational stays exact, so that 49 * 1//49 is not rounded to 0.
widened(factor::Real) = Float64(factor)
widened(factor::Rational) = factor

function scaled_size(op::Symbol, sizes::Sizes, scale::Scale)
    return map(sizes, scale_factors(op, scale, sizes)) do size, factor
        if !(factor > 0 && size * Float64(factor) < 2.0^48)
            throw_argument(op, "scale must be positive and give a size under 2^48, got ", scale)
        end
        floor(Int, size * widened(factor))
    end
end

# The C option `step`, once the two sizes are seen to agree with the scale.
c_step(::Symbol, ::AbstractArray, ::AbstractArray, ::Nothing) = ()
function c_step(op::Symbol, input::AbstractArray, output::AbstractArray, scale::Scale)
    from, to = spatial_size(input), spatial_size(output)
    expected = scaled_size(op, from, scale)
    expected == to ||
        throw_mismatch(op, "scale ", scale, " takes ", from, " to ", expected, ", got ", to)
    return reverse(map(k -> Float64(inv(widened(k))), scale_factors(op, scale, from)))
end

# As in PyTorch, aligned corners and area averaging go by the sizes alone.
function with_step(op!, output, input, step; mode, align_corners, antialias, threads)
    options = (; mode, align_corners, antialias, threads)
    (align_corners || mode === :area) && return op!(output, input; options...)
    return op!(output, input; step, options...)
end

"""
    resize(x, size; mode=:nearest, align_corners=false, antialias=false, threads=0)
    resize(x; scale, ...)

Resamples the one to three spatial dimensions of images `(W, H, C, N)` to `size`, such as
`(W, H)`. `mode` is `:nearest`, `:nearest_exact`, `:linear`, `:cubic` or `:area`.

`scale`, in place of `size`, is one factor or one for each spatial dimension. As in PyTorch, a
size `I` becomes `floor(I * scale)`, and outputs lie `1 / scale` inputs apart unless corners are
aligned.
"""
function resize(
    x::AbstractArray,
    target::Union{Sizes,Integer,Nothing}=nothing;
    scale::Union{Scale,Nothing}=nothing,
    mode::Symbol=:nearest,
    align_corners::Bool=false,
    antialias::Bool=false,
    threads::Integer=0,
)
    check_ndims(:resize, (; x), 3:5)
    y = allocate(x, eltype(x), (target_size(x, target, scale)..., size(x)[(end - 1):end]...))
    return resize!(y, x; scale, mode, align_corners, antialias, threads)
end

function target_size(x::AbstractArray, ::Nothing, scale)
    scale === nothing && throw_argument(:resize, "a size or a scale must be given")
    return scaled_size(:resize, spatial_size(x), scale)
end

function target_size(x::AbstractArray, target, scale)
    scale === nothing || throw_argument(:resize, "give a size or a scale, not both")
    check_spatial(:resize, x, target)
    return target
end

function check_spatial(op::Symbol, x::AbstractArray, sizes)
    count = ndims(x) - 2
    length(sizes) == count || throw_mismatch(op, "size must have ", count, " items, got ", sizes)
    return nothing
end

"""
    resize!(y, x; scale=nothing, mode=:nearest, align_corners=false, antialias=false, threads=0)

[`resize`](@ref) to the size of `y`, which must agree with `scale` if that is given.
"""
function resize!(
    y::AbstractArray,
    x::AbstractArray;
    scale::Union{Scale,Nothing}=nothing,
    mode::Symbol=:nearest,
    align_corners::Bool=false,
    antialias::Bool=false,
    threads::Integer=0,
)
    step = c_step(:resize, x, y, scale)
    return with_step(Ops.resize!, y, x, step; mode, align_corners, antialias, threads)
end

"""
    resize_backward(dy, input_size; ...)

The gradient of [`resize`](@ref) with respect to images whose spatial size is `input_size`.
It takes the keywords of the forward call, `scale` included.
"""
function resize_backward(
    dy::AbstractArray,
    source::Union{Sizes,Integer};
    scale::Union{Scale,Nothing}=nothing,
    mode::Symbol=:nearest,
    align_corners::Bool=false,
    antialias::Bool=false,
    threads::Integer=0,
)
    check_ndims(:resize_backward, (; dy), 3:5)
    check_spatial(:resize_backward, dy, source)
    dx = allocate(dy, eltype(dy), (source..., size(dy)[(end - 1):end]...))
    return resize_backward!(dx, dy; scale, mode, align_corners, antialias, threads)
end

"""
    resize_backward!(dx, dy; ...)

[`resize_backward`](@ref), overwriting `dx`.
"""
function resize_backward!(
    dx::AbstractArray,
    dy::AbstractArray;
    scale::Union{Scale,Nothing}=nothing,
    mode::Symbol=:nearest,
    align_corners::Bool=false,
    antialias::Bool=false,
    threads::Integer=0,
)
    step = c_step(:resize_backward, dx, dy, scale)
    return with_step(Ops.resize_backward!, dx, dy, step; mode, align_corners, antialias, threads)
end
