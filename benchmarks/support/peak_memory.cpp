#include "support/peak_memory.hpp"

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <iomanip>
#include <stdexcept>
#include <string>

#include "support/contender.hpp"

namespace bench {
namespace {

double mebibytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(field)) return std::stod(line.substr(field.size() + 1)) / 1024;
  }
  throw std::runtime_error("the process's status has no " + field);
}

double peak_of(const Trial& trial) {
  constexpr int repetitions = 5;
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
  const double before = mebibytes("RssAnon");
  trial.enter();
  trial.repeat(repetitions);
  trial.leave();
  return mebibytes("VmHWM") - mebibytes("RssFile") - before;
}

}  // namespace

void write_peak_memory(std::ostream& stream, const Row& row) {
  for (const Contender& contender : all_contenders()) {
    if (contender.form.operation != row.work.operation) continue;
    stream.flush();
    if (fork() == 0) {
      const Problem problem(row.work);
      if (const Trial trial = contender.form.prepare(problem); trial.repeat) {
        stream << "- " << row.work.title << ", " << contender.library << ": " << std::fixed << std::setprecision(1)
               << peak_of(trial) << " MiB\n"
               << std::flush;
      }
      _exit(0);
    }
    int status = 0;
    if (wait(&status) < 0 || status != 0) throw std::runtime_error(contender.library + " failed on " + row.path());
  }
}

}  // namespace bench
