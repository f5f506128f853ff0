#pragma once

// The header of a safetensors file: its length in 8 bytes, and then JSON that says where each tensor lies after it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "tenspan/io/arrays/stored_array.hpp"

namespace tenspan::detail::safetensors {

/// The format's own limit.
inline constexpr std::uint64_t longest_header = 100'000'000;
/// A header needs 3 levels.
inline constexpr int deepest_nesting = 16;
inline constexpr std::string_view metadata_key = "__metadata__";

/// The format's name for a type; nothing for complex128, which it lacks.
constexpr std::string_view type_code(DType dtype) {
  constexpr std::string_view codes[] = {"BOOL", "I8",  "I16",  "I32", "I64", "U8",  "U16", "U32",
                                        "U64",  "F16", "BF16", "F32", "F64", "C64", ""};
  return codes[static_cast<std::size_t>(dtype)];
}

inline std::optional<DType> type_named(std::string_view code) {
  return dtype_where([code](DType dtype) { return !code.empty() && type_code(dtype) == code; });
}

using Texts = std::map<std::string, std::string, std::less<>>;

struct Entry {
  std::string name;
  std::string type;
  std::vector<std::int64_t> shape;
  /// Counted from the end of the header.
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

struct Header {
  std::vector<Entry> entries;
  Texts metadata;
  /// Where the data starts in the file.
  std::uint64_t data_offset = 0;
};

/// The destructor of a JSON container allocates unless that is empty, and so would end a program that has no memory.
struct Document {
  Document() = default;
  Document(const Document&) = delete;
  ~Document() { empty(root); }  // NOLINT(bugprone-exception-escape): only containers are walked

  static void empty(nlohmann::json& json) {
    if (!json.is_structured()) return;
    for (nlohmann::json& item : json) empty(item);
    json.clear();
  }

  nlohmann::json root;
};

class HeaderReader {
 public:
  explicit HeaderReader(const InputFile& file) : source_(file, file.context()) {}

  Header read() {
    Document document;
    read_json(document.root);
    const nlohmann::json& json = document.root;
    Header header{.entries{}, .metadata{}, .data_offset = source_.offset()};
    for (auto item = json.begin(); item != json.end(); ++item) {
      if (item.key() == metadata_key) {
        header.metadata = read_metadata(item.value());
      } else {
        header.entries.push_back(read_entry(item.key(), item.value()));
      }
    }
    check_coverage(header.entries);
    return header;
  }

 private:
  void read_json(nlohmann::json& json) {
    const auto length = source_.read_number<std::uint64_t>("header");
    if (length > longest_header) {
      source_.refuse("it is not a safetensors file, or its header of {} bytes is past the limit of {}", length,
                     longest_header);
    }
    const std::string text = source_.read_text(length, "header");
    check_nesting(text);
    std::istringstream stream(text);
    try {
      stream >> json;
    } catch (const nlohmann::json::exception& error) {
      source_.refuse("the header is not JSON: {}", excerpt(error.what(), 200));
    }
    if (!json.is_object()) source_.refuse("the header is not a JSON object");
    const std::string rest(std::istreambuf_iterator<char>(stream), {});
    if (rest.find_first_not_of(" \t\r\n") != std::string::npos)
      source_.refuse("the header is not JSON: '{}' follows its object", excerpt(rest));
  }

  /// Also refuses a null, at which the parser would stop as if the text had ended.
  void check_nesting(std::string_view text) const {
    int depth = 0;
    bool in_string = false;
    for (std::size_t index = 0; index < text.size(); ++index) {
      const char letter = text[index];
      if (letter == '\0') source_.refuse("the header is not JSON: it holds a null byte");
      if (letter == '"') in_string = !in_string;
      if (in_string && letter == '\\') ++index;
      if (in_string) continue;
      depth += int{letter == '{' || letter == '['} - int{letter == '}' || letter == ']'};
      if (depth > deepest_nesting) source_.refuse("the header nests deeper than the limit of {}", deepest_nesting);
    }
  }

