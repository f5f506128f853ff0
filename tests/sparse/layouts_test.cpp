#include <iomanip>
#include <sstream>

#include "sparse/samples.hpp"

namespace tenspan_test {
namespace {

Tensor<int32_t> narrow(const Integers& numbers) { return indices_of<int32_t>(numbers); }

Tensor<float> floats(const Values& values) { return make<float>({std::ssize(values)}, values); }

TEST(SparseCreate, SharesValuesAndBorrowsIndicesOnlyWhenAsked) {
  const auto offsets = narrow({0, 2, 2, 3});
  const auto indices = narrow({0, 3, 1});
  const auto values = floats({5, 6, 7});
  const auto a = ts::csr({3, 4}, offsets, indices, values);
  EXPECT_EQ(a.values().data(), values.data());
  const ts::Tensor<const float, Csc> columns = ts::wrap_csc({4, 3}, offsets, indices, Tensor<const float>(values));
  EXPECT_TRUE(columns.column_offsets().data() == offsets.data() && columns.row_indices().data() == indices.data() &&
              columns.values().data() == values.data());
  const auto listed = ts::wrap_coo({4, 4}, indices, indices, values);
  EXPECT_TRUE(listed.row_indices().data() == indices.data() && listed.column_indices().data() == indices.data());
  EXPECT_EQ(ts::wrap_row_sparse({4}, indices, values).row_indices().data(), indices.data());
  EXPECT_ERROR(ValueError, ts::wrap_coo({4, 4}, indices, indices.flip(), values), "wrap_coo", "not contiguous");
  EXPECT_ERROR(ValueError, ts::wrap_row_sparse({4}, indices, values.flip()), "wrap_row_sparse", "not contiguous");
  EXPECT_TRUE(stands_for(columns.transpose(), {{3, 4}, {5, 0, 0, 6, 0, 0, 0, 0, 0, 7, 0, 0}}));
  EXPECT_EQ(ts::AnyTensor(a).layout_name(), "csr");
  EXPECT_EQ((ts::AnyTensor(a).as<const float, Csr>().nnz()), 3);
  EXPECT_EQ(ts::to_string(a), "csr (3, 4)\nrow_offsets [0 2 2 3]\ncolumn_indices [0 3 1]\nvalues [5. 6. 7.]");
  std::ostringstream stream;
  stream << std::fixed << std::setprecision(2) << a;
  EXPECT_TRUE(stream.str().ends_with("column_indices [0 3 1]\nvalues [5.00 6.00 7.00]")) << stream.str();
}

TEST(SparseCreate, CopiesIndicesThatTheCallerCanStillReach) {
  auto offsets = narrow({0, 1, 2});
  auto columns = narrow({1, 0});
  const auto values = floats({5, 6});
  const auto foreign = [&] { return ts::wrap<Space>(columns.data(), {2}, [] {}); };
  const auto by_rows = ts::csr({2, 2}, offsets, columns, values);
  const auto by_columns = ts::csc({2, 2}, offsets.tensor_span(), foreign(), values);
  const auto listed = ts::coo({2, 2}, offsets.slice(ts::range(0, 2)), Tensor<int32_t>(columns), values);
  const auto half_listed = ts::coo({2, 2}, narrow({0, 1}), foreign(), values);
  const auto rows = ts::row_sparse({2}, columns, values);
  const auto gradient = ts::gather_rows_gradient({2}, columns, values);
  offsets += 100;
  columns += 100;
  EXPECT_TRUE(holds(ts::matmul(by_rows, floats({1, 10})), {2}, {50, 6}));
  const Array matrix{{2, 2}, {0, 5, 6, 0}};
  EXPECT_TRUE(stands_for(by_columns.transpose(), matrix));
  EXPECT_TRUE(stands_for(listed, matrix));
  EXPECT_TRUE(stands_for(half_listed, matrix));
  EXPECT_TRUE(stands_for(rows, {{2}, {6, 5}}));
  EXPECT_TRUE(stands_for(gradient, {{2}, {6, 5}}));
}

TEST(SparseCreate, TakesAnUnsharedTemporaryAsItIs) {
  const auto values = floats({5, 6});
  auto indices = narrow({0, 1});
  const int32_t* const address = indices.data();
  EXPECT_ERROR(IndexError, ts::csr({1, 1}, narrow({0, 2}), std::move(indices), values), "index 1");
  ASSERT_EQ(indices.data(), address);  // NOLINT(bugprone-use-after-move): a refusal moves nothing
  EXPECT_EQ(ts::csr({1, 2}, narrow({0, 2}), std::move(indices), values).column_indices().data(), address);
  EXPECT_TRUE(indices.empty());  // NOLINT(bugprone-use-after-move): the caller must not keep a way to them
  const int32_t* latest = nullptr;
  const auto noted = [&latest] {
    auto made = narrow({0, 1});
    latest = made.data();
    return made;
  };
  const auto listed = ts::coo({2, 2}, narrow({1, 1}), noted(), values);
  EXPECT_EQ(listed.column_indices().data(), latest);
  const auto rows = ts::row_sparse({2}, noted(), values);
  EXPECT_EQ(rows.row_indices().data(), latest);
}

TEST(SparseCreate, SortsACopyAndLeavesTheArraysAlone) {
  const auto indices = narrow({2, 0, 2});
  const auto values = floats({1, 2, 4});
  const auto a = ts::csr({1, 3}, narrow({0, 3}), indices, values);
  EXPECT_TRUE(holds(a.column_indices(), {2}, {0, 2}));
  EXPECT_TRUE(holds(a.values(), {2}, {2, 5}));
  EXPECT_TRUE(holds(values, {3}, {1, 2, 4}));
  EXPECT_TRUE(
      stands_for(ts::csr({1, 3}, narrow({0, 2}), indices.slice(ts::range(1, 3)), values.flip().slice(ts::range(0, 2))),
                 {{1, 3}, {4, 0, 2}}));
  EXPECT_ERROR(ValueError, ts::wrap_csr({1, 3}, narrow({0, 3}), indices, values), "unsorted or repeated");
  EXPECT_ERROR(ValueError, ts::wrap_csr({1, 3}, narrow({0, 3}), narrow({0, 1, 2}), values.flip()), "not contiguous");
}

TEST(SparseCreate, RefusesBadIndices) {
  const auto values = floats({1, 2});
  const auto indices = narrow({0, 1});
  EXPECT_ERROR(IndexError, ts::csr({1, 3}, narrow({0, 2}), narrow({0, 3}), values), "index 3, at position 1",
               "axis 1 of extent 3");
  EXPECT_ERROR(IndexError, ts::csc({3, 1}, narrow({0, 2}), narrow({-1, 0}), values), "index -1", "axis 0");
  EXPECT_ERROR(IndexError, ts::coo({2, 1}, indices, indices, values), "axis 1 of extent 1");
  EXPECT_ERROR(IndexError, ts::coo({0, 2}, indices, indices, values), "axis 0 of extent 0");
  EXPECT_ERROR(IndexError, ts::row_sparse({5}, indices_of<int64_t>({4, 5}), values), "index 5");
  for (const Integers& offsets : {Integers{1, 1, 2}, {0, 3, 2}, {0, 1, 1}, {0, 1, 3}, {0, -1, 2}}) {
    EXPECT_ERROR(ValueError, ts::csr({2, 2}, narrow(offsets), indices, values), "offsets must rise from 0");
  }
  EXPECT_ERROR(ValueError, ts::csr({0, 2}, narrow({0}), indices, values), "offset 0 is 0");
}

TEST(SparseCreate, RefusesBadShapes) {
  const auto values = floats({1, 2});
  const auto indices = narrow({0, 1});
  EXPECT_ERROR(ShapeError, ts::csr({2, 2}, narrow({0, 2}), indices, values), "offsets have shape (2,), not (3,)");
  EXPECT_ERROR(ShapeError, ts::coo({2, 2}, indices, narrow({0}), values), "column indices");
  EXPECT_ERROR(ShapeError, ts::coo({2, 2}, indices, indices, values.unsqueeze(0)), "one axis");
  EXPECT_ERROR(ShapeError, ts::coo({2, 2, 2}, indices, indices, values), "two axes");
  EXPECT_ERROR(ShapeError, ts::coo({2, -2}, indices, indices, values), "negative");
  EXPECT_ERROR(ShapeError, ts::coo({2, 3'000'000'000}, indices, indices, values), "overflows 32-bit");
  EXPECT_ERROR(ShapeError, ts::row_sparse({4, 3}, indices_of<int64_t>({0, 1}), values), "not 2 rows");
}

TEST(SparseCreate, GivesNoEntriesByDefaultAndAfterAMove) {
  EXPECT_TRUE(holds(ts::to_dense(ts::Tensor<float, Csr>()), {0, 0}, {}));
  EXPECT_TRUE(holds(ts::to_dense(ts::Tensor<float, RowSparse>()), {0, 0}, {}));
  auto a = ts::csr({1, 2}, narrow({0, 1}), narrow({1}), floats({3}));
  auto taken = std::move(a);
  EXPECT_TRUE(holds(ts::to_dense(a + a), {0, 0}, {}));  // NOLINT(bugprone-use-after-move)
  a = std::move(taken);
  EXPECT_TRUE(holds(ts::to_dense(taken), {0, 0}, {}));  // NOLINT(bugprone-use-after-move)
  EXPECT_TRUE(holds(ts::to_dense(a), {1, 2}, {0, 3}));
}

template <class T, class Storage>
void check_conversions(Random& random) {
  const auto [a, dense] = sample<T, Storage>(random, random_matrix_shape(random));
  EXPECT_TRUE(stands_for(a, dense));
  EXPECT_TRUE(stands_for(ts::to_csr(a), dense));
  EXPECT_TRUE(stands_for(ts::to_csc(a), dense));
  EXPECT_TRUE(stands_for(ts::to_coo(a), dense));
  EXPECT_TRUE(stands_for(ts::to_row_sparse(a), dense));
  const auto merged = ts::sum_duplicates(a);
  EXPECT_TRUE(merged.is_canonical() && stands_for(merged, dense));
  check(random, make_op<T>("to_dense", [&](const auto& out) { return ts::to_dense(a, out); }), {}, dense);
}

TEST(SparseConvert, KeepsEveryElementBetweenLayouts) {
  for_trials("csr", 25, check_conversions<float, Csr>);
  for_trials("csc", 15, check_conversions<float, Csc>);
  for_trials("coo", 25, check_conversions<float, Coo>);
  for_trials("rows", 15, check_conversions<float, RowSparse>);
  for_trials("complex", 10, check_conversions<Complex128, ts::Coo<Space, int64_t>>);
}

TEST(SparseConvert, KeepsJustTheElementsThatAreNotZero) {
  for_trials("dense", 30, [](Random& random) {
    const auto [sparse, array] = sample<float, Coo>(random, random_matrix_shape(random));
    const auto dense = place_input(random, array, DType::float32).as<const float>();
    const int64_t count = array.size() - std::ranges::count(array.values, Value(0));
    EXPECT_TRUE(stands_for(ts::to_csr(dense), array));
    EXPECT_TRUE(stands_for(ts::to_csc(dense), array));
    EXPECT_TRUE(stands_for(ts::to_coo(dense), array));
    EXPECT_TRUE(stands_for(ts::to_row_sparse(dense), array));
    EXPECT_EQ(ts::to_csr(dense).nnz(), count);
    const auto stripped = ts::eliminate_zeros(ts::to_csr(sparse));
    EXPECT_TRUE(stripped.nnz() == count && stands_for(stripped, array));
    EXPECT_EQ(ts::eliminate_zeros(sparse).nnz(), count);
    EXPECT_EQ(ts::eliminate_zeros(ts::to_row_sparse(sparse)).nnz(), ts::to_row_sparse(dense).nnz());
  });
  EXPECT_ERROR(ShapeError, ts::to_csr(floats({1})), "to_csr", "two axes");
}

TEST(SparseConvert, KeepsRowsOfAnyRank) {
  const auto rows =
      ts::row_sparse({3, 2, 1}, indices_of<int64_t>({2, 0, 2}), make<float>({3, 2, 1}, {1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(holds(ts::to_dense(rows), {3, 2, 1}, {3, 4, 0, 0, 6, 8}));
  EXPECT_TRUE(holds(ts::to_row_sparse(floats({0, 7, 0})).row_indices(), {1}, {1}));
  EXPECT_ERROR(ShapeError, ts::to_csr(rows), "two axes");
}

TEST(SparseCopy, KeepsTheLayoutAndSharesNoValues) {
  const auto a = ts::coo({2, 2}, narrow({1, 1}), narrow({0, 0}), floats({0.5, 0.5}));
  EXPECT_TRUE(stands_for(ts::astype<int32_t>(a), {{2, 2}, {0, 0, 1, 0}}));
  const ts::Tensor<float, WideCsr> wide = ts::astype_indices<int64_t>(ts::to_csr(a));
  ts::clone(wide) *= 2;
  ts::to_coo(wide) *= 2;
  EXPECT_TRUE(stands_for(ts::to<Space>(ts::to<ts::Host>(wide)), {{2, 2}, {0, 0, 1, 0}}));
  const auto far = ts::csr({1, 3'000'000'000}, indices_of<int64_t>({0, 0}), indices_of<int64_t>({}), floats({}));
  EXPECT_ERROR(ShapeError, ts::astype_indices<int32_t>(far), "3000000000 overflows");
}

TEST(SparseCopy, RefusesToRoundRepeatedIntegersApart) {
  const auto repeated = ts::coo({1, 1}, narrow({0, 0}), narrow({0, 0}), narrow({1, 1}));
  EXPECT_ERROR(ValueError, repeated /= 2, "a = a / divisor");
  EXPECT_TRUE(stands_for(ts::sum_duplicates(repeated) /= 2, {{1, 1}, {1}}));
}

TEST(SparseCopy, OutlivesIndicesThatWereOnlyBorrowed) {
  const auto offsets = narrow({0, 1});
  const auto indices = narrow({1});
  const auto a = ts::wrap_csr({1, 2}, offsets.tensor_span(), indices.tensor_span(), floats({3}));
  const auto doubled = a * 2;
  const auto listed = ts::to_coo(a);
  ts::copy(0, ts::into(indices));
  EXPECT_TRUE(stands_for(doubled, {{1, 2}, {0, 6}}));
  EXPECT_TRUE(stands_for(listed, {{1, 2}, {0, 3}}));
}

template <class Storage>
void check_selection(Random& random) {
  const auto [a, dense] = sample<float, Storage>(random, {random.between(1, 20), random.between(1, 20)});
  const int64_t axis = random.between(0, 1);
  const int64_t extent = dense.shape[axis];
  const Array chosen =
      random.array(DType::int64, {random_extent(random)}, {.low = -Real(extent), .high = Real(extent - 1)});
  const Array expected = generate(with(dense.shape, axis, chosen.size()), [&, &all = dense](const Integers& index) {
    return all.at(with(index, axis, (static_cast<int64_t>(chosen.values[index[axis]].real()) + extent) % extent));
  });
  EXPECT_TRUE(stands_for(ts::take(a, place_input(random, chosen, DType::int64).as<const int64_t>(), axis), expected));
  EXPECT_ERROR(IndexError, ts::take(ts::to_csr(ts::ones<float, Space>({2, 3})), indices_of<int64_t>({3}), 1),
               "axis 1 of extent 3");
}

TEST(SparseSelect, TakesRowsAndColumns) {
  for_trials("csr", 25, check_selection<Csr>);
  for_trials("csc", 15, check_selection<Csc>);
}

TEST(SparseSelect, SlicesRowsThatShareTheirValues) {
  const auto a = ts::to_csr(make<float>({4, 2}, {1, 0, 0, 0, 2, 3, 0, 4}));
  EXPECT_TRUE(stands_for(a.slice(ts::range(1, -1)), {{2, 2}, {0, 0, 2, 3}}));
  EXPECT_TRUE(stands_for(a.slice(ts::range(3, 1)), {{0, 2}, {}}));
  a.slice(ts::range(2, 99)) *= 10;
  EXPECT_TRUE(holds(a.values(), {4}, {1, 20, 30, 40}));
  EXPECT_ERROR(ValueError, a.slice(ts::range({}, {}, 2)), "use take");
}

template <class Storage>
void check_join(Random& random) {
  const int64_t axis = random.between(0, 1);
  Integers shape = with(random_matrix_shape(random), axis, 0);
  std::vector<ts::Tensor<float, Storage>> pieces;
  Arrays lines;
  for (int64_t count = random.between(1, 3); count > 0; --count) {
    const auto [piece, dense] = sample<float, Storage>(random, with(shape, axis, random_extent(random)));
    pieces.push_back(piece);
    lines.push_back(dense);
    shape[axis] += dense.shape[axis];
  }
  EXPECT_TRUE(stands_for(ts::concatenate(pieces, axis), generate(shape, [&](Integers index) {
                           auto piece = lines.begin();
                           for (; index[axis] >= piece->shape[axis]; ++piece) index[axis] -= piece->shape[axis];
                           return piece->at(index);
                         })));
}

TEST(SparseJoin, MatchesTheReference) {
  for_trials("csr", 25, check_join<Csr>);
  for_trials("csc", 15, check_join<Csc>);
}

TEST(SparseJoin, RefusesToOverflowItsIndices) {
  const auto a = ts::csr({1, 1'500'000'000}, narrow({0, 1}), narrow({1'499'999'999}), floats({1}));
  EXPECT_ERROR(ShapeError, ts::concatenate({a, a}, 1), "3000000000 overflows", "astype_indices");
  const auto wide = ts::astype_indices<int64_t>(a);
  EXPECT_EQ(integers_in(ts::concatenate({wide, wide}, 1).column_indices()), (Integers{1'499'999'999, 2'999'999'999}));
  EXPECT_ERROR(ShapeError, ts::concatenate({a, ts::to_csr(ts::ones<float, Space>({1, 2}))}), "cannot join");
}

}  // namespace
}  // namespace tenspan_test
