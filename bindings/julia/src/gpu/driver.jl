# The little of the CUDA driver that DeviceArray needs. Julia opens libcuda at the first call.
#
# Each device has one stream, in its primary context, and every task uses it. So allocating,
# copying, computing and freeing happen in the order that the program asked for them.
module Driver

using ..Millrace: Error, cuda_devices

const libcuda = "libcuda.so.1"
const Handle = Ptr{Cvoid}  # a CUcontext, CUstream or CUdeviceptr

const SUCCESS = 0
const OUT_OF_MEMORY = 2
const STREAM_NON_BLOCKING = 1

# Workspaces up to this size share one block, since allocating would cost a small call more
# than its kernel does.
const SCRATCH_BYTES = 4 << 20

check(result::Cint, action::String) = result == SUCCESS ? nothing : throw_result(result, action)

@noinline function throw_result(result::Cint, action::String)
    text = Ref{Cstring}(C_NULL)
    is_known = @ccall(libcuda.cuGetErrorString(result::Cint, text::Ref{Cstring})::Cint) == SUCCESS
    cause = is_known ? unsafe_string(text[]) : "error $result"
    throw(Error(:launch_failure, "CUDA could not $action: $cause"))
end

push(context::Handle) = @ccall libcuda.cuCtxPushCurrent_v2(context::Handle)::Cint
pop() = @ccall libcuda.cuCtxPopCurrent_v2(Ref{Handle}()::Ref{Handle})::Cint

# The current context belongs to a thread, so `f` must not yield.
function with_context(f, context::Handle)
    check(push(context), "enter the device's context")
    try
        return f()
    finally
        pop()
    end
end

struct Queue
    ordinal::Int
    context::Handle
    stream::Handle
    scratch::Handle
    scratch_lock::ReentrantLock  # keeps the launches of one call together
end

function open_queue(ordinal::Int)
    (; count, reason) = cuda_devices()
    if !(0 <= ordinal < count)
        cause = isempty(reason) ? "the devices are 0:$(count - 1)" : reason
        throw(Error(:no_device, "there is no usable CUDA device $ordinal: $cause"))
    end
    device, context, stream, scratch = Ref{Cint}(), Ref{Handle}(), Ref{Handle}(), Ref{Handle}()
    check(@ccall(libcuda.cuInit(0::Cuint)::Cint), "start")
    result = @ccall libcuda.cuDeviceGet(device::Ref{Cint}, ordinal::Cint)::Cint
    check(result, "find the device")
    result = @ccall libcuda.cuDevicePrimaryCtxRetain(context::Ref{Handle}, device[]::Cint)::Cint
    check(result, "open the device's context")
    with_context(context[]) do
        made = @ccall libcuda.cuStreamCreate(stream::Ref{Handle}, STREAM_NON_BLOCKING::Cuint)::Cint
        check(made, "create a stream")
        made = @ccall libcuda.cuMemAlloc_v2(scratch::Ref{Handle}, SCRATCH_BYTES::Csize_t)::Cint
        check(made, "allocate scratch memory")
    end
    return Queue(ordinal, context[], stream[], scratch[], ReentrantLock())
end

# They last as long as the process.
const QUEUES = Dict{Int,Queue}()
const QUEUES_LOCK = ReentrantLock()

queue(ordinal::Int) = @lock QUEUES_LOCK get!(() -> open_queue(ordinal), QUEUES, ordinal)

with_stream(f, queue::Queue) = with_context(() -> f(queue.stream), queue.context)

function synchronize(queue::Queue)
    result = with_stream(s -> @ccall(libcuda.cuStreamSynchronize(s::Handle)::Cint), queue)
    return check(result, "finish the device's work")
end

function allocate(queue::Queue, bytes::Int)
    address = Ref{Handle}(C_NULL)
    attempt() = with_stream(queue) do s
        @ccall libcuda.cuMemAllocAsync(address::Ref{Handle}, bytes::Csize_t, s::Handle)::Cint
    end
    result = attempt()
    if result == OUT_OF_MEMORY
        # The collector cannot see how much device memory dead arrays hold.
        GC.gc()
        synchronize(queue)
        result = attempt()
    end
    result == OUT_OF_MEMORY && throw(OutOfMemoryError())
    check(result, "allocate")
    return address[]
end

# Finalizers call this, so it neither throws nor locks.
function free(queue::Queue, address::Handle)
    push(queue.context) == SUCCESS || return nothing
    @ccall libcuda.cuMemFreeAsync(address::Handle, queue.stream::Handle)::Cint
    pop()
    return nothing
end

function with_workspace(f, queue::Queue, bytes::Int)
    bytes <= SCRATCH_BYTES && return @lock queue.scratch_lock f(queue.scratch)
    address = allocate(queue, bytes)
    try
        return f(address)
    finally
        free(queue, address)
    end
end

# Either address may be the host's. The copy is done on return.
function copy_bytes(queue::Queue, to::Handle, from::Handle, bytes::Int)
    bytes == 0 && return nothing
    result = with_stream(queue) do s
        @ccall libcuda.cuMemcpyAsync(to::Handle, from::Handle, bytes::Csize_t, s::Handle)::Cint
    end
    check(result, "copy")
    return synchronize(queue)
end

end
