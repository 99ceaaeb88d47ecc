# Finding libmillrace and its functions.

"""
    Millrace.LibraryError

The shared library is missing, too old or not Millrace's. The message says what to do.
"""
struct LibraryError <: Exception
    message::String
end

Base.showerror(io::IO, e::LibraryError) = print(io, "Millrace.LibraryError: ", e.message)

const REMEDY = """
    Build the library with `./run build` in a checkout of Millrace, or unpack a release. \
    Then set the environment variable MILLRACE_LIBRARY, or Millrace's preference `library`, \
    to the path of libmillrace.so, and restart Julia."""

library_error(problem::String) = LibraryError("$problem\n$REMEDY")

# A failure waits here for the first call, so that packages which depend on this one still
# precompile and load where there is no library.
const LIBRARY = Ref{Union{Ptr{Cvoid},LibraryError}}(C_NULL)

function load_library()
    LIBRARY[] = open_library(locate_library()..., Raw.ABI_VERSION)
    return nothing
end

# The library's path or name, and who chose it.
function locate_library()
    path = get(ENV, "MILLRACE_LIBRARY", "")
    isempty(path) || return path, "MILLRACE_LIBRARY"
    preferred = get(Base.get_preferences(Base.PkgId(Millrace).uuid), "library", nothing)
    preferred isa String && return preferred, "the preference `library`"
    return "libmillrace.so", "the system's search"
end

function open_library(path::String, origin::String, needed::Int)
    subject = "$path (from $origin)"
    handle = try
        Libdl.dlopen(path)
    catch e
        e isa ErrorException || e isa ArgumentError || rethrow()
        return library_error("Cannot load $subject: $(last(split(e.msg, '\n')))")
    end
    entry = Libdl.dlsym(handle, :millrace_abi_version; throw_error=false)
    entry === nothing && return library_error("$subject is not the Millrace library.")
    found = @ccall $entry()::Int32
    found >= needed && return handle
    return library_error(
        "$subject is too old: it has ABI version $found, and this package needs $needed."
    )
end

function library()
    handle = LIBRARY[]
    handle isa LibraryError && throw(handle)
    return handle
end

# A C function, looked up at its first call. Precompiling resets the pointer to NULL.
mutable struct EntryPoint
    const name::Symbol
    @atomic pointer::Ptr{Cvoid}
end

EntryPoint(name::Symbol) = EntryPoint(name, C_NULL)

function resolve(entry::EntryPoint)
    pointer = @atomic :monotonic entry.pointer
    return pointer == C_NULL ? look_up(entry) : pointer
end

@noinline function look_up(entry::EntryPoint)
    pointer = Libdl.dlsym(library(), entry.name; throw_error=false)
    pointer === nothing && throw(library_error("$(library_path()) lacks $(entry.name)."))
    return @atomic :monotonic entry.pointer = pointer
end

"""
    Millrace.library_path() -> String

The file that the library was loaded from.
"""
library_path() = Libdl.dlpath(library())

"""
    Millrace.version() -> VersionNumber

The version of the loaded library.
"""
version() = VersionNumber(unsafe_string(Raw.version()))

"""
    Millrace.cuda_devices() -> (; count, reason)

The number of usable CUDA devices, and why there is none or why one was left out.
"""
function cuda_devices()
    buffer = zeros(UInt8, MESSAGE_BYTES)
    count = Raw.cuda_device_count(buffer, length(buffer))
    return (; count=Int(count), reason=GC.@preserve buffer unsafe_string(pointer(buffer)))
end
