#include <tenspan/autodiff.hpp>
#include <tenspan/interop/mpi_gradients.hpp>
#include <tenspan/optim.hpp>
#include <tenspan/tenspan.hpp>
namespace ts = tenspan;

using Dense = ts::Tensor<float>;

void train(Dense weights, Dense features, ts::optim::Sgd<float>& optimizer, Dense (*gradient_of)(Dense)) {
  // sample docs/mpi.md 1
}

void train(ts::nn::Parameters<float> parameters, ts::optim::Optimizer<ts::optim::SgdOptions>& optimizer,
           ts::Variable<float> own_loss) {
  // sample docs/mpi.md 2
}
