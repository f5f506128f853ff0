#include "libraries/tenspan.hpp"

#include <tenspan/autodiff.hpp>

namespace bench {
namespace {

namespace nn = ts::nn;
using Variable = ts::Variable<float>;
using Variables = std::vector<Variable>;

Variables variables_of(const Problem& problem) {
  Variables variables;
  for (const Buffer& input : problem.inputs) {
    // With no owner, each op would save a copy.
    variables.emplace_back(ts::wrap(input.data(), tenspan_view(input).shape(), [] {}));
  }
  return variables;
}

/// `first` is the first operand that gets a gradient.
auto gradient_of(Variable (*model)(const Variables&), std::size_t first = 1) {
  return [=](const Problem& problem) {
    Variables x = variables_of(problem);
    if (first > 0) x[0] = ts::detach(x[0]);
    return timed_new(problem, [=] {
      const Variable loss = ts::mean(ts::square(model(x)));
      return ts::ascontiguousarray(ts::backward(loss)[x[1]]);
    });
  };
}

Variable perceptron(const Variables& x) {
  return nn::linear(nn::relu(nn::linear(nn::relu(nn::linear(x[0], x[1], x[2])), x[3], x[4])), x[5], x[6]);
}

Variable convolutions(const Variables& x) {
  const Variable pooled = nn::max_pool(nn::conv(x[0], x[1], x[2], {.padding = {1, 1}}), {.kernel = {2, 2}});
  return nn::conv(pooled, x[3], x[4], {.padding = {1, 1}});
}

Variable attention(const Variables& x) { return nn::attention(x[0], x[1], x[2], {.causal = true}); }

Variable lstm(const Variables& x) { return nn::lstm(x[0], {}, {x[1], x[2], x[3], x[4]}).outputs; }

Variable layer_norm(const Variables& x) { return nn::layer_norm(x[0], x[1], x[2]); }

Variable batch_norm(const Variables& x) { return nn::batch_norm_training(x[0], {}, {}, x[1], x[2]); }

Trial product_of_tensors(const Problem& problem) {
  return timed_new(problem,
                   [a = tenspan_view(problem.inputs[0]), b = tenspan_view(problem.inputs[1])] { return a * b; });
}

Trial product_of_variables(const Problem& problem) {
  return timed_new(
      problem, [x = variables_of(problem)] { return x[0] * x[1]; },
      [](const Variable& result) { return result.value().data(); });
}

const Forms registration("Tenspan", {{"perceptron_gradient", gradient_of(perceptron)},
                                     {"conv_gradient", gradient_of(convolutions)},
                                     {"attention_gradient", gradient_of(attention, 0)},
                                     {"lstm_gradient", gradient_of(lstm)},
                                     {"layer_norm_gradient", gradient_of(layer_norm, 0)},
                                     {"batch_norm_gradient", gradient_of(batch_norm, 0)},
                                     {"product_of_tensors", product_of_tensors},
                                     {"product_of_variables", product_of_variables}});

}  // namespace
}  // namespace bench
