# What the package adds to a call with a supplied output. Each op runs on a tiny problem, once
# through its `!` form and once through the C ABI with everything prepared beforehand. It runs
# on the CPU, and on a CUDA device if there is one, and fails if any op adds over 2 microseconds.
#
#     ./run bench-julia [cpu] [gpu]

using Millrace
using Millrace: DeviceArray, Raw

const BUDGET_NS = 2000
const CALLS = 100   # to a batch; few enough that a device's launch queue never fills
const BATCHES = 101

# The tensor of a dense array, and what must outlive it.
c_tensor(::Nothing) = (Ptr{Raw.Tensor}(C_NULL), nothing)
function c_tensor(x::AbstractArray{T}) where {T}
    shape = collect(Int64, reverse(size(x)))
    dtype = Raw.DTYPES[Raw.dtype_name(T)]
    data, device = Millrace.address(x), Millrace.device(x)
    tensor = [Raw.Tensor(; data, device, ndim=ndims(x), dtype, shape=pointer(shape))]
    return pointer(tensor), (x, shape, tensor)
end

function batch_ns(call::F) where {F}
    start = time_ns()
    for _ in 1:CALLS
        call()
    end
    return (time_ns() - start) / CALLS
end

finish(::Array) = nothing
finish(x::DeviceArray) = Millrace.synchronize(x)
median(samples) = sort(samples)[(end + 1) ÷ 2]

function compare(name::String, typed, run, arrays::Tuple, options)
    anchor = first(arrays)
    described = map(c_tensor, arrays)
    tensors = map(first, described)
    scratch = similar(anchor, UInt8, (1 << 22,))
    workspace, workspace_bytes = Millrace.address(scratch), length(scratch)
    typed_ns, raw_ns = Float64[], Float64[]
    GC.@preserve described scratch for _ in 1:BATCHES
        push!(typed_ns, batch_ns(typed))
        finish(anchor)
        Millrace.with_stream(anchor) do stream
            exec = Raw.Exec(; stream, workspace, workspace_bytes)
            raw() = run(tensors..., options, exec) == Raw.STATUS.success || error("$name failed")
            push!(raw_ns, batch_ns(raw))
        end
        finish(anchor)
    end
    added = median(typed_ns .- raw_ns)
    figures = (median(raw_ns), median(typed_ns), added)
    println(rpad(name, 24), (lpad(round(Int, ns), 10) for ns in figures)...)
    return added
end

function measure(to)
    image, large = to(rand(Float32, 4, 4, 1, 1)), to(rand(Float32, 8, 8, 1, 1))
    grid, theta = to(rand(Float32, 2, 8, 8, 1)), to(rand(Float32, 3, 2, 1))
    dimage, dgrid = similar(image), similar(grid)
    values, sums, row = to(rand(Float32, 16)), to(zeros(Float32, 16)), to(zeros(Float32, 4))
    points, labels, ends = to(rand(Float32, 2, 16)), to(rand(Int32(0):Int32(3), 16)), to(zeros(2))
    counts, cells = to(zeros(Int64, 4)), to(zeros(Int64, 4, 4))
    matrix, other = to(rand(Float32, 4, 4)), to(rand(Float32, 4, 4))
    linear = Raw.RESIZE_MODE.linear
    upper = (1, 1, 0, 0, 0, 0, 0, 0)

    return max(
        compare("resize!", () -> Millrace.resize!(large, image; mode=:linear),
            Raw.resize_run, (image, large), Raw.ResizeOptions(; mode=linear)),
        compare("resize_backward!", () -> Millrace.resize_backward!(dimage, large; mode=:linear),
            Raw.resize_backward_run, (large, dimage), Raw.ResizeBackwardOptions(; mode=linear)),
        compare("grid_sample!", () -> Millrace.grid_sample!(large, image, grid),
            Raw.grid_sample_run, (image, grid, large), Raw.GridSampleOptions()),
        compare("grid_sample_backward!",
            () -> Millrace.grid_sample_backward!(dimage, dgrid, large, image, grid),
            Raw.grid_sample_backward_run, (large, image, grid, dimage, dgrid),
            Raw.GridSampleBackwardOptions()),
        compare("affine_grid!", () -> Millrace.affine_grid!(grid, theta),
            Raw.affine_grid_run, (theta, grid), Raw.AffineGridOptions()),
        compare("affine_grid_backward!", () -> Millrace.affine_grid_backward!(theta, grid),
            Raw.affine_grid_backward_run, (grid, theta), Raw.AffineGridBackwardOptions()),
        compare("warp_affine!", () -> Millrace.warp_affine!(large, image, theta),
            Raw.warp_affine_run, (image, theta, large), Raw.WarpAffineOptions()),
        compare("histogram!", () -> Millrace.histogram!(counts, values; range=(0, 1)),
            Raw.histogram_run, (values, nothing, nothing, nothing, counts),
            Raw.HistogramOptions(; upper=1)),
        compare("histogramdd!", () -> Millrace.histogramdd!(cells, points; range=((0, 1), (0, 1))),
            Raw.histogramdd_run, (points, nothing, nothing, nothing, cells),
            Raw.HistogramddOptions(; lower_count=2, upper_count=2, upper)),
        compare("bincount!", () -> Millrace.bincount!(counts, labels),
            Raw.bincount_run, (labels, nothing, counts), Raw.BincountOptions()),
        compare("minmax!", () -> Millrace.minmax!(ends, values),
            Raw.minmax_run, (values, reshape(ends, (2, 1))), Raw.MinmaxOptions()),
        compare("scan!", () -> Millrace.scan!(sums, values),
            Raw.scan_run, (values, nothing, sums, nothing, nothing), Raw.ScanOptions()),
        compare("permute!", () -> Millrace.permute!(other, matrix, (2, 1)),
            Raw.permute_run, (matrix, other), Raw.PermuteOptions()),
        compare("transpose_in_place!", () -> Millrace.transpose_in_place!(matrix),
            Raw.transpose_in_place_run, (matrix,), Raw.TransposeInPlaceOptions()),
        compare("select!", () -> Millrace.select!(row, matrix, 1; dims=2),
            Raw.select_run, (matrix, row), Raw.SelectOptions()),
    )
end

function main(places)
    worst = 0.0
    for place in places
        to = Dict("cpu" => identity, "gpu" => DeviceArray)[place]
        println(rpad("$place, ns a call", 24), lpad.(("C", "Julia", "added"), 10)...)
        worst = max(worst, measure(to))
    end
    println("At most $(round(Int, worst)) ns added; the budget is $BUDGET_NS.")
    return worst <= BUDGET_NS
end

present_places() = Millrace.cuda_devices().count > 0 ? ["cpu", "gpu"] : ["cpu"]

main(isempty(ARGS) ? present_places() : ARGS) || exit(1)
