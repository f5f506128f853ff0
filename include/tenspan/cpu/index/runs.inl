// Inlines a functor where the compiler may vectorise it for this target.

namespace tenspan::detail::TENSPAN_TARGET {

template <class Function>
void run_between(const Function& function, std::int64_t begin, std::int64_t end) {
  // Writing a result cannot change a copy, so its members stay in registers.
  const Function own = function;
  own(begin, end);
}

template <class Function>
constexpr RunLoop<Function> fill(Target /*target*/, RunLoop<Function> /*entry*/) {
  return {&run_between<Function>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
