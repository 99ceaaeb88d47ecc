using Millrace: affine_grid, affine_grid_backward, grid_sample, grid_sample_backward, warp_affine

points(pairs...) = reshape([c for pair in pairs for c in Float64.(pair)], 2, :, 1, 1)

@testset "a grid is (2, W, H, N), with x along the first dimension" begin
    x = reshape(Float64[1, 2, 3, 40, 50, 60], 3, 2, 1, 1)
    corners = points((-1, -1), (1, -1), (-1, 1), (0, 0))
    @test vec(@inferred grid_sample(x, corners; align_corners=true)) == [1, 3, 40, 26]
    outside = points((2, 1), (-2, 0), (4, 1))
    read_at(padding) =
        vec(grid_sample(x, outside; mode=:nearest, coordinates=:pixel, align_corners=true, padding))
    @test read_at(:zeros) == [60, 0, 0]
    @test read_at(:border) == [60, 1, 60]
    @test read_at(:reflection) == [60, 3, 40]
    @test grid_sample(x, zeros(2, 3, 2, 1); coordinates=:flow) == x
end

@testset "theta is (3, 2, N): a column for each coordinate" begin
    theta = rand(3, 2, 2)
    base(i, n) = (2i - 1) / n - 1
    expected = [
        theta[1, c, n] * base(i, 4) + theta[2, c, n] * base(j, 3) + theta[3, c, n] for
        c in 1:2, i in 1:4, j in 1:3, n in 1:2
    ]
    @test agree(@inferred(affine_grid(theta, (4, 3))), expected)
    @test size(affine_grid(rand(4, 3, 2), (5, 6, 7))) == (3, 5, 6, 7, 2)
    x = rand(5, 6, 3, 2)
    @test agree(@inferred(warp_affine(x, theta, (4, 3))), grid_sample(x, expected))
    @test warp_affine(x, theta) == warp_affine(x, theta, (5, 6))
end

@testset "gradients" begin
    x, grid, dy = rand(4, 3, 2, 1), 2 .* rand(2, 3, 2, 1) .- 1, rand(3, 2, 2, 1)
    dx, dgrid = @inferred grid_sample_backward(dy, x, grid; mode=:cubic)
    f(x, grid) = grid_sample(x, grid; mode=:cubic)
    @test agree(dx, numerical_gradient(x -> f(x, grid), x, dy), DIFFERENCE_TOLERANCE)
    @test agree(dgrid, numerical_gradient(g -> f(x, g), grid, dy), DIFFERENCE_TOLERANCE)
    only_grid = Millrace.grid_sample_backward!(nothing, similar(grid), dy, x, grid; mode=:cubic)
    @test only_grid[1] === nothing && agree(only_grid[2], dgrid)

    expected = numerical_gradient(theta -> affine_grid(theta, (3, 2)), rand(3, 2, 1), dgrid)
    @test agree(@inferred(affine_grid_backward(dgrid)), expected, DIFFERENCE_TOLERANCE)
end

@testset "a Float32 grid goes with narrower images" begin
    x = rand(Float16, 3, 2, 1, 1)
    @test grid_sample(x, zeros(Float32, 2, 3, 2, 1); coordinates=:flow)::Array{Float16} == x
end

@testset "refusals" begin
    x = rand(8, 8, 3, 4)
    @test_refuses DimensionMismatch "grid must be (2, W, H, 4), got (3, 8, 8, 4)" grid_sample(
        x, rand(3, 8, 8, 4)
    )
    @test_refuses DimensionMismatch "grid must have 4 to 5 dimensions" grid_sample(x, rand(2, 4))
    flat = rand(2, 64, 4)
    @test_refuses DimensionMismatch "grid must be (2, W, H, 4)" Millrace.grid_sample!(
        similar(x), x, flat
    )
    @test_refuses DimensionMismatch "grid must be (2, 8, 8, 4)" Millrace.grid_sample_backward!(
        similar(x), rand(2, 8, 8, 4), x, x, flat
    )
    @test_refuses DimensionMismatch "theta must be (3, 2, 4), got (2, 3, 4)" warp_affine(
        x, rand(2, 3, 4)
    )
    @test_refuses ArgumentError "must be one of" warp_affine(x, rand(3, 2, 4); padding=:wrap)
end
