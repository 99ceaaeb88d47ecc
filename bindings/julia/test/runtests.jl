# Runs every file below, or those named: `runtests.jl gpu`, `runtests.jl scan views`.

# The tests' own code runs once, so optimising it would cost more than it saves.
Base.Experimental.@optlevel 0

using Millrace, Random, Test

const FILES = [
    "library", "views", "resize", "sample", "histogram", "scan", "permute", "nnlib",
    "interface", "gpu", "chainrules", "bfloat16", "example",
]

unknown = setdiff(ARGS, FILES)
isempty(unknown) || error("no tests named $(join(unknown, ", ")); there are $(join(FILES, ", "))")

include("support.jl")

@testset "Millrace" verbose = true begin
    @testset "$file" for file in (isempty(ARGS) ? FILES : ARGS)
        Random.seed!(1)
        include("$file.jl")
    end
end
