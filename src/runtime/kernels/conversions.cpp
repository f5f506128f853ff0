#include "table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

namespace {

template <class From>
AnyTensor converted(const Inputs<From>& in) {
  const DType wanted = in.attribute("to").dtype();
  return visit_dtype(wanted, [&]<class To>(std::type_identity<To>) -> AnyTensor {
    if constexpr (Complex<From> && !Complex<To> && !std::same_as<To, bool>) {
      fail<TypeError>("Cast: {} would lose its imaginary part in {}; take Real or Abs first", dtype_of<From>, wanted);
    } else if constexpr ((set_of<To> & built_types) == 0) {
      fail<TypeError>("Cast: this build of tenspan::runtime has no {}", wanted);
    } else {
      return astype<To>(in[0], in.out());
    }
  });
}

}  // namespace

void add_conversions(const Table& table) {
  table.add<all_types>("Cast(input; to: string) -> output", "`astype`", [](const auto& in) { return converted(in); });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
