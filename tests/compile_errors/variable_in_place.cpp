// expect: a write in place has no gradient
#include "tenspan/autodiff.hpp"

namespace ts = tenspan;

void misuse(ts::Tensor<float>& total, const ts::Variable<float>& loss) { total += loss; }
