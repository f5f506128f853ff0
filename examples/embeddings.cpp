// Trains a factorization machine, which has an embedding for each feature, by sparse Adagrad on a LIBSVM file. Labels
// above 0 are the positive class. Under mpirun, the ranks split each batch and average their gradients.
//
//   [mpirun -n 2] embeddings TRAINING_FILE TEST_FILE

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>
#include <tenspan/autodiff.hpp>
#include <tenspan/io/libsvm.hpp>
#ifdef WITH_MPI
#include <tenspan/interop/mpi_gradients.hpp>
#endif

#include "team.hpp"

namespace ts = tenspan;

namespace {

using Features = ts::Tensor<float, ts::Csr<ts::Host>>;
using Variable = ts::Variable<float>;

constexpr std::int64_t batch_size = 128;
constexpr std::int64_t embedding_size = 8;
constexpr int passes = 3;

struct Machine {
  explicit Machine(std::int64_t features)
      : bias(parameters.add("bias", {}, ts::nn::Initializer::zeros())),
        weights(parameters.add("weights", {features}, ts::nn::Initializer::zeros())),
        embeddings(parameters.add("embeddings", {features, embedding_size}, ts::nn::Initializer::normal(0, 0.01))) {}

  /// For each row, the weights of its features, and the products of the embeddings of each pair of them. The tables are
  /// read only by `gather_rows`, so their gradients have just the rows that the batch names.
  [[nodiscard]] Variable logits(const Features& batch) const {
    const auto entries = ts::to_coo(batch);
    const auto per_row = [&](const Variable& terms) {
      return ts::segment_sum(terms, entries.row_indices(), batch.extent(0));
    };
    const Variable vectors = ts::gather_rows(embeddings, entries.column_indices()) * entries.values().unsqueeze(1);
    const Variable pairs = ts::sum(ts::square(per_row(vectors)) - per_row(ts::square(vectors)), {1}) / 2;
    return bias + per_row(ts::gather_rows(weights, entries.column_indices()) * entries.values()) + pairs;
  }

  // Every rank draws the same first values.
  ts::nn::Parameters<float> parameters{ts::random::Generator(1)};
  Variable bias;
  Variable weights;
  Variable embeddings;
};

void train(const Team& team, const Machine& machine, const Features& features, const ts::Tensor<float>& classes) {
  ts::optim::Optimizer adagrad(machine.parameters, ts::optim::AdagradOptions{.rate = 0.05, .epsilon = 1e-3});
  for (int pass = 0; pass < passes; ++pass) {
    for (std::int64_t start = 0; start < classes.size(); start += batch_size) {
      const std::int64_t size = std::min(batch_size, classes.size() - start);
      const ts::Range batch = ts::range(start, start + size);
      const ts::Range own = Team::own_rows(size);
      const Variable losses =
          ts::optim::logistic_loss(machine.logits(features.slice(batch).slice(own)), classes.slice(batch).slice(own));
      // The mean of this over the ranks is the batch's mean loss, also where their shares differ.
      ts::Gradients gradients = ts::backward(ts::sum(losses) * team.size / size);
#ifdef WITH_MPI
      ts::mpi::average(gradients, machine.parameters);
#endif
      adagrad.step(gradients);
    }
  }
}

void report(const Machine& machine, const Features& features, const ts::Tensor<float>& classes) {
  const auto logits = machine.logits(features).value();
  std::printf("test: accuracy %.4f, log loss %.4f\n", ts::mean(ts::equal(logits > 0, classes > 0)).item(),
              double{ts::mean(ts::optim::logistic_loss(logits, classes).loss).item()});
}

auto survey(const char* path) {
  const auto info = ts::io::libsvm_info(path);
  if (info.rows == 0) throw ts::FileError(std::string(path) + " has no examples");
  return info;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) {
    std::fputs("usage: embeddings TRAINING_FILE TEST_FILE\n", stderr);
    return 2;
  }
  const auto first = survey(arguments[1]);
  const auto second = survey(arguments[2]);
  // An index 0 in either file shows that both count from 0.
  const std::int64_t base = std::min(first.base, second.base);
  const std::int64_t width = std::max(first.base + first.width, second.base + second.width) - base;
  const auto training = ts::io::load_libsvm<float>(arguments[1], {.base = base, .width = width});
  const auto testing = ts::io::load_libsvm<float>(arguments[2], {.base = base, .width = width});

  const Team team;
  if (team.speaks) std::printf("processes: %d\n", team.size);
  const Machine machine(width);
  train(team, machine, training.features, ts::astype<float>(training.labels > 0));
  if (team.speaks) report(machine, testing.features, ts::astype<float>(testing.labels > 0));
  return 0;
} catch (const ts::Error& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
