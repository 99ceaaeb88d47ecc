using Millrace: DeviceArray

isdefined(@__MODULE__, :test_device_array) || include("device_cases.jl")

function current_context()
    context = Ref{Ptr{Cvoid}}()
    @test @ccall("libcuda.so.1".cuCtxGetCurrent(context::Ref{Ptr{Cvoid}})::Cint) == 0
    return context[]
end

function test_gpu()
    @testset "DeviceArray" begin
        host = rand(Int64(1):99, 6, 8)
        x = DeviceArray(host)
        @test Array(x) == Array(copy(x)) == Array(deepcopy(x)) == host
        @test Millrace.address(deepcopy(x)) != Millrace.address(x)
        @test Array(view(x, 6:-2:1, 3:7)) == host[6:-2:1, 3:7]
        @test Array(reshape(x, 8, :)) == reshape(host, 8, :)
        @test repr(x) == "6×8 DeviceArray{Int64, 2}"
        @test endswith(repr("text/plain", DeviceArray([5, 6])), ":\n 5\n 6")
        @test_refuses ArgumentError "no indexing" x[1, 1]
        @test_throws BoundsError copyto!(zeros(Int64, 2, 2), x)
        @test_throws DimensionMismatch reshape(x, (7, 7))
        @test_throws OutOfMemoryError DeviceArray{Int64}(undef, 2^40)
        @test_refuses Millrace.Error ":no_device" DeviceArray(host; device=1000)
        @test_refuses Millrace.Error "must be on CUDA device 0" Millrace.permute!(host, x, (1, 2))
    end

    test_device_array(DeviceArray)

    @testset "a workspace larger than the shared one" begin
        bytes = 2 * Millrace.Driver.SCRATCH_BYTES
        x = DeviceArray([1, 2])
        small = Millrace.with_workspace(identity, x, 1)
        @test Millrace.with_workspace(identity, x, bytes) ∉ (small, C_NULL)
    end

    # Long scans use the workspace, and their inputs die while the device still reads them.
    @testset "tasks and the collector" begin
        n = 1 << 20
        function last_sum(id)
            y = DeviceArray(fill(id, n))
            for _ in 1:10
                Millrace.scan(y)
                yield()
            end
            y = Millrace.scan(y)
            GC.gc(false)
            return Array(y)[end]
        end
        @test fetch.([Threads.@spawn(last_sum(id)) for id in 1:6]) == n .* (1:6)
    end

    @testset "the thread's context is left as it was" begin
        before = current_context()
        Millrace.synchronize(Millrace.scan(DeviceArray([1, 2])))
        @test current_context() == before
    end
end

let (; count, reason) = Millrace.cuda_devices()
    if count > 0
        test_gpu()
    elseif get(ENV, "MILLRACE_REQUIRE_GPU", "") == "1"
        error("MILLRACE_REQUIRE_GPU=1, but there is no usable CUDA device: $reason")
    else
        @test_refuses Millrace.Error reason DeviceArray([1, 2])
        skip("the GPU tests", reason)
    end
end
