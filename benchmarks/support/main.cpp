// Races the rows named on the command line and writes their times as lines of JSON. scripts/bench drives it.

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/limits.hpp"
#include "support/peak_memory.hpp"
#include "support/race.hpp"
#include "support/records.hpp"

namespace bench {
namespace {

constexpr const char* usage =
    "usage: tenspan_benchmarks --list\n"
    "       tenspan_benchmarks --memory ROW...\n"
    "       tenspan_benchmarks REPETITIONS SECONDS_EACH ROW...\n";

const Row& find_row(const std::string& path) {
  const auto row = std::ranges::find(all_rows(), path, &Row::path);
  if (row == all_rows().end()) throw std::invalid_argument("no such row: " + path);
  return *row;
}

void start_libraries(std::ostream& versions) {
  setenv("OMP_NUM_THREADS", "1", 0);
  setenv("MKL_NUM_THREADS", std::to_string(thread_count()).c_str(), 1);
  // NumPy loads MKL's threading layer by name, and it must be the one that libtorch is linked with.
  setenv("MKL_THREADING_LAYER", "GNU", 1);
  for (const LibraryEntry& library : all_libraries()) write_library(versions, library.name, library.start());
}

void measure(const Row& row, const Effort& effort) {
  const Problem problem(row.work);
  std::vector<Entry> entries = checked_entries(row.work, problem);
  for (Entry& limit : limit_entries(row.work, problem)) entries.push_back(std::move(limit));
  race(entries, effort);
  write_row(std::cout, row, entries);
}

int run(std::span<const std::string> arguments) {
  if (arguments.size() == 1 && arguments[0] == "--list") {
    for (const Row& row : all_rows()) std::cout << row.path() << '\n';
    return 0;
  }
  if (!arguments.empty() && arguments[0] == "--memory") {
    start_libraries(std::cerr);
    for (const std::string& path : arguments.subspan(1)) write_peak_memory(std::cout, find_row(path));
    return 0;
  }
  const Effort effort = arguments.size() < 2 ? Effort{} : Effort{std::stoi(arguments[0]), std::stod(arguments[1])};
  if (effort.repetitions < 1 || !(effort.stretch_seconds > 0)) {
    std::cerr << usage;
    return 2;
  }
  start_libraries(std::cout);
  for (const std::string& path : arguments.subspan(2)) measure(find_row(path), effort);
  return 0;
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  try {
    return bench::run(std::vector<std::string>(arguments + 1, arguments + count));
  } catch (const std::exception& error) {
    std::cerr << "tenspan_benchmarks: " << error.what() << '\n';
    return 1;
  }
}
