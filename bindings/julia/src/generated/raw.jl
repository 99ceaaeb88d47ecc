# Generated from spec/ by `./run generate`. Do not edit.

"""
The C ABI of `millrace.h`, name for name. Shapes are row-major, indices count from 0, and
every function returns a status. An absent tensor is `C_NULL`. Options and `Exec` may gain
fields, so make them by keyword, and name no `padding0` or `padding1`. Only the names that mirror
the header are stable.
"""
module Raw

using ..Millrace: EntryPoint, resolve

const VERSION = v"0.1.0"
const ABI_VERSION = 1
const MAX_BINS = 268435456
const MAX_RANK = 32

"""
What a call returns.

- `success`: The call succeeded.
- `misaligned_operand`: A data pointer is not aligned to its element.
- `invalid_problem`: A shape, stride, pointer, device or option is wrong.
- `unsupported`: The problem is well formed, but its dtype, device or size is not offered.
- `workspace_too_small`: The workspace is smaller than the op's workspace size.
- `launch_failure`: CUDA or the host refused the work. Outputs may be partly written.
- `no_device`: There is no usable CUDA device or driver.
"""
const STATUS = (;
    success=Int32(0),
    misaligned_operand=Int32(1),
    invalid_problem=Int32(2),
    unsupported=Int32(3),
    workspace_too_small=Int32(4),
    launch_failure=Int32(5),
    no_device=Int32(6),
)

"""
The kinds of memory.

- `cpu`: Ordinary host memory.
- `cuda`: The memory of a CUDA device.
- `cuda_host`: Pinned host memory, which goes with any device.
- `cuda_managed`: Managed memory, which goes with any device.
"""
const DEVICE = (;
    cpu=Int32(1),
    cuda=Int32(2),
    cuda_host=Int32(3),
    cuda_managed=Int32(13),
)

"""
How an output element is formed from the input. Per axis, I is the input size, O the output
size and d the output index.

- `nearest`: The element at d I / O, rounded down.
- `nearest_exact`: The element at (d + 0.5) I / O, rounded down.
- `linear`: Linear interpolation between two elements per axis.
- `cubic`: Keys' cubic over four elements per axis, with A = -0.75 (-0.5 with antialias).
- `area`: The mean of the elements that the output element covers.
"""
const RESIZE_MODE = (;
    nearest=Int32(0),
    nearest_exact=Int32(1),
    linear=Int32(2),
    cubic=Int32(3),
    area=Int32(4),
)

"""
How a value is read at a position between elements.

- `linear`: Linear interpolation between two elements per axis.
- `nearest`: The nearest element, with halves rounded to even.
- `cubic`: Keys' cubic over four elements per axis, with A = -0.75.
"""
const SAMPLE_MODE = (;
    linear=Int32(0),
    nearest=Int32(1),
    cubic=Int32(2),
)

"""
What lies outside the image.

- `zeros`: Zero.
- `border`: The nearest element of the image.
- `reflection`: The image, mirrored about its edges.
"""
const PADDING = (;
    zeros=Int32(0),
    border=Int32(1),
    reflection=Int32(2),
)

"""
What the grid's numbers mean.

- `normalized`: -1 and 1 are the two edges of the image.
- `pixel`: The position itself, in elements.
- `flow`: An offset from the output's index, in elements.
"""
const COORDINATES = (;
    normalized=Int32(0),
    pixel=Int32(1),
    flow=Int32(2),
)

"""
The operator of a scan.

- `sum`: Addition. Integers wrap.
- `prod`: Multiplication. Integers wrap.
- `min`: The smaller value. A NaN sticks.
- `max`: The larger value. A NaN sticks.
- `logsumexp`: log(exp(a) + exp(b)), for floats only.
"""
const COMBINE = (;
    sum=Int32(0),
    prod=Int32(1),
    min=Int32(2),
    max=Int32(3),
    logsumexp=Int32(4),
)

field_offsets(T) = ntuple(i -> fieldoffset(T, i), fieldcount(T))

"""
Where memory lies. It has the layout of DLPack's DLDevice.
"""
Base.@kwdef struct Device
    type::Int32 = 0
    id::Int32 = 0
end
@assert sizeof(Device) == 8
@assert field_offsets(Device) == (0, 4)

"""
The type of an element. It has the layout of DLPack's DLDataType.
"""
Base.@kwdef struct Dtype
    code::UInt8 = 0
    bits::UInt8 = 0
    lanes::UInt16 = 0
end
@assert sizeof(Dtype) == 4
@assert field_offsets(Dtype) == (0, 1, 2)

