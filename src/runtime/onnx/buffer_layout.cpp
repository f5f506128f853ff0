#include "buffer_layout.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace tenspan::detail::runner {
namespace {

/// Hands out parts of one block. A part that was given back serves the next request that it is the smallest to fit.
class Arena {
 public:
  struct Part {
    std::size_t offset = 0;
    std::size_t bytes = 0;
  };

  Part take(std::size_t bytes) {
    const std::size_t rounded = round_up(static_cast<std::int64_t>(bytes), host_alignment);
    const auto found = free_.lower_bound(rounded);
    if (found == free_.end()) return {std::exchange(size_, size_ + rounded), rounded};
    const Part part{found->second, found->first};
    free_.erase(found);
    return part;
  }

  /// It goes before others of its size, since it is the likeliest to be in the cache.
  void give_back(const Part& part) { free_.emplace_hint(free_.lower_bound(part.bytes), part.bytes, part.offset); }

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::multimap<std::size_t, std::size_t> free_;
  std::size_t size_ = 0;
};

/// For each buffer, how many steps must have run before its bytes may serve another.
std::vector<std::size_t> lifetimes_of(const Recording& recording) {
  std::vector<std::size_t> ends(recording.buffers.size());
  const auto use = [&](const Operand& operand, std::size_t end) {
    if (!operand.is_fixed()) ends[operand.place.buffer] = std::max(ends[operand.place.buffer], end);
  };
  for (std::size_t step = 0; step < recording.steps.size(); ++step) {
    for (const Operand& operand : recording.steps[step].inputs) use(operand, step + 1);
    for (const Operand& operand : recording.steps[step].outputs) use(operand, step + 1);
  }
  for (const RecordedValue& value : recording.outline.values) {
    if (!value.operand || recording.outline.stages.empty()) continue;
    use(*value.operand, value.slot == left_out ? SIZE_MAX : recording.outline.stages[value.last_stage].end_step);
  }
  return ends;
}

}  // namespace

BufferLayout lay_out_buffers(const Recording& recording) {
  const std::vector<std::size_t> ends = lifetimes_of(recording);
  std::vector<std::size_t> by_end(ends.size());
  std::iota(by_end.begin(), by_end.end(), 0);
  std::ranges::sort(by_end, {}, [&](std::size_t buffer) { return std::pair(ends[buffer], buffer); });
  ByLocation<Arena> arenas;
  std::vector<Arena::Part> parts(ends.size());
  auto next_to_end = by_end.begin();
  for (std::size_t step = 0; step < recording.steps.size(); ++step) {
    for (; next_to_end != by_end.end() && ends[*next_to_end] <= step; ++next_to_end) {
      if (parts[*next_to_end].bytes > 0)
        arenas[recording.buffers[*next_to_end].location].give_back(parts[*next_to_end]);
    }
    for (const Operand& output : recording.steps[step].outputs)
      parts[output.place.buffer] = arenas[output.location].take(recording.buffers[output.place.buffer].bytes);
  }
  BufferLayout layout{{}, {{arenas.items[0].size(), arenas.items[1].size()}}};
  for (const Arena::Part& part : parts) layout.offsets.push_back(part.offset);
  return layout;
}

}  // namespace tenspan::detail::runner
