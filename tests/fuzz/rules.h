// What the manual states, written down apart from the library's own checks.
#pragma once

#include "call.h"

namespace millrace::fuzz {

// A rule or a limit that the call breaks, or null. The library may know of more.
const char* broken_rule(const Call& call);

// Whether a struct is too broken for any of its fields to be trusted.
bool is_unreadable(const Growing& growing);

// The most workspace that an accepted call may ask for.
double workspace_limit(const Call& call);

// Whether only a run can refuse the call, because of the values in its tensors.
bool depends_on_values(const Call& call);

// Whether an output's old values are part of its new ones.
bool reads_its_outputs(const Call& call);

}  // namespace millrace::fuzz