"""
A strided array. It has the layout of DLPack's DLTensor.
"""
Base.@kwdef struct Tensor
    data::Ptr{Cvoid} = C_NULL
    device::Device = Device()
    ndim::Int32 = 0
    dtype::Dtype = Dtype()
    shape::Ptr{Int64} = C_NULL
    strides::Ptr{Int64} = C_NULL
    byte_offset::UInt64 = 0
end
@assert sizeof(Tensor) == 48
@assert field_offsets(Tensor) == (0, 8, 16, 20, 24, 32, 40)

"""
Where and with what a call runs. NULL means all defaults.
"""
Base.@kwdef struct Exec
    struct_size::UInt32 = 56
    threads::Int32 = 0
    stream::Ptr{Cvoid} = C_NULL
    workspace::Ptr{Cvoid} = C_NULL
    workspace_bytes::Csize_t = 0
    message::Ptr{UInt8} = C_NULL
    message_bytes::Csize_t = 0
    device::Device = Device()
end
@assert sizeof(Exec) == 56
@assert field_offsets(Exec) == (0, 4, 8, 16, 24, 32, 40, 48)

"""
The options of histogram. Every default is zero.
"""
Base.@kwdef struct HistogramOptions
    struct_size::UInt32 = 24
    accumulate::Int32 = 0
    lower::Float64 = 0
    upper::Float64 = 0
end
@assert sizeof(HistogramOptions) == 24
@assert field_offsets(HistogramOptions) == (0, 4, 8, 16)

"""
The options of histogramdd. Every default is zero.
"""
Base.@kwdef struct HistogramddOptions
    struct_size::UInt32 = 152
    accumulate::Int32 = 0
    padding0::UInt32 = 0
    lower_count::Int32 = 0
    lower::NTuple{8,Float64} = ntuple(_ -> zero(Float64), Val(8))
    padding1::UInt32 = 0
    upper_count::Int32 = 0
    upper::NTuple{8,Float64} = ntuple(_ -> zero(Float64), Val(8))
end
@assert sizeof(HistogramddOptions) == 152
@assert field_offsets(HistogramddOptions) == (0, 4, 8, 12, 16, 80, 84, 88)

"""
The options of bincount. Every default is zero.
"""
Base.@kwdef struct BincountOptions
    struct_size::UInt32 = 8
    accumulate::Int32 = 0
end
@assert sizeof(BincountOptions) == 8
@assert field_offsets(BincountOptions) == (0, 4)

"""
The options of minmax. Every default is zero.
"""
Base.@kwdef struct MinmaxOptions
    struct_size::UInt32 = 4
end
@assert sizeof(MinmaxOptions) == 4
@assert field_offsets(MinmaxOptions) == (0,)

"""
The options of permute. Every default is zero.
"""
Base.@kwdef struct PermuteOptions
    struct_size::UInt32 = 136
    perm_count::Int32 = 0
    perm::NTuple{32,Int32} = ntuple(_ -> zero(Int32), Val(32))
end
@assert sizeof(PermuteOptions) == 136
@assert field_offsets(PermuteOptions) == (0, 4, 8)

"""
The options of transpose_in_place. Every default is zero.
"""
Base.@kwdef struct TransposeInPlaceOptions
    struct_size::UInt32 = 4
end
@assert sizeof(TransposeInPlaceOptions) == 4
@assert field_offsets(TransposeInPlaceOptions) == (0,)

"""
The options of select. Every default is zero.
"""
Base.@kwdef struct SelectOptions
    struct_size::UInt32 = 16
    axis::Int32 = 0
    index::Int64 = 0
end
@assert sizeof(SelectOptions) == 16
@assert field_offsets(SelectOptions) == (0, 4, 8)

"""
The options of resize. Every default is zero.
"""
Base.@kwdef struct ResizeOptions
    struct_size::UInt32 = 48
    mode::Int32 = 0
    align_corners::Int32 = 0
    antialias::Int32 = 0
    padding0::UInt32 = 0
    step_count::Int32 = 0
    step::NTuple{3,Float64} = ntuple(_ -> zero(Float64), Val(3))
end
@assert sizeof(ResizeOptions) == 48
@assert field_offsets(ResizeOptions) == (0, 4, 8, 12, 16, 20, 24)

"""
The options of resize_backward. Every default is zero.
"""
Base.@kwdef struct ResizeBackwardOptions
    struct_size::UInt32 = 48
    mode::Int32 = 0
    align_corners::Int32 = 0
    antialias::Int32 = 0
    padding0::UInt32 = 0
    step_count::Int32 = 0
    step::NTuple{3,Float64} = ntuple(_ -> zero(Float64), Val(3))
end
@assert sizeof(ResizeBackwardOptions) == 48
@assert field_offsets(ResizeBackwardOptions) == (0, 4, 8, 12, 16, 20, 24)

