// Sorting one long line where a register can be split at a pivot. The short runs that are left wait until there is one
// for each lane, and then go through the sorting network together.

namespace tenspan::detail::TENSPAN_TARGET {

template <class Key>
class QuickSort {
 public:
  /// The keys end where they were. `spare` has room for as many. A run that is still long after `most_splits` is sorted
  /// by digits, so that no order of the keys is slow.
  [[gnu::noinline]] static void run(Key* keys, Key* spare, std::int64_t count, int most_splits) {
    QuickSort sorter(spare);
    sorter.sort({keys, keys, count}, most_splits);
    sorter.finish_waiting();
  }

 private:
  static constexpr int lanes = register_lanes<Key>;
  static constexpr std::int64_t longest_waiting = 8 * lanes;

  /// Keys that must end at `home`. They lie either there or in the spare array.
  struct Run {
    Key* keys;
    Key* home;
    std::int64_t count;

    void settle(const Key* sorted) const {
      if (sorted != home) std::copy_n(sorted, count, home);
    }
  };

  explicit QuickSort(Key* spare) : spare_(spare) {}

  void sort(Run run, int splits_left) {
    for (; run.count > longest_waiting; --splits_left) {
      if (splits_left == 0)
        return run.settle(sort_entries(run.keys, run.keys == spare_ ? run.home : spare_, run.count));
      const Key pivot = pivot_of(run);
      const std::int64_t lower = split(run, pivot);
      if (lower > 0) {
        sort({spare_, run.home + lower, run.count - lower}, splits_left - 1);
        run = {run.home, run.home, lower};
        continue;
      }
      // The pivot is the lowest key, so its copies need no sorting.
      if (pivot == highest<Key>) return run.settle(spare_);
      const std::int64_t equal = split({spare_, run.home, run.count}, pivot + 1);
      run = {spare_, run.home + equal, run.count - equal};
    }
    wait(run);
  }

  static Key pivot_of(const Run& run) {
    const std::int64_t step = run.count / 9;
    const auto median = [](Key a, Key b, Key c) { return smaller(larger(a, b), larger(smaller(a, b), c)); };
    const auto third = [&](const Key* first) { return median(first[0], first[3 * step], first[6 * step]); };
    return median(third(run.keys), third(run.keys + step), third(run.keys + 2 * step));
  }

  /// Moves the keys below the pivot home, and the others to the spare array. Returns how many went home.
  [[nodiscard]] std::int64_t split(Run run, Key pivot) const {
    Key* low = run.home;
    Key* high = spare_;
    split_keys(run.keys, run.count, pivot, low, high);
    return low - run.home;
  }

  void wait(const Run& run) {
    std::fill_n(rows_[waiting_], longest_waiting, highest<Key>);
    std::copy_n(run.keys, run.count, rows_[waiting_]);
    runs_[waiting_++] = run;
    if (waiting_ == lanes) finish_waiting();
  }

  void finish_waiting() {
    std::int64_t length = 0;
    for (int row = 0; row < waiting_; ++row) length = std::max(length, runs_[row].count);
    if (length > 0) sort_rows(round_up(length, lanes));
    for (int row = 0; row < waiting_; ++row) runs_[row].settle(rows_[row]);
    waiting_ = 0;
  }

  void sort_rows(std::int64_t length) {
    alignas(host_alignment) Key columns[(longest_waiting + 1) * lanes];
    for (int row = waiting_; row < lanes; ++row) std::fill_n(rows_[row], longest_waiting, Key{0});
    copy_matrix<Key>({columns, 1, lanes}, {rows_[0], longest_waiting, 1}, lanes, length);
    BitonicSort(columns, length, lanes).run();
    copy_matrix<Key>({rows_[0], longest_waiting, 1}, {columns, 1, lanes}, lanes, length);
  }

  alignas(host_alignment) Key rows_[static_cast<std::size_t>(lanes)][static_cast<std::size_t>(longest_waiting)];
  Run runs_[static_cast<std::size_t>(lanes)];
  Key* spare_;
  int waiting_ = 0;
};

/// Sorts keys in the quickest way that the processor has. Returns whichever of the two arrays ends sorted.
template <class Key>
Key* sort_keys(Key* keys, Key* spare, std::int64_t count) {
  if constexpr (splits_lanes<Key>) {
    if (count >= 16 * register_lanes<Key>) {
      QuickSort<Key>::run(keys, spare, count, 2 * static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count))));
      return keys;
    }
  }
  return sort_entries(keys, spare, count);
}

}  // namespace tenspan::detail::TENSPAN_TARGET
