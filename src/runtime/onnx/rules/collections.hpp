#pragma once

// What the rules for sequences share with those that run subgraphs.

#include <string_view>
#include <vector>

#include "../lowering.hpp"

namespace tenspan::detail::runner {

/// A rule whose inputs may be sequences or optionals.
inline Rule taking_collections(Rule rule) {
  rule.takes_collections = true;
  return rule;
}

/// The value itself. Throws TypeError if it is a sequence or an optional.
Value as_tensor(const Value& value);

/// Throws TypeError unless the items are tensors of one element type.
Value sequence_of(Tracer& tracer, const std::vector<Value>& items);

/// Throws TypeError unless it is a sequence.
std::vector<Value> items_of(const Value& sequence);

}  // namespace tenspan::detail::runner
