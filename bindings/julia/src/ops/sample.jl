"""
    warp_affine(x, theta, [size]; mode=:linear, padding=:zeros, align_corners=false, threads=0)

`grid_sample(x, affine_grid(theta, size))`, with no grid in memory. By default, `size` is the
spatial size of `x`. See [`warp_affine!`](@ref) for the arguments.
"""
function warp_affine(
    x::AbstractArray,
    theta::AbstractArray,
    target::Sizes=spatial_size(x);
    mode::Symbol=:linear,
    padding::Symbol=:zeros,
    align_corners::Bool=false,
    threads::Integer=0,
)
    return Ops.warp_affine(x, theta, target; mode, padding, align_corners, threads)
end
