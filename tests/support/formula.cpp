#include "support/formula.hpp"

namespace tenspan_test {

void check_elementwise(const Op& op, const Formula& formula, const Fill& fill, const Accuracy& accuracy) {
  for_trials(op.label(), 30, [&](Random& random) {
    const Integers shape = random.shape();
    Arrays inputs;
    for (const DType type : op.input_types)
      inputs.push_back(random.array(type, op.input_types.size() > 1 ? random.shrunk(shape) : shape, fill));
    check(random, op.allocating_nothing(), inputs, combined(inputs.front(), inputs.back(), formula), accuracy);
  });
}

void check_real(const Op& op, const std::function<Real(Real, Real)>& formula, const Fill& fill,
                const Accuracy& accuracy) {
  check_elementwise(op, [&](Value a, Value b) { return formula(a.real(), b.real()); }, fill, accuracy);
}

}  // namespace tenspan_test
