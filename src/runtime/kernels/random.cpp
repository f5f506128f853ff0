#include "tenspan/random.hpp"
#include "table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

namespace {

void add_distributions(const Table& table) {
  table.add<real_floats>(TENSPAN_MAKES("RandomUniform", "shape: ints, low: float = 0, high: float = 1", "float32"),
                         "`random::uniform`", []<class T>(const Inputs<T>& in) {
                           return random::uniform<T, Here>(in.context().generator(), in.extents("shape"),
                                                           in.real("low"), in.real("high"), in.made());
                         });
  table.add<real_floats>(TENSPAN_MAKES("RandomNormal", "shape: ints, mean: float = 0, scale: float = 1", "float32"),
                         "`random::normal`", []<class T>(const Inputs<T>& in) {
                           return random::normal<T, Here>(in.context().generator(), in.extents("shape"),
                                                          in.real("mean"), in.real("scale"), in.made());
                         });
  table.add<real_floats | set_of<bool>>(
      TENSPAN_MAKES("RandomBernoulli", "shape: ints, chance: float = 0.5", "bool"), "`random::bernoulli`",
      []<class T>(const Inputs<T>& in) {
        return random::bernoulli<T, Here>(in.context().generator(), in.extents("shape"), in.real("chance"), in.made());
      });
  table.add<integers>(TENSPAN_MAKES("RandomIntegers", "shape: ints, low: int = 0, high: int", "int64"),
                      "`random::integers`", []<class T>(const Inputs<T>& in) {
                        return random::integers<T, Here>(in.context().generator(), in.extents("shape"),
                                                         in.integer("low"), in.integer("high"), in.made());
                      });
  table.add<set_of<std::uint32_t, std::uint64_t>>(
      TENSPAN_MAKES("RandomBits", "shape: ints", "uint32"), "`random::bits`", []<class T>(const Inputs<T>& in) {
        return random::bits<T, Here>(in.context().generator(), in.extents("shape"), in.made());
      });
}

void add_dropout(const Table& table) {
  table.add<real_floats>("Dropout(data; ratio: float = 0.5) -> output, mask", "`random::dropout`", [](const auto& in) {
    auto dropped = random::dropout(in.context().generator(), in[0], in.real("ratio"));
    return std::tuple(std::move(dropped.output), std::move(dropped.mask));
  });
}

}  // namespace

void add_random(const Table& table) {
  add_distributions(table);
  add_dropout(table);
  table.add<real_floats>(
      "Categorical(weights; count: int = 1) -> classes", "`random::categorical`",
      [](const auto& in) { return random::categorical(in.context().generator(), in[0], in.integer("count")); });
  table.add<set_of<std::int64_t>>(TENSPAN_MAKES("RandomPermutation", "count: int", "int64"),
                                  "`random::permutation` of the integers below `count`", [](const auto& in) {
                                    return random::permutation<Here>(in.context().generator(), in.integer("count"),
                                                                     in.place());
                                  });
  table.add<all_types, Sharing::bits>(
      "Shuffle(data; axis: int = 0) -> shuffled", "`random::permutation` along an axis",
      [](const auto& in) { return random::permutation(in.context().generator(), in[0], in.axis()); });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
