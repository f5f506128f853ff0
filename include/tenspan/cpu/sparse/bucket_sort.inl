// From entries in any order to sorted lines. Scattering them straight to their lines would miss the cache at each one,
// so they first go to buckets of neighbouring lines, each of which is then finished inside the cache.

namespace tenspan::detail::TENSPAN_TARGET {

template <class T, class Index>
class BucketSort {
 public:
  BucketSort(const char* op, const LooseEntries<T, Index>& entries, std::int64_t line_count, Index* offsets)
      : op_(op),
        entries_(entries),
        line_count_(line_count),
        offsets_(offsets),
        shift_(choose_shift()),
        buckets_(((line_count - 1) >> shift_) + 1),
        team_(entries.count >= fewest_for_threads / 8),
        chunks_(team_.size()),
        places_(op, buckets_, chunks_),
        starts_(op, buckets_ + 1),
        kept_(op, buckets_),
        staged_(op, entries.count) {}

  /// Fills `allocate(count)`, and then a second, smaller one if entries were repeated.
  void run(FunctionRef<EntrySpace<T, Index>(std::int64_t)> allocate) {
    team_.run(chunks_, [&](std::int64_t chunk, std::int64_t /*member*/) { count_chunk(chunk); });
    const LineRoom<T, Index> room(op_, place_buckets(), std::min(team_.size(), buckets_));
    team_.run(chunks_, [&](std::int64_t chunk, std::int64_t /*member*/) { stage_chunk(chunk); });
    const EntrySpace<T, Index> target = allocate(entries_.count);
    offsets_[0] = 0;
    team_.run(buckets_, [&](std::int64_t bucket, std::int64_t member) {
      gather_lines(bucket, room.of(member));
      sort_lines(bucket, room.of(member), target);
    });
    std::int64_t kept = 0;
    for (std::int64_t bucket = 0; bucket < buckets_; ++bucket) kept += kept_.data()[bucket];
    if (kept < entries_.count) close_gaps(target, allocate(kept));
  }

 private:
  struct Entry {
    Index line;
    Index index;
    T value;
  };

  static constexpr std::int64_t bucket_entries = 8192;
  static constexpr std::int64_t most_buckets = 1024;

  [[nodiscard]] int choose_shift() const {
    const std::int64_t wanted = std::clamp<std::int64_t>(entries_.count / bucket_entries, 1, most_buckets);
    int shift = 0;
    while (((line_count_ - 1) >> shift) >= wanted) ++shift;
    return shift;
  }

  [[nodiscard]] std::int64_t chunk_start(std::int64_t chunk) const {
    return std::min(chunk * divide_up(entries_.count, chunks_), entries_.count);
  }

  [[nodiscard]] std::int64_t first_line(std::int64_t bucket) const {
    return bucket == buckets_ ? line_count_ : bucket << shift_;
  }

  void count_chunk(std::int64_t chunk) const {
    std::int64_t* const counts = places_.data(chunk);
    const Index* const lines = entries_.lines;
    const int shift = shift_;
    std::fill_n(counts, buckets_, 0);
    for (std::int64_t entry = chunk_start(chunk), end = chunk_start(chunk + 1); entry < end; ++entry) {
      ++counts[std::int64_t{lines[entry]} >> shift];
    }
  }

  /// Turns the counts into places, and returns the size of the largest bucket.
  [[nodiscard]] std::int64_t place_buckets() const {
    std::int64_t total = 0;
    std::int64_t largest = 0;
    for (std::int64_t bucket = 0; bucket < buckets_; ++bucket) {
      starts_.data()[bucket] = total;
      for (std::int64_t chunk = 0; chunk < chunks_; ++chunk) total += std::exchange(places_.data(chunk)[bucket], total);
      largest = std::max(largest, total - starts_.data()[bucket]);
    }
    starts_.data()[buckets_] = total;
    return largest;
  }

