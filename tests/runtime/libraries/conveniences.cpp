// A library that uses what the example leaves out of the C++ convenience.

#include <stdexcept>
#include <tenspan/runtime/library.hpp>

namespace ts = tenspan;

namespace {

void remember(ts::OperatorContext& context) {
  auto& last = context.state<ts::AnyTensor>();
  context.set_output(0, std::exchange(last, context.input(0)));
}

void throw_error(ts::OperatorContext& context) {
  const std::string& kind = context.attribute("kind").text();
  if (kind == "shape") throw ts::ShapeError("too wide");
  if (kind == "standard") throw std::logic_error("no sense");
  throw 7;
}

/// The result is a view of a tensor that only this function held.
void flip_own(ts::OperatorContext& context) {
  const auto own = ts::adopt(std::vector<float>{1, 2, 3});
  context.set_output(0, context.call("Flip", {own}, {{"axes", {0}}})[0]);
}

void give_away(ts::OperatorContext& context) { context.call("Keep", {ts::adopt(std::vector<float>{7, 8})}); }

void repeat(ts::OperatorContext& context) {
  ts::AnyTensor latest = context.input(0);
  for (int round = 0; round < 50; ++round) latest = context.call("Next", {latest})[0];
  context.set_output(0, latest);
}

void count_threads(ts::OperatorContext& context) {
  const auto counts = ts::detail::allocate_tensor<std::int64_t, ts::Host>("threads", {64}, 0);
  ts::parallel_for(64, 1, [&](std::int64_t place, std::int64_t /*end*/) { counts(place) = ts::num_threads(); });
  context.set_output(0, counts);
}

}  // namespace

TENSPAN_OPERATOR_LIBRARY(library) {
  library.add("Remember(x) -> earlier", remember);
  library.add("Raise(; kind: string) -> ()", throw_error);
  library.add("FlipOwn() -> y", flip_own);
  library.add("GiveAway() -> ()", give_away);
  library.add("Repeat(x) -> y", repeat);
  library.add("CountThreads() -> counts", count_threads);
  library.add_kernel("Relu", {.engine = "lazy", .forward = [](ts::OperatorContext& context) {
                                context.set_output(0, context.input(0));
                              }});
}
