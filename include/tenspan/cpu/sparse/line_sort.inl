// Putting the entries of one line of a sparse matrix in order, and adding those that share an index.

namespace tenspan::detail::TENSPAN_TARGET {

/// Repeated entries are added in the order in which they came.
template <class T, class Index>
class LineSort {
  using V = Batch<Index, std::min(32 / register_lanes<Index>, 4)>;
  using Sum = compute_t<T>;

 public:
  /// How many indices past a line's end must be readable.
  static constexpr std::int64_t padding = V::size;

  /// Returns how many entries are left. The target, which is apart from the source, has room for `count`.
  TENSPAN_INLINE static std::int64_t run(const char* op, EntrySpace<T, Index> source, std::int64_t count,
                                         EntrySpace<T, Index> target) {
    return count <= longest_ranked ? by_rank(source, count, target) : by_digits(op, source, count, target);
  }

 private:
  static constexpr std::int64_t longest_ranked = 6 * V::size;

  /// An entry's place is the number of smaller indices. Counting those is quadratic, but has no branch to mispredict.
  TENSPAN_INLINE static std::int64_t by_rank(EntrySpace<T, Index> source, std::int64_t count,
                                             EntrySpace<T, Index> target) {
    Index ranks[longest_ranked];
    for (std::int64_t first = 0; first < count; first += V::size) {
      const V keys = load<V>(source.indices + first);
      V below(0);
      for (std::int64_t other = 0; other < count; ++other) {
        const auto is_below = V(source.indices[other]) < keys;
        // Each is one instruction where it is used.
        below = TENSPAN_AVX512 != 0 ? choose(is_below, below + V(1), below) : below - choose(is_below, V(-1), V(0));
      }
      store(ranks + first, below);
    }
    std::int64_t total = 0;
    for (std::int64_t entry = 0; entry < count; ++entry) {
      target.indices[ranks[entry]] = source.indices[entry];
      target.values[ranks[entry]] = source.values[entry];
      total += ranks[entry];
    }
    return 2 * total == count * (count - 1) ? count : add_ties(ranks, source.values, count, target);
  }

  /// Equal indices have one rank, and leave the next ones unused.
  [[gnu::noinline]] static std::int64_t add_ties(const Index* ranks, const T* values, std::int64_t count,
                                                 EntrySpace<T, Index> target) {
    bool used[longest_ranked]{};
    Sum sums[longest_ranked];
    std::fill_n(sums, count, Sum(0));
    for (std::int64_t entry = 0; entry < count; ++entry) {
      const Sum value = load<Sum>(values + entry);
      // Adding to zero would lose the sign of a negative zero.
      sums[ranks[entry]] = used[ranks[entry]] ? plus(sums[ranks[entry]], value) : value;
      used[ranks[entry]] = true;
    }
    std::int64_t kept = 0;
    for (std::int64_t rank = 0; rank < count; ++rank) {
      if (!used[rank]) continue;
      target.indices[kept] = target.indices[rank];
      store(target.values + kept++, sums[rank]);
    }
    return kept;
  }

  [[gnu::noinline]] static std::int64_t by_digits(const char* op, EntrySpace<T, Index> source, std::int64_t count,
                                                  EntrySpace<T, Index> target) {
    if (std::adjacent_find(source.indices, source.indices + count, std::greater_equal{}) == source.indices + count) {
      std::copy_n(source.indices, count, target.indices);
      std::copy_n(source.values, count, target.values);
      return count;
    }
    using Key = std::make_unsigned_t<Index>;
    const Scratch<Ranked<Key>> room(op, count, 2);
    for (std::int64_t entry = 0; entry < count; ++entry)
      room.data()[entry] = {static_cast<Key>(source.indices[entry]), entry};
    const Ranked<Key>* sorted = sort_entries(room.data(0), room.data(1), count);
    std::int64_t kept = 0;
    for (std::int64_t entry = 0; entry < count; ++kept) {
      const Key key = sorted[entry].key;
      Sum sum = load<Sum>(source.values + sorted[entry].position);
      for (++entry; entry < count && sorted[entry].key == key; ++entry) {
        sum = plus(sum, load<Sum>(source.values + sorted[entry].position));
      }
      target.indices[kept] = static_cast<Index>(key);
      store(target.values + kept, sum);
    }
    return kept;
  }
};

/// Room for the entries that `LineSort` reads, for each member of a team.
template <class T, class Index>
class LineRoom {
 public:
  LineRoom(const char* op, std::int64_t count, std::int64_t members)
      : indices_(op, count + LineSort<T, Index>::padding, members), values_(op, count, members) {}

  [[nodiscard]] EntrySpace<T, Index> of(std::int64_t member) const {
    return {indices_.data(member), values_.data(member)};
  }

 private:
  Scratch<Index> indices_;
  Scratch<T> values_;
};

}  // namespace tenspan::detail::TENSPAN_TARGET
