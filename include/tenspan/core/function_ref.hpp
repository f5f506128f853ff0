#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

namespace tenspan {

template <class Signature>
class FunctionRef;

/// A reference to a callable, for passing down a call. It never allocates, and must not outlive the callable.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Callable>
    requires(!std::same_as<Callable, FunctionRef> && std::is_invocable_r_v<Result, const Callable&, Arguments...>)
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* erased, Arguments... arguments) -> Result {
          return (*static_cast<const Callable*>(erased))(std::forward<Arguments>(arguments)...);
        }) {}

  /// Calls the callable.
  Result operator()(Arguments... arguments) const { return call_(callable_, std::forward<Arguments>(arguments)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace tenspan
