# Registers two images: finds the affine transform that takes one to the other, by gradient
# descent on their squared difference.
#
#     julia --project=bindings/julia bindings/julia/examples/register.jl
module Registration

using Millrace

# theta[:, i, n] holds (a, b, c): coordinate i of the input is a x + b y + c at the output's
# (x, y), with both images spanning -1 to 1.
identity_transform() = reshape(Float32[1, 0, 0, 0, 1, 0], 3, 2, 1)

function similarity(; angle, zoom, shift)
    s, c = zoom .* sincos(angle)
    return reshape(Float32[c, -s, shift[1], s, c, shift[2]], 3, 2, 1)
end

"The mean squared difference between `fixed` and the warped `moving`, and its gradient."
function loss_and_gradient(theta, moving, fixed)
    grid = Millrace.affine_grid(theta, size(fixed)[1:2])
    residual = Millrace.grid_sample(moving, grid) .- fixed
    dy = residual .* (2.0f0 / length(fixed))
    _, dgrid = Millrace.grid_sample_backward!(nothing, similar(grid), dy, moving, grid)
    return sum(abs2, residual) / length(fixed), Millrace.affine_grid_backward(dgrid)
end

"""
The transform under which `moving` looks like `fixed`. Small, blurred copies come first, since
their gradient sees further.
"""
function register(moving, fixed; scales=(1//4, 1//2, 1//1), steps=100, rate=0.3f0, inertia=0.8f0)
    theta = identity_transform()
    for scale in scales
        shrink(image) = Millrace.resize(image; scale, mode=:linear, antialias=true)
        small_moving, small_fixed = shrink(moving), shrink(fixed)
        velocity = zero(theta)
        for _ in 1:steps
            _, gradient = loss_and_gradient(theta, small_moving, small_fixed)
            velocity .= inertia .* velocity .- rate .* gradient
            theta .+= velocity
        end
    end
    return theta
end

"Four soft spots on black, as an image of size (W, H, 1, 1)."
function spots(width, height)
    centres = ((-0.4, -0.3, 0.20), (0.4, -0.35, 0.14), (0.3, 0.35, 0.24), (-0.35, 0.4, 0.12))
    image = zeros(Float32, width, height, 1, 1)
    for j in 1:height, i in 1:width, (cx, cy, radius) in centres
        x, y = (2i - 1) / width - 1, (2j - 1) / height - 1
        image[i, j, 1, 1] += exp(-((x - cx)^2 + (y - cy)^2) / radius^2)
    end
    return image
end

function main(io=stdout)
    known = similarity(; angle=deg2rad(12), zoom=1.1, shift=(0.12, -0.08))
    moving = spots(96, 64)
    fixed = Millrace.warp_affine(moving, known)
    found = register(moving, fixed)
    for (name, theta) in (("start", identity_transform()), ("found", found), ("known", known))
        loss, _ = loss_and_gradient(theta, moving, fixed)
        println(io, name, ": ", round.(vec(theta); digits=4), ", loss ", round(loss; sigdigits=3))
    end
    return (; found, known)
end

end

abspath(PROGRAM_FILE) == (@__FILE__) && Registration.main()
