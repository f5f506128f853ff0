#pragma once

// Which bytes have been written since a tensor was saved. It goes by address, and not by a count in the tensor's
// memory, so that it also sees a write through a span or through another wrapper of the same buffer.

#include <atomic>
#include <cstdint>
#include <iterator>
#include <map>
#include <mutex>

#include "tenspan/core/platform.hpp"
#include "tenspan/core/write_watcher.hpp"

namespace tenspan::detail::autodiff {

/// Time moves on with each watch that begins. The log is empty while no watch is under way.
class WriteLog {
 public:
  /// Gives the time, for `was_written`.
  static std::uint64_t begin_watch() {
    if (write_watcher.load(std::memory_order_relaxed) == nullptr) write_watcher = &note;
    return ++begun;
  }

  static void end_watch() noexcept {
    if (++ended != begun || latest == 0) return;
    auto& log = process_wide<WriteLog>();
    const std::lock_guard lock(log.mutex);
    if (is_watched()) return;
    log.runs_.clear();
    latest = 0;
  }

  static bool has_writes_since(std::uint64_t time) { return latest >= time; }

  /// Whether any byte between a view's lowest and highest has been written since then.
  static bool was_written(const RawView& view, std::uint64_t time) {
    if (view.layout->size() == 0) return false;
    const AddressRange range = address_range(view);
    auto& log = process_wide<WriteLog>();
    const std::lock_guard lock(log.mutex);
    for (auto run = log.runs_.upper_bound(range.lowest);
         run != log.runs_.end() && run->second.start < range.highest + view.element_size; ++run) {
      if (run->second.time >= time) return true;
    }
    return false;
  }

  std::mutex mutex;

 private:
  struct Run {
    std::int64_t start;
    std::uint64_t time;
  };

  static bool is_watched() {
    // In this order, a watch that begins and ends between the two reads cannot hide one that goes on.
    const std::uint64_t over = ended;
    return over != begun;
  }

  static void note(const RawView& view) {
    if (!is_watched() || view.layout->size() == 0) return;
    const AddressRange range = address_range(view);
    auto& log = process_wide<WriteLog>();
    const std::lock_guard lock(log.mutex);
    latest = begun.load();
    log.add(range.lowest, range.highest + view.element_size, latest);
  }

  /// Takes the place of the runs that it covers, and joins those of the same time that it touches.
  void add(std::int64_t start, std::int64_t end, std::uint64_t time) {
    auto run = runs_.lower_bound(start);
    while (run != runs_.end() && run->second.start <= end) {
      auto& [stop, earlier] = *run;
      if (earlier.time == time) {
        if (earlier.start <= start && stop >= end) return;
        start = std::min(start, earlier.start);
        end = std::max(end, stop);
      } else if (stop == start) {
        ++run;
        continue;
      } else {
        if (earlier.start < start) runs_.emplace_hint(run, start, earlier);
        if (stop > end) {
          earlier.start = end;
          break;
        }
      }
      run = runs_.erase(run);
    }
    runs_.emplace_hint(run, end, Run{start, time});
  }

  static inline std::atomic<std::uint64_t> begun{0};
  static inline std::atomic<std::uint64_t> ended{0};
  static inline std::atomic<std::uint64_t> latest{0};

  /// Apart from one another, by the address that follows each.
  std::map<std::int64_t, Run> runs_;
};

}  // namespace tenspan::detail::autodiff
