// Two numbers below 2^16 in one word, so that one atomic or one register serves both.
#pragma once

#include "../core/element.h"

namespace millrace::sample {

MILLRACE_DEVICE u32 halves(u32 high, u32 low) { return (high << 16) + low; }
MILLRACE_DEVICE u32 high_of(u32 word) { return word >> 16; }
MILLRACE_DEVICE u32 low_of(u32 word) { return word & 0xffff; }

}  // namespace millrace::sample
