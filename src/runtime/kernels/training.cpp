#include <string>
#include <vector>

#include "sparse_table.hpp"
#include "tenspan/optim.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

namespace {

template <class Method>
typename Method::Options options_of(const Arguments& in) {
  typename Method::Options options;
  const auto read = [&]<class Value>(const char* name, Value& value) {
    if constexpr (std::same_as<Value, bool>) {
      value = in.flag(name);
    } else {
      value = in.real(name);
    }
  };
  Method::each_option(read, options);
  return options;
}

/// The inputs are the weights, the gradient, the states, and for Adam the number of steps so far. FTRL's third state is
/// optional, and no output.
constexpr std::int64_t first_state_input = 2;
constexpr std::int64_t steps_input = 4;
constexpr std::int64_t last_weights_input = 4;

bool share_memory(const AnyTensor& first, const AnyTensor& second) {
  const auto elements = [](const AnyTensor& any) {
    return any.layout_name() == "dense" ? any : ErasedSparse::of(any).values.to_any<Here>();
  };
  return may_overlap(ErasedTensor::raw_view(elements(first)), ErasedTensor::raw_view(elements(second)));
}

/// Throws unless an input can be updated in place.
void check_writable(const Arguments& in, std::int64_t input, DType dtype) {
  const AnyTensor& given = in.context().input(input);
  if (given.is_read_only()) fail<TypeError>("{}: input {} is updated in place, but is read-only", in.name(), input);
  if (input < first_state_input) return;
  if (given.dtype() != dtype)
    fail<TypeError>("{}: the state in input {} is {}, not {}", in.name(), input, given.dtype(), dtype);
  if (given.shape() != in.shape(0) || !ErasedTensor::of(given).layout.is_contiguous()) {
    fail<ShapeError>("{}: the state in input {} must be contiguous, with the weights' shape {}", in.name(), input,
                     in.shape(0));
  }
  if (given.device() != in.place().device)
    fail<ValueError>("{}: input {} is on another device than the weights", in.name(), input);
  for (std::int64_t earlier = 0; earlier < input; ++earlier) {
    if (share_memory(in.context().input(earlier), given))
      fail<ValueError>("{}: inputs {} and {} share memory", in.name(), earlier, input);
  }
}

std::int64_t steps_so_far(const Arguments& in) {
  const std::int64_t steps = in.has(steps_input) ? in.context().input(steps_input).as<const std::int64_t>().item() : 0;
  if (steps < 0 || steps == INT64_MAX)
    fail<ValueError>("{}: the number of steps, {}, is out of range", in.name(), steps);
  return steps;
}

/// An optimizer on the state that the caller keeps. With none, it makes that of a new run.
template <class Method, class T>
class Resumed : public exposed::Optimizer<Method, T, Here> {
 public:
  explicit Resumed(const Arguments& in)
      : exposed::Optimizer<Method, T, Here>(writable<T>(in, 0), options_of<Method>(in), given_states(in),
                                            counts_steps ? steps_so_far(in) : 0) {}

  template <class Gradient>
  std::vector<AnyTensor> after(const Gradient& gradient) {
    // The outputs share what the step changes. They come first, so that no allocation can fail once it has.
    std::vector<AnyTensor> outputs{this->weights()};
    for (const auto& state : this->states()) outputs.emplace_back(state);
    outputs.resize(1 + usual_states);
    if (counts_steps) outputs.emplace_back(full<std::int64_t>({}, this->steps() + 1));
    this->step(gradient);
    return outputs;
  }

 private:
  static constexpr bool counts_steps = std::same_as<Method, AdamMethod>;
  static constexpr std::int64_t usual_states = std::min<std::int64_t>(std::ssize(Method::state_names), 2);

  template <class Stored>
  static Array<Stored> writable(const Arguments& in, std::int64_t input) {
    check_writable(in, input, dtype_of<Stored>);
    return in.context().input(input).as<Stored, Dense<Here>>();
  }

