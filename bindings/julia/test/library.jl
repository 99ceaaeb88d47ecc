using Millrace: Libdl, LibraryError, Ops, Raw

@testset "versions" begin
    project = read(joinpath(pkgdir(Millrace), "Project.toml"), String)
    @test occursin("version = \"$(Raw.VERSION)\"", project)
    @test Millrace.version() >= Raw.VERSION
    @test Raw.abi_version() >= Raw.ABI_VERSION
    @test unsafe_string(Raw.status_name(Raw.STATUS.unsupported)) == "unsupported"
    (; count, reason) = Millrace.cuda_devices()
    @test count > 0 || !isempty(reason)
end

@testset "every op is offered and documented" begin
    for name in Ops.NAMES
        is_left_in_ops = name in names(Base) && !(name in names(Millrace; all=true))
        f = getproperty(is_left_in_ops ? Ops : Millrace, name)
        @test parentmodule(f) in (Millrace, Ops)
        @test haskey(Docs.meta(parentmodule(f)), Docs.Binding(parentmodule(f), name))
    end
    @test isempty(detect_ambiguities(Millrace; recursive=true))
end

# A function that took `options...` could hand C's options on, past Julia's checks.
@testset "each function takes its documented keywords and no others" begin
    resizing = (:scale, :mode, :align_corners, :antialias)
    warping = (:mode, :padding, :align_corners)
    binning = (:range, :weights, :dims)
    documented = Dict{Symbol,Tuple}(
        :resize => resizing,
        :resize_backward => resizing,
        :grid_sample => (warping..., :coordinates),
        :grid_sample_backward => (warping..., :coordinates),
        :affine_grid => (:align_corners,),
        :affine_grid_backward => (:align_corners,),
        :warp_affine => warping,
        :histogram => binning,
        :histogram! => (binning..., :edges, :accumulate),
        :histogramdd => binning,
        :histogramdd! => (binning..., :edges, :accumulate),
        :bincount => (:minlength, :bins, :weights, :dims),
        :bincount! => (:weights, :dims, :accumulate),
        :minmax => (:dims,),
        :scan => (:dims, :combine, :exclusive, :reverse, :initial, :final, :indices),
        :permute => (),
        :transpose_in_place! => (),
        :select => (:dims,),
    )
    for (name, keywords) in copy(documented)
        endswith(string(name), '!') || get!(documented, Symbol(name, '!'), keywords)
    end
    for (name, keywords) in documented
        @test name in Millrace.PUBLIC
        declared = map(Base.kwarg_decl, methods(getproperty(Millrace, name)))
        # Julia's own methods, which fill in a positional default, declare a nameless `...`.
        filter!(!in(([], [Symbol("...")])), declared)
        @test (name, unique(sort.(declared))) == (name, [sort([keywords..., :threads])])
    end
    @test_throws MethodError Millrace.select([10, 20, 30], 1; index=2)
    @test_throws MethodError Millrace.permute([1 2; 3 4], (2, 1); perm=(0, 1))
    @test_throws MethodError Millrace.resize(row(1:2), (4,); step=(0.5,))
end

@testset "the public names are documented, and leave out Ops" begin
    for name in Millrace.PUBLIC
        binding, value = Docs.Binding(Millrace, name), getproperty(Millrace, name)
        @test haskey(Docs.meta(value isa Module ? value : binding.mod), binding)
    end
    @test !(:Ops in Millrace.PUBLIC)
    marked = VERSION >= v"1.11" ? Millrace.PUBLIC : ()
    @test issetequal(names(Millrace), (:Millrace, marked...))
end

@testset "a library that will not do" begin
    other = Libdl.dlpath("libjulia")
    for (path, needed, text) in (
        (tempname(), Raw.ABI_VERSION, "Cannot load"),
        (@__FILE__, Raw.ABI_VERSION, "Cannot load"),
        (other, Raw.ABI_VERSION, "is not the Millrace library"),
        (Millrace.library_path(), 1000, "too old: it has ABI version $(Raw.abi_version())"),
    )
        outcome = Millrace.open_library(path, "a test", needed)
        @test outcome isa LibraryError
        @test all(part -> occursin(part, outcome.message), (path, text, "MILLRACE_LIBRARY"))
    end
    absent = Millrace.EntryPoint(:millrace_absent_run)
    @test_refuses LibraryError "lacks millrace_absent_run" Millrace.resolve(absent)
end

@testset "without a library the package loads, and a call says what to do" begin
    script = "using Millrace; try Millrace.version() catch e; showerror(stdout, e) end"
    julia = `$(Base.julia_cmd()) --startup-file=no --project=$(Base.active_project())`
    said = read(addenv(`$julia -e $script`, "MILLRACE_LIBRARY" => "/absent/libmillrace.so"), String)
    @test occursin("Cannot load /absent/libmillrace.so (from MILLRACE_LIBRARY)", said)
end

@testset "the environment comes first, then the preference" begin
    mktempdir() do folder
        uuid = Base.PkgId(Millrace).uuid
        write(joinpath(folder, "Project.toml"), "[extras]\nMillrace = \"$uuid\"\n")
        write(joinpath(folder, "LocalPreferences.toml"), "[Millrace]\nlibrary = \"/liked.so\"\n")
        pushfirst!(LOAD_PATH, folder)
        try
            @test withenv(Millrace.locate_library, "MILLRACE_LIBRARY" => nothing)[1] == "/liked.so"
            @test withenv(Millrace.locate_library, "MILLRACE_LIBRARY" => "/set.so")[1] == "/set.so"
        finally
            popfirst!(LOAD_PATH)
        end
    end
end

@testset "the raw layer" begin
    x, y, shape = Int32[1, 2, 4], zeros(Int32, 3), [3]
    GC.@preserve x y shape begin
        device, dtype = Millrace.CPU, Raw.DTYPES.i32
        tensor(data) = [Raw.Tensor(; data, device, ndim=1, dtype, shape=pointer(shape))]
        tensors = (tensor(pointer(x)), C_NULL, tensor(pointer(y)), C_NULL, C_NULL)
        options, bytes = Raw.ScanOptions(; reverse=1), Ref{Csize_t}(1)
        @test Raw.scan_can_implement(tensors..., options, Raw.Exec()) == Raw.STATUS.success
        @test Raw.scan_can_implement(tensors..., Raw.ScanOptions(; axis=1), Raw.Exec()) ==
            Raw.STATUS.invalid_problem
        @test Raw.scan_workspace_size(tensors..., options, Raw.Exec(), bytes) == Raw.STATUS.success
        scratch = zeros(UInt8, bytes[])
        exec = Raw.Exec(; workspace=pointer(scratch), workspace_bytes=bytes[])
        @test GC.@preserve(scratch, Raw.scan_run(tensors..., options, exec)) == Raw.STATUS.success
    end
    @test y == [7, 6, 4]
end
