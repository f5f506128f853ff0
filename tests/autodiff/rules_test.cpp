// The rules that are made of other ops, and so are the same in every space.

#include "differences.hpp"

namespace tenspan_test {
namespace {

using ts::range;
using ts::whole;

const Shapes block{{2, 3, 4}};
const Shapes broadcast{{2, 1, 3}, {4, 1}};

TEST(Gradients, OfArithmetic) {
  EXPECT_GRADIENTS(broadcast, together({x[0] + x[1], x[0] - x[1], x[0] * x[1], -x[0], 2 - x[1] * 3, ts::abs(x[0])}));
  EXPECT_GRADIENTS_IN(double, broadcast, positive, together({x[0] / x[1], 1 / x[0], ts::square(x[0]), ts::sqrt(x[1])}));
  EXPECT_GRADIENTS(broadcast, together({ts::where(x[0] > x[1], x[0], x[1] * 2), ts::exp(x[0]), ts::tanh(x[1])}));
}

TEST(Gradients, OfViews) {
  EXPECT_GRADIENTS(block, together({x[0].slice(1, range({}, {}, -2), ts::newaxis), x[0].slice_axis(2, range(1, 3)),
                                    x[0].transpose(), x[0].transpose(0, 1), x[0].permute({2, 0, 1}).flip({0, 2}),
                                    x[0].moveaxis(0, -1).unsqueeze({1}).squeeze(), x[0].diagonal(1, 1, 2),
                                    x[0].slice(whole, range(0, 1)).broadcast_to({2, 2, 3, 4}),
                                    x[0].sliding_window_view({2, 3}, {1, 2}), x[0].slice(range(0, 0)),
                                    ts::reshape(x[0], {4, -1}), ts::clone(x[0]).view({6, 4})}));
  EXPECT_GRADIENTS(block,
                   together({ts::split(x[0], {1, 3}, 2)[1], ts::split(x[0], 2)[1], ts::array_split(x[0], 2, 1)[0],
                             ts::unstack(x[0], 1)[2], std::get<1>(ts::broadcast_arrays(x[0], x[0].slice(0)))}));
  EXPECT_GRADIENTS((Shapes{{1, 2, 1, 2, 3, 1}}), (x[0] * x[0]).transpose());
}

TEST(Gradients, OfSumsAndExtremes) {
  for (const ts::Axes& axes : {ts::Axes{1}, ts::Axes{-1, 0}, ts::Axes{}})
    EXPECT_GRADIENTS(block, together({ts::sum(x[0], axes), ts::mean(x[0], axes, ts::keepdims), ts::max(x[0], axes)}));
  EXPECT_GRADIENTS((Shapes{{2, 0}}), ts::sum(x[0], {1}));
  EXPECT_GRADIENTS(block, together({ts::softmax(x[0], 1), ts::log_softmax(x[0], -1), ts::cumsum(x[0], 1)}));
}

TEST(Gradients, OfIndexing) {
  const auto rows = indices({2, 2}, {1, 0, -1, 1});
  EXPECT_GRADIENTS(block, together({ts::take(x[0], rows, 0), ts::take(x[0] * 2, rows, 0), ts::take(x[0], rows, -1),
                                    ts::gather_rows(x[0], rows), ts::gather(x[0], rows.unsqueeze(1), 2)}));
  EXPECT_GRADIENTS((Shapes{{2, 3}, {2, 1}}),
                   together({ts::concatenate({x[0], x[1], x[0]}, 1), ts::stack({x[1], x[1]}, -1)}));
}

TEST(Gradients, OfMatrixProducts) {
  for (const Shapes& shapes :
       {Shapes{{2, 3}, {3, 4}}, Shapes{{3}, {3}}, Shapes{{3}, {2, 3, 2}}, Shapes{{2, 2, 3}, {3}},
        Shapes{{2, 3}, {2, 3, 2}}, Shapes{{2, 1, 2, 3}, {2, 3, 1}}, Shapes{{2, 2, 3}, {3, 2}}, Shapes{{2, 0}, {0, 3}}})
    EXPECT_GRADIENTS(shapes, ts::matmul(x[0], x[1]));
  const auto matrix = ts::to_csr(make<double>({2, 3}, {1, 0, 2, 0, 0, 3}));
  EXPECT_GRADIENTS((Shapes{{3, 2}}),
                   together({ts::matmul(matrix, x[0]), ts::matmul(matrix, x[0] * 2), ts::matmul(x[0], matrix)}));
}

}  // namespace
}  // namespace tenspan_test