"""
The options of grid_sample. Every default is zero.
"""
Base.@kwdef struct GridSampleOptions
    struct_size::UInt32 = 20
    mode::Int32 = 0
    padding::Int32 = 0
    align_corners::Int32 = 0
    coordinates::Int32 = 0
end
@assert sizeof(GridSampleOptions) == 20
@assert field_offsets(GridSampleOptions) == (0, 4, 8, 12, 16)

"""
The options of grid_sample_backward. Every default is zero.
"""
Base.@kwdef struct GridSampleBackwardOptions
    struct_size::UInt32 = 20
    mode::Int32 = 0
    padding::Int32 = 0
    align_corners::Int32 = 0
    coordinates::Int32 = 0
end
@assert sizeof(GridSampleBackwardOptions) == 20
@assert field_offsets(GridSampleBackwardOptions) == (0, 4, 8, 12, 16)

"""
The options of affine_grid. Every default is zero.
"""
Base.@kwdef struct AffineGridOptions
    struct_size::UInt32 = 8
    align_corners::Int32 = 0
end
@assert sizeof(AffineGridOptions) == 8
@assert field_offsets(AffineGridOptions) == (0, 4)

"""
The options of affine_grid_backward. Every default is zero.
"""
Base.@kwdef struct AffineGridBackwardOptions
    struct_size::UInt32 = 8
    align_corners::Int32 = 0
end
@assert sizeof(AffineGridBackwardOptions) == 8
@assert field_offsets(AffineGridBackwardOptions) == (0, 4)

"""
The options of warp_affine. Every default is zero.
"""
Base.@kwdef struct WarpAffineOptions
    struct_size::UInt32 = 16
    mode::Int32 = 0
    padding::Int32 = 0
    align_corners::Int32 = 0
end
@assert sizeof(WarpAffineOptions) == 16
@assert field_offsets(WarpAffineOptions) == (0, 4, 8, 12)

"""
The options of scan. Every default is zero.
"""
Base.@kwdef struct ScanOptions
    struct_size::UInt32 = 20
    axis::Int32 = 0
    combine::Int32 = 0
    exclusive::Int32 = 0
    reverse::Int32 = 0
end
@assert sizeof(ScanOptions) == 20
@assert field_offsets(ScanOptions) == (0, 4, 8, 12, 16)

const DTYPES = (;
    bool=Dtype(6, 8, 1),
    i8=Dtype(0, 8, 1),
    i16=Dtype(0, 16, 1),
    i32=Dtype(0, 32, 1),
    i64=Dtype(0, 64, 1),
    u8=Dtype(1, 8, 1),
    u16=Dtype(1, 16, 1),
    u32=Dtype(1, 32, 1),
    u64=Dtype(1, 64, 1),
    f16=Dtype(2, 16, 1),
    bf16=Dtype(4, 16, 1),
    f32=Dtype(2, 32, 1),
    f64=Dtype(2, 64, 1),
)

# What Julia calls each dtype.
const TYPE_NAMES = (;
    bool="Bool",
    i8="Int8",
    i16="Int16",
    i32="Int32",
    i64="Int64",
    u8="UInt8",
    u16="UInt16",
    u32="UInt32",
    u64="UInt64",
    f16="Float16",
    bf16="BFloat16",
    f32="Float32",
    f64="Float64",
)

dtype_name(::Type) = nothing
dtype_name(::Type{Bool}) = :bool
dtype_name(::Type{Int8}) = :i8
dtype_name(::Type{Int16}) = :i16
dtype_name(::Type{Int32}) = :i32
dtype_name(::Type{Int64}) = :i64
dtype_name(::Type{UInt8}) = :u8
dtype_name(::Type{UInt16}) = :u16
dtype_name(::Type{UInt32}) = :u32
dtype_name(::Type{UInt64}) = :u64
dtype_name(::Type{Float16}) = :f16
dtype_name(::Type{Float32}) = :f32
dtype_name(::Type{Float64}) = :f64

const VERSION_ENTRY = EntryPoint(:millrace_version)
@inline function version()
    entry = resolve(VERSION_ENTRY)
    return @ccall $entry()::Cstring
end

const ABI_VERSION_ENTRY = EntryPoint(:millrace_abi_version)
@inline function abi_version()
    entry = resolve(ABI_VERSION_ENTRY)
    return @ccall $entry()::Int32
end

const STATUS_NAME_ENTRY = EntryPoint(:millrace_status_name)
@inline function status_name(status)
    entry = resolve(STATUS_NAME_ENTRY)
    return @ccall $entry(status::Int32)::Cstring
end

