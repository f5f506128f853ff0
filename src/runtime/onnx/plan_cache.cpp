#include "plan_cache.hpp"

#include <algorithm>

namespace tenspan::detail::runner {
namespace {

std::size_t mixed(std::size_t hash, std::size_t number) {
  return (hash + number + 1) * 0x9E3779B97F4A7C15U ^ hash >> 29;
}

std::size_t signature_of(InputList inputs) {
  std::size_t hash = 0;
  for (const AnyTensor* input : inputs) {
    for (const std::int64_t extent : input->shape()) hash = mixed(hash, extent);
  }
  return hash;
}

std::int64_t elements_of(InputList inputs) {
  std::int64_t count = 0;
  for (const AnyTensor* input : inputs) count += std::min(input->size(), INT64_MAX - count);
  return count;
}

/// The inputs that do not suit a plan.
struct Difference {
  std::size_t count = 0;
  std::size_t hash = 0;
};

Difference difference_from(const Plan& plan, InputList inputs) {
  Difference difference;
  for (std::size_t position = 0; position < inputs.size(); ++position) {
    if (!plan.suits(position, *inputs[position])) difference = {difference.count + 1, mixed(difference.hash, position)};
  }
  return difference;
}

void remember(std::deque<std::size_t>& recent, std::size_t hash, std::size_t most) {
  if (recent.size() == most) recent.pop_front();
  recent.push_back(hash);
}

const std::vector<AnyTensor>* kept_in(std::vector<AnyTensor>& place, std::optional<std::vector<AnyTensor>> outputs) {
  return outputs ? &(place = std::move(*outputs)) : nullptr;
}

}  // namespace

PlanCache::Entry::Entry(Recording recording, const Run& run)
    : plan(std::move(recording), run.inputs.size()),
      signature(signature_of(run.inputs)),
      input_elements(elements_of(run.inputs)) {}

PlanCache::Entries::iterator PlanCache::find(const Run& run, std::size_t signature) {
  return std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.signature == signature && difference_from(entry.plan, run.inputs).count == 0;
  });
}

/// A custom operator must not be called twice, as it could be if a repair were given up.
PlanCache::Entries::iterator PlanCache::find_near(const Run& run) {
  auto nearest = entries_.end();
  if (run.program.has_custom_nodes()) return nearest;
  std::size_t fewest = run.inputs.size();
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    const Difference difference = difference_from(entry->plan, run.inputs);
    if (difference.count >= fewest || std::ranges::count(sweeping_changes_, difference.hash) > 0) continue;
    fewest = difference.count;
    nearest = entry;
  }
  return nearest;
}

bool PlanCache::recurs(std::size_t signature) {
  constexpr std::size_t most_misses = 8;
  const bool was_seen = std::ranges::count(misses_, signature) > 0;
  remember(misses_, signature, most_misses);
  return was_seen;
}

const std::vector<AnyTensor>* PlanCache::replay(const Run& run, std::vector<AnyTensor>& repaired) {
  if (!entries_.empty() && entries_.front().failures >= patience_) {
    entries_.pop_front();
    patience_ *= 2;
  }
  const std::size_t signature = signature_of(run.inputs);
  auto entry = find(run, signature);
  const bool is_exact = entry != entries_.end();
  // A growing state has each length once, though another may have it too.
  if (!is_exact && (!run.rooms.empty() || !recurs(signature))) entry = find_near(run);
  if (entry == entries_.end()) return nullptr;
  if (entry != entries_.begin()) expire_pooled_blocks();
  entries_.splice(entries_.begin(), entries_, entry);
  obtain_blocks(run);
  entry->was_reused = true;
  entry->plan.place_in(blocks_);
  const Generators before = run.state.generators;
  const Outline& outline = entry->plan.outline();
  const bool repeats =
      is_exact && !outline.grows_a_state && (!outline.has_open_shapes || run.program.has_custom_nodes());
  if (const std::vector<AnyTensor>* const outputs = repeats ? repeat(run, repaired) : adapt(run, repaired))
    return outputs;
  run.state.generators = before;
  if (is_exact) entries_.pop_front();
  return nullptr;
}

