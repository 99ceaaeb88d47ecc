// The parts of the ABI that belong to no op.
#include <dlpack/dlpack.h>

#include <array>
#include <bit>
#include <string>

#include "support/harness.h"

extern "C" int scan_from_c99(float* sums);

namespace millrace::testing {
namespace {

#define EXPECT_SAME_FIELD(Ours, ours, Theirs, theirs)        \
  EXPECT_EQ(offsetof(Ours, ours), offsetof(Theirs, theirs)); \
  EXPECT_EQ(sizeof(Ours::ours), sizeof(Theirs::theirs))

// NOLINTBEGIN(bugprone-sizeof-expression): the sizes of pointers are compared too
TEST(Abi, TensorHasTheLayoutOfDLTensor) {
  EXPECT_EQ(sizeof(millrace_tensor), sizeof(DLTensor));
  EXPECT_EQ(alignof(millrace_tensor), alignof(DLTensor));
  EXPECT_SAME_FIELD(millrace_tensor, data, DLTensor, data);
  EXPECT_SAME_FIELD(millrace_tensor, device, DLTensor, device);
  EXPECT_SAME_FIELD(millrace_tensor, ndim, DLTensor, ndim);
  EXPECT_SAME_FIELD(millrace_tensor, dtype, DLTensor, dtype);
  EXPECT_SAME_FIELD(millrace_tensor, shape, DLTensor, shape);
  EXPECT_SAME_FIELD(millrace_tensor, strides, DLTensor, strides);
  EXPECT_SAME_FIELD(millrace_tensor, byte_offset, DLTensor, byte_offset);
  EXPECT_EQ(offsetof(millrace_device, id), offsetof(DLDevice, device_id));
  EXPECT_SAME_FIELD(millrace_dtype, code, DLDataType, code);
  EXPECT_SAME_FIELD(millrace_dtype, bits, DLDataType, bits);
  EXPECT_SAME_FIELD(millrace_dtype, lanes, DLDataType, lanes);
}
// NOLINTEND(bugprone-sizeof-expression)

TEST(Abi, ConstantsAreThoseOfDLPack) {
  EXPECT_EQ(int{MILLRACE_DEVICE_CPU}, int{kDLCPU});
  EXPECT_EQ(int{MILLRACE_DEVICE_CUDA}, int{kDLCUDA});
  EXPECT_EQ(int{MILLRACE_DEVICE_CUDA_HOST}, int{kDLCUDAHost});
  EXPECT_EQ(int{MILLRACE_DEVICE_CUDA_MANAGED}, int{kDLCUDAManaged});
  const auto code = [](millrace_dtype dtype) { return int{dtype.code}; };
  EXPECT_EQ(code(MILLRACE_I32), kDLInt);
  EXPECT_EQ(code(MILLRACE_U8), kDLUInt);
  EXPECT_EQ(code(MILLRACE_F16), kDLFloat);
  EXPECT_EQ(code(MILLRACE_BF16), kDLBfloat);
  EXPECT_EQ(code(MILLRACE_BOOL), kDLBool);
}

TEST(Abi, ServesAClientInC99) {
  std::array<float, 3> sums{};
  ASSERT_EQ(scan_from_c99(sums.data()), MILLRACE_STATUS_SUCCESS);
  EXPECT_EQ(sums, (std::array<float, 3>{7, 6, 4}));
}

TEST(Abi, NamesItsVersionAndStatuses) {
  EXPECT_STREQ(millrace_version(), MILLRACE_VERSION);
  EXPECT_EQ(millrace_abi_version(), MILLRACE_ABI_VERSION);
  EXPECT_STREQ(millrace_status_name(0), "success");
  EXPECT_STREQ(millrace_status_name(4), "workspace_too_small");
  EXPECT_STREQ(millrace_status_name(7), "unknown");
  EXPECT_STREQ(millrace_status_name(-1), "unknown");
}

TEST(Abi, SaysWhyThereIsNoDevice) {
  std::array<char, 256> reason{};
  const int count = millrace_cuda_device_count(reason.data(), reason.size());
  EXPECT_EQ(millrace_cuda_device_count(nullptr, 100), count);
  EXPECT_TRUE(count > 0 || reason[0] != '\0');
}

}  // namespace
}  // namespace millrace::testing
