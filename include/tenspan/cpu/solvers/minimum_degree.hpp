#pragma once

// An order of elimination that keeps the factors sparse, by Amestoy, Davis and Duff's approximate minimum degree.
//
// Eliminating a variable joins all its neighbours to each other. The graph does not get those edges: the variable turns
// into a *clique*, which lists the neighbours once. Variables with the same neighbours are merged into one of a greater
// weight, and degrees count weights.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "tenspan/cpu/solvers/lines.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Such a line would be read at nearly every step, so it is left out of the graph, and comes last.
inline bool is_crowded_line(std::int64_t length, std::int64_t size) {
  return static_cast<double>(length) > 16 + 8 * std::sqrt(static_cast<double>(size));
}

/// Variables by their degree. The last that was put in is the first of its degree to come out.
class DegreeQueue {
 public:
  explicit DegreeQueue(std::int64_t size) : size_(size), links_(2 * size + 2, {2 * size + 1, no_index}) {}

  void insert(std::int64_t variable, std::int64_t degree) {
    const std::int64_t head = size_ + degree;
    links_[variable] = {links_[head].next, head};
    links_[links_[head].next].previous = variable;
    links_[head].next = variable;
    least_ = std::min(least_, degree);
  }

  void remove(std::int64_t variable) {
    const Link link = links_[variable];
    links_[link.previous].next = link.next;
    links_[link.next].previous = link.previous;
  }

  [[nodiscard]] std::int64_t least() {
    while (links_[size_ + least_].next >= size_) ++least_;
    return links_[size_ + least_].next;
  }

 private:
  struct Link {
    std::int64_t next;
    std::int64_t previous;
  };

  std::int64_t size_;
  /// Those of the variables, then a head for each degree, and last the end that all lists share.
  std::vector<Link> links_;
  std::int64_t least_ = 0;
};

class MinimumDegree {
 public:
  /// For Cholesky's method on a symmetric pattern.
  static IndexList of_symmetric(const LinePattern& a) {
    MinimumDegree graph(a, 0);
    for (std::int64_t variable = 0; variable < a.size(); ++variable) {
      graph.list_variables(variable, a[variable]);
      graph.nodes_[variable].degree = graph.nodes_[variable].length;
    }
    return graph.eliminate_all();
  }

  /// For that on `A^T A`, which is never formed: each row is a clique from the start. Whichever rows LU then takes as
  /// its pivots, its factors fit in that pattern.
  static IndexList of_columns(const LinePattern& columns, const LinePattern& rows) {
    const std::int64_t size = columns.size();
    MinimumDegree graph(columns, size);
    for (std::int64_t row = 0; row < size; ++row) {
      if (is_crowded_line(rows.length(row), size)) continue;
      graph.list_variables(size + row, rows[row]);
      graph.reach_[size + row] = {graph.nodes_[size + row].length, 1};
    }
    for (std::int64_t column = 0; column < size; ++column) graph.list_cliques(column, columns[column]);
    return graph.eliminate_all();
  }

 private:
  /// A variable lists its cliques and then its other neighbours. A clique lists its variables.
  struct Node {
    std::int64_t start = 0;
    std::int64_t length = 0;
    std::int64_t cliques = 0;
    std::int64_t degree = 0;
  };

  /// A clique's weight; and `stamp_` plus the part of it outside the newest clique, or zero once another covers it.
  struct Reach {
    std::int64_t weight = 0;
    std::int64_t outside = 0;
  };

  MinimumDegree(const LinePattern& a, std::int64_t cliques)
      : size_(a.size()),
        nodes_(size_ + cliques),
        reach_(size_ + cliques),
        weights_(size_),
        members_(size_),
        seen_(size_ + cliques),
        buckets_(std::bit_ceil(static_cast<std::uint64_t>(size_)), no_index),
        next_in_bucket_(size_),
        queue_(size_) {
    std::iota(members_.begin(), members_.end(), 0);
    lists_.reserve(2 * a.entries() + size_);
    order_.reserve(size_);
    for (std::int64_t variable = 0; variable < size_; ++variable) {
      if (is_crowded_line(a.length(variable), size_)) {
        crowded_.push_back(variable);
      } else {
        weights_[variable] = 1;
      }
    }
  }

