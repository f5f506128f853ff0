#pragma once

// Without VNNI, x86 multiplies bytes by an instruction that saturates at 16 bits. No input can make it do that if the
// positive weights that meet in such a sum come to at most 128, and the negative ones too. Most words of real weights
// are so far from that limit that two can share their 16-bit sums. So packing cuts the few words that are past it in
// two, and then finds each word a partner.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tenspan/cpu/integer/tile.hpp"

namespace tenspan::detail {

/// Panels whose words are in couples, and which word of a row each of those multiplies.
struct CoupledWeights {
  std::vector<std::int8_t> weights;
  std::vector<std::int32_t> order;
};

/// One word for each of a panel's columns.
struct PanelWord {
  static constexpr int most_sums = 64;
  static constexpr int limit = 128;

  void measure() {
    for (int sum = 0; sum < most_sums; ++sum) {
      const int first = +terms[sum][0], second = +terms[sum][1];
      loads[sum] = static_cast<std::int16_t>(std::max(first, 0) + std::max(second, 0));
      loads[most_sums + sum] = static_cast<std::int16_t>(-std::min(first, 0) - std::min(second, 0));
    }
    heaviest = 0;
    for (const std::int16_t load : loads) heaviest = std::max(heaviest, load);
  }

  /// Gives up the second term of each sum that is past the limit.
  PanelWord split() {
    PanelWord rest{index};
    for (int sum = 0; sum < most_sums; ++sum) {
      if (std::max(loads[sum], loads[most_sums + sum]) > limit) std::swap(rest.terms[sum][1], terms[sum][1]);
    }
    measure();
    rest.measure();
    return rest;
  }

  [[nodiscard]] bool suits(const PanelWord& other) const {
    std::int16_t most = 0;
    for (int sum = 0; sum < 2 * most_sums; ++sum)
      most = std::max(most, static_cast<std::int16_t>(loads[sum] + other.loads[sum]));
    return most <= limit;
  }

  std::int32_t index = 0;
  std::int8_t terms[most_sums][2]{};
  /// The positive terms of each 16-bit sum, and then the negative ones.
  std::int16_t loads[2 * most_sums]{};
  std::int16_t heaviest = 0;
};

/// The heaviest words choose first. One that finds no partner gets zeros.
inline void append_couples(const std::vector<PanelWord>& words, std::int64_t bytes, CoupledWeights& coupled) {
  std::vector<const PanelWord*> single;
  single.reserve(words.size());
  for (const PanelWord& word : words) single.push_back(&word);
  std::ranges::sort(single, {}, [](const PanelWord* word) { return std::pair(-word->heaviest, word); });
  const PanelWord zeros;
  for (auto first = single.begin(); first != single.end(); ++first) {
    if (*first == nullptr) continue;
    const auto second = std::find_if(first + 1, single.end(),
                                     [&](const PanelWord* other) { return other != nullptr && other->suits(**first); });
    for (const PanelWord* word : {*first, second != single.end() ? std::exchange(*second, nullptr) : &zeros}) {
      const auto* const terms = reinterpret_cast<const std::int8_t*>(&word->terms);
      coupled.weights.insert(coupled.weights.end(), terms, terms + bytes);
      coupled.order.push_back(word->index);
    }
  }
}

/// Appends a panel of `depth` words by `columns`, in which each word has four terms.
inline void couple_panel(const std::int8_t* panel, std::int64_t depth, std::int64_t columns, CoupledWeights& coupled) {
  // Partners lie this near, so that a row of inputs is still read in order, more or less.
  constexpr std::int64_t reach = 128;
  const std::int64_t bytes = columns * word_bytes;
  std::vector<PanelWord> words;
  for (std::int64_t first = 0; first < depth; first += reach) {
    words.clear();
    for (std::int64_t index = first; index < std::min(first + reach, depth); ++index) {
      PanelWord word{static_cast<std::int32_t>(index)};
      std::memcpy(&word.terms, panel + index * bytes, static_cast<std::size_t>(bytes));
      word.measure();
      if (word.heaviest > PanelWord::limit) words.push_back(word.split());
      words.push_back(word);
    }
    append_couples(words, bytes, coupled);
  }
}

}  // namespace tenspan::detail
