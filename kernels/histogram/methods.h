// The CUDA methods that are compiled once, for all dtypes, behind the strided reader.
#pragma once

#include "plan.h"

namespace millrace::histogram {

// Runs whichever method the plan has chosen.
Status run_strided(Problem problem, const Plan& plan, const Context& context);

Status run_by_value(const Problem& problem, const Plan& plan, const ByValuePlan& by_value,
                    const Context& context);
Status count_in_global(const Problem& problem, const Plan& plan, const Context& context);
Status sum_in_shared(const Problem& problem, const Plan& plan, const Context& context);
Status run_partitioned(const Problem& problem, const Plan& plan, const Context& context);

template <class T, class... Types>
inline constexpr bool kIsOneOf = (std::is_same_v<T, Types> || ...);

// Whether StridedReader::read_values has a case for T.
template <class T>
inline constexpr bool kIsReadable = kIsOneOf<T, f16, bf16, f32, f64, u8, u16, i16, i32, i64>;

}  // namespace millrace::histogram
