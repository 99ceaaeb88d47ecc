# CuArray as a Millrace array. Ops run on the task's device and stream, as CUDA.jl's own do.
module MillraceCUDAExt

using CUDA: CUDA, CuArray
using Millrace: Millrace

# Unified and pinned memory go with any device.
function Millrace.device(x::CuArray)
    current = CUDA.deviceid(CUDA.device())
    if CUDA.is_device(x) && !isempty(x) && CUDA.device(x) != CUDA.device()
        owner = CUDA.deviceid(CUDA.device(x))
        remedy = "call `CUDA.device!($owner)` first"
        throw(ArgumentError("the array is on device $owner and the task on $current; $remedy"))
    end
    return Millrace.cuda(current)
end

# Taking the pointer is what orders this call after work on the array's previous stream.
Millrace.address(x::CuArray) = Ptr{Cvoid}(UInt(pointer(x)))

# The task may have moved to another thread since CUDA.jl last set the context.
function Millrace.with_stream(f, ::CuArray)
    stream = CUDA.stream()
    CUDA.activate(CUDA.context())
    return GC.@preserve stream f(Ptr{Cvoid}(stream.handle))
end

# CUDA.jl's pool frees in stream order, so the memory can go back at once.
function Millrace.with_workspace(f, ::CuArray, bytes::Int)
    workspace = CuArray{UInt8,1,CUDA.DeviceMemory}(undef, (bytes,))
    try
        return f(Millrace.address(workspace))
    finally
        CUDA.unsafe_free!(workspace)
    end
end

end
