"""
Resizing, grid sampling, histograms, scans and permutations, on the CPU and on CUDA devices.

Every op takes arrays and strided views as they lie in memory, and runs where they are. `f`
allocates its result, and `f!` writes into its first argument. Images are `(W, H, C, N)`.
Nothing is exported, since several names are also Base's: write `Millrace.scan(x; dims=1)`.
The stable names are those that the manual lists, which are `public` from Julia 1.11 on.
"""
module Millrace

using Libdl: Libdl
using LinearAlgebra: Adjoint, Transpose

include("library.jl")
include("generated/raw.jl")
include("errors.jl")
include("interface.jl")
include("views.jl")
include("arguments.jl")
include("call.jl")
include("generated/ops.jl")

include("ops/histogram.jl")
include("ops/permute.jl")
include("ops/resize.jl")
include("ops/sample.jl")
include("ops/scan.jl")

# An op that the files above do not refine is offered as it was generated. One that is named
# like a function of Base stays in Ops, since it would hide that function from this module.
for name in setdiff(Ops.NAMES, names(Millrace; all=true), names(Base))
    @eval using .Ops: $name
end

include("nnlib.jl")
include("gpu/driver.jl")
include("gpu/array.jl")

# The stable names. All others, Ops among them, are internal.
const PUBLIC = (
    filter(name -> parentmodule(getproperty(Millrace, name)) in (Millrace, Ops), Ops.NAMES)...,
    :minmax,  # Ops has only its `!` form
    :Error, :LibraryError, :version, :library_path, :cuda_devices,
    :DeviceArray, :synchronize,
    :CPU, :cuda, :device, :address, :with_stream, :with_workspace,
    :NNlibCompat, :Raw,
)
VERSION >= v"1.11" && eval(Expr(:public, PUBLIC...))

__init__() = load_library()

end
