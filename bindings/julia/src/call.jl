# The path of every call: describe the arrays, find a workspace and a stream, run.
#
# All that the library reads lies in one Frame on the caller's stack, so calls share no state.
# Only `call_library` is compiled for each combination of arrays: `describe!` is compiled for
# each array type, and `launch` for each op and kind of storage.

struct Op{Run,WorkspaceSize}
    name::Symbol
    run::Run
    workspace_size::WorkspaceSize  # nothing if the op never needs one
    by_width::Bool                 # it only moves elements, so any bits type will do
end

Op(name, run, workspace_size; by_width) = Op(name, run, workspace_size, by_width)

struct Slot
    tensor::Raw.Tensor
    shape::NTuple{Raw.MAX_RANK,Int64}
    strides::NTuple{Raw.MAX_RANK,Int64}
end

mutable struct Frame{K}
    message::NTuple{MESSAGE_BYTES,UInt8}
    slots::NTuple{K,Slot}

    Frame{K}() where {K} = new{K}()
end

const OPAQUE = 3  # DLPack's kDLOpaqueHandle, which no op computes with

@inline function c_dtype(op::Symbol, name::Symbol, ::Type{T}, by_width::Bool) where {T}
    known = Raw.dtype_name(T)
    known === nothing || return Raw.DTYPES[known]
    by_width || throw_argument(op, name, " holds ", T, ", which no arithmetic op takes")
    if !(isbitstype(T) && sizeof(T) in (1, 2, 4, 8, 16))
        throw_argument(op, name, " must hold a bits type of 1, 2, 4, 8 or 16 bytes, got ", T)
    end
    # The width of a lane tells the library how the type is aligned.
    lane = min(Base.datatype_alignment(T), sizeof(T), 8)
    return Raw.Dtype(OPAQUE, 8 * lane, sizeof(T) ÷ lane)
end

function check_strided(op::Symbol, name::Symbol, x::AbstractArray)
    device(storage(x)) === nothing || return nothing
    remedy = "; copy it with `Array`, or define `Millrace.device` for its type"
    throw_argument(op, name, " must be a strided array or view, got a ", typeof(x), remedy)
end

describe!(::Ptr{Slot}, ::Symbol, ::Symbol, ::Nothing, ::Bool) = Ptr{Raw.Tensor}(C_NULL)

@noinline function describe!(
    slot::Ptr{Slot}, op::Symbol, name::Symbol, x::AbstractArray{T,N}, by_width::Bool
) where {T,N}
    check_strided(op, name, x)
    if N > Raw.MAX_RANK
        throw_argument(op, name, " must have at most ", Raw.MAX_RANK, " dimensions, got ", N)
    end
    dtype = c_dtype(op, name, T, by_width)
    shape, steps = slot + fieldoffset(Slot, 2), slot + fieldoffset(Slot, 3)
    unsafe_store!(Ptr{Dims{N}}(shape), reverse(size(x)))
    unsafe_store!(Ptr{Dims{N}}(steps), reverse(strides(x)))
    data = isempty(x) ? C_NULL : address(storage(x)) + byte_offset(x)
    tensor = Ptr{Raw.Tensor}(slot)
    unsafe_store!(tensor, Raw.Tensor(data, device(storage(x)), N, dtype, shape, steps, 0))
    return tensor
end

first_present(x::AbstractArray, rest...) = x
first_present(::Nothing, rest...) = first_present(rest...)

# Each array type has streams of its own, and nothing orders work between two of them.
check_kind(::Symbol, ::AbstractArray, ::Nothing) = nothing
function check_kind(op::Symbol, anchor::AbstractArray, x::AbstractArray)
    other = storage(x)
    Base.typename(typeof(anchor)) === Base.typename(typeof(other)) && return nothing
    (device(anchor) === CPU || device(other) === CPU) && return nothing
    throw_argument(op, "cannot mix a ", typeof(anchor), " and a ", typeof(other))
end

function call_library(op::Op, arrays::NamedTuple{names}, options, threads::Integer) where {names}
    if !(0 <= threads <= typemax(Int32))
        throw_argument(op.name, "threads must be 0 or more and fit an Int32, got ", threads)
    end
    anchor = storage(first_present(arrays...))
    frame = Frame{length(names)}()
    GC.@preserve arrays frame begin
        message = Ptr{UInt8}(pointer_from_objref(frame))
        slots = Ptr{Slot}(message + MESSAGE_BYTES)
        tensors = ntuple(Val(length(names))) do i
            @inline
            describe!(slots + (i - 1) * sizeof(Slot), op.name, names[i], arrays[i], op.by_width)
        end
        map(x -> check_kind(op.name, anchor, x), Tuple(arrays))
        status = launch(op, anchor, tensors, options, Int32(threads), message)
        status == Raw.STATUS.success || throw_status(status, message, names)
    end
    return nothing
end

@noinline function launch(op::Op, anchor, tensors, options, threads::Int32, message::Ptr{UInt8})
    function exec(stream, workspace, workspace_bytes)
        message_bytes = MESSAGE_BYTES
        return Raw.Exec(; threads, stream, workspace, workspace_bytes, message, message_bytes)
    end
    function run(workspace, bytes)
        return with_stream(anchor) do stream
            op.run(tensors..., options, exec(stream, workspace, bytes))
        end
    end

    op.workspace_size === nothing && return run(C_NULL, 0)
    needed = Ref{Csize_t}(0)
    status = op.workspace_size(tensors..., options, exec(C_NULL, C_NULL, 0), needed)
    status == Raw.STATUS.success || return status
    size = Int(needed[])
    return size == 0 ? run(C_NULL, 0) : with_workspace(at -> run(at, size), anchor, size)
end

@noinline function throw_status(status::Int32, message::Ptr{UInt8}, @nospecialize(names::Tuple))
    throw(exception(status, unsafe_string(message), collect(Symbol, names)))
end