const std::vector<AnyTensor>* PlanCache::repeat(const Run& run, std::vector<AnyTensor>& repaired) {
  Entry& entry = entries_.front();
  const Plan::Loan loan(entry.plan, run.inputs);
  const std::size_t stop = entry.plan.run_steps(0, entry.plan.step_count(), run.state);
  if (stop == entry.plan.step_count()) {
    entry.failures = 0;
    return &entry.plan.results();
  }
  if (run.program.has_custom_nodes()) return nullptr;
  const std::vector<AnyTensor>* const outputs = kept_in(repaired, Repair(entry.plan, run).resume_at_guard(stop));
  ++entry.failures;
  return outputs;
}

const std::vector<AnyTensor>* PlanCache::adapt(const Run& run, std::vector<AnyTensor>& repaired) {
  constexpr std::size_t most_changes = 64;
  Plan& plan = entries_.front().plan;
  const Plan::Loan loan(plan, run.inputs);
  Repair repair(plan, run);
  const std::vector<AnyTensor>* const outputs = kept_in(repaired, repair.run());
  if (outputs == nullptr || repair.replaced_steps() > plan.step_count() * 3 / 4)
    remember(sweeping_changes_, difference_from(plan, run.inputs).hash, most_changes);
  return outputs;
}

Memory PlanCache::make_way_for_trace(const Run& run) {
  const std::size_t block_bytes = largest_block_bytes(on_host) + largest_block_bytes(0);
  std::size_t allowance = std::max(least_constant_bytes, block_bytes / 4);
  entries_.remove_if([&](const Entry& entry) {
    if (entry.plan.constant_bytes() > allowance) return true;
    allowance -= entry.plan.constant_bytes();
    return false;
  });
  // A custom operator may keep a view of the block, and the tensors of larger inputs would not fit in it.
  const bool lends = elements_of(run.inputs) <= block_input_elements_ && !run.program.has_custom_nodes() &&
                     run.state.location == on_host;
  if (!lends) release_blocks();
  expire_pooled_blocks();
  return blocks_[on_host];
}

void PlanCache::add(Recording recording, const Run& run) {
  if (recording.outline.grows_a_state && run.program.has_custom_nodes()) return;
  entries_.emplace_front(std::move(recording), run);
  // A block has gaps, so it may pass a limit that the trace kept to.
  if (std::ranges::max(entries_.front().plan.block_bytes().items) > run.state.memory.limit) return entries_.pop_front();
  make_room();
  // Allocated now, so that a repeated run allocates nothing.
  if (!blocks_[on_host]) obtain_blocks(run);
}

/// Plans that were never used again go first, so that shapes which come only once do not push out the usual ones.
void PlanCache::make_room() {
  std::size_t bytes = 0;
  for (const Entry& entry : entries_) bytes += entry.plan.record_bytes();
  constexpr std::size_t fewest_plans = 4;
  while (entries_.size() > most_plans || (bytes > most_record_bytes && entries_.size() > fewest_plans)) {
    const auto older = std::ranges::subrange(entries_.rbegin(), std::prev(entries_.rend(), 2));
    const auto unused = std::ranges::find(older, false, &Entry::was_reused);
    const auto leaving = std::prev(unused != older.end() ? unused.base() : entries_.end());
    bytes -= leaving->plan.record_bytes();
    entries_.erase(leaving);
  }
}

std::size_t PlanCache::largest_block_bytes(Location location) const {
  std::size_t bytes = 0;
  for (const Entry& entry : entries_) bytes = std::max(bytes, entry.plan.block_bytes()[location]);
  return bytes;
}

/// If a block cannot be had, the plans go, or one large run would make every smaller one fail after it.
void PlanCache::obtain_blocks(const Run& run) {
  const Location locations[] = {on_host, run.state.location};
  const auto suffices = [&](Location at) { return blocks_[at].size() >= entries_.front().plan.block_bytes()[at]; };
  if (std::ranges::all_of(locations, suffices)) return;
  release_blocks();
  try {
    for (const Location at : locations) {
      if (!blocks_[at]) blocks_[at] = blank_tensor(DType::uint8, Layout("onnx", {largest_block_bytes(at)}), at).memory;
    }
    for (const Entry& entry : entries_) block_input_elements_ = std::max(block_input_elements_, entry.input_elements);
  } catch (const AllocationError&) {
    entries_.clear();
    blocks_ = {};
    throw;
  }
}

void PlanCache::release_blocks() {
  block_input_elements_ = 0;
  blocks_ = {};
  for (Entry& entry : entries_) entry.plan.place_in(blocks_);
}

}  // namespace tenspan::detail::runner