  void stage_chunk(std::int64_t chunk) const {
    std::int64_t* const places = places_.data(chunk);
    Entry* const staged = staged_.data();
    const LooseEntries<T, Index> from = entries_;
    const int shift = shift_;
    for (std::int64_t entry = chunk_start(chunk), end = chunk_start(chunk + 1); entry < end; ++entry) {
      const std::int64_t place = places[std::int64_t{from.lines[entry]} >> shift]++;
      prefetch(staged + place, 128 / sizeof(Entry));
      staged[place] = {from.lines[entry], from.indices[entry], from.values[entry]};
    }
  }

  /// Groups a bucket's entries by line. Each line's later offset is left at its end within the room.
  void gather_lines(std::int64_t bucket, EntrySpace<T, Index> room) const {
    const Entry* const begin = staged_.data() + starts_.data()[bucket];
    const Entry* const end = staged_.data() + starts_.data()[bucket + 1];
    const std::int64_t last = first_line(bucket + 1);
    Index* const places = offsets_ + 1;
    std::fill(places + first_line(bucket), places + last, 0);
    for (const Entry* entry = begin; entry != end; ++entry) ++places[entry->line];
    Index total = 0;
    for (std::int64_t line = first_line(bucket); line < last; ++line) total += std::exchange(places[line], total);
    for (const Entry* entry = begin; entry != end; ++entry) {
      const Index place = places[entry->line]++;
      room.indices[place] = entry->index;
      room.values[place] = entry->value;
    }
    std::fill_n(room.indices + total, LineSort<T, Index>::padding, 0);
  }

  void sort_lines(std::int64_t bucket, EntrySpace<T, Index> room, EntrySpace<T, Index> target) const {
    std::int64_t read = 0;
    std::int64_t written = starts_.data()[bucket];
    for (std::int64_t line = first_line(bucket), last = first_line(bucket + 1); line < last; ++line) {
      const std::int64_t end = offsets_[line + 1];
      // The next bucket arrives while this one is ranked.
      for (std::int64_t entry = read; entry < end; entry += std::int64_t{64 / sizeof(Entry)})
        prefetch(staged_.data(), starts_.data()[bucket + 1] + entry);
      written += LineSort<T, Index>::run(op_, {room.indices + read, room.values + read}, end - read,
                                         {target.indices + written, target.values + written});
      offsets_[line + 1] = static_cast<Index>(written);
      read = end;
    }
    kept_.data()[bucket] = written - starts_.data()[bucket];
  }

  void close_gaps(EntrySpace<T, Index> source, EntrySpace<T, Index> target) const {
    for (std::int64_t bucket = 0, written = 0; bucket < buckets_; written += kept_.data()[bucket++]) {
      const std::int64_t start = starts_.data()[bucket];
      std::copy_n(source.indices + start, kept_.data()[bucket], target.indices + written);
      std::copy_n(source.values + start, kept_.data()[bucket], target.values + written);
      for (std::int64_t line = first_line(bucket), last = first_line(bucket + 1); line < last; ++line) {
        offsets_[line + 1] -= static_cast<Index>(start - written);
      }
    }
  }

  const char* op_;
  LooseEntries<T, Index> entries_;
  std::int64_t line_count_;
  Index* offsets_;
  int shift_;
  std::int64_t buckets_;
  Team team_;
  /// The entries are staged in this many runs. Each bucket gets them in their own order, however many there are.
  std::int64_t chunks_;
  Scratch<std::int64_t> places_;
  Scratch<std::int64_t> starts_;
  Scratch<std::int64_t> kept_;
  Scratch<Entry> staged_;
};

template <class T, class Index>
void sort_by_buckets(const char* op, const LooseEntries<T, Index>& entries, std::int64_t line_count, Index* offsets,
                     FunctionRef<EntrySpace<T, Index>(std::int64_t)> allocate) {
  BucketSort<T, Index>(op, entries, line_count, offsets).run(allocate);
}

template <class T, class Index>
constexpr CompressLoop<T, Index> fill(Target /*target*/, CompressLoop<T, Index> /*entry*/) {
  return {&sort_by_buckets<T, Index>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