  [[nodiscard]] Texts read_metadata(const nlohmann::json& json) const {
    if (json.is_null()) return {};
    if (!json.is_object() ||
        !std::all_of(json.begin(), json.end(), [](const auto& value) { return value.is_string(); })) {
      source_.refuse("the metadata is not a map of strings");
    }
    return json.get<Texts>();
  }

  [[nodiscard]] Entry read_entry(const std::string& name, const nlohmann::json& json) const {
    const auto counts = [&](const char* key) {
      const auto found = json.find(key);
      const auto is_count = [](const nlohmann::json& value) {
        return value.is_number_unsigned() && value.get<std::uint64_t>() <= INT64_MAX;
      };
      if (found == json.end() || !found->is_array() || !std::all_of(found->begin(), found->end(), is_count)) {
        source_.refuse("the {} of {} is not a list of counts", key, quoted_name(name));
      }
      return found->get<std::vector<std::int64_t>>();
    };
    const auto type = json.find("dtype");
    if (type == json.end() || !type->is_string()) source_.refuse("the member {} has no dtype", quoted_name(name));
    const std::vector<std::int64_t> offsets = counts("data_offsets");
    if (offsets.size() != 2 || offsets[0] > offsets[1])
      source_.refuse("the data_offsets of {} are not a start and an end", quoted_name(name));
    return {name, type->get<std::string>(), counts("shape"), static_cast<std::uint64_t>(offsets[0]),
            static_cast<std::uint64_t>(offsets[1])};
  }

  /// The format allows no gap and no overlap, so that a file cannot be two things at once.
  void check_coverage(std::vector<Entry>& entries) const {
    std::sort(entries.begin(), entries.end(), [](const Entry& one, const Entry& other) {
      return std::tie(one.begin, one.end) < std::tie(other.begin, other.end);
    });
    std::uint64_t covered = 0;
    for (const Entry& entry : entries) {
      if (entry.begin != covered) {
        source_.refuse("the member {} starts at byte {} of the data, not at {}", quoted_name(entry.name), entry.begin,
                       covered);
      }
      covered = entry.end;
    }
    source_.require(covered, "data");
    if (covered != source_.remaining())
      source_.refuse("{} bytes follow the last member", source_.remaining() - covered);
  }

  FileSection source_;
};

inline std::string json_string(const std::string& text) { return nlohmann::json(text).dump(); }

inline std::string json_list(const std::vector<std::int64_t>& numbers) {
  std::string text = "[";
  for (const std::int64_t number : numbers) text.append(text.size() > 1 ? "," : "").append(std::to_string(number));
  return text + ']';
}

/// The values are JSON already.
inline std::string json_object(const Texts& members) {
  std::string text = "{";
  for (const auto& [key, value] : members)
    text.append(text.size() > 1 ? "," : "").append(json_string(key)).append(":").append(value);
  return text + '}';
}

/// All that comes before the data, padded with spaces so that the data starts on a multiple of 64.
inline std::string format_header(const std::vector<Entry>& entries, const Texts& metadata) {
  Texts quoted;
  for (const auto& [key, value] : metadata) quoted[key] = json_string(value);
  Texts members;
  if (!metadata.empty()) members[std::string(metadata_key)] = json_object(quoted);
  for (const Entry& entry : entries) {
    const std::vector offsets{static_cast<std::int64_t>(entry.begin), static_cast<std::int64_t>(entry.end)};
    members[entry.name] = json_object(
        {{"dtype", json_string(entry.type)}, {"shape", json_list(entry.shape)}, {"data_offsets", json_list(offsets)}});
  }
  std::string text = json_object(members);
  text.append((0 - (8 + text.size())) % 64, ' ');
  std::string bytes;
  append_little_endian(bytes, std::uint64_t{text.size()});
  return bytes.append(text);
}

}  // namespace tenspan::detail::safetensors
