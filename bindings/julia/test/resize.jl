using Millrace: resize, resize_backward, resize_backward!

@testset "known values" begin
    @test resize(row(0:25), 22)[12] == 13
    @test resize(row(0:8), 3; mode=:nearest_exact) == row([1, 4, 7])
    @test resize(row(0:7), 2; mode=:area) == row([1.5, 5.5])
    @test resize(row([0, 4]), 3; mode=:linear, align_corners=true) == row([0, 2, 4])
    @test agree(resize(row([0, 0, 8, 0]), 8; mode=:cubic)[5:5], [8 * 0.87890625])
    @test agree(resize(row([7, 0, 0, 0]), 2; mode=:linear, antialias=true), row([3, 0]))
end

@testset "sizes are (W, H)" begin
    x = rand(UInt8, 3, 2, 2, 2)
    @test @inferred(resize(x, (6, 8))) == repeat(x; inner=(2, 4, 1, 1))
    @test @inferred(resize(x; scale=(2, 4))) == repeat(x; inner=(2, 4, 1, 1))
    volume = rand(2, 3, 4, 1, 1)
    @test resize(volume, (2, 6, 12)) == repeat(volume; inner=(1, 2, 3, 1, 1))
end

@testset "a scale is the step, as in PyTorch" begin
    @test resize(row(0:10); scale=0.3) == row([0, 3, 6])
    @test resize(row(0:10), 3) == row([0, 3, 7])
    @test resize(row(0:4); scale=1.5, mode=:linear)[2] ≈ 0.5
    @test resize(row(0:4), 7; mode=:linear)[2] ≈ 4 / 7
    @test resize(row(0:4); scale=1.5, mode=:linear, align_corners=true)[2] ≈ 4 / 6
    @test resize(row(0:10); scale=0.3, mode=:area) == resize(row(0:10), 3; mode=:area)
    @test size(resize(row(1:49); scale=1//49)) == (1, 1, 1)
    x = rand(11, 5, 1, 1)
    @test resize(x; scale=(0.3, 1.5)) == x[[1, 4, 7], [1, 1, 2, 3, 3, 4, 5], :, :]
end

@testset "the backward op is the adjoint" begin
    x = rand(5, 4, 2, 1)
    for options in ((; scale=(1.5, 0.8), mode=:linear), (; scale=(0.7, 2.3), mode=:cubic))
        y = resize(x; options...)
        dy = rand(size(y)...)
        dx = @inferred resize_backward(dy, (5, 4); options...)
        @test sum(y .* dy) ≈ sum(x .* dx)
        @test resize_backward!(fill(NaN, size(x)), dy; options...) == dx
        @test Millrace.resize!(fill(NaN, size(y)), x; options...) == y
    end
end

@testset "refusals" begin
    x = rand(4, 4, 1, 1)
    @test_refuses ArgumentError "a size or a scale" resize(x)
    @test_refuses ArgumentError "got :bilinear" resize(x, (2, 2); mode=:bilinear)
    @test_refuses ArgumentError "sizes must be 0 or more" resize(x, (2, -2))
    @test_refuses ArgumentError "one number or 2" resize(x; scale=(1, 2, 3))
    for scale in (0.0, -1.0, NaN, Inf, 1e300)
        @test_refuses ArgumentError "scale must be positive" resize(x; scale)
    end
    @test_refuses DimensionMismatch "size must have 2 items" resize(x, 3)
    @test_refuses DimensionMismatch "3 to 5 dimensions, got size (4, 4)" resize(rand(4, 4), (2, 2))
    @test_refuses ArgumentError "a size or a scale, not both" resize(x, (8, 8); scale=2)
    @test_refuses DimensionMismatch "takes (4, 4) to (8, 8), got (7, 8)" Millrace.resize!(
        zeros(7, 8, 1, 1), x; scale=2
    )
    @test_refuses Millrace.Error "align_corners needs" resize(x, (2, 2); align_corners=true)
end
