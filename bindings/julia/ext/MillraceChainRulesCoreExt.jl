# Reverse rules. A backward op takes the keywords of its forward op, with the same defaults.
module MillraceChainRulesCoreExt

import ChainRulesCore: rrule
using ChainRulesCore: AbstractZero, NoTangent, ProjectTo, ZeroTangent, @thunk, unthunk
using Millrace: Millrace, NNlibCompat, allocate, spatial_size, throw_argument

# A cotangent may be lazy, or of another element type; the kernels need it in memory like `y`.
function materialize(cotangent::AbstractArray, y::AbstractArray)
    T = float(eltype(y))
    cotangent isa typeof(y) && eltype(y) == T && return cotangent
    return allocate(y, T, size(y)) .= cotangent
end

# The rule of a call that gave `y`. `gradients(dy)` has a tangent for each of its arguments.
function rule(gradients, y::AbstractArray, arguments::Tuple)
    function pullback(cotangent)
        dy = unthunk(cotangent)
        dy isa AbstractZero && return (NoTangent(), map(zero_tangent, arguments)...)
        return (NoTangent(), gradients(materialize(dy, y))...)
    end
    return y, pullback
end

zero_tangent(::AbstractArray) = ZeroTangent()
zero_tangent(::Any) = NoTangent()
no_tangents(arguments::Tuple) = map(_ -> NoTangent(), arguments)

function rrule(::typeof(Millrace.resize), x::AbstractArray, size...; options...)
    return rule(Millrace.resize(x, size...; options...), (x, size...)) do dy
        (Millrace.resize_backward(dy, spatial_size(x); options...), no_tangents(size)...)
    end
end

# Each gradient is computed only if it is used.
function sampling_gradients(dy, x, grid; options...)
    backward!(dx, dgrid) = Millrace.grid_sample_backward!(dx, dgrid, dy, x, grid; options...)
    like(array) = allocate(array, eltype(array), size(array))
    return @thunk(backward!(like(x), nothing)[1]), @thunk(backward!(nothing, like(grid))[2])
end

function rrule(::typeof(Millrace.grid_sample), x::AbstractArray, grid::AbstractArray; options...)
    y = Millrace.grid_sample(x, grid; options...)
    return rule(dy -> sampling_gradients(dy, x, grid; options...), y, (x, grid))
end

function rrule(::typeof(Millrace.affine_grid), theta::AbstractArray, size; options...)
    return rule(Millrace.affine_grid(theta, size; options...), (theta, size)) do dgrid
        (Millrace.affine_grid_backward(dgrid; options...), NoTangent())
    end
end

with_eltype(::Type{T}, x::AbstractArray) where {T} = eltype(x) == T ? x : T.(x)

function rrule(
    ::typeof(Millrace.warp_affine),
    x::AbstractArray,
    theta::AbstractArray,
    size...;
    align_corners=false,
    threads=0,
    options...,
)
    shared = (; align_corners, threads)
    y = Millrace.warp_affine(x, theta, size...; shared..., options...)
    return rule(y, (x, theta, size...)) do dy
        # The forward op never rounds its points to a 16-bit type.
        wide = with_eltype(promote_type(eltype(theta), Float32), theta)
        grid = Millrace.affine_grid(wide, spatial_size(y); shared...)
        dx, dgrid = sampling_gradients(dy, x, grid; shared..., options...)
        dtheta = @thunk(
            with_eltype(eltype(theta), Millrace.affine_grid_backward(unthunk(dgrid); shared...))
        )
        (dx, dtheta, no_tangents(size)...)
    end
end

# The adjoint of a running sum is the running sum from the other end.
function scan_gradient(
    dy, x; combine=:sum, reverse=false, initial=nothing, final=nothing, options...
)
    combine === :sum || throw_argument(:scan, "only combine=:sum has a gradient, got :", combine)
    final === nothing || throw_argument(:scan, "no gradient can pass through final")
    dx = Millrace.scan(dy; reverse=!reverse, options...)
    return eltype(dx) == eltype(x) ? dx : ProjectTo(x)(dx)
end

function rrule(::typeof(Millrace.scan), x::AbstractArray; options...)
    return rule(dy -> (scan_gradient(dy, x; options...),), Millrace.scan(x; options...), (x,))
end

function rrule(::typeof(Millrace.scan), T::Type, x::AbstractArray; options...)
    y = Millrace.scan(T, x; options...)
    return rule(dy -> (NoTangent(), scan_gradient(dy, x; options...)), y, (T, x))
end

function rrule(::typeof(NNlibCompat.upsample_nearest), x::AbstractArray, scales::Tuple)
    y = NNlibCompat.upsample_nearest(x, scales)
    return rule(dy -> (NNlibCompat.∇upsample_nearest(dy, scales), NoTangent()), y, (x, scales))
end

function rrule(::typeof(NNlibCompat.upsample_nearest), x::AbstractArray; size)
    y = NNlibCompat.upsample_nearest(x; size)
    scales = size .÷ NNlibCompat.leading_size(x, size)
    return rule(dy -> (NNlibCompat.∇upsample_nearest(dy, scales),), y, (x,))
end

function rrule(
    ::typeof(NNlibCompat.upsample_linear), x::AbstractArray, scale...; align_corners=true, size...
)
    y = NNlibCompat.upsample_linear(x, scale...; align_corners, size...)
    return rule(y, (x, scale...)) do dy
        dx = NNlibCompat.∇upsample_linear(dy; size=spatial_size(x), align_corners)
        (dx, no_tangents(scale)...)
    end
end

function rrule(
    ::typeof(NNlibCompat.grid_sample), x::AbstractArray, grid::AbstractArray; padding_mode=:zeros
)
    return rrule(Millrace.grid_sample, x, grid; padding=padding_mode, align_corners=true)
end

end
