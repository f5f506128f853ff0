#pragma once

// The operator `Chain`, for the host.

#include <algorithm>
#include <iterator>
#include <string_view>
#include <vector>

#include "inputs.hpp"
#include "tenspan/cpu/layers/chain.hpp"
#include "tenspan/nn/operands.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

inline constexpr std::size_t most_links = 16;

/// Takes the first name from the steps.
inline LinkKind next_link(std::string_view& steps) {
  static constexpr std::string_view names[] = {"Add", "Sub", "SubFrom", "Mul",  "Div", "DivInto", "Max",
                                               "Min", "Neg", "Square",  "Sqrt", "Exp", "Log"};
  const std::string_view name(steps.begin(), std::ranges::find(steps, ' '));
  steps.remove_prefix(std::min(name.size() + 1, steps.size()));
  const auto matches = [&](std::string_view known) {
    return known.size() == name.size() && known[0] == name[0] && known == name;
  };
  const auto* const found = std::ranges::find_if(names, matches);
  if (found == std::end(names)) fail<ValueError>("Chain: there is no step '{}'", name);
  return static_cast<LinkKind>(found - names);
}

/// A call's steps, with their operands as the kernel reads them.
template <class T>
class Links {
 public:
  explicit Links(const Inputs<T>& in) : in_(in), first_(elements(0)) {
    const std::string_view all = in.attribute("steps").text();
    std::int64_t input = 1;
    for (std::string_view steps = all; count_ == 0 || !steps.empty(); ++count_) {
      if (count_ == most_links) fail<ValueError>("Chain: '{}' has more than {} steps", all, most_links);
      links_[count_] = {next_link(steps), nullptr, 0};
      if (has_operand(links_[count_].kind) && input++ < in.count()) take_operand(links_[count_], input - 1);
    }
    if (input != in.count()) fail<ValueError>("Chain: '{}' takes {} inputs, not {}", all, input, in.count());
  }

  [[nodiscard]] Array<T> result() const {
    const auto kernel = [&](const TensorSpan<T, Host>& result) {
      write_through("Chain", result, true, [&](const TensorSpan<T, Host>& output) {
        run_chain<T>({links_, count_}, first_, output.data(), output.size());
      });
    };
    return produce_from<T, Host>("Chain", in_.out(), in_.shape(0), InPlace::never, kernel, {read_, read_count_});
  }

 private:
  [[nodiscard]] const AnyTensor& on_host(std::int64_t input) const {
    const AnyTensor& tensor = in_.context().input(input);
    if (tensor.space_name() != Host::name)
      fail<TypeError>("Chain: input {} is in {} memory", input, tensor.space_name());
    return tensor;
  }

  const T* elements(std::int64_t input) {
    const RawView view = ErasedTensor::raw_view(on_host(input));
    if (!view.layout->is_contiguous()) return copies_.emplace_back(clone(in_.span(input))).data();
    read_[read_count_++] = {view, 0};
    return static_cast<const T*>(view.data);
  }

  void take_operand(Link<T>& link, std::int64_t input) {
    const AnyTensor& operand = on_host(input);
    if (operand.size() == 1 && operand.shape().size() <= in_.shape(0).size()) {
      link.scalar = *static_cast<const T*>(ErasedTensor::raw_view(operand).data);
    } else if (operand.shape() == in_.shape(0)) {
      link.operands = elements(input);
    } else {
      fail<ShapeError>("Chain: input {} has shape {}, but needs {} or one element", input, operand.shape(),
                       in_.shape(0));
    }
  }

  const Inputs<T>& in_;
  std::vector<Array<T>> copies_;
  CheckedInput read_[most_links + 1];
  std::size_t read_count_ = 0;
  const T* first_;
  Link<T> links_[most_links];
  std::size_t count_ = 0;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