const CUDA_DEVICE_COUNT_ENTRY = EntryPoint(:millrace_cuda_device_count)
@inline function cuda_device_count(reason, reason_bytes)
    entry = resolve(CUDA_DEVICE_COUNT_ENTRY)
    return @ccall $entry(reason::Ptr{UInt8}, reason_bytes::Csize_t)::Int32
end

const HISTOGRAM_RUN_ENTRY = EntryPoint(:millrace_histogram_run)
@inline function histogram_run(samples, weights, range, edges, counts, options, exec)
    entry = resolve(HISTOGRAM_RUN_ENTRY)
    return @ccall $entry(
        samples::Ptr{Tensor},
        weights::Ptr{Tensor},
        range::Ptr{Tensor},
        edges::Ptr{Tensor},
        counts::Ptr{Tensor},
        options::Ref{HistogramOptions},
        exec::Ref{Exec},
    )::Int32
end

const HISTOGRAM_CAN_IMPLEMENT_ENTRY = EntryPoint(:millrace_histogram_can_implement)
@inline function histogram_can_implement(
    samples, weights, range, edges, counts, options, exec
)
    entry = resolve(HISTOGRAM_CAN_IMPLEMENT_ENTRY)
    return @ccall $entry(
        samples::Ptr{Tensor},
        weights::Ptr{Tensor},
        range::Ptr{Tensor},
        edges::Ptr{Tensor},
        counts::Ptr{Tensor},
        options::Ref{HistogramOptions},
        exec::Ref{Exec},
    )::Int32
end

const HISTOGRAM_WORKSPACE_SIZE_ENTRY = EntryPoint(:millrace_histogram_workspace_size)
@inline function histogram_workspace_size(
    samples, weights, range, edges, counts, options, exec, bytes
)
    entry = resolve(HISTOGRAM_WORKSPACE_SIZE_ENTRY)
    return @ccall $entry(
        samples::Ptr{Tensor},
        weights::Ptr{Tensor},
        range::Ptr{Tensor},
        edges::Ptr{Tensor},
        counts::Ptr{Tensor},
        options::Ref{HistogramOptions},
        exec::Ref{Exec},
        bytes::Ref{Csize_t},
    )::Int32
end

const HISTOGRAMDD_RUN_ENTRY = EntryPoint(:millrace_histogramdd_run)
@inline function histogramdd_run(samples, weights, range, edges, counts, options, exec)
    entry = resolve(HISTOGRAMDD_RUN_ENTRY)
    return @ccall $entry(
        samples::Ptr{Tensor},
        weights::Ptr{Tensor},
        range::Ptr{Tensor},
        edges::Ptr{Tensor},
        counts::Ptr{Tensor},
        options::Ref{HistogramddOptions},
        exec::Ref{Exec},
    )::Int32
end

const HISTOGRAMDD_CAN_IMPLEMENT_ENTRY = EntryPoint(:millrace_histogramdd_can_implement)
@inline function histogramdd_can_implement(
    samples, weights, range, edges, counts, options, exec
)
    entry = resolve(HISTOGRAMDD_CAN_IMPLEMENT_ENTRY)
    return @ccall $entry(
        samples::Ptr{Tensor},
        weights::Ptr{Tensor},
        range::Ptr{Tensor},
        edges::Ptr{Tensor},
        counts::Ptr{Tensor},
        options::Ref{HistogramddOptions},
        exec::Ref{Exec},
    )::Int32
end

const HISTOGRAMDD_WORKSPACE_SIZE_ENTRY = EntryPoint(:millrace_histogramdd_workspace_size)
@inline function histogramdd_workspace_size(
    samples, weights, range, edges, counts, options, exec, bytes
)
    entry = resolve(HISTOGRAMDD_WORKSPACE_SIZE_ENTRY)
    return @ccall $entry(
        samples::Ptr{Tensor},
        weights::Ptr{Tensor},
        range::Ptr{Tensor},
        edges::Ptr{Tensor},
        counts::Ptr{Tensor},
        options::Ref{HistogramddOptions},
        exec::Ref{Exec},
        bytes::Ref{Csize_t},
    )::Int32
end

const BINCOUNT_RUN_ENTRY = EntryPoint(:millrace_bincount_run)
@inline function bincount_run(samples, weights, counts, options, exec)
    entry = resolve(BINCOUNT_RUN_ENTRY)
    return @ccall $entry(
        samples::Ptr{Tensor},
        weights::Ptr{Tensor},
        counts::Ptr{Tensor},
        options::Ref{BincountOptions},
        exec::Ref{Exec},
    )::Int32
end

