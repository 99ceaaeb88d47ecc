version: 0.1.0
abi_version: 1 # rises with each release that adds to the ABI; nothing is ever taken away
max_bins: 268435456 # of a histogram, so that a binding can refuse more before it allocates them

statuses:
  success: {value: 0, doc: The call succeeded.}
  misaligned_operand: {value: 1, doc: A data pointer is not aligned to its element.}
  invalid_problem: {value: 2, doc: "A shape, stride, pointer, device or option is wrong."}
  unsupported: {value: 3, doc: "The problem is well formed, but its dtype, device or size is not offered."}
  workspace_too_small: {value: 4, doc: The workspace is smaller than the op's workspace size.}
  launch_failure: {value: 5, doc: CUDA or the host refused the work. Outputs may be partly written.}
  no_device: {value: 6, doc: There is no usable CUDA device or driver.}

# `code` is DLPack's DLDataTypeCode. A dtype without one stands for every dtype of its width.
dtypes:
  bool: {code: 6, bits: 8}
  i8: {code: 0, bits: 8}
  i16: {code: 0, bits: 16}
  i32: {code: 0, bits: 32}
  i64: {code: 0, bits: 64}
  u8: {code: 1, bits: 8}
  u16: {code: 1, bits: 16}
  u32: {code: 1, bits: 32}
  u64: {code: 1, bits: 64}
  f16: {code: 2, bits: 16}
  bf16: {code: 4, bits: 16}
  f32: {code: 2, bits: 32}
  f64: {code: 2, bits: 64}
  any8: {bits: 8}
  any16: {bits: 16}
  any32: {bits: 32}
  any64: {bits: 64}
  any128: {bits: 128}

# The values are DLPack's DLDeviceType.
devices:
  cpu: {value: 1, doc: Ordinary host memory.}
  cuda: {value: 2, doc: The memory of a CUDA device.}
  cuda_host: {value: 3, doc: "Pinned host memory, which goes with any device."}
  cuda_managed: {value: 13, doc: "Managed memory, which goes with any device."}

structs:
  device:
    doc: Where memory lies. It has the layout of DLPack's DLDevice.
    fields:
      type: {type: i32, doc: One of the device constants.}
      id: {type: i32, doc: The CUDA device's ordinal.}
  dtype:
    doc: The type of an element. It has the layout of DLPack's DLDataType.
    fields:
      code: {type: u8, doc: "0 signed, 1 unsigned, 2 float, 4 bfloat, 5 complex, 6 bool."}
      bits: {type: u8, doc: The width of one lane.}
      lanes: {type: u16, doc: "1, except in ops that only move elements."}
  tensor:
    doc: A strided array. It has the layout of DLPack's DLTensor.
    fields:
      data: {type: pointer, doc: "With byte_offset, the element at index 0. May be NULL when empty."}
      device: {type: device, doc: Where the data lies.}
      ndim: {type: i32, doc: The number of axes.}
      dtype: {type: dtype, doc: The type of an element.}
      shape: {type: sizes, doc: "The size of each axis, in host memory."}
      strides: {type: sizes, doc: "Each axis's step in elements, in host memory. NULL: compact and row-major."}
      byte_offset: {type: u64, doc: Added to data.}
  exec:
    doc: Where and with what a call runs. NULL means all defaults.
    growing: true
    fields:
      threads: {type: i32, doc: "The most CPU threads to use. 0: the library chooses."}
      stream: {type: pointer, doc: "A CUstream or cudaStream_t. NULL: the legacy stream."}
      workspace: {type: pointer, doc: "Scratch memory on the call's device, with any contents and alignment."}
      workspace_bytes: {type: size, doc: Its size.}
      message: {type: text, doc: "Receives the cause of a failure, cut to fit and NUL-terminated. May be NULL."}
      message_bytes: {type: size, doc: Its size.}
      device: {type: device, doc: "Where to run when every tensor is pinned or managed. Zero: the CPU."}
