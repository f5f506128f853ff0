#include "signature.hpp"

#include <algorithm>
#include <charconv>
#include <string>
#include <vector>

#include "tenspan/core/scan_number.hpp"
#include "tenspan/runtime/definition.hpp"

namespace tenspan::detail {
namespace {

bool is_word_character(char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
         (character >= '0' && character <= '9') || character == '_';
}

class SignatureParser {
 public:
  explicit SignatureParser(std::string_view signature) : signature_(signature), rest_(signature) {}

  OperatorSchema parse() {
    OperatorSchema schema;
    schema.signature = signature_;
    schema.name = operator_name();
    schema.open = !take("(");
    if (!schema.open) {
      if (!comes(";") && !comes(")")) schema.inputs = tensors(true);
      if (take(";")) schema.attributes = attributes();
      expect(")");
      expect("->");
      if (!take("()")) schema.outputs = tensors(false);
    }
    skip_spaces();
    if (!rest_.empty()) refuse("the end");
    return schema;
  }

 private:
  [[noreturn]] void refuse(std::string_view expected) const {
    fail<ValueError>("the signature '{}' needs {} at column {}", signature_, expected,
                     signature_.size() - rest_.size() + 1);
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  bool comes(std::string_view token) {
    skip_spaces();
    return rest_.starts_with(token);
  }

  bool take(std::string_view token) {
    if (!comes(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) refuse(fill_in("'{}'", token));
  }

  std::string take_while(bool (*belongs)(char), std::string_view expected) {
    std::string taken(rest_.begin(), std::ranges::find_if_not(rest_, belongs));
    if (taken.empty()) refuse(expected);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string operator_name() {
    return take_while([](char character) { return is_word_character(character) || character == '.'; }, "a name");
  }

  std::string word(std::string_view expected) {
    skip_spaces();
    return take_while(&is_word_character, expected);
  }

  template <class Entry>
  std::string new_name(const std::vector<Entry>& earlier) {
    skip_spaces();
    const std::string_view start = rest_;
    std::string name = word("a name");
    if (std::ranges::find(earlier, name, &Entry::name) == earlier.end()) return name;
    rest_ = start;
    refuse("a name that is not used yet");
  }

  std::vector<TensorSchema> tensors(bool are_inputs) {
    std::vector<TensorSchema> list;
    do {
      TensorSchema tensor{new_name(list)};
      const bool follows_optional = !list.empty() && list.back().arity == Arity::optional;
      tensor.arity = are_inputs && take("?")            ? Arity::optional
                     : !follows_optional && take("...") ? Arity::variadic
                                                        : Arity::one;
      if (follows_optional && tensor.arity != Arity::optional) refuse("'?', as the input before has,");
      if (are_inputs && take(":")) tensor.types = element_types();
      list.push_back(std::move(tensor));
    } while (list.back().arity != Arity::variadic && take(","));
    return list;
  }

  std::vector<DType> element_types() {
    if (take("any")) return types_in(all_types);
    if (take("index")) return {DType::int32, DType::int64};
    for (const DType dtype : types_in(all_types)) {
      if (take(to_string(dtype))) return {dtype};
    }
    refuse("an element type, 'index' or 'any'");
  }

  std::vector<AttributeSchema> attributes() {
    std::vector<AttributeSchema> list;
    do {
      AttributeSchema attribute{new_name(list)};
      const bool optional = take("?");
      expect(":");
      attribute.type = attribute_type();
      if (!optional && take("=")) attribute.fallback = value(attribute.type);
      attribute.required = !optional && !attribute.fallback;
      list.push_back(std::move(attribute));
    } while (take(","));
    return list;
  }

  AttributeType attribute_type() {
    using enum AttributeType;
    for (const AttributeType type : {integers, reals, integer, real, text}) {
      if (take(to_string(type))) return type;
    }
    refuse("int, float, string, ints or floats");
  }

  Attribute value(AttributeType type) {
    if (type == AttributeType::integer) return number<std::int64_t>();
    if (type == AttributeType::real) return real();
    if (type == AttributeType::integers) return numbers<std::int64_t>();
    if (type == AttributeType::reals) return numbers<double>();
    expect("'");
    const std::string_view text = rest_.substr(0, rest_.find('\''));
    rest_.remove_prefix(text.size());
    expect("'");
    return text;
  }

  /// One that is written as an integer stays one, as a caller's does.
  Attribute real() {
    skip_spaces();
    const std::string_view start = rest_;
    const auto value = number<double>();
    const std::string_view written = start.substr(0, start.size() - rest_.size());
    constexpr std::size_t surely_exact = 15;
    const bool is_integer =
        written.size() <= surely_exact && written.find_first_not_of("-0123456789") == std::string_view::npos;
    return is_integer ? Attribute(static_cast<std::int64_t>(value)) : Attribute(value);
  }

  template <class Number>
  Number number() {
    skip_spaces();
    Number result{};
    const auto [end, error] = scan_number(rest_.data(), rest_.data() + rest_.size(), result);
    if (error != std::errc()) refuse("a number");
    rest_.remove_prefix(end - rest_.data());
    return result;
  }

  template <class Number>
  std::vector<Number> numbers() {
    std::vector<Number> list;
    expect("[");
    while (!take("]")) {
      if (!list.empty()) expect(",");
      list.push_back(number<Number>());
    }
    return list;
  }

  std::string_view signature_;
  std::string_view rest_;
};

}  // namespace

OperatorSchema parse_signature(std::string_view signature) { return SignatureParser(signature).parse(); }

}  // namespace tenspan::detail
