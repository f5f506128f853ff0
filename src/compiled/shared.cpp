// What is compiled once, whatever the instruction set: checks, plans and drivers.
//
// This file is linked before a program's own, so its inline functions are the copies that the linker keeps. Otherwise
// they might be those of a file that is built for a newer processor. That is why the commonest tensors are here too.

#define TENSPAN_DEFINES_SHARED 1

#include "tenspan/tenspan.hpp"

namespace tenspan::detail {

constexpr const char* avx2_column = TENSPAN_BUILD_AVX2 ? "AVX2" : TENSPAN_FLAGS_NAME;

const char* const compiled_set_names[3] = {TENSPAN_FLAGS_NAME, avx2_column,
                                           TENSPAN_BUILD_AVX512 ? "AVX-512" : avx2_column};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TENSPAN_MEMBERS_OF_TENSOR(T)                                 \
  template class SpanState<const T>;                                 \
  template class exposed::DenseMembers<T, Host>;                     \
  template class exposed::DenseView<DenseMembers<T, Host>, T, Host>; \
  template T value_of(const T*)
// NOLINTEND(bugprone-macro-parentheses)

TENSPAN_MEMBERS_OF_TENSOR(bool);
TENSPAN_MEMBERS_OF_TENSOR(std::int32_t);
TENSPAN_MEMBERS_OF_TENSOR(std::int64_t);
TENSPAN_MEMBERS_OF_TENSOR(float);
TENSPAN_MEMBERS_OF_TENSOR(double);
template Memory allocate_in<Host>(const char*, std::size_t, std::size_t, int);

}  // namespace tenspan::detail
