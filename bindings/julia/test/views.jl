@testset "strided views are read where they lie" begin
    x = rand(Int64(-9):9, 6, 8)
    for v in (
        view(x, 2:5, 3:7),
        view(x, 6:-2:1, 8:-1:2),
        view(rand(Int64(-9):9, 4, 3, 5), :, 2, 2:4),
        x',
        transpose(view(x, 2:5, 3:7)),
        view(PermutedDimsArray(x, (2, 1)), 2:5, 3:6),
        reshape(view(x, :, 3:6), 3, 8),
        reinterpret(reshape, Int64, [(1, 2), (3, 4), (5, 6)]),
        view(x, 3:2, 1:4),
    )
        @test Millrace.scan(v; dims=2) == cumsum(Array(v); dims=2)
    end
end

@testset "an output view is written, and nothing around it" begin
    x, y = rand(Int64(1):9, 3, 4), zeros(Int64, 7, 6)
    expected = copy(y)
    expected[6:-2:2, 2:5] = cumsum(x; dims=1)
    window = view(y, 6:-2:2, 2:5)
    @test Millrace.scan!(window, x; dims=1) === window
    @test y == expected
end

@testset "what is not strided is refused by name" begin
    y = zeros(Int64, 3)
    for x in (1:3, view([1, 2, 3], [3, 1, 2]), trues(3))
        @test_refuses ArgumentError "scan: input must be a strided array" Millrace.scan!(y, x)
    end
    @test_refuses ArgumentError "input holds Char" Millrace.scan!(y, ['a', 'b', 'c'])
    @test y == zeros(3)
end

@testset "the library's refusals, in Julia's terms" begin
    x, y = [1.0, 2.0, 3.0], zeros(3)
    @test_refuses DimensionMismatch "output must be (3,), got (4,)" Millrace.scan!(zeros(4), x)
    @test_refuses Millrace.Error "(:unsupported): scan: output must be Float64" Millrace.scan!(
        zeros(Int64, 3), x
    )
    @test_refuses Millrace.Error "must not overlap" Millrace.scan!(view(x, 2:3), view(x, 1:2))
    bytes = zeros(UInt8, 25)
    shifted = reinterpret(Float64, view(bytes, 2:25))
    @test_refuses Millrace.Error ":misaligned_operand" Millrace.scan!(y, shifted)
    @test_refuses ArgumentError "threads must be 0 or more" Millrace.scan!(y, x; threads=-1)
    @test x == [1, 2, 3] && y == zeros(3)
end

module Optimised
    Base.Experimental.@optlevel 2

    function allocated(f!::F, y, x) where {F}
        f!(y, x)
        return @allocated f!(y, x)
    end
end

@testset "a call with a supplied output allocates nothing" begin
    if Base.JLOptions().opt_level < 2
        skip("the count of allocations", "it needs -O2")
    else
        @test Optimised.allocated(Millrace.permute!, zeros(4, 3), rand(3, 4)) == 0
        @test Optimised.allocated(Millrace.minmax!, zeros(2), rand(3, 4)) == 0
    end
end

# Each task gets its own results and its own messages, with nothing else holding its arrays.
function works_alone(id::Int)
    return all(1:20) do round
        round % 10 == 0 ? GC.gc(false) : yield()
        sums = Millrace.scan(view(fill(id, 2000), 1:2:2000))
        refusal = try
            Millrace.scan!(zeros(Int, id), zeros(Int, id + 1))
        catch e
            e
        end
        sums == id .* (1:1000) && endswith(refusal.msg, "got ($id,)")
    end
end

@testset "tasks and the collector" begin
    @test all(fetch, [Threads.@spawn(works_alone(id)) for id in 1:8])
end