  [[nodiscard]] std::span<std::int64_t> list_of(std::int64_t node) {
    return {lists_.data() + nodes_[node].start, static_cast<std::size_t>(nodes_[node].length)};
  }

  void list_variables(std::int64_t node, std::span<const std::int64_t> variables) {
    nodes_[node].start = std::ssize(lists_);
    for (const std::int64_t variable : variables) {
      if (variable != node && weights_[variable] > 0) lists_.push_back(variable);
    }
    nodes_[node].length = std::ssize(lists_) - nodes_[node].start;
  }

  void list_cliques(std::int64_t variable, std::span<const std::int64_t> rows) {
    Node& node = nodes_[variable];
    node.start = std::ssize(lists_);
    for (const std::int64_t row : rows) {
      if (reach_[size_ + row].weight == 0) continue;
      lists_.push_back(size_ + row);
      node.degree = std::min(node.degree + reach_[size_ + row].weight - 1, size_ - 1);
    }
    node.length = node.cliques = std::ssize(lists_) - node.start;
  }

  IndexList eliminate_all() {
    for (std::int64_t variable = 0; variable < size_; ++variable) {
      if (weights_[variable] > 0) queue_.insert(variable, nodes_[variable].degree);
    }
    while (remaining() > 0) eliminate(queue_.least());
    order_.insert(order_.end(), crowded_.begin(), crowded_.end());
    return std::move(order_);
  }

  [[nodiscard]] std::int64_t remaining() const { return size_ - std::ssize(crowded_) - std::ssize(order_); }

  void eliminate(std::int64_t pivot) {
    queue_.remove(pivot);
    append_to_order(pivot);
    form_clique(pivot);
    measure_overlaps(pivot);
    for (const std::int64_t variable : list_of(pivot)) update_list(variable, pivot);
    for (const std::size_t bucket : used_buckets_) merge_twins(std::exchange(buckets_[bucket], no_index));
    used_buckets_.clear();
    requeue(pivot);
  }

  void append_to_order(std::int64_t variable) {
    weights_[variable] = 0;
    for (std::int64_t member = members_[variable]; member != variable; member = members_[member])
      order_.push_back(member);
    order_.push_back(variable);
  }

  /// Lists the pivot's neighbours, and marks them by negating their weights.
  void form_clique(std::int64_t pivot) {
    const Node old = nodes_[pivot];
    const std::int64_t start = std::ssize(lists_);
    const auto take = [&](std::int64_t first, std::int64_t end) {
      for (; first < end; ++first) {
        const std::int64_t variable = lists_[first];
        if (weights_[variable] <= 0) continue;
        weights_[variable] = -weights_[variable];
        queue_.remove(variable);
        lists_.push_back(variable);
      }
    };
    for (std::int64_t place = old.start; place < old.start + old.cliques; ++place) {
      const std::int64_t clique = lists_[place];
      if (std::exchange(reach_[clique].outside, 0) != 0)
        take(nodes_[clique].start, nodes_[clique].start + nodes_[clique].length);
    }
    take(old.start + old.cliques, old.start + old.length);
    nodes_[pivot] = {start, std::ssize(lists_) - start};
  }

  void measure_overlaps(std::int64_t pivot) {
    const std::int64_t stamp = stamp_ += size_ + 1;
    for (const std::int64_t variable : list_of(pivot)) {
      const std::int64_t weight = -weights_[variable];
      for (const std::int64_t clique : list_of(variable).first(nodes_[variable].cliques)) {
        Reach& reach = reach_[clique];
        if (reach.outside != 0) reach.outside = (reach.outside < stamp ? stamp + reach.weight : reach.outside) - weight;
      }
    }
  }

