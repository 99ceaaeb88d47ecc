# The device-array interface, on the CPU, with an array that has nothing but the interface.
module StandIns

using Millrace

struct StandIn{T,N} <: DenseArray{T,N}
    data::Array{T,N}
end

const STREAMS_TAKEN = Ref(0)

Millrace.device(::StandIn) = Millrace.CPU
Millrace.address(x::StandIn) = Ptr{Cvoid}(pointer(x.data))
Millrace.with_stream(f, ::StandIn) = (STREAMS_TAKEN[] += 1; f(C_NULL))
Base.size(x::StandIn) = size(x.data)
Base.similar(::StandIn, ::Type{T}, dims::Dims) where {T} = StandIn(Array{T}(undef, dims))
Base.reshape(x::StandIn, dims::Dims) = StandIn(reshape(x.data, dims))
Base.copyto!(to::StandIn, from::Array) = (copyto!(to.data, from); to)
Base.Array(x::StandIn) = copy(x.data)

# It claims to be on a CUDA device, and is only ever refused. `Kind` tells two apart.
for Kind in (:Remote, :OtherRemote)
    @eval begin
        struct $Kind <: DenseVector{Int64} end
        Base.size(::$Kind) = (3,)
        Millrace.device(::$Kind) = Millrace.cuda(0)
        Millrace.address(::$Kind) = C_NULL
    end
end

end

isdefined(@__MODULE__, :test_device_array) || include("device_cases.jl")

stand_in(x) = StandIns.StandIn(copy(x))
test_device_array(stand_in)

@testset "each call asks for the stream" begin
    x, before = stand_in([1 2; 3 4]), StandIns.STREAMS_TAKEN[]
    Millrace.permute(Millrace.permute(x))
    @test StandIns.STREAMS_TAKEN[] == before + 2
end

@testset "indices of the greatest rank" begin
    x = reshape([2, 1, 3, 0, 5, 4], 3, 1, 1, 1, 1, 1, 1, 2)
    indices = stand_in(zero(x))
    Millrace.scan(stand_in(x); dims=1, combine=:max, indices)
    @test vec(Array(indices)) == [1, 1, 3, 1, 2, 2]
end

@testset "devices and array types do not mix" begin
    remote, other = StandIns.Remote(), StandIns.OtherRemote()
    @test_refuses Millrace.Error "must be on CUDA device 0" Millrace.scan!([0, 0, 0], remote)
    @test_refuses ArgumentError "cannot mix" Millrace.scan!(other, remote)
end
