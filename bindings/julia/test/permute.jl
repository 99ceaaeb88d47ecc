using Millrace: permute, select, select!, transpose_in_place!

@testset "permute is permutedims" begin
    x = rand(2, 3, 4)
    for perm in ((1, 2, 3), (2, 3, 1), (3, 1, 2), (1, 3, 2), [2, 1, 3])
        @test @inferred(permute(x, perm)) == permutedims(x, perm)
    end
    @test permute(x) == permutedims(x, (3, 2, 1))
    @test permute(fill(7.0)) == fill(7.0)
    deep = rand(UInt8, fill(2, 12)...)
    @test vec(permute(deep)) == [deep[1 + bitreverse(i) >> 4] for i in 0x0000:0x0fff]
end

@testset "any bits type of the five widths" begin
    for x in (rand('a':'z', 3, 5), rand(ComplexF32, 3, 5), rand(Int128, 3, 5))
        @test vec(permute(x)) == [x[i, j] for i in 1:3 for j in 1:5]
    end
    # Aligned to 2 bytes, and to no more.
    bytes = rand(UInt8, 34)
    pairs = reinterpret(NTuple{4,UInt16}, view(bytes, 3:34))
    @test select(pairs, 2)[] == pairs[2]
end

@testset "transpose_in_place!" begin
    for sizes in ((4, 4), (3, 7), (1, 5))
        x = rand(sizes...)
        expected = permutedims(x)
        result = @inferred transpose_in_place!(x)
        @test result == expected && pointer(result) == pointer(x)
    end
end

@testset "select is selectdim" begin
    x = rand(2, 3, 4)
    for dims in 1:3, index in (1, size(x, dims))
        @test @inferred(select(x, index; dims)) == selectdim(x, dims, index)
    end
    @test select!(zeros(2, 4), x, 2; dims=2) == x[:, 2, :]
end

@testset "refusals" begin
    x = rand(2, 3, 4)
    for perm in ((0, 1, 2), (1, 1, 2), (2, 1))
        @test_refuses ArgumentError "a permutation of 1:3" permute(x, perm)
    end
    @test_refuses DimensionMismatch "must be (4, 3, 2)" Millrace.permute!(similar(x), x)
    @test_refuses ArgumentError "must hold Char like input" Millrace.permute!(Int32[0], ['a'])
    @test_refuses ArgumentError "a bits type" permute(["a"])
    @test_refuses ArgumentError "a bits type" permute([(0x01, 0x02, 0x03)])
    @test_refuses ArgumentError "dense and column-major" transpose_in_place!(view(x, :, 1, :))
    @test_throws BoundsError select(x, 0; dims=1)
    @test_throws BoundsError select(x, 4; dims=2)
end
