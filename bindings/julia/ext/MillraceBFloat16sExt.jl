module MillraceBFloat16sExt

using BFloat16s: BFloat16
using Millrace: Raw

Raw.dtype_name(::Type{BFloat16}) = :bf16

end
