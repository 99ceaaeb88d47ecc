# The library's failures as Julia exceptions.

"""
    Millrace.Error

A call that the library refused or could not finish. `message` names the cause, and `status`
is `:misaligned_operand`, `:invalid_problem`, `:unsupported`, `:launch_failure` or
`:no_device`. Only after a `:launch_failure` may anything have been written.
"""
struct Error <: Exception
    status::Symbol
    message::String
end

function Base.showerror(io::IO, e::Error)
    print(io, "Millrace.Error(:", e.status, "): ", e.message)
    if occursin(r"\[.*,.*\]|\baxis\b", e.message)
        print(io, "\nAny shape or axis here is row-major: the reverse of Julia's.")
    end
    return nothing
end

const MESSAGE_BYTES = 512
const SHAPE_MISMATCH = r"^(\w+: (\w+) must be )\[(.*?)\](.*, got )\[(.*)\]$"

function julia_shape(row_major::AbstractString)
    items = reverse(split(row_major, ", "; keepempty=false))
    text = join(items, ", ") * (length(items) == 1 ? "," : "")
    return "(" * replace(text, r"\*(\w+)" => s"\1...", "rank(" => "length(") * ")"
end

julia_type(word::AbstractString) = get(Raw.TYPE_NAMES, Symbol(word), word)

# The exception for a status, with the message put in Julia's terms.
function exception(status::Int32, message::String, array_names::Vector{Symbol})
    parts = match(SHAPE_MISMATCH, message)
    if parts !== nothing && Symbol(parts[2]) in array_names
        expected, got = julia_shape(parts[3]), julia_shape(parts[5])
        return DimensionMismatch(string(parts[1], expected, parts[4], got))
    end
    name = Symbol(unsafe_string(Raw.status_name(status)))
    return Error(name, replace(message, r"\w+" => julia_type))
end

# These two keep the code that builds a message out of their callers.
@noinline function throw_argument(op::Symbol, @nospecialize(parts...))
    throw(ArgumentError(string(op, ": ", parts...)))
end

@noinline function throw_mismatch(op::Symbol, @nospecialize(parts...))
    throw(DimensionMismatch(string(op, ": ", parts...)))
end
