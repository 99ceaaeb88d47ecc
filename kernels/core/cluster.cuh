// The barrier of a cluster: a few blocks that run at the same time. Code for an architecture before
// kClusterArchitecture has none, and must not come here.
#pragma once

#include "portable.h"

namespace millrace {

// What a thread wrote before it arrived is visible to those that have waited.
MILLRACE_DEVICE void arrive_in_cluster() {
#if __CUDA_ARCH__ >= 900
  __cluster_barrier_arrive();
#endif
}

// The same, for a thread that has nothing to show the others.
MILLRACE_DEVICE void arrive_in_cluster_relaxed() {
#if __CUDA_ARCH__ >= 900
  __cluster_barrier_arrive_relaxed();
#endif
}

MILLRACE_DEVICE void wait_for_cluster() {
#if __CUDA_ARCH__ >= 900
  __cluster_barrier_wait();
#endif
}

}  // namespace millrace
