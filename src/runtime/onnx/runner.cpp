#include "runner.hpp"

#include <algorithm>

#include "../spaces.hpp"

namespace tenspan::detail::runner {
namespace {

std::shared_ptr<const Program> program_for(const std::shared_ptr<const Program>& program,
                                           const onnx::SessionOptions& options) {
  if (!options.device && options.outputs_on_device) fail<ValueError>("Session: `outputs_on_device` needs a device");
  if (!options.device) return program;
  if (*options.device < 0) fail<ValueError>("Session: there is no device {}", *options.device);
  try {
    space_support(device_space).on_device(*options.device, [](int /*index*/) {});
  } catch (const Error&) {
    rethrow_within("Session");
  }
  return program->twin_on(*options.device);
}

}  // namespace

Slot slot_of_weight(const char* op, const Graph& graph, std::string_view name, const AnyTensor& tensor) {
  const auto weight = std::ranges::find(graph.initializers, name, &Initializer::name);
  if (weight == graph.initializers.end())
    fail<IndexError>("{}: the model has no weight '{}'; weights() lists them", op, name);
  check_is_usable("weight", name, tensor, on_host);
  if (tensor.dtype() != weight->tensor.dtype())
    fail<TypeError>("{}: the weight '{}' is {}, not {}", op, name, weight->tensor.dtype(), tensor.dtype());
  if (tensor.shape() != weight->tensor.shape())
    fail<ShapeError>("{}: the weight '{}' has shape {}, not {}", op, name, weight->tensor.shape(), tensor.shape());
  return weight->slot;
}

Runner::Runner(const std::shared_ptr<const Program>& program, const onnx::SessionOptions& options)
    : options_(options),
      program_(program_for(program, options)),
      ports_(program_->graph()),
      generator_(options.seed ? random::Generator(*options.seed) : random::split()) {}

void Runner::check_output_names(const NamedTensors& outputs) const {
  for (const auto& entry : outputs) static_cast<void>(ports_.output_position(entry.first));
}

Worker& Runner::borrow_worker() {
  const std::lock_guard lock(mutex_);
  const std::size_t lane = std::ranges::find(workers_, false, &Worker::is_busy) - workers_.begin();
  if (lane == workers_.size()) workers_.push_back(std::make_unique<Worker>());
  Worker& worker = *workers_[lane];
  RunState& state = worker.state;
  if (worker.program != program_) {
    worker.plans = {};
    worker.program = program_;
    state.custom_operators = custom_operators_;
    state.device_weights = &program_->device_weights();
    state.profiles = options_.profile;
    state.memory.limit = options_.memory_limit;
  }
  if (worker.seeding != seedings_) state.generators = Generators(generator_, lane);
  worker.seeding = seedings_;
  state.location = location();
  worker.is_busy = true;
  return worker;
}

void Runner::give_back(Worker& worker) noexcept {
  worker.fresh_results.clear();
  worker.state.custom_results.clear();
  // The next run may come on another stream, and would write to the block that this one's kernels still use.
  if (location() != on_host) space_support(device_space).before_release(location());
  const std::lock_guard lock(mutex_);
  NodeSeconds& own = worker.state.seconds;
  if (!own.empty()) {
    // This moves the entries that are new, so nothing is allocated.
    seconds_.merge(own);
    for (const auto& [node, seconds] : own) seconds_.at(node) += seconds;
    own.clear();
  }
  worker.is_busy = false;
}

NamedTensors Runner::weights() const {
  const std::lock_guard lock(mutex_);
  return program_->weights();
}

void Runner::set_weights(const NamedTensors& named) {
  const std::lock_guard lock(mutex_);
  std::unordered_map<Slot, AnyTensor> weights;
  for (const auto& [name, tensor] : named) {
    const Slot slot = slot_of_weight("set_weights", program_->graph(), name, tensor);
    weights[slot] = clone_of(tensor);
  }
  auto operators = std::make_shared<CustomOperators>();
  program_ = std::make_shared<const Program>(*program_, weights);
  custom_operators_ = std::move(operators);
  for (const std::unique_ptr<Worker>& worker : workers_) {
    if (worker->is_busy) continue;
    worker->plans = {};
    worker->program = nullptr;
  }
}

void Runner::seed(std::uint64_t number) {
  const std::lock_guard lock(mutex_);
  generator_ = random::Generator(number);
  ++seedings_;
}

std::vector<onnx::NodeProfile> Runner::take_profile() {
  const std::lock_guard lock(mutex_);
  std::vector<onnx::NodeProfile> profile;
  for (const auto& [node, seconds] : std::exchange(seconds_, {})) profile.push_back({node->name, node->type, seconds});
  std::ranges::sort(profile, std::greater(), &onnx::NodeProfile::seconds);
  return profile;
}

}  // namespace tenspan::detail::runner