const BINCOUNT_CAN_IMPLEMENT_ENTRY = EntryPoint(:millrace_bincount_can_implement)
@inline function bincount_can_implement(samples, weights, counts, options, exec)
    entry = resolve(BINCOUNT_CAN_IMPLEMENT_ENTRY)
    return @ccall $entry(
        samples::Ptr{Tensor},
        weights::Ptr{Tensor},
        counts::Ptr{Tensor},
        options::Ref{BincountOptions},
        exec::Ref{Exec},
    )::Int32
end

const BINCOUNT_WORKSPACE_SIZE_ENTRY = EntryPoint(:millrace_bincount_workspace_size)
@inline function bincount_workspace_size(samples, weights, counts, options, exec, bytes)
    entry = resolve(BINCOUNT_WORKSPACE_SIZE_ENTRY)
    return @ccall $entry(
        samples::Ptr{Tensor},
        weights::Ptr{Tensor},
        counts::Ptr{Tensor},
        options::Ref{BincountOptions},
        exec::Ref{Exec},
        bytes::Ref{Csize_t},
    )::Int32
end

const MINMAX_RUN_ENTRY = EntryPoint(:millrace_minmax_run)
@inline function minmax_run(samples, range, options, exec)
    entry = resolve(MINMAX_RUN_ENTRY)
    return @ccall $entry(
        samples::Ptr{Tensor},
        range::Ptr{Tensor},
        options::Ref{MinmaxOptions},
        exec::Ref{Exec},
    )::Int32
end

const MINMAX_CAN_IMPLEMENT_ENTRY = EntryPoint(:millrace_minmax_can_implement)
@inline function minmax_can_implement(samples, range, options, exec)
    entry = resolve(MINMAX_CAN_IMPLEMENT_ENTRY)
    return @ccall $entry(
        samples::Ptr{Tensor},
        range::Ptr{Tensor},
        options::Ref{MinmaxOptions},
        exec::Ref{Exec},
    )::Int32
end

const MINMAX_WORKSPACE_SIZE_ENTRY = EntryPoint(:millrace_minmax_workspace_size)
@inline function minmax_workspace_size(samples, range, options, exec, bytes)
    entry = resolve(MINMAX_WORKSPACE_SIZE_ENTRY)
    return @ccall $entry(
        samples::Ptr{Tensor},
        range::Ptr{Tensor},
        options::Ref{MinmaxOptions},
        exec::Ref{Exec},
        bytes::Ref{Csize_t},
    )::Int32
end

const PERMUTE_RUN_ENTRY = EntryPoint(:millrace_permute_run)
@inline function permute_run(input, output, options, exec)
    entry = resolve(PERMUTE_RUN_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        output::Ptr{Tensor},
        options::Ref{PermuteOptions},
        exec::Ref{Exec},
    )::Int32
end

const PERMUTE_CAN_IMPLEMENT_ENTRY = EntryPoint(:millrace_permute_can_implement)
@inline function permute_can_implement(input, output, options, exec)
    entry = resolve(PERMUTE_CAN_IMPLEMENT_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        output::Ptr{Tensor},
        options::Ref{PermuteOptions},
        exec::Ref{Exec},
    )::Int32
end

const PERMUTE_WORKSPACE_SIZE_ENTRY = EntryPoint(:millrace_permute_workspace_size)
@inline function permute_workspace_size(input, output, options, exec, bytes)
    entry = resolve(PERMUTE_WORKSPACE_SIZE_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        output::Ptr{Tensor},
        options::Ref{PermuteOptions},
        exec::Ref{Exec},
        bytes::Ref{Csize_t},
    )::Int32
end

const TRANSPOSE_IN_PLACE_RUN_ENTRY = EntryPoint(:millrace_transpose_in_place_run)
@inline function transpose_in_place_run(matrix, options, exec)
    entry = resolve(TRANSPOSE_IN_PLACE_RUN_ENTRY)
    return @ccall $entry(
        matrix::Ptr{Tensor}, options::Ref{TransposeInPlaceOptions}, exec::Ref{Exec}
    )::Int32
end

const TRANSPOSE_IN_PLACE_CAN_IMPLEMENT_ENTRY = EntryPoint(
    :millrace_transpose_in_place_can_implement
)
@inline function transpose_in_place_can_implement(matrix, options, exec)
    entry = resolve(TRANSPOSE_IN_PLACE_CAN_IMPLEMENT_ENTRY)
    return @ccall $entry(
        matrix::Ptr{Tensor}, options::Ref{TransposeInPlaceOptions}, exec::Ref{Exec}
    )::Int32
end

