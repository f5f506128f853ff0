#pragma once

// How this file is built, and the names that keep its code apart from that of files which are built otherwise.

#define TENSPAN_PASTE(left, right) left##right
#define TENSPAN_JOIN(left, right) TENSPAN_PASTE(left, right)
#define TENSPAN_QUOTE(text) #text
#define TENSPAN_TEXT(text) TENSPAN_QUOTE(text)

// Whether the compiler has the extensions of GCC and Clang, and the system the calls of Linux. Defining
// TENSPAN_PORTABLE uses neither, as MSVC and macOS cannot, so that the fallbacks can be tested.
#if (defined(__GNUC__) || defined(__clang__)) && !defined(TENSPAN_PORTABLE)
#define TENSPAN_GNU 1
#else
#define TENSPAN_GNU 0
#endif
#if defined(__linux__) && !defined(TENSPAN_PORTABLE)
#define TENSPAN_LINUX 1
#else
#define TENSPAN_LINUX 0
#endif

#if defined(_WIN32)
#define TENSPAN_WINDOWS 1
#else
#define TENSPAN_WINDOWS 0
#endif
#if defined(__MINGW32__) && !defined(__clang__)
#define TENSPAN_MINGW_GCC 1
#else
#define TENSPAN_MINGW_GCC 0
#endif

// The processor, where the compiler's extensions reach its instructions.
#if TENSPAN_GNU && defined(__x86_64__) && defined(__SSE2__)
#define TENSPAN_X86 1
#else
#define TENSPAN_X86 0
#endif
#if TENSPAN_GNU && defined(__aarch64__)
#define TENSPAN_ARM 1
#else
#define TENSPAN_ARM 0
#endif

/// Whether this file can hold CUDA kernels: 1 under nvcc, else 0.
#if !defined(TENSPAN_CUDA_KERNELS) && defined(__CUDACC__)
#define TENSPAN_CUDA_KERNELS 1
#elif !defined(TENSPAN_CUDA_KERNELS)
#define TENSPAN_CUDA_KERNELS 0
#endif

// `tenspan::compiled` sets this to the element types that it holds, with a bit for each `DType`.
#if !defined(TENSPAN_COMPILED)
#define TENSPAN_COMPILED 0
#endif

// Two of its sources set this, to define what is compiled only once.
#if !defined(TENSPAN_DEFINES_SHARED)
#define TENSPAN_DEFINES_SHARED 0
#endif

#if defined(__SANITIZE_ADDRESS__)
#define TENSPAN_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define TENSPAN_ADDRESS_SANITIZER 1
#endif
#endif
#if !defined(TENSPAN_ADDRESS_SANITIZER)
#define TENSPAN_ADDRESS_SANITIZER 0
#endif

// nvcc rejects xsimd, so its host code gets registers of our own. So do files on x86 that link `tenspan::compiled`,
// which spares them reading xsimd, and those that define TENSPAN_NO_XSIMD.
#if defined(__CUDACC__) || defined(TENSPAN_NO_XSIMD) || (TENSPAN_COMPILED && TENSPAN_X86)
#define TENSPAN_OWN_XSIMD 0
#else
#define TENSPAN_OWN_XSIMD 1
#endif

// There is no SIMD on request, with an unknown processor or compiler, and in device code.
#if defined(TENSPAN_NO_SIMD) || defined(__CUDA_ARCH__) || !(TENSPAN_X86 || TENSPAN_ARM) || \
    (!TENSPAN_OWN_XSIMD && TENSPAN_ARM) || (defined(__CUDACC__) && defined(__clang__))
#define TENSPAN_SIMD 0
#else
#define TENSPAN_SIMD 1
#endif

// Whether the build is tuned for a recent AMD processor, whose divisions cost less than a table.
#if defined(__tune_znver3__) || defined(__tune_znver4__) || defined(__tune_znver5__)
#define TENSPAN_TUNED_FOR_ZEN 1
#else
#define TENSPAN_TUNED_FOR_ZEN 0
#endif

// The file's own instructions: a name for symbols, one for people, and a rank that the later macros compare.
#if TENSPAN_ARM
#define TENSPAN_FLAGS neon
#define TENSPAN_FLAGS_NAME "NEON"
#define TENSPAN_FLAGS_RANK 0
#elif defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512CD__)
#if TENSPAN_TUNED_FOR_ZEN
#define TENSPAN_FLAGS avx512_zen
#else
#define TENSPAN_FLAGS avx512
#endif
#define TENSPAN_FLAGS_NAME "AVX-512"
#define TENSPAN_FLAGS_RANK 5
#elif defined(__AVX2__) && defined(__FMA__) && defined(__F16C__)
#if defined(__AVX512F__)
#define TENSPAN_FLAGS avx512f
#else
#define TENSPAN_FLAGS avx2_fma
#endif
#define TENSPAN_FLAGS_NAME "AVX2"
#define TENSPAN_FLAGS_RANK 4
#elif defined(__AVX2__)
#if defined(__FMA__)
#define TENSPAN_FLAGS avx2_fma_alone
#else
#define TENSPAN_FLAGS avx2
#endif
#define TENSPAN_FLAGS_NAME "AVX2"
#define TENSPAN_FLAGS_RANK 3
#elif defined(__SSE4_2__)
#if defined(__AVX__)
#define TENSPAN_FLAGS avx
#else
#define TENSPAN_FLAGS sse4
#endif
#define TENSPAN_FLAGS_NAME "SSE4.2"
#define TENSPAN_FLAGS_RANK 2
#elif defined(__SSE3__)
#define TENSPAN_FLAGS sse3
#define TENSPAN_FLAGS_NAME "SSE2"
#define TENSPAN_FLAGS_RANK 1
#else
#define TENSPAN_FLAGS baseline
#define TENSPAN_FLAGS_NAME "SSE2"
#define TENSPAN_FLAGS_RANK 0
#endif

