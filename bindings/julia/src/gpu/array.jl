mutable struct Allocation
    const queue::Driver.Queue
    const address::Ptr{Cvoid}

    function Allocation(queue::Driver.Queue, bytes::Int)
        bytes == 0 && return new(queue, C_NULL)
        allocation = new(queue, Driver.allocate(queue, bytes))
        return finalizer(dead -> Driver.free(dead.queue, dead.address), allocation)
    end
end

"""
    DeviceArray(x::AbstractArray; device=0)
    DeviceArray{T}(undef, dims...; device=0)

A dense array on a CUDA device, for using Millrace without CUDA.jl. It needs only the driver.
It has `size`, `similar`, `copy`, `copyto!`, `view`, `reshape` and `Array`, which brings it
back; it has no indexing and no arithmetic.

Ops on it return before the device is done. All tasks share one stream for each device, so
results are ready for whichever op or copy comes next.
"""
struct DeviceArray{T,N} <: DenseArray{T,N}
    memory::Allocation
    size::Dims{N}
end

function new_array(queue::Driver.Queue, ::Type{T}, dims::Dims{N}) where {T,N}
    isbitstype(T) || throw_argument(:DeviceArray, "elements must be of a bits type, got ", T)
    any(<(0), dims) && throw_argument(:DeviceArray, "sizes must be 0 or more, got ", dims)
    bytes = foldl(Base.checked_mul, dims; init=Base.elsize(Vector{T}))
    return DeviceArray{T,N}(Allocation(queue, bytes), dims)
end

function DeviceArray{T}(::UndefInitializer, dims::Sizes; device::Integer=0) where {T}
    return new_array(Driver.queue(Int(device)), T, map(Int, dims))
end

function DeviceArray{T}(::UndefInitializer, dims::Integer...; device::Integer=0) where {T}
    return DeviceArray{T}(undef, dims; device)
end

function DeviceArray(x::AbstractArray{T}; device::Integer=0) where {T}
    return copyto!(DeviceArray{T}(undef, size(x); device), x isa Array ? x : Array(x))
end

device(x::DeviceArray) = cuda(x.memory.queue.ordinal)
address(x::DeviceArray) = x.memory.address
with_stream(f, x::DeviceArray) = Driver.with_stream(f, x.memory.queue)
with_workspace(f, x::DeviceArray, bytes::Int) = Driver.with_workspace(f, x.memory.queue, bytes)

"""
    Millrace.synchronize(x::DeviceArray)

Waits for all the work that was enqueued on the device of `x`. Copies do so themselves.
"""
synchronize(x::DeviceArray) = Driver.synchronize(x.memory.queue)

Base.size(x::DeviceArray) = x.size
Base.elsize(::Type{<:DeviceArray{T}}) where {T} = Base.elsize(Vector{T})
Base.similar(x::DeviceArray, ::Type{T}, dims::Dims) where {T} = new_array(x.memory.queue, T, dims)

function Base.reshape(x::DeviceArray{T}, dims::Dims{N}) where {T,N}
    if any(<(0), dims) || foldl(Base.checked_mul, dims; init=1) != length(x)
        throw_mismatch(:reshape, "an array of size ", size(x), " cannot become ", dims)
    end
    return DeviceArray{T,N}(x.memory, dims)
end

function transfer!(to::DenseArray{T}, from::DenseArray{T}, queue::Driver.Queue) where {T}
    length(to) >= length(from) || throw(BoundsError(to, 1:length(from)))
    bytes = length(from) * Base.elsize(from)
    GC.@preserve to from Driver.copy_bytes(queue, address(to), address(from), bytes)
    return to
end

Base.copyto!(to::DeviceArray{T}, from::Array{T}) where {T} = transfer!(to, from, to.memory.queue)

function Base.copyto!(to::Array{T}, from::DeviceArray{T}) where {T}
    return transfer!(to, from, from.memory.queue)
end

function Base.copyto!(to::DeviceArray{T}, from::DeviceArray{T}) where {T}
    device(to) === device(from) || synchronize(from)
    return transfer!(to, from, to.memory.queue)
end

const DeviceView = SubArray{<:Any,<:Any,<:DeviceArray}

Base.copy(x::DeviceArray) = copyto!(similar(x), x)
Base.copy(x::DeviceView) = permute(x, ntuple(identity, Val(ndims(x))))
Base.Array(x::DeviceArray{T}) where {T} = copyto!(Array{T}(undef, size(x)), x)
Base.Array(x::DeviceView) = Array(copy(x))

# By default a deep copy would keep the address, and outlive the memory.
Base.deepcopy_internal(x::DeviceArray, seen::IdDict) = get!(() -> copy(x), seen, x)

refuse_indexing() = throw_argument(:DeviceArray, "it has no indexing; bring it back with `Array`")

Base.IndexStyle(::Type{<:DeviceArray}) = IndexLinear()
Base.getindex(::DeviceArray, ::Int) = refuse_indexing()
Base.setindex!(::DeviceArray, value, ::Int) = refuse_indexing()

Base.show(io::IO, x::Union{DeviceArray,DeviceView}) = summary(io, x)
function Base.show(io::IO, ::MIME"text/plain", x::Union{DeviceArray,DeviceView})
    summary(io, x)
    isempty(x) && return nothing
    println(io, ":")
    return Base.print_array(IOContext(io, :typeinfo => eltype(x)), Array(x))
end
