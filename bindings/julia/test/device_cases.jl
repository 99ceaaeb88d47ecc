# What every device's array type must pass. `to` copies a host array to the device. Calls that
# repeat the same types cost nothing to compile, so the cases share as few types as they can.

function test_device_array(to)
    # Float32 sums differ between the devices in their order and in fused multiply-adds.
    matches(got, expected) = !(got isa Array) && agree(Array(got), expected, 1e-5)
    x, theta = rand(Float32, 9, 7, 3, 2), rand(Float32, 3, 2, 2)

    @testset "resize" begin
        y = Millrace.resize(to(x); scale=(2, 3))
        @test matches(y, repeat(x; inner=(2, 3, 1, 1)))
        @test matches(Millrace.resize_backward(y, (9, 7)), 6x)
    end

    @testset "sampling" begin
        grid = Millrace.affine_grid(theta, (5, 4))
        y = Millrace.grid_sample(x, grid)
        @test matches(Millrace.affine_grid(to(theta), (5, 4)), grid)
        @test matches(Millrace.grid_sample(to(x), to(grid)), y)
        @test matches(Millrace.warp_affine(to(x), to(theta), (5, 4)), y)
        dx, dgrid = Millrace.grid_sample_backward(y, x, grid)
        got = Millrace.grid_sample_backward(to(y), to(x), to(grid))
        @test matches(got[1], dx) && matches(got[2], dgrid)
        @test matches(Millrace.affine_grid_backward(to(grid)), Millrace.affine_grid_backward(grid))
    end

    @testset "histograms" begin
        values = to(Float32[0, 1, 1, 3, 4, NaN])
        counts, edges = Millrace.histogram(values, 4)
        @test matches(counts, [1, 2, 0, 2]) && edges == 0:4
        @test matches(Millrace.histogram!(counts, values; edges=[0.0, 1, 2, 4, 9]), [1, 2, 1, 1])
        edges = to([0.0, 2, 3, 4, 9])
        @test matches(Millrace.histogram!(counts, values; edges), [3, 0, 1, 1])
        cells = Millrace.histogramdd(to(Float32[0 1 1; 0 0 3]), (2, 3)).counts
        @test matches(cells, [1 0 0; 1 0 1])
        @test matches(Millrace.bincount(to([3, 0, 3])), [1, 0, 0, 2])
    end

    @testset "scans, with indices from 1" begin
        indices = to(zeros(Int64, 2, 3))
        y = Millrace.scan(to([1 3 2; 5 4 6]); dims=2, combine=:max, indices)
        @test matches(y, [1 3 3; 5 5 6]) && matches(indices, [1 2 2; 1 1 3])
        @test matches(Millrace.scan(y; dims=2, initial=10), [11 14 17; 15 20 26])
    end

    @testset "permutations and views" begin
        matrix = rand(Int64(1):99, 6, 8)
        there = to(matrix)
        @test matches(Millrace.permute(there), permutedims(matrix))
        @test matches(Millrace.select(there, 3; dims=1), matrix[3, :])
        window = view(there, 6:-2:1, 3:7)
        Millrace.scan!(window, window; dims=2)
        matrix[6:-2:1, 3:7] = cumsum(matrix[6:-2:1, 3:7]; dims=2)
        @test matches(there, matrix)
        @test matches(Millrace.transpose_in_place!(there), permutedims(matrix))
        @test size(Millrace.permute(to(zeros(Int64, 0, 3)))) == (3, 0)
    end
end
