#pragma once

#include <concepts>

namespace tenspan {

template <class Signature>
class FunctionRef;

/// A reference to a callable, for passing down a call. It never allocates, and must not outlive the callable.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Callable>
    requires(!std::same_as<Callable, FunctionRef>) && requires(const Callable& given, Arguments... arguments) {
      static_cast<Result>(given(static_cast<Arguments&&>(arguments)...));
    }
  FunctionRef(const Callable& callable) : callable_(reinterpret_cast<const void*>(&callable)), call_(&call<Callable>) {}

  /// Calls the callable.
  Result operator()(Arguments... arguments) const { return call_(callable_, static_cast<Arguments&&>(arguments)...); }

 private:
  template <class Callable>
  static Result call(const void* callable, Arguments... arguments) {
    return static_cast<Result>(
        (*reinterpret_cast<const Callable*>(const_cast<void*>(callable)))(static_cast<Arguments&&>(arguments)...));
  }

  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace tenspan
