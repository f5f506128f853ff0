#pragma once

namespace bench {

/// Each library makes exactly so many iterations, with no preconditioner. Its preparations are timed too.
inline constexpr int cg_steps = 100;

}  // namespace bench