const TRANSPOSE_IN_PLACE_WORKSPACE_SIZE_ENTRY = EntryPoint(
    :millrace_transpose_in_place_workspace_size
)
@inline function transpose_in_place_workspace_size(matrix, options, exec, bytes)
    entry = resolve(TRANSPOSE_IN_PLACE_WORKSPACE_SIZE_ENTRY)
    return @ccall $entry(
        matrix::Ptr{Tensor},
        options::Ref{TransposeInPlaceOptions},
        exec::Ref{Exec},
        bytes::Ref{Csize_t},
    )::Int32
end

const SELECT_RUN_ENTRY = EntryPoint(:millrace_select_run)
@inline function select_run(input, output, options, exec)
    entry = resolve(SELECT_RUN_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        output::Ptr{Tensor},
        options::Ref{SelectOptions},
        exec::Ref{Exec},
    )::Int32
end

const SELECT_CAN_IMPLEMENT_ENTRY = EntryPoint(:millrace_select_can_implement)
@inline function select_can_implement(input, output, options, exec)
    entry = resolve(SELECT_CAN_IMPLEMENT_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        output::Ptr{Tensor},
        options::Ref{SelectOptions},
        exec::Ref{Exec},
    )::Int32
end

const SELECT_WORKSPACE_SIZE_ENTRY = EntryPoint(:millrace_select_workspace_size)
@inline function select_workspace_size(input, output, options, exec, bytes)
    entry = resolve(SELECT_WORKSPACE_SIZE_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        output::Ptr{Tensor},
        options::Ref{SelectOptions},
        exec::Ref{Exec},
        bytes::Ref{Csize_t},
    )::Int32
end

const RESIZE_RUN_ENTRY = EntryPoint(:millrace_resize_run)
@inline function resize_run(input, output, options, exec)
    entry = resolve(RESIZE_RUN_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        output::Ptr{Tensor},
        options::Ref{ResizeOptions},
        exec::Ref{Exec},
    )::Int32
end

const RESIZE_CAN_IMPLEMENT_ENTRY = EntryPoint(:millrace_resize_can_implement)
@inline function resize_can_implement(input, output, options, exec)
    entry = resolve(RESIZE_CAN_IMPLEMENT_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        output::Ptr{Tensor},
        options::Ref{ResizeOptions},
        exec::Ref{Exec},
    )::Int32
end

const RESIZE_WORKSPACE_SIZE_ENTRY = EntryPoint(:millrace_resize_workspace_size)
@inline function resize_workspace_size(input, output, options, exec, bytes)
    entry = resolve(RESIZE_WORKSPACE_SIZE_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        output::Ptr{Tensor},
        options::Ref{ResizeOptions},
        exec::Ref{Exec},
        bytes::Ref{Csize_t},
    )::Int32
end

const RESIZE_BACKWARD_RUN_ENTRY = EntryPoint(:millrace_resize_backward_run)
@inline function resize_backward_run(grad_output, grad_input, options, exec)
    entry = resolve(RESIZE_BACKWARD_RUN_ENTRY)
    return @ccall $entry(
        grad_output::Ptr{Tensor},
        grad_input::Ptr{Tensor},
        options::Ref{ResizeBackwardOptions},
        exec::Ref{Exec},
    )::Int32
end

const RESIZE_BACKWARD_CAN_IMPLEMENT_ENTRY = EntryPoint(
    :millrace_resize_backward_can_implement
)
@inline function resize_backward_can_implement(grad_output, grad_input, options, exec)
    entry = resolve(RESIZE_BACKWARD_CAN_IMPLEMENT_ENTRY)
    return @ccall $entry(
        grad_output::Ptr{Tensor},
        grad_input::Ptr{Tensor},
        options::Ref{ResizeBackwardOptions},
        exec::Ref{Exec},
    )::Int32
end

const RESIZE_BACKWARD_WORKSPACE_SIZE_ENTRY = EntryPoint(
    :millrace_resize_backward_workspace_size
)
@inline function resize_backward_workspace_size(
    grad_output, grad_input, options, exec, bytes
)
    entry = resolve(RESIZE_BACKWARD_WORKSPACE_SIZE_ENTRY)
    return @ccall $entry(
        grad_output::Ptr{Tensor},
        grad_input::Ptr{Tensor},
        options::Ref{ResizeBackwardOptions},
        exec::Ref{Exec},
        bytes::Ref{Csize_t},
    )::Int32
end

const GRID_SAMPLE_RUN_ENTRY = EntryPoint(:millrace_grid_sample_run)
@inline function grid_sample_run(input, grid, output, options, exec)
    entry = resolve(GRID_SAMPLE_RUN_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        grid::Ptr{Tensor},
        output::Ptr{Tensor},
        options::Ref{GridSampleOptions},
        exec::Ref{Exec},
    )::Int32
end

