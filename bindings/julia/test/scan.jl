using Millrace: scan, scan!

@testset "every dimension and operator" begin
    x = rand(5, 4, 3)
    operators = (; sum=+, prod=*, min, max, logsumexp=(a, b) -> log(exp(a) + exp(b)))
    for (combine, operator) in pairs(operators), dims in 1:3
        expected = copy(x)
        for k in 2:size(x, dims)
            previous, current = selectdim(expected, dims, k - 1), selectdim(expected, dims, k)
            foreach(i -> current[i] = operator(previous[i], current[i]), eachindex(current))
        end
        @test agree(@inferred(scan(x; dims, combine)), expected)
    end
end

@testset "exclusive, reverse and in place" begin
    x = [1, 2, 4]
    @test scan(x; reverse=true) == [7, 6, 4]
    @test scan(x; reverse=true, exclusive=true) == [6, 4, 0]
    @test scan!(x, x) === x
    @test x == [1, 3, 7]
end

@testset "the result's type" begin
    @test @inferred(scan([true, true]))::Vector{Int64} == [1, 2]
    @test scan(Int32[typemax(Int32), 1])[2] === typemin(Int32)
    @test @inferred(scan(Int64, Int32[typemax(Int32), 1]))[2] === 2^31
    @test scan(ones(Float16, 4096))[end] === Float16(4096)
    @test scan(UInt8[200, 200]; initial=fill(Int32(1)))::Vector{Int32} == [201, 401]
end

@testset "initial and final chain chunks" begin
    x, carry = rand(Int64(1):9, 3, 8), zeros(Int64, 3)
    head = scan(x[:, 1:5]; dims=2, final=carry)
    @test [head scan(x[:, 6:8]; dims=2, initial=carry)] == cumsum(x; dims=2)
end

@testset "one number starts every line" begin
    @test @inferred(scan([1 2; 3 4]; dims=2, initial=10)) == [11 13; 13 17]
    @test scan([1, 5]; combine=:max, initial=2.0)::Vector{Int64} == [2, 5]
    @test scan(ones(Float16, 2); initial=2049)::Vector{Float16} == [2050, 2052]
    @test_refuses ArgumentError "initial must fit Int64, got 0.5" scan([1, 2]; initial=0.5)
    @test_refuses ArgumentError "initial must fit UInt32, got -1" scan(UInt32[1]; initial=-1)
end

@testset "indices count from 1" begin
    x, indices = [1, 3, 3, 2, 3], zeros(Int64, 5)
    @test scan(x; combine=:max, indices) == [1, 3, 3, 3, 3]
    @test indices == [1, 2, 3, 3, 5]
    scan!(similar(x), x; combine=:max, exclusive=true, indices)
    @test indices == [0, 1, 2, 3, 3]
end

@testset "refusals" begin
    x, indices = rand(Int64, 2, 3), fill(9, 2, 3)
    @test_refuses ArgumentError "dims must be given" scan(x)
    @test_refuses ArgumentError "dims must be in 1:2, got 0" scan(x; dims=0)
    @test_refuses ArgumentError "dims must be in 1:2, got 3" scan(x; dims=3)
    @test_refuses DimensionMismatch "must be (2,), got (3,)" scan(x; dims=2, initial=[1, 2, 3])
    @test_refuses Millrace.Error "must be min or max" scan(x; dims=1, indices)
    @test all(==(9), indices)
end
