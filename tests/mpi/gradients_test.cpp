#include "mpi/ranks.hpp"
#include "tenspan/autodiff.hpp"
#include "tenspan/interop/mpi_gradients.hpp"

namespace core_tests {
namespace {

TEST(Average, GivesEveryRankTheMeanOfDenseAndSparseGradients) {
  ts::nn::Parameters<double> parameters;
  const auto scale = parameters.add("scale", ts::ones<double>({2}));
  const auto table = parameters.add("table", ts::ones<double>({1000, 1}));
  const auto mixed = parameters.add("mixed", ts::ones<double>({2, 1}));
  const auto rare = parameters.add("rare", ts::ones<double>({}));
  const auto unused = parameters.add("unused", ts::ones<double>({3}));
  parameters.add_buffer("buffer", ts::ones<double>({3}));
  const double count = mpi::size();

  auto loss = ts::sum(scale * (mpi::rank() + 1)) +
              ts::sum(ts::gather_rows(table, vector_of<std::int64_t>({mpi::rank(), 999}))) +
              ts::sum(ts::gather_rows(mixed, vector_of<std::int64_t>({0})));
  if (is_last()) loss = loss + ts::sum(mixed) * count + rare * 3 * count;
  ts::Gradients gradients = ts::backward(loss);
  mpi::average(gradients, parameters);

  EXPECT_EQ(ts::to_vector(gradients[scale]), std::vector(2, (count + 1) / 2));
  EXPECT_EQ(gradients.sparse(table).row_indices().size(), mpi::size() + 1);
  EXPECT_EQ(gradients[table].at(last_rank(), 0), 1 / count);
  EXPECT_EQ(gradients[table].at(999, 0), 1);
  EXPECT_FALSE(gradients.is_sparse(mixed));
  EXPECT_EQ(ts::to_vector(gradients[mixed]), (std::vector<double>{2, 1}));
  EXPECT_EQ(gradients[rare].item(), 3);
  EXPECT_FALSE(gradients.contains(unused));
}

TEST(Average, AddsSparseHalvesInFloat) {
  ts::nn::Parameters<ts::float16> parameters;
  const auto table = parameters.add("table", ts::zeros<ts::float16>({4, 1}));
  ts::Gradients gradients = ts::backward(ts::sum(ts::gather_rows(table, vector_of<std::int64_t>({2}))) * 60000);
  mpi::average(gradients, parameters);
  EXPECT_EQ(static_cast<float>(gradients.sparse(table).values().item()), 60000);
}

}  // namespace
}  // namespace core_tests