const GRID_SAMPLE_CAN_IMPLEMENT_ENTRY = EntryPoint(:millrace_grid_sample_can_implement)
@inline function grid_sample_can_implement(input, grid, output, options, exec)
    entry = resolve(GRID_SAMPLE_CAN_IMPLEMENT_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        grid::Ptr{Tensor},
        output::Ptr{Tensor},
        options::Ref{GridSampleOptions},
        exec::Ref{Exec},
    )::Int32
end

const GRID_SAMPLE_WORKSPACE_SIZE_ENTRY = EntryPoint(:millrace_grid_sample_workspace_size)
@inline function grid_sample_workspace_size(input, grid, output, options, exec, bytes)
    entry = resolve(GRID_SAMPLE_WORKSPACE_SIZE_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        grid::Ptr{Tensor},
        output::Ptr{Tensor},
        options::Ref{GridSampleOptions},
        exec::Ref{Exec},
        bytes::Ref{Csize_t},
    )::Int32
end

const GRID_SAMPLE_BACKWARD_RUN_ENTRY = EntryPoint(:millrace_grid_sample_backward_run)
@inline function grid_sample_backward_run(
    grad_output, input, grid, grad_input, grad_grid, options, exec
)
    entry = resolve(GRID_SAMPLE_BACKWARD_RUN_ENTRY)
    return @ccall $entry(
        grad_output::Ptr{Tensor},
        input::Ptr{Tensor},
        grid::Ptr{Tensor},
        grad_input::Ptr{Tensor},
        grad_grid::Ptr{Tensor},
        options::Ref{GridSampleBackwardOptions},
        exec::Ref{Exec},
    )::Int32
end

const GRID_SAMPLE_BACKWARD_CAN_IMPLEMENT_ENTRY = EntryPoint(
    :millrace_grid_sample_backward_can_implement
)
@inline function grid_sample_backward_can_implement(
    grad_output, input, grid, grad_input, grad_grid, options, exec
)
    entry = resolve(GRID_SAMPLE_BACKWARD_CAN_IMPLEMENT_ENTRY)
    return @ccall $entry(
        grad_output::Ptr{Tensor},
        input::Ptr{Tensor},
        grid::Ptr{Tensor},
        grad_input::Ptr{Tensor},
        grad_grid::Ptr{Tensor},
        options::Ref{GridSampleBackwardOptions},
        exec::Ref{Exec},
    )::Int32
end

const GRID_SAMPLE_BACKWARD_WORKSPACE_SIZE_ENTRY = EntryPoint(
    :millrace_grid_sample_backward_workspace_size
)
@inline function grid_sample_backward_workspace_size(
    grad_output, input, grid, grad_input, grad_grid, options, exec, bytes
)
    entry = resolve(GRID_SAMPLE_BACKWARD_WORKSPACE_SIZE_ENTRY)
    return @ccall $entry(
        grad_output::Ptr{Tensor},
        input::Ptr{Tensor},
        grid::Ptr{Tensor},
        grad_input::Ptr{Tensor},
        grad_grid::Ptr{Tensor},
        options::Ref{GridSampleBackwardOptions},
        exec::Ref{Exec},
        bytes::Ref{Csize_t},
    )::Int32
end

const AFFINE_GRID_RUN_ENTRY = EntryPoint(:millrace_affine_grid_run)
@inline function affine_grid_run(theta, grid, options, exec)
    entry = resolve(AFFINE_GRID_RUN_ENTRY)
    return @ccall $entry(
        theta::Ptr{Tensor},
        grid::Ptr{Tensor},
        options::Ref{AffineGridOptions},
        exec::Ref{Exec},
    )::Int32
end

const AFFINE_GRID_CAN_IMPLEMENT_ENTRY = EntryPoint(:millrace_affine_grid_can_implement)
@inline function affine_grid_can_implement(theta, grid, options, exec)
    entry = resolve(AFFINE_GRID_CAN_IMPLEMENT_ENTRY)
    return @ccall $entry(
        theta::Ptr{Tensor},
        grid::Ptr{Tensor},
        options::Ref{AffineGridOptions},
        exec::Ref{Exec},
    )::Int32
end

const AFFINE_GRID_WORKSPACE_SIZE_ENTRY = EntryPoint(:millrace_affine_grid_workspace_size)
@inline function affine_grid_workspace_size(theta, grid, options, exec, bytes)
    entry = resolve(AFFINE_GRID_WORKSPACE_SIZE_ENTRY)
    return @ccall $entry(
        theta::Ptr{Tensor},
        grid::Ptr{Tensor},
        options::Ref{AffineGridOptions},
        exec::Ref{Exec},
        bytes::Ref{Csize_t},
    )::Int32
end

