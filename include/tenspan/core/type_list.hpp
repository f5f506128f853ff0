#pragma once

#include <type_traits>
#include <utility>

namespace tenspan::detail {

template <class... Types>
struct TypeList {
  static constexpr int size = sizeof...(Types);
};

template <class... First, class... Second>
TypeList<First..., Second...> operator+(TypeList<First...>, TypeList<Second...>);

template <class... Lists>
using joined_t = decltype((Lists{} + ...));

template <bool Condition, class... Types>
using listed_if = std::conditional_t<Condition, TypeList<Types...>, TypeList<>>;

template <class Wanted, class... Types>
consteval int find_position(TypeList<Types...> /*list*/) {
  constexpr bool is_wanted[] = {std::is_same_v<Wanted, Types>..., true};
  int position = 0;
  while (!is_wanted[position]) ++position;
  return position;
}

/// Where a type first stands in a list, or the list's size.
template <class Wanted, class List>
inline constexpr int position_in = find_position<Wanted>(List{});

template <class Wanted, class List>
concept ListedIn = position_in<Wanted, List> < List::size;

template <int Position, class Type>
struct PlacedType {};

template <class Positions, class List>
struct PlacedTypes;

template <int... Position, class... Types>
struct PlacedTypes<std::integer_sequence<int, Position...>, TypeList<Types...>> : PlacedType<Position, Types>... {};

template <int Position, class Type>
std::type_identity<Type> type_placed(const PlacedType<Position, Type>*);

template <int Position, class List>
using type_at = typename decltype(type_placed<Position>(
    static_cast<PlacedTypes<std::make_integer_sequence<int, List::size>, List>*>(nullptr)))::type;

}  // namespace tenspan::detail
