// The CPU path of the sample family.
#pragma once

#include "cpu_affine.h"
#include "cpu_backward.h"
#include "cpu_forward.h"
