using ChainRulesCore: NoTangent, ZeroTangent, @thunk, rrule, unthunk
using Millrace: NNlibCompat

# Checks the value, and every tangent against central differences.
function check_rule(f, arguments...; options...)
    y, pullback = rrule(f, arguments...; options...)
    @test y == f(arguments...; options...)
    dy = randn(size(y))
    self, tangents... = pullback(@thunk(dy))
    @test self === NoTangent() && length(tangents) == length(arguments)
    for (i, argument) in enumerate(arguments)
        if argument isa Array
            varied(value) = f(Base.setindex(arguments, value, i)...; options...)
            expected = numerical_gradient(varied, argument, dy)
            @test agree(unthunk(tangents[i]), expected, DIFFERENCE_TOLERANCE)
            @test pullback(ZeroTangent())[i + 1] === ZeroTangent()
        else
            @test tangents[i] === NoTangent()
        end
    end
end

let x = rand(4, 3, 2, 2), grid = 2.4 .* rand(2, 3, 2, 2) .- 1.2, theta = rand(3, 2, 2)
    @testset "resize" begin
        check_rule(Millrace.resize, x, (7, 2))
        check_rule(Millrace.resize, x, (7, 2); mode=:linear, align_corners=true)
        check_rule(Millrace.resize, x; scale=(0.7, 1.5), mode=:cubic, antialias=true)
    end

    @testset "sampling" begin
        check_rule(Millrace.grid_sample, x, grid)
        check_rule(Millrace.grid_sample, x, grid; mode=:cubic, padding=:reflection)
        check_rule(Millrace.affine_grid, theta, (4, 3))
        check_rule(Millrace.affine_grid, rand(4, 3, 1), (2, 3, 2); align_corners=true)
        check_rule(Millrace.warp_affine, x, theta)
        check_rule(Millrace.warp_affine, x, theta, (3, 5); padding=:border, align_corners=true)
    end

    @testset "a Float16 warp has its gradient at unrounded points" begin
        image, weights = zeros(Float16, 4096, 1, 1, 1), rand(Float16, 4096, 1, 1, 1)
        unmoved = reshape(Float16[1, 0, 0, 0, 1, 0], 3, 2, 1)
        _, dx, dtheta = rrule(Millrace.warp_affine, image, unmoved)[2](weights)
        @test agree(unthunk(dx), weights, 0)
        @test unthunk(dtheta) isa Array{Float16,3}
    end

    @testset "scan" begin
        check_rule(Millrace.scan, rand(5))
        for exclusive in (false, true), reverse in (false, true)
            check_rule(Millrace.scan, x; dims=2, exclusive, reverse)
        end
        check_rule(Millrace.scan, Float64, rand(5); initial=fill(2.0))
        widened = rrule(Millrace.scan, Float32, ones(Float16, 3))[2]
        @test widened(ones(Float32, 3))[3]::Vector{Float16} == [3, 2, 1]
        product = rrule(Millrace.scan, rand(3); combine=:prod)[2]
        @test_refuses ArgumentError "only combine=:sum" product(ones(3))
        chained = rrule(Millrace.scan, rand(3); final=fill(0.0))[2]
        @test_refuses ArgumentError "through final" chained(ones(3))
    end

    @testset "NNlib's forms" begin
        check_rule(NNlibCompat.upsample_nearest, x, (2, 3))
        check_rule(NNlibCompat.upsample_nearest, x; size=(8, 3))
        check_rule(NNlibCompat.upsample_bilinear, x, 1.5)
        check_rule(NNlibCompat.upsample_bilinear, x; size=(5, 5), align_corners=false)
        check_rule(NNlibCompat.grid_sample, x, grid; padding_mode=:border)
    end

    @testset "a cotangent that is lazy, and of another type" begin
        @test rrule(Millrace.scan, rand(3))[2](1:3)[2] == [6, 5, 3]
    end
end
