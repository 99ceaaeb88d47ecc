using Millrace: NNlibCompat as NN

@testset "upsample_nearest" begin
    x = [1.0 2 3; 4 5 6]
    y = @inferred NN.upsample_nearest(x, (2, 3))
    @test y == repeat(x; inner=(2, 3)) == NN.upsample_nearest(x; size=(4, 9))
    @test NN.∇upsample_nearest(y, (2, 3)) == 6x
    images = rand(2, 3, 4, 5)
    @test NN.upsample_nearest(images, (2, 1)) == repeat(images; inner=(2, 1, 1, 1))
    @test NN.upsample_nearest(images, (3,)) == repeat(images; inner=(3, 1, 1, 1))
    @test_refuses ArgumentError "must be a multiple of (2, 3)" NN.upsample_nearest(x; size=(3, 9))
    @test_refuses ArgumentError "must be 1 to 2" NN.upsample_nearest(x, (2, 2, 2))
end

@testset "linear upsampling aligns corners, and goes by the sizes" begin
    @test agree(NN.upsample_linear(row([0, 3]), 2), row(0:3))
    @test NN.upsample_linear(row(0:4), 1.5; align_corners=false)[2] ≈ 4 / 7
    @test NN.upsample_linear(reshape([0, 10], 2, 1, 1); size=4)[:] == [0, 3, 7, 10]
    plane = reshape([0.0 10; 2 12], 2, 2, 1, 1)
    expected = reshape([i + 2.5j for i in 0:2, j in 0:4], 3, 5, 1, 1)
    @test agree(@inferred(NN.upsample_bilinear(plane; size=(3, 5))), expected)
    @test agree(NN.upsample_bilinear(plane, (1.5, 2.5)), expected)
    @test size(NN.upsample_trilinear(rand(2, 3, 4, 1, 1), 2)) == (4, 6, 8, 1, 1)
    Δ = rand(3, 5, 1, 1)
    @test sum(NN.∇upsample_bilinear(Δ; size=(2, 2)) .* plane) ≈ sum(Δ .* expected)
end

@testset "grid_sample aligns corners" begin
    x = reshape([10.0, 20, 30, 40], 4, 1, 1, 1)
    grid = reshape([-1.0, 0, 0, 0, 3, 0], 2, 3, 1, 1)
    @test vec(NN.grid_sample(x, grid)) == [10, 25, 0]
    @test vec(NN.grid_sample(x, grid; padding_mode=:border)) == [10, 25, 40]
    dx, dgrid = NN.∇grid_sample(ones(3, 1, 1, 1), x, grid; padding_mode=:border)
    @test vec(dx) == [1, 0.5, 0.5, 1]
    @test dgrid[1, :, 1, 1] == [0, 15, 0]
end
