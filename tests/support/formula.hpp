// Property checks of ops that work on each element alone.
#pragma once

#include "support/check.hpp"

namespace tenspan_test {

/// The result for one element of each operand. Unary ops get the same value twice.
using Formula = std::function<Value(Value, Value)>;

/// Checks an op of one or two operands over random broadcast shapes, and that it allocates nothing.
void check_elementwise(const Op& op, const Formula& formula, const Fill& fill = with_extremes,
                       const Accuracy& accuracy = {});
/// The same for a formula of real numbers.
void check_real(const Op& op, const std::function<Real(Real, Real)>& formula, const Fill& fill = with_extremes,
                const Accuracy& accuracy = {});

}  // namespace tenspan_test

/// The op `ts::name` on one or two tensors of the type `T`, with results of the type `Result`.
#define UNARY(name, Result, T) tenspan_test::make_op<Result, T>(CALL(name))
#define BINARY(name, Result, T) tenspan_test::make_op<Result, T, T>(CALL(name))
