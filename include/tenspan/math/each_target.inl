// Reads a file once for each target. TENSPAN_HOT_LOOPS names one that the headers alone compile for the wider targets
// too, and TENSPAN_LOOPS one that only `tenspan::compiled` does.
//
// The file includes nothing but other `.inl` files. Whatever else it uses is included first, and so keeps the file's
// own flags: no function that two targets share can then hold an instruction that only one of them has. For the same
// reason a register is never passed to such a function, or returned from one, by value.

#if defined(TENSPAN_HOT_LOOPS)
#define TENSPAN_LOOPS TENSPAN_HOT_LOOPS
#endif

#define TENSPAN_TARGET TENSPAN_OWN_TARGET
#define TENSPAN_TARGET_RANK 0
#include TENSPAN_LOOPS
#undef TENSPAN_TARGET
#undef TENSPAN_TARGET_RANK

#if TENSPAN_BUILD_AVX2 && (defined(TENSPAN_HOT_LOOPS) || TENSPAN_WIDENS_EVERY_LOOP)
#define TENSPAN_TARGET TENSPAN_AVX2_TARGET
#define TENSPAN_TARGET_RANK 4
TENSPAN_BEGIN_TARGET(TENSPAN_FEATURES_4)
#include TENSPAN_LOOPS
TENSPAN_END_TARGET
#undef TENSPAN_TARGET
#undef TENSPAN_TARGET_RANK
#endif

#if TENSPAN_BUILD_AVX512 && (defined(TENSPAN_HOT_LOOPS) || TENSPAN_WIDENS_EVERY_LOOP)
#define TENSPAN_TARGET TENSPAN_AVX512_TARGET
#define TENSPAN_TARGET_RANK 5
TENSPAN_BEGIN_TARGET(TENSPAN_FEATURES_5)
#include TENSPAN_LOOPS
TENSPAN_END_TARGET
#undef TENSPAN_TARGET
#undef TENSPAN_TARGET_RANK
#endif

#undef TENSPAN_LOOPS
#undef TENSPAN_HOT_LOOPS
