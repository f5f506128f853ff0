#include "reduced.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

namespace {

void add_totals(const Table& table) {
  table.add<all_types>(TENSPAN_REDUCES("ReduceSum", ""), "`sum`", TENSPAN_REDUCTION(sum));
  table.add<numbers>(TENSPAN_REDUCES("ReduceProd", ""), "`prod`", TENSPAN_REDUCTION(prod));
  table.add<all_types>(TENSPAN_REDUCES("ReduceMean", ""), "`mean`", TENSPAN_REDUCTION(mean));
  table.add<floats>(TENSPAN_REDUCES("ReduceVar", ", ddof: float = 0"), "`var`",
                    TENSPAN_REDUCTION(var, ddof(in.real("ddof"))));
  table.add<floats>(TENSPAN_REDUCES("ReduceStd", ", ddof: float = 0"), "`std`",
                    TENSPAN_REDUCTION(std, ddof(in.real("ddof"))));
  table.add<floats>(TENSPAN_REDUCES("ReduceL1", ""), "`norm` of order 1", TENSPAN_REDUCTION(norm, ord(1)));
  table.add<floats>(TENSPAN_REDUCES("ReduceL2", ""), "The Euclidean `norm`", TENSPAN_REDUCTION(norm));
  table.add<floats>(TENSPAN_REDUCES("ReduceNorm", ", ord: float = 2"), "`norm`",
                    TENSPAN_REDUCTION(norm, ord(in.real("ord"))));
  table.add<real_floats>(TENSPAN_REDUCES("ReduceLogSumExp", ""), "`logsumexp`", TENSPAN_REDUCTION(logsumexp));
  table.add<set_of<bool>>(TENSPAN_REDUCES("ReduceAny", ""), "`any`", TENSPAN_REDUCTION(any));
  table.add<set_of<bool>>(TENSPAN_REDUCES("ReduceAll", ""), "`all`", TENSPAN_REDUCTION(all));
  table.add<all_types, Sharing::signs>(TENSPAN_REDUCES("CountNonZero", ""), "`count_nonzero`",
                                       TENSPAN_REDUCTION(count_nonzero));
}

void add_extremes(const Table& table) {
  table.add<ordered>(TENSPAN_REDUCES("ReduceMin", ""), "`min`", TENSPAN_REDUCTION(min));
  table.add<ordered>(TENSPAN_REDUCES("ReduceMax", ""), "`max`", TENSPAN_REDUCTION(max));
  table.add<reals>("ArgMin(data; axis: int = 0, keepdims: int = 1) -> indices", "`argmin`", [](const auto& in) {
    return with_kept_axes(in, in.integer("axis"), argmin(in[0], in.axis(), in.out(!in.flag("keepdims"))));
  });
  table.add<reals>("ArgMax(data; axis: int = 0, keepdims: int = 1) -> indices", "`argmax`", [](const auto& in) {
    return with_kept_axes(in, in.integer("axis"), argmax(in[0], in.axis(), in.out(!in.flag("keepdims"))));
  });
}

void add_along_axis(const Table& table) {
  table.add<all_types>("CumSum(x; axis: int) -> y", "`cumsum`",
                       [](const auto& in) { return cumsum(in[0], in.axis(), in.out()); });
  table.add<numbers>("CumProd(x; axis: int) -> y", "`cumprod`",
                     [](const auto& in) { return cumprod(in[0], in.axis(), in.out()); });
  table.add<numbers, Sharing::signs>("Diff(x; order: int = 1, axis: int = -1) -> y", "`diff`",
                                     [](const auto& in) { return diff(in[0], in.integer("order"), in.axis()); });
  table.add<real_floats>("Softmax(x; axis: int = -1) -> y", "`softmax`",
                         [](const auto& in) { return softmax(in[0], in.axis(), in.out()); });
  table.add<real_floats>("LogSoftmax(x; axis: int = -1) -> y", "`log_softmax`",
                         [](const auto& in) { return log_softmax(in[0], in.axis(), in.out()); });
}

}  // namespace

void add_reductions(const Table& table) {
  add_totals(table);
  add_extremes(table);
  add_along_axis(table);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
