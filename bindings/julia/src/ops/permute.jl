reversed_dims(x::AbstractArray) = ntuple(i -> ndims(x) + 1 - i, Val(ndims(x)))

function checked_perm(x::AbstractArray{<:Any,N}, perm) where {N}
    if !(length(perm) == N && isperm(perm))
        throw_argument(:permute, "perm must be a permutation of ", 1:N, ", got ", perm)
    end
    return ntuple(i -> Int(perm[begin + i - 1]), Val(N))
end

"""
    permute(x, [perm]; threads=0)

`permutedims(x, perm)`, bit for bit, for any bits type of 1, 2, 4, 8 or 16 bytes. By default
the dimensions are reversed, which transposes a matrix.
"""
function permute(x::AbstractArray, perm=reversed_dims(x); threads::Integer=0)
    order = checked_perm(x, perm)
    return permute!(allocate(x, eltype(x), pick(size(x), order)), x, order; threads)
end

"""
    permute!(y, x, [perm]; threads=0)

[`permute`](@ref) into `y`, which must not overlap `x`.
"""
function permute!(y::AbstractArray, x::AbstractArray, perm=reversed_dims(x); threads::Integer=0)
    order = checked_perm(x, perm)
    check_size(:permute, :output, y, pick(size(x), order))
    return Ops.permute!(y, x; perm=reverse(ndims(x) .- order), threads)
end

"""
    transpose_in_place!(matrix; threads=0)

Transposes a dense matrix in its own memory, and returns that memory with the transposed size.
Unless it is square, use the result from then on: `matrix` keeps its old size.
"""
function transpose_in_place!(matrix::AbstractArray; threads::Integer=0)
    op = :transpose_in_place
    check_strided(op, :matrix, matrix)
    check_ndims(op, (; matrix), 2:2)
    if common_stride(matrix, (1, 2)) != 1
        throw_argument(op, "matrix must be dense and column-major, got strides ", strides(matrix))
    end
    Ops.transpose_in_place!(matrix; threads)
    return reshape(matrix, reverse(size(matrix)))
end

function c_index(x::AbstractArray, index::Integer, dims::Integer)
    d = checked_dim(:select, x, dims)
    1 <= index <= size(x, d) && return index - 1
    throw(BoundsError(x, ntuple(i -> i == d ? index : Colon(), ndims(x))))
end

"""
    select(x, index; dims, threads=0)

A copy of `selectdim(x, dims, index)`, bit for bit.
"""
function select(
    x::AbstractArray, index::Integer; dims::Integer=only_dim(:select, x), threads::Integer=0
)
    return Ops.select(x; dims, index=c_index(x, index, dims), threads)
end

"""
    select!(y, x, index; dims, threads=0)

[`select`](@ref) into `y`.
"""
function select!(
    y::AbstractArray,
    x::AbstractArray,
    index::Integer;
    dims::Integer=only_dim(:select, x),
    threads::Integer=0,
)
    return Ops.select!(y, x; dims, index=c_index(x, index, dims), threads)
end
