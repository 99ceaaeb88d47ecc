using Millrace: bincount, bincount!, histogram, histogram!, histogramdd, histogramdd!

function bin_of(value, edges)
    edges[1] <= value <= edges[end] || return 0
    return min(searchsortedlast(edges, value), length(edges) - 1)
end

function expected_counts(values, edges, weights=ones(length(values)))
    counts = zeros(length(edges) - 1)
    for (value, weight) in zip(values, weights)
        bin = bin_of(value, edges)
        bin > 0 && (counts[bin] += weight)
    end
    return counts
end

@testset "the edges are NumPy's, and they decide" begin
    counts, edges = @inferred histogram([0.6, 1.0, NaN, -0.1], 5; range=(0, 1))
    @test counts::Vector{Int64} == [0, 0, 1, 0, 1]
    @test edges == [0, 0.2, 0.4, 0.6000000000000001, 0.8, 1]
    @test histogram([0.5, 1.5, 9.0, 10.0], [0, 1, 10]) == (counts=[1, 3], edges=[0, 1, 10])
    @test histogram(Int32, [0.5, 1.5], 0:2).counts::Vector{Int32} == [1, 1]
end

@testset "the automatic range" begin
    x = randn(500)
    counts, edges = @inferred histogram(x)
    @test (edges[1], edges[end]) == extrema(x) && length(edges) == 11
    @test counts == expected_counts(x, edges)
    @test histogram!(zeros(Int64, 10), x) == counts
    @test histogram([3.0, 3.0, Inf], 2) == (counts=[0, 2], edges=[2.5, 3, 3.5])
    @test histogram(Float64[], 2) == (counts=[0, 0], edges=[0, 0.5, 1])
    @test histogramdd(fill(3.0, 2, 5), (2, 1)).edges == ([2.5, 3, 3.5], [2.5, 3.5])
end

@testset "dims chooses the samples, and the rest is a batch" begin
    x, weights = randn(7, 3, 5), rand(7, 3, 5)
    @test @inferred(Millrace.minmax(x; dims=(1, 3))) ==
        [f(x[:, j, :]) for f in (minimum, maximum), j in 1:3]
    counts, edges = @inferred histogram(x, 4; dims=(1, 3), weights)
    @test size(counts) == (4, 3) && size(edges) == (5, 3)
    for j in 1:3
        @test agree(counts[:, j], expected_counts(x[:, j, :], edges[:, j], weights[:, j, :]), 1e-9)
    end
    along = histogram(x, 4; dims=2, range=(-1, 1)).counts
    @test along[:, 6, 2] == expected_counts(x[6, :, 2], -1:0.5:1) && size(along) == (4, 7, 5)
    window = view(x, 2:6, :, 5:-2:1)
    @test histogram(window, 4; range=(-1, 1)).counts == expected_counts(window, -1:0.5:1)
end

@testset "accumulate" begin
    counts = [10, 20]
    @test histogram!(counts, [0.1, 0.7, 0.8]; range=(0, 1), accumulate=true) === counts
    @test counts == [11, 22]
    @test bincount!(counts, [1, 1, 0, 5]; accumulate=true) == [12, 24]
end

@testset "histogramdd puts the first coordinate on the first dimension" begin
    function expected_cells(cloud, edges)
        cells = zeros(Int, length.(edges) .- 1)
        for (x, y) in eachcol(cloud)
            i, j = bin_of(x, edges[1]), bin_of(y, edges[2])
            i > 0 && j > 0 && (cells[i, j] += 1)
        end
        return cells
    end
    cloud = rand(2, 200) .* [1, 10]
    uneven = (0:0.5:1, [0, 1, 3, 9])
    for (bins, range) in (((3, 5), nothing), ((3, 5), ((0, 1), (2, 7))), (uneven, nothing))
        counts, edges = @inferred histogramdd(cloud, bins; range)
        @test counts == expected_cells(cloud, edges)
    end
    counts, edges = histogramdd(cloud, (3, 5))
    @test (edges[2][1], edges[2][end]) == extrema(cloud[2, :])
    @test histogramdd!(zeros(Int64, 3, 5), cloud) == counts
    @test histogramdd(cloud, (3, 5); weights=fill(0.5, 200)).counts == counts / 2

    clouds = rand(2, 50, 3)
    counts, edges = histogramdd(clouds, (2, 4); dims=2, range=Millrace.minmax(clouds; dims=2))
    @test counts[:, :, 3] == expected_cells(clouds[:, :, 3], (edges[1][:, 3], edges[2][:, 3]))
end

@testset "bincount" begin
    @test @inferred(bincount([3, 0, 3, -1]))::Vector{Int64} == [1, 0, 0, 2]
    @test bincount([1]; minlength=4) == [0, 1, 0, 0]
    @test bincount([1, 7]; bins=2) == [0, 1]
    @test bincount(Int[]) == bincount([-5]) == []
    @test bincount([1, 1]; weights=Float32[0.5, 2])::Vector{Float32} == [0, 2.5]
    @test bincount(Int32, UInt8[0 2; 1 2]; dims=1)::Matrix{Int32} == [1 0; 1 0; 0 2]
end

@testset "refusals" begin
    x, counts = rand(4), [7, 7]
    @test_refuses ArgumentError "bins must be 1 or more" histogram(x, 0)
    @test_refuses ArgumentError "finite and increase" histogram!(counts, x; range=(1, 0))
    @test_refuses ArgumentError "finite and increase" histogram(x, 2; range=(3, 3))
    @test_refuses ArgumentError "cannot be cut into 10 bins" histogram([1.0, nextfloat(1.0)])
    @test_refuses ArgumentError "cannot be cut into 10 bins" histogram([-1e308, 1e308])
    @test_refuses ArgumentError "increasing order" histogram!(counts, x; edges=[0, NaN, 1])
    @test_refuses ArgumentError "increasing order" histogram!(counts, x; edges=[0.0, 1, 1])
    @test_refuses DimensionMismatch "2 bins need 3 edges" histogram!(counts, x; edges=[0.0, 1])
    @test_refuses ArgumentError "range cannot be given with edges" histogram(x, 0:2; range=(0, 1))
    @test_refuses ArgumentError "accumulate needs a range" histogram!(counts, x; accumulate=true)
    @test_refuses ArgumentError "distinct dimensions in 1:1" histogram(x; dims=2)
    @test_refuses DimensionMismatch "weights must be (4,)" histogram(x; weights=rand(3))
    @test_refuses DimensionMismatch "points must be (2, ...)" histogramdd(rand(3, 9), (3, 5))
    @test_refuses DimensionMismatch "have 2 items" histogramdd(rand(2, 9), (3, 5); range=((0, 1),))
    @test_refuses ArgumentError "must hold integers" bincount(x)
    @test_refuses ArgumentError "too many bins" bincount([typemax(Int64)])
    @test_refuses ArgumentError "too many bins" bincount([2^40])
    @test_refuses ArgumentError "at most $(2^28) bins" bincount([1]; minlength=2^40)
    @test_refuses ArgumentError "at most $(2^28) bins" histogram(x, 2^40)
    @test_refuses ArgumentError "got 1048576 x 1048576" histogramdd(rand(2, 9), (2^20, 2^20))
    @test counts == [7, 7]
end