const AFFINE_GRID_BACKWARD_RUN_ENTRY = EntryPoint(:millrace_affine_grid_backward_run)
@inline function affine_grid_backward_run(grad_grid, grad_theta, options, exec)
    entry = resolve(AFFINE_GRID_BACKWARD_RUN_ENTRY)
    return @ccall $entry(
        grad_grid::Ptr{Tensor},
        grad_theta::Ptr{Tensor},
        options::Ref{AffineGridBackwardOptions},
        exec::Ref{Exec},
    )::Int32
end

const AFFINE_GRID_BACKWARD_CAN_IMPLEMENT_ENTRY = EntryPoint(
    :millrace_affine_grid_backward_can_implement
)
@inline function affine_grid_backward_can_implement(grad_grid, grad_theta, options, exec)
    entry = resolve(AFFINE_GRID_BACKWARD_CAN_IMPLEMENT_ENTRY)
    return @ccall $entry(
        grad_grid::Ptr{Tensor},
        grad_theta::Ptr{Tensor},
        options::Ref{AffineGridBackwardOptions},
        exec::Ref{Exec},
    )::Int32
end

const AFFINE_GRID_BACKWARD_WORKSPACE_SIZE_ENTRY = EntryPoint(
    :millrace_affine_grid_backward_workspace_size
)
@inline function affine_grid_backward_workspace_size(
    grad_grid, grad_theta, options, exec, bytes
)
    entry = resolve(AFFINE_GRID_BACKWARD_WORKSPACE_SIZE_ENTRY)
    return @ccall $entry(
        grad_grid::Ptr{Tensor},
        grad_theta::Ptr{Tensor},
        options::Ref{AffineGridBackwardOptions},
        exec::Ref{Exec},
        bytes::Ref{Csize_t},
    )::Int32
end

const WARP_AFFINE_RUN_ENTRY = EntryPoint(:millrace_warp_affine_run)
@inline function warp_affine_run(input, theta, output, options, exec)
    entry = resolve(WARP_AFFINE_RUN_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        theta::Ptr{Tensor},
        output::Ptr{Tensor},
        options::Ref{WarpAffineOptions},
        exec::Ref{Exec},
    )::Int32
end

const WARP_AFFINE_CAN_IMPLEMENT_ENTRY = EntryPoint(:millrace_warp_affine_can_implement)
@inline function warp_affine_can_implement(input, theta, output, options, exec)
    entry = resolve(WARP_AFFINE_CAN_IMPLEMENT_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        theta::Ptr{Tensor},
        output::Ptr{Tensor},
        options::Ref{WarpAffineOptions},
        exec::Ref{Exec},
    )::Int32
end

const WARP_AFFINE_WORKSPACE_SIZE_ENTRY = EntryPoint(:millrace_warp_affine_workspace_size)
@inline function warp_affine_workspace_size(input, theta, output, options, exec, bytes)
    entry = resolve(WARP_AFFINE_WORKSPACE_SIZE_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        theta::Ptr{Tensor},
        output::Ptr{Tensor},
        options::Ref{WarpAffineOptions},
        exec::Ref{Exec},
        bytes::Ref{Csize_t},
    )::Int32
end

const SCAN_RUN_ENTRY = EntryPoint(:millrace_scan_run)
@inline function scan_run(input, initial, output, indices, final, options, exec)
    entry = resolve(SCAN_RUN_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        initial::Ptr{Tensor},
        output::Ptr{Tensor},
        indices::Ptr{Tensor},
        final::Ptr{Tensor},
        options::Ref{ScanOptions},
        exec::Ref{Exec},
    )::Int32
end

const SCAN_CAN_IMPLEMENT_ENTRY = EntryPoint(:millrace_scan_can_implement)
@inline function scan_can_implement(input, initial, output, indices, final, options, exec)
    entry = resolve(SCAN_CAN_IMPLEMENT_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        initial::Ptr{Tensor},
        output::Ptr{Tensor},
        indices::Ptr{Tensor},
        final::Ptr{Tensor},
        options::Ref{ScanOptions},
        exec::Ref{Exec},
    )::Int32
end

const SCAN_WORKSPACE_SIZE_ENTRY = EntryPoint(:millrace_scan_workspace_size)
@inline function scan_workspace_size(
    input, initial, output, indices, final, options, exec, bytes
)
    entry = resolve(SCAN_WORKSPACE_SIZE_ENTRY)
    return @ccall $entry(
        input::Ptr{Tensor},
        initial::Ptr{Tensor},
        output::Ptr{Tensor},
        indices::Ptr{Tensor},
        final::Ptr{Tensor},
        options::Ref{ScanOptions},
        exec::Ref{Exec},
        bytes::Ref{Csize_t},
    )::Int32
end

end
