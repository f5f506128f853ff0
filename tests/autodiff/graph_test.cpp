#include "differences.hpp"

namespace tenspan_test {
namespace {

constexpr Accuracy close{.ulps = 8, .scale = 1};

Variable<> leaf(const Integers& shape, const Values& values) { return Variable<>(make<double>(shape, values)); }

TEST(Backward, AddsUpEveryUseOfAVariable) {
  const Variable<> w = leaf({2}, {1, -1});
  const Variable<> unused = leaf({3}, {1, 2, 3});
  const ts::Gradients gradients = ts::backward(ts::sum(w * w + w * ts::detach(w) + 3 * w));
  EXPECT_TRUE(holds(gradients[w], {2}, {6, 0}));
  EXPECT_FALSE(gradients.contains(unused));
  EXPECT_TRUE(holds(gradients[unused], {3}, {0, 0, 0}));
  EXPECT_TRUE(holds(ts::backward(w * 2, make<double>({2}, {1, 10})) [w], { 2 }, {2, 20}));
}

TEST(Backward, GivesTensorsThatNothingElseSees) {
  const Variable<> a = leaf({2}, {1, 2});
  const Variable<> b = leaf({2}, {3, 4});
  const Tensor<double> seed = make<double>({2}, {5, 6});
  const ts::Gradients gradients = ts::backward(a + b, seed);
  gradients[a] *= 2;
  EXPECT_TRUE(holds(gradients[b], {2}, {5, 6}));
  EXPECT_TRUE(holds(seed, {2}, {5, 6}));
  EXPECT_TRUE(ts::backward(ts::sum(a))[a].is_contiguous());
}

TEST(Backward, RefusesWhatHasNoGradient) {
  const Variable<> w = leaf({2}, {1, -1});
  EXPECT_ERROR(ShapeError, ts::backward(w * 2), "(2,)", "seed");
  EXPECT_ERROR(ShapeError, ts::backward(w * 2, make<double>({1}, {1})), "(2,)", "(1,)");
  EXPECT_ERROR(ValueError, ts::backward(ts::sum(ts::detach(w))), "constant");
  const Variable<> doubled = w * 2;
  const ts::Gradients gradients = ts::backward(ts::sum(doubled));
  EXPECT_ERROR(ValueError, gradients[doubled], "result of multiply");
  EXPECT_ERROR(ValueError, gradients[ts::detach(w)], "constant");
  EXPECT_ERROR(TypeError, gradients.sparse(w), "dense");
}

TEST(Backward, GoesThroughAGraphAgainOnlyIfItWasKept) {
  const Variable<> w = leaf({2}, {1, 2});
  const Variable<> loss = ts::sum(w * w);
  EXPECT_TRUE(holds(ts::backward(loss, {.keep_graph = true})[w], {2}, {2, 4}));
  EXPECT_TRUE(holds(ts::backward(loss)[w], {2}, {2, 4}));
  EXPECT_ERROR(ValueError, ts::backward(loss), "multiply", "keep_graph");
  const Variable<> view = w.flip();
  for (int pass = 0; pass < 2; ++pass) EXPECT_TRUE(holds(ts::backward(ts::sum(view * view)) [w], { 2 }, {2, 4}));
}

TEST(Backward, FreesSavedTensorsAsItGoes) {
  const Variable<> w = leaf({2}, {1, 2});
  const Variable<> late = ts::exp(w);
  int64_t handles_on_the_way = 0;
  const auto spy = ts::differentiable([](const auto& x) { return ts::clone(x); },
                                      [&](const auto& gradient, const auto&, const auto&) {
                                        handles_on_the_way = late.value().memory().use_count();
                                        return gradient;
                                      });
  const Variable<> loss = ts::sum(spy(w) * late);
  const int64_t handles_before = late.value().memory().use_count();
  ts::backward(loss);
  EXPECT_EQ(handles_on_the_way, handles_before - 1);
  EXPECT_EQ(late.value().memory().use_count(), 1);
}

TEST(Backward, RefusesASavedTensorThatWasWrittenInAnyWay) {
  const std::function<void(const Tensor<double>&)> writes[] = {
      [](const Tensor<double>& w) { w.slice(1) *= 5; },
      [](const Tensor<double>& w) { ts::copy(0, ts::into(w.tensor_span())); },
      [](const Tensor<double>& w) { ts::copy(0, ts::into(ts::wrap(w.tensor_span()).flip())); },
      [](const Tensor<double>& w) { ts::put_along_axis(w, indices({1}, {0}), 7, 0); },
      [](const Tensor<double>& w) { ts::optim::Sgd<double, Space>(w).step(ts::ones_like(w)); },
  };
  for (const auto& write : writes) {
    const Tensor<double> tensor = make<double>({2}, {1, 2});
    const Variable<> w(tensor);
    const Variable<> loss = ts::sum(w * w);
    const Variable<> saves_nothing = ts::sum(w + w);
    write(tensor);
    EXPECT_ERROR(ValueError, ts::backward(loss), "multiply", "input 0", "written over");
    EXPECT_TRUE(holds(ts::backward(saves_nothing)[w], {2}, {2, 2}));
    EXPECT_TRUE(ts::backward(ts::sum(w * w)).contains(w));
  }
}

TEST(Backward, SeesAWriteOnlyWhereItLands) {
  for_trials("writes", 30, [](Random& random) {
    const Tensor<double> line = ts::ones<double, Space>({12});
    const Variable<> w = leaf({}, {2});
    std::vector<std::pair<Variable<>, ts::Range>> saved;
    std::vector<bool> is_stale;
    for (int step = 0; step < 12; ++step) {
      const int64_t start = random.between(0, 11);
      const ts::Range part = ts::range(start, std::min<int64_t>(start + random.between(1, 4), 12));
      if (random.one_in(2)) {
        saved.emplace_back(ts::sum(w * line.slice(part)), part);
        is_stale.push_back(false);
        continue;
      }
      ts::copy(1, ts::into(line.slice(part)));
      for (std::size_t index = 0; index < saved.size(); ++index)
        is_stale[index] =
            is_stale[index] || (saved[index].second.start < part.stop && part.start < saved[index].second.stop);
    }
    for (std::size_t index = 0; index < saved.size(); ++index) {
      const auto& [loss, part] = saved[index];
      if (is_stale[index]) {
        EXPECT_ERROR(ValueError, ts::backward(saved[index].first), "written over");
      } else {
        EXPECT_TRUE(holds(ts::backward(loss)[w], {}, {static_cast<Real>(*part.stop - *part.start)}));
      }
    }
  });
}

TEST(Backward, KeepsACopyOfWhatNothingOwns) {
  const Variable<> w = leaf({2}, {1, 2});
  Variable<> loss;
  {
    const Tensor<double> batch = make<double>({2}, {3, 4});
    loss = ts::sum(w * batch.tensor_span());
    ts::copy(0, ts::into(batch));
  }
  EXPECT_TRUE(holds(ts::backward(loss)[w], {2}, {3, 4}));
}

TEST(Backward, HasZerosWhereASlopeIsUndefined) {
  const Variable<> rows = leaf({2, 2}, {0, 0, 3, 4});
  EXPECT_TRUE(holds(ts::backward(ts::sum(ts::norm(rows, {1}))) [rows], { 2, 2 }, {0, 0, 0.6, 0.8}, close));
  const Variable<> same = leaf({3}, {2, 2, 2});
  EXPECT_TRUE(holds(ts::backward(ts::std(same)) [same], { 3 }, {0, 0, 0}));
}

TEST(SparseGradients, StaySparseUntilTheyMeetADenseOne) {
  const Variable<> x = leaf({3}, {5, 6, 7});
  const auto looked_up = [&] {
    return ts::sum(ts::take(x, indices({4}, {2, 0, -1, 2})) * make<double>({4}, {1, 10, 100, 1000}));
  };
  const ts::Gradients twice = ts::backward(looked_up() + looked_up());
  ASSERT_TRUE(twice.is_sparse(x));
  EXPECT_EQ(twice.sparse(x).nnz(), 8);
  EXPECT_TRUE(holds(twice[x], {3}, {20, 0, 2202}));
  const ts::Gradients mixed = ts::backward(looked_up() + ts::sum(x));
  EXPECT_FALSE(mixed.is_sparse(x));
  EXPECT_TRUE(holds(mixed[x], {3}, {11, 1, 1102}));
  EXPECT_EQ(ts::Gradients().sparse(x).nnz(), 0);
}

TEST(SparseGradients, ComeFromASparseBatch) {
  const Variable<> w = leaf({4}, {1, 2, 3, 4});
  const auto batch = ts::to_csr(make<double>({2, 4}, {0, 2, 0, 1, 0, 3, 0, 0}));
  const auto rows = ts::backward(ts::matmul(batch, w), make<double>({2}, {1, 10})).sparse(w);
  EXPECT_TRUE(holds(rows.row_indices(), {2}, {1, 3}));
  EXPECT_TRUE(holds(rows.values(), {2}, {32, 1}));
}

TEST(OwnFunctions, TakePartWithTheirOwnGradients) {
  const auto forward = [](const auto& a, const auto& b) { return a * a * b; };
  const auto right = ts::differentiable(forward, [](const auto& gradient, const auto&, const auto& a, const auto& b) {
    return std::tuple(gradient * a * b * 2, gradient * a * a);
  });
  const auto wrong = ts::differentiable(forward, [](const auto& gradient, const auto&, const auto& a, const auto& b) {
    return std::tuple(gradient * a * b * 2, gradient * a);
  });
  const auto misshapen = ts::differentiable(forward, [](const auto& gradient, const auto&, const auto&, const auto&) {
    return std::tuple(Tensor<double>(), gradient.unsqueeze(0));
  });
  const Tensor<double> a = make<double>({2}, {1, 2});
  EXPECT_TRUE(ts::check_gradients(right, a, a));
  const ts::GradientCheck found = ts::check_gradients(wrong, a, a);
  EXPECT_FALSE(found);
  EXPECT_TRUE(found.message.starts_with("element 1 of input 1")) << found.message;
  EXPECT_ERROR(ShapeError, ts::backward(ts::sum(misshapen(Variable<>(a), Variable<>(a)))), "input 1", "(1, 2)");
  EXPECT_TRUE(holds(right(a, a), {2}, {1, 8}));
}

TEST(Backward, CrossesSpacesAndTypes) {
  const ts::Variable<float> w(ts::tensor<float>({2}, {1, 2}));
  const auto there = ts::astype<double>(ts::to<Space>(w));
  EXPECT_EQ(ts::to_vector(ts::backward(ts::sum(there * there))[w]), (std::vector<float>{2, 4}));
}

}  // namespace
}  // namespace tenspan_test