  /// Replaces all that the pivot's clique covers with that clique, and bounds the degree outside it.
  void update_list(std::int64_t variable, std::int64_t pivot) {
    Node& node = nodes_[variable];
    const auto list = list_of(variable);
    std::int64_t kept = 0;
    std::int64_t degree = 0;
    std::size_t hash = 0;
    const auto keep = [&](std::int64_t neighbour, std::int64_t weight) {
      list[kept++] = neighbour;
      degree += weight;
      hash += neighbour;
    };
    for (const std::int64_t clique : list.first(node.cliques)) {
      std::int64_t& outside = reach_[clique].outside;
      if (outside > stamp_) {
        keep(clique, outside - stamp_);
      } else {
        outside = 0;
      }
    }
    const std::int64_t cliques = kept;
    for (const std::int64_t neighbour : list.subspan(node.cliques)) {
      if (weights_[neighbour] > 0) keep(neighbour, weights_[neighbour]);
    }
    // With no neighbour outside the clique, it can follow the pivot at no cost.
    if (kept == 0) return append_to_order(variable);
    // There is room, since the list has lost the pivot or one of the pivot's cliques.
    list[kept] = list[cliques];
    list[cliques] = list[0];
    list[0] = pivot;
    node = {node.start, kept + 1, cliques + 1, std::min(node.degree, degree)};
    add_to_bucket(variable, hash & (buckets_.size() - 1));
  }

  void add_to_bucket(std::int64_t variable, std::size_t bucket) {
    if (buckets_[bucket] == no_index) used_buckets_.push_back(bucket);
    next_in_bucket_[variable] = std::exchange(buckets_[bucket], variable);
  }

  /// Merges those of a bucket's variables that have the same list.
  void merge_twins(std::int64_t variable) {
    for (; next_in_bucket_[variable] != no_index; variable = next_in_bucket_[variable]) {
      if (weights_[variable] == 0) continue;
      const std::int64_t visit = ++visits_;
      for (const std::int64_t neighbour : list_of(variable)) seen_[neighbour] = visit;
      for (std::int64_t other = next_in_bucket_[variable]; other != no_index; other = next_in_bucket_[other]) {
        if (weights_[other] == 0 || nodes_[other].length != nodes_[variable].length) continue;
        const auto list = list_of(other);
        if (!std::all_of(list.begin(), list.end(), [&](std::int64_t node) { return seen_[node] == visit; })) continue;
        weights_[variable] += std::exchange(weights_[other], 0);
        std::swap(members_[variable], members_[other]);
      }
    }
  }

  void requeue(std::int64_t pivot) {
    const auto list = list_of(pivot);
    std::int64_t total = 0;
    for (const std::int64_t variable : list) total -= weights_[variable];
    std::int64_t kept = 0;
    for (const std::int64_t variable : list) {
      if (weights_[variable] == 0) continue;
      weights_[variable] = -weights_[variable];
      std::int64_t& degree = nodes_[variable].degree;
      degree = std::min(degree + total, remaining()) - weights_[variable];
      queue_.insert(variable, degree);
      list[kept++] = variable;
    }
    nodes_[pivot].length = kept;
    lists_.resize(nodes_[pivot].start + kept);
    reach_[pivot] = {total, 1};
  }

  std::int64_t size_;
  IndexList lists_;
  std::vector<Node> nodes_;
  std::vector<Reach> reach_;
  /// Zero for a variable that is eliminated, merged into another, or crowded.
  IndexList weights_;
  /// Rings of the variables that have been merged.
  IndexList members_;
  IndexList seen_;
  IndexList buckets_;
  IndexList next_in_bucket_;
  std::vector<std::size_t> used_buckets_;
  DegreeQueue queue_;
  IndexList crowded_;
  IndexList order_;
  std::int64_t stamp_ = 1;
  std::int64_t visits_ = 0;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
