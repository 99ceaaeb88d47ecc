# What an array type implements so that the ops take it, and its views.

"""
    Millrace.CPU

The [`device`](@ref) of ordinary host memory.
"""
const CPU = Raw.Device(Raw.DEVICE.cpu, 0)

"""
    Millrace.cuda(ordinal)

The [`device`](@ref) of memory on a CUDA device. Ordinals count from 0, as the driver's do.
"""
cuda(ordinal::Integer) = Raw.Device(Raw.DEVICE.cuda, ordinal)

"""
    Millrace.device(x)

Where the memory of `x` lies: [`CPU`](@ref), [`cuda(ordinal)`](@ref cuda), or `nothing` for a
type that the ops do not take.

An array type joins by defining this function, and [`address`](@ref), [`with_stream`](@ref)
and [`with_workspace`](@ref) where their defaults do not fit. It also needs Base's `size`,
`strides`, `similar`, `Array(x)` and `copyto!(x, ::Array)`. Its views then work too.
"""
device(::AbstractArray) = nothing
device(::Array) = CPU
@static if isdefined(Base, :Memory)
    device(::Memory) = CPU
end

"""
    Millrace.address(x) -> Ptr{Cvoid}

The address of the first element of `x` on its device; by default `pointer(x)`. Every call
asks afresh, and keeps `x` alive until it returns. Work on a device outlasts the call, so
the type must free its memory in stream order.
"""
address(x::AbstractArray) = Ptr{Cvoid}(pointer(x))

"""
    Millrace.with_stream(f, x)

Returns `f(stream::Ptr{Cvoid})`, called with the CUDA context of `x` current. `f` enqueues
work on the stream, and never yields. The default is the legacy stream.
"""
with_stream(f, ::AbstractArray) = f(C_NULL)

"""
    Millrace.with_workspace(f, x, bytes)

Returns `f(address::Ptr{Cvoid})`, for `bytes` bytes of scratch memory on the device of `x`.
They are needed until the work that `f` enqueues is done. The default uses `similar`.
"""
function with_workspace(f, x::AbstractArray, bytes::Int)
    workspace = similar(x, UInt8, (bytes,))
    return GC.@preserve workspace f(address(workspace))
end