  static std::vector<Array<compute_t<T>>> given_states(const Arguments& in) {
    std::vector<Array<compute_t<T>>> states;
    if (in.context().input(0).size() == 0) return states;
    const auto is_given = [&](std::int64_t input) {
      if (in.has(input) != in.has(first_state_input)) fail<ValueError>("{}: give all of the state, or none", in.name());
      return in.has(input);
    };
    for (std::int64_t input = first_state_input; input < first_state_input + usual_states; ++input) {
      if (is_given(input)) states.push_back(writable<compute_t<T>>(in, input));
    }
    if (counts_steps) is_given(steps_input);
    if (std::same_as<Method, FtrlMethod> && in.has(last_weights_input) && is_given(last_weights_input))
      states.push_back(writable<compute_t<T>>(in, last_weights_input));
    return states;
  }
};

template <class Method>
void add_optimizer(const Table& table, const std::string& signature) {
  const std::string name(name_in(signature));
  table.add<real_floats>(signature, "A step of `optim::" + name + "`, in place",
                         []<class T>(const Inputs<T>& in) { return Resumed<Method, T>(in).after(in[1]); });
  add_sparse<real_floats, Where::second>(table, RowStorages{}, "Sparse" + signature,
                                         "The same as `" + name + "`, for a row-sparse gradient",
                                         []<class T, class Storage>(const SparseInputs<T, Storage>& in) {
                                           return Resumed<Method, T>(in).after(in.sparse(1));
                                         });
}

template <class T>
auto loss_and_gradient(optim::Loss<T, Here> result) {
  return std::tuple(std::move(result.loss), std::move(result.gradient));
}

void add_losses(const Table& table) {
  table.add<real_floats>("LogisticLoss(logits, labels) -> loss, gradient", "`optim::logistic_loss`",
                         [](const auto& in) { return loss_and_gradient(optim::logistic_loss(in[0], in[1])); });
  table.add<real_floats>("SoftmaxCrossEntropy(logits, labels: any) -> loss, gradient", "`optim::softmax_cross_entropy`",
                         [](const auto& in) {
                           const DType labels = in.context().input(1).dtype();
                           if (labels == in.context().dtype())
                             return loss_and_gradient(optim::softmax_cross_entropy(in[0], in[1]));
                           if (labels != DType::int32 && labels != DType::int64) {
                             fail<TypeError>("{}: the labels are {}, not int32, int64 or {}", in.name(), labels,
                                             in.context().dtype());
                           }
                           return loss_and_gradient(optim::softmax_cross_entropy(in[0], in.indices(1)));
                         });
  table.add<real_floats>("SquaredDistance(a, b) -> loss, gradient", "`optim::squared_distance`",
                         [](const auto& in) { return loss_and_gradient(optim::squared_distance(in[0], in[1])); });
}

}  // namespace

void add_training(const Table& table) {
  add_losses(table);
  add_optimizer<FtrlMethod>(
      table,
      "Ftrl(weights, gradient, z?: any, n?: any, last_weights?: any; alpha: float = 0.1, beta: float = 1, l1: float "
      "= 0, l2: float = 0) -> weights, z, n");
  add_optimizer<AdagradMethod>(table,
                               "Adagrad(weights, gradient, accumulator?: any; rate: float = 0.01, weight_decay: float "
                               "= 0, epsilon: float = 1e-10, initial_accumulator: float = 0) -> weights, accumulator");
  add_optimizer<AdamMethod>(table,
                            "Adam(weights, gradient, mean?: any, mean_square?: any, steps?: int64; rate: float = "
                            "0.001, beta1: float = 0.9, beta2: float = 0.999, epsilon: float = 1e-8, weight_decay: "
                            "float = 0, decoupled: int = 0) -> weights, mean, mean_square, steps");
  add_optimizer<SgdMethod>(table,
                           "Sgd(weights, gradient, velocity?: any; rate: float = 0.01, momentum: float = 0, "
                           "weight_decay: float = 0, nesterov: int = 0) -> weights, velocity");
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
