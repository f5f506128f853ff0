#include "libraries/torch.hpp"

#include <c10/core/InferenceMode.h>
#include <torch/csrc/autograd/autograd.h>

#include <memory>
#include <optional>

namespace bench {
namespace {

/// Times `make(operands)` with autograd on, which the other rows have off. `first` is the first that gets a gradient.
Trial with_autograd(const Problem& problem, std::size_t first, const auto& make) {
  const c10::InferenceMode recording(false);
  const Inputs x = inputs_of(problem);
  for (std::size_t index = first; index < x.size(); ++index) x[index].requires_grad_();
  Trial trial = timed_new(problem, [=] { return make(x); }, [](const at::Tensor& result) { return result.data_ptr(); });
  const auto mode = std::make_shared<std::optional<c10::InferenceMode>>();
  trial.enter = [=] { mode->emplace(false); };
  trial.leave = [=] { mode->reset(); };
  return trial;
}

auto gradient_of(at::Tensor (*model)(const Inputs&), std::size_t first = 1) {
  return [=](const Problem& problem) {
    return with_autograd(problem, first, [=](const Inputs& x) {
      const at::Tensor loss = model(x).square().mean();
      return torch::autograd::grad({loss}, at::TensorList(x).slice(first).vec())[1 - first].contiguous();
    });
  };
}

at::Tensor perceptron(const Inputs& x) {
  return at::linear(at::linear(at::linear(x[0], x[1], x[2]).relu(), x[3], x[4]).relu(), x[5], x[6]);
}

at::Tensor convolutions(const Inputs& x) {
  return at::conv2d(at::max_pool2d(at::conv2d(x[0], x[1], x[2], 1, at::IntArrayRef{1, 1}), 2), x[3], x[4], 1,
                    at::IntArrayRef{1, 1});
}

at::Tensor attention(const Inputs& x) { return at::scaled_dot_product_attention(x[0], x[1], x[2], {}, 0, true); }

at::Tensor lstm(const Inputs& x) {
  const at::Tensor zeros = at::zeros({1, x[0].size(1), x[0].size(2)});
  return std::get<0>(at::lstm(x[0], {zeros, zeros}, at::TensorList(x).slice(1), true, 1, 0, true, false, false));
}

at::Tensor layer_norm(const Inputs& x) { return at::layer_norm(x[0], x[1].sizes(), x[1], x[2]); }

at::Tensor batch_norm(const Inputs& x) { return at::batch_norm(x[0], x[1], x[2], {}, {}, true, 0.1, 1e-5, false); }

auto product(std::size_t first) {
  return [=](const Problem& problem) {
    return with_autograd(problem, first, [](const Inputs& x) { return x[0] * x[1]; });
  };
}

const Forms registration("libtorch", {{"perceptron_gradient", gradient_of(perceptron)},
                                      {"conv_gradient", gradient_of(convolutions)},
                                      {"attention_gradient", gradient_of(attention, 0)},
                                      {"lstm_gradient", gradient_of(lstm)},
                                      {"layer_norm_gradient", gradient_of(layer_norm, 0)},
                                      {"batch_norm_gradient", gradient_of(batch_norm, 0)},
                                      {"product_of_tensors", product(2)},
                                      {"product_of_variables", product(0)}});

}  // namespace
}  // namespace bench
