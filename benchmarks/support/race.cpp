#include "support/race.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <string>

namespace bench {
namespace {

/// Files each repetition's time under the entry whose index is the benchmark's name.
class Collector : public benchmark::BenchmarkReporter {
 public:
  explicit Collector(std::vector<Entry>& entries) : entries_(entries) {}

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      Entry& entry = entries_.at(std::stoul(run.run_name.function_name));
      entry.seconds.push_back(run.real_accumulated_time / static_cast<double>(run.iterations));
    }
  }

 private:
  std::vector<Entry>& entries_;
};

void enable_interleaving() {
  static std::string program = "tenspan_benchmarks";
  static std::string flag = "--benchmark_enable_random_interleaving=true";
  std::array arguments{program.data(), flag.data()};
  int count = arguments.size();
  benchmark::Initialize(&count, arguments.data());
}

double seconds_for(const Trial& trial, std::int64_t count) {
  const auto start = std::chrono::steady_clock::now();
  trial.repeat(count);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::int64_t calls_in(double stretch_seconds, const Trial& trial) {
  trial.enter();
  for (std::int64_t count = 1;; count *= 4) {
    const double seconds = seconds_for(trial, count);
    if (seconds < stretch_seconds / 8) continue;
    trial.leave();
    return std::max<std::int64_t>(1, std::llround(static_cast<double>(count) * stretch_seconds / seconds));
  }
}

void run_stretch(benchmark::State& state, const Trial& trial) {
  trial.enter();
  // Refills the caches after the previous contender. A call that fills a whole stretch is too long to notice.
  if (state.max_iterations > 1) trial.repeat(1);
  while (state.KeepRunningBatch(state.max_iterations)) trial.repeat(state.max_iterations);
  trial.leave();
}

}  // namespace

void race(std::vector<Entry>& entries, const Effort& effort) {
  enable_interleaving();
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (!entries[index].error.empty()) continue;
    const Trial& trial = entries[index].trial;
    benchmark::RegisterBenchmark(std::to_string(index),
                                 [&trial](benchmark::State& state) { run_stretch(state, trial); })
        ->Iterations(calls_in(effort.stretch_seconds, trial))
        ->Repetitions(effort.repetitions)
        ->UseRealTime();
  }
  Collector collector(entries);
  benchmark::RunSpecifiedBenchmarks(&collector);
  benchmark::ClearRegisteredBenchmarks();
}

}  // namespace bench
