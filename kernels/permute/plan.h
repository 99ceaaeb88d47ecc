// Checks each op's arguments, and states it as copies. Which kernel makes a copy depends on how its
// pointers are aligned, so that is chosen at the launch; none needs a workspace or can refuse.
#pragma once

#include "../../generated/permute/args.h"
#include "../core/context.h"
#include "../core/status.h"
#include "copy.h"

namespace millrace::permute {

struct CopyPlan {
  Workspace workspace;
  Copy copy;
};

using PermutePlan = CopyPlan;
using SelectPlan = CopyPlan;

struct TransposeInPlacePlan {
  enum class Method : uint8_t {
    kNothing,  // a single row or column is its own transpose
    kSwap,     // a square: mirrored tiles change places
    kBounce,   // any other shape is copied out, and transposed back
  };

  Workspace workspace;
  Method method = Method::kNothing;
  Copy transpose;
  Copy backup;  // into `spare`, for kBounce on the CPU
  Slot<std::byte> spare;
};

Status make_plan(const PermuteArgs& args, const Device& device, PermutePlan& plan);
Status make_plan(const SelectArgs& args, const Device& device, SelectPlan& plan);
Status make_plan(const TransposeInPlaceArgs& args, const Device& device,
                 TransposeInPlacePlan& plan);

}  // namespace millrace::permute
