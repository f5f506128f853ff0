#include "graph.hpp"

#include <algorithm>
#include <functional>
#include <queue>

#include "tenspan/io/files/byte_source.hpp"

namespace tenspan::detail::runner {

std::string Node::label() const {
  const std::string kind = excerpt(domain.empty() ? type : domain + "." + type, 100);
  return fill_in("node {} ({}{})", quoted_name(name), kind, opset != 0 ? fill_in(", opset {}", opset) : "");
}

std::vector<Slot> Node::reads() const {
  std::vector<Slot> slots = inputs;
  std::erase(slots, left_out);
  for (const auto& inner : graphs)
    slots.insert(slots.end(), inner.second->captures.begin(), inner.second->captures.end());
  return slots;
}

void sort_nodes(std::vector<Node>& nodes) {
  std::unordered_map<Slot, std::size_t> makers;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    for (const Slot slot : nodes[index].outputs) makers[slot] = index;
  }
  std::vector<std::vector<std::size_t>> readers(nodes.size());
  std::vector<std::int64_t> waits(nodes.size());
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    for (const Slot slot : nodes[index].reads()) {
      const auto maker = makers.find(slot);
      if (maker == makers.end()) continue;
      readers[maker->second].push_back(index);
      ++waits[index];
    }
    if (waits[index] == 0) ready.push(index);
  }
  std::vector<Node> sorted;
  sorted.reserve(nodes.size());
  while (!ready.empty()) {
    const std::size_t next = ready.top();
    ready.pop();
    sorted.push_back(std::move(nodes[next]));
    for (const std::size_t reader : readers[next]) {
      if (--waits[reader] == 0) ready.push(reader);
    }
  }
  const auto stuck = std::ranges::find_if(waits, [](std::int64_t count) { return count > 0; });
  if (stuck != waits.end()) fail<FileError>("{} is on a cycle, or behind one", nodes[stuck - waits.begin()].label());
  nodes = std::move(sorted);
}

}  // namespace tenspan::detail::runner
