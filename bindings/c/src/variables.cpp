#include "handles.hpp"

using namespace tenspan;
using namespace tenspan::detail;
using namespace tenspan::detail::c;

struct TenspanGradients : Counted {
  explicit TenspanGradients(Gradients given) : found(std::move(given)) {}

  const Gradients found;
};

TenspanStatus tenspan_variable(const TenspanTensorHandle* tensor, TenspanTensorHandle** result) {
  return give_tensor(result, [&] { return AnyVariable(tensor_of(tensor)); });
}

TenspanStatus tenspan_detach(const TenspanTensorHandle* tensor, TenspanTensorHandle** result) {
  return give_tensor(result, [&] { return tensor_of(tensor); });
}

int32_t tenspan_is_variable(const TenspanTensorHandle* tensor) { return is_variable(tensor) ? 1 : 0; }

TenspanStatus tenspan_differentiate(const TenspanTensorHandle* output, const TenspanTensorHandle* seed,
                                    int32_t keep_graph, TenspanGradients** result) {
  return give(result, [&] {
    const AnyVariable variable = variable_of(output, "output");
    const BackwardOptions options{keep_graph != 0};
    return new TenspanGradients(seed != nullptr ? backward(variable, seed->tensor, options)
                                                : backward(variable, options));
  });
}

void tenspan_retain_gradients(TenspanGradients* gradients) { retain(gradients); }

void tenspan_release_gradients(TenspanGradients* gradients) { release(gradients); }

TenspanStatus tenspan_dense_gradient(const TenspanGradients* gradients, const TenspanTensorHandle* variable,
                                     TenspanTensorHandle** result) {
  return give_tensor(result, [&] { return required(gradients, "gradients").found[variable_of(variable, "variable")]; });
}

TenspanStatus tenspan_gradient(const TenspanGradients* gradients, const TenspanTensorHandle* variable,
                               TenspanTensorHandle** result) {
  return give(result, [&]() -> TenspanTensorHandle* {
    const Gradients& found = required(gradients, "gradients").found;
    const AnyVariable leaf = variable_of(variable, "variable");
    if (!found.contains(leaf)) return nullptr;
    return new TenspanTensorHandle(found.is_sparse(leaf) ? found.sparse(leaf) : found[leaf]);
  });
}