#if TENSPAN_CUDA_KERNELS && defined(TENSPAN_NO_SIMD)
#define TENSPAN_CODE TENSPAN_JOIN(cuda_scalar_, TENSPAN_FLAGS)
#elif TENSPAN_CUDA_KERNELS
#define TENSPAN_CODE TENSPAN_JOIN(cuda_, TENSPAN_FLAGS)
#elif TENSPAN_SIMD && !TENSPAN_OWN_XSIMD
#define TENSPAN_CODE TENSPAN_JOIN(builtin_, TENSPAN_FLAGS)
#elif TENSPAN_SIMD
#define TENSPAN_CODE TENSPAN_JOIN(simd_, TENSPAN_FLAGS)
#else
#define TENSPAN_CODE TENSPAN_JOIN(scalar_, TENSPAN_FLAGS)
#endif

// The linker keeps one copy of each inline function, whatever flags it was built with. So ops live in the inline
// namespace TENSPAN_BUILD, which is named for the file's flags. Those of the drivers that `tenspan::compiled` holds
// whole live in TENSPAN_DRIVERS.
#if TENSPAN_COMPILED
#define TENSPAN_BUILD TENSPAN_JOIN(compiled_, TENSPAN_CODE)
#define TENSPAN_DRIVERS compiled_drivers
#elif defined(TENSPAN_NO_DISPATCH)
#define TENSPAN_BUILD TENSPAN_JOIN(fixed_, TENSPAN_CODE)
#define TENSPAN_DRIVERS TENSPAN_BUILD
#else
#define TENSPAN_BUILD TENSPAN_CODE
#define TENSPAN_DRIVERS TENSPAN_BUILD
#endif

// These mark functions that `tenspan::compiled` holds, so that a file which links it calls the optimised copy there and
// compiles none. Elsewhere they are inline, and the second are kept out of line.
#if !TENSPAN_COMPILED
#define TENSPAN_SHARED inline
#define TENSPAN_OUTLINED [[gnu::noinline]] inline
#elif TENSPAN_DEFINES_SHARED
#define TENSPAN_SHARED [[gnu::used]] inline
#define TENSPAN_OUTLINED [[gnu::noinline]] TENSPAN_SHARED
#elif defined(__clang__)
#define TENSPAN_SHARED [[gnu::gnu_inline, gnu::noinline]] extern inline
#define TENSPAN_OUTLINED TENSPAN_SHARED
#else
// GCC refuses `noinline` here, but neither inlines nor works on a function that is not to be optimised.
#define TENSPAN_SHARED [[gnu::gnu_inline, gnu::optimize(0)]] extern inline
#define TENSPAN_OUTLINED TENSPAN_SHARED
#endif

// The largest of them are in headers of their own, which a file that links the library does not even read.
#define TENSPAN_NEEDS_BODIES (!TENSPAN_COMPILED || TENSPAN_DEFINES_SHARED)

// Whether `tenspan::compiled` holds instances of templates for this file. They need the bits for int32, int64, float32
// and float64, and the standard containers' usual layout.
#if (TENSPAN_COMPILED & 0x1818) == 0x1818 && !defined(_GLIBCXX_DEBUG)
#define TENSPAN_HAS_INSTANCES 1
#else
#define TENSPAN_HAS_INSTANCES 0
#endif

// The layers' drivers are such templates. Where a file makes its own, they may run its own loops, and so need its name.
#if TENSPAN_HAS_INSTANCES
#define TENSPAN_LAYERS TENSPAN_DRIVERS
#else
#define TENSPAN_LAYERS TENSPAN_BUILD
#endif

// Names an instance in TENSPAN_LAYERS that the library holds.
#if !TENSPAN_HAS_INSTANCES
#define TENSPAN_LAYER_INSTANCE(...) static_assert(true)
#elif TENSPAN_DEFINES_SHARED
#define TENSPAN_LAYER_INSTANCE(...) template __VA_ARGS__
#else
#define TENSPAN_LAYER_INSTANCE(...) extern template __VA_ARGS__
#endif

// The same for one in TENSPAN_BUILD, which serves only the files that are built as the library is: with no -m flag.
#if TENSPAN_FLAGS_RANK == 0 && TENSPAN_SIMD && !TENSPAN_CUDA_KERNELS
#define TENSPAN_INSTANCE(...) TENSPAN_LAYER_INSTANCE(__VA_ARGS__)
#else
#define TENSPAN_INSTANCE(...) static_assert(true)
#endif

// Names such an instance of a function, which has no overloads and spells out its result type.
#define TENSPAN_FUNCTION_INSTANCE(...) TENSPAN_INSTANCE(decltype(__VA_ARGS__) __VA_ARGS__)
