// Trains a logistic regression by one pass of FTRL over a LIBSVM file, which is read in batches and so may be larger
// than memory. Labels are 1, and 0 or -1. Under mpirun, the ranks split each batch and sum their gradients.
//
//   [mpirun -n 2] logistic_regression TRAINING_FILE [TEST_FILE]

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>
#include <tenspan/io/libsvm.hpp>
#include <tenspan/optim.hpp>
#include <tenspan/sparse.hpp>

#include "team.hpp"

namespace ts = tenspan;

namespace {

using Vector = ts::Tensor<float>;

constexpr std::int64_t batch_size = 64;

/// How well the examples so far were predicted.
class Score {
 public:
  void add(const Vector& logits, const Vector& labels, const Vector& losses) {
    examples_ += static_cast<double>(labels.size());
    correct_ += static_cast<double>(ts::count_nonzero(ts::equal(logits > 0, labels > 0)).item());
    loss_ += ts::sum(losses).item();
  }

  /// Every process must call this, since it sums their scores.
  void report(const Team& team, const std::string& title) const {
    const auto totals = Team::sum(ts::tensor<double>({3}, {examples_, correct_, loss_}));
    if (!team.speaks) return;
    const double examples = totals.at(0);
    std::printf("%-14s %9.0f examples, accuracy %.4f, log loss %.4f\n", title.c_str(), examples,
                totals.at(1) / examples, totals.at(2) / examples);
    std::fflush(stdout);
  }

 private:
  double examples_ = 0;
  double correct_ = 0;
  double loss_ = 0;
};

void check_labels(const std::string& path, const Vector& labels, std::int64_t example) {
  for (const float label : labels.span()) {
    ++example;
    if (label == 1 || label == 0 || label == -1) continue;
    throw ts::FileError(path + ": the label of example " + std::to_string(example) + " is not 1, 0 or -1");
  }
}

/// Calls `visit(features, labels, rows_read)` with this process's rows of each batch.
void for_each_batch(const char* path, std::int64_t base, std::int64_t width, const auto& visit) {
  ts::io::LibsvmReader<float> reader(path, {.base = base, .width = width});
  std::int64_t rows_read = 0;
  while (const auto batch = reader.next(batch_size)) {
    check_labels(path, batch->labels, rows_read);
    const ts::Range own = Team::own_rows(batch->labels.size());
    rows_read += batch->labels.size();
    visit(batch->features.slice(own), batch->labels.slice(own), rows_read);
  }
}

/// Each example is scored before the model learns from it, so the progress shown is an honest estimate.
void train(const Team& team, const Vector& weights, const char* path, std::int64_t base, std::int64_t rows) {
  ts::optim::Ftrl<float> ftrl(weights, {.alpha = 0.1, .beta = 1, .l1 = 1, .l2 = 1});
  Score score;
  std::int64_t tenths_shown = 0;
  for_each_batch(path, base, weights.size(), [&](const auto& features, const Vector& labels, std::int64_t rows_read) {
    const Vector logits = ts::matmul(features, weights);
    const auto [losses, slopes] = ts::optim::logistic_loss(logits, labels);
    ftrl.step(Team::sum(ts::row_sparse_matmul(features.transpose(), slopes)));

    score.add(logits, labels, losses);
    if (10 * rows_read / rows > tenths_shown) {
      tenths_shown = 10 * rows_read / rows;
      score.report(team, "training " + std::to_string(10 * tenths_shown) + "%:");
    }
  });
}

void test(const Team& team, const Vector& weights, const char* path, std::int64_t base) {
  Score score;
  for_each_batch(path, base, weights.size(),
                 [&](const auto& features, const Vector& labels, std::int64_t /*rows_read*/) {
                   const Vector logits = ts::matmul(features, weights);
                   score.add(logits, labels, ts::optim::logistic_loss(logits, labels).loss);
                 });
  score.report(team, "test:");
}

auto survey(const char* path) {
  const auto info = ts::io::libsvm_info(path);
  if (info.rows == 0) throw ts::FileError(std::string(path) + " has no examples");
  return info;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 2 || count > 3 || arguments[1][0] == '-') {
    std::fputs("usage: logistic_regression TRAINING_FILE [TEST_FILE]\n", stderr);
    return 2;
  }
  const char* training_file = arguments[1];
  const char* test_file = count == 3 ? arguments[2] : nullptr;
  const auto training = survey(training_file);
  const auto testing = test_file != nullptr ? survey(test_file) : training;
  // An index 0 in either file shows that both count from 0.
  const std::int64_t base = std::min(training.base, testing.base);
  const std::int64_t width = std::max(training.base + training.width, testing.base + testing.width) - base;

  const Team team;
  if (team.speaks) std::printf("features: %s\nprocesses: %d\n", std::to_string(width).c_str(), team.size);
  const Vector weights = ts::zeros<float>({width});
  train(team, weights, training_file, base, training.rows);
  if (team.speaks) std::printf("weights in use: %s\n", std::to_string(ts::count_nonzero(weights).item()).c_str());
  if (test_file != nullptr) test(team, weights, test_file, base);
  return 0;
} catch (const ts::Error& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
