// Starting a kernel before the one ahead of it in the stream has ended, which hides its launch.
//
// A launch asks for that with LaunchShape::overlaps. The kernel ahead must be the same call's: only
// then is everything else that the stream holds known to be complete.
#pragma once

#include "portable.h"

namespace millrace {

// The next kernel may start once every block of this one has called this, or has ended.
MILLRACE_DEVICE void admit_next_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

// Returns once all that the kernel ahead wrote is visible. Some block of a kernel that overlaps
// must call it, even if none needs any of that, for the sake of those behind it.
MILLRACE_DEVICE void wait_for_kernel_ahead() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

}  // namespace millrace
