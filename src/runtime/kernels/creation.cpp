#include "table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

void add_creation(const Table& table) {
  table.add<all_types>(
      TENSPAN_MAKES("ConstantOfShape", "shape: ints, value: float = 0", "float32"), "`full`",
      []<class T>(const Inputs<T>& in) { return full<T, Here>(in.extents("shape"), in.number("value"), in.place()); });
  table.add<reals>(TENSPAN_MAKES("Range", "start: float = 0, limit: float, delta: float = 1", "int64"), "`arange`",
                   []<class T>(const Inputs<T>& in) {
                     return arange<T, Here>(in.number("start"), in.number("limit"), in.number("delta"), in.place());
                   });
  table.add<real_floats>(TENSPAN_MAKES("LinSpace", "start: float, stop: float, count: int", "float32"), "`linspace`",
                         []<class T>(const Inputs<T>& in) {
                           return linspace<T, Here>(in.real("start"), in.real("stop"), in.integer("count"), in.place());
                         });
  table.add<all_types>(TENSPAN_MAKES("Eye", "rows: int, columns?: int, k: int = 0", "float32"), "`eye`",
                       []<class T>(const Inputs<T>& in) {
                         return eye<T, Here>(in.integer("rows"), in.integer(in.has("columns") ? "columns" : "rows"),
                                             in.integer("k"), in.place());
                       });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
