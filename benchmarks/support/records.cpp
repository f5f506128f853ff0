#include "support/records.hpp"

namespace bench {
namespace {

std::string json(const std::string& text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return result + '"';
}

template <class Item, class Write>
void write_list(std::ostream& out, const std::vector<Item>& items, Write write) {
  out << '[';
  for (const Item& item : items) {
    if (&item != items.data()) out << ',';
    write(item);
  }
  out << ']';
}

void write_entry(std::ostream& out, const Entry& entry) {
  out << R"({"library":)" << json(entry.library) << R"(,"variant":)" << json(entry.variant) << R"(,"error":)"
      << json(entry.error) << R"(,"seconds":)";
  write_list(out, entry.seconds, [&](double seconds) { out << seconds; });
  out << '}';
}

std::size_t total_bytes(const Work& work) {
  std::size_t bytes = work.output.bytes();
  for (const Operand& input : work.inputs) bytes += input.bytes();
  return bytes;
}

}  // namespace

void write_library(std::ostream& out, const std::string& name, const std::string& version) {
  out << R"({"library":)" << json(name) << R"(,"version":)" << json(version) << "}\n" << std::flush;
}

void write_row(std::ostream& out, const Row& row, const std::vector<Entry>& entries) {
  out << R"({"group":)" << json(row.group) << R"(,"name":)" << json(row.name) << R"(,"sizes":)" << json(row.sizes)
      << R"(,"title":)" << json(row.work.title) << R"(,"byte_count":)" << total_bytes(row.work)
      << R"(,"multiply_adds":)" << row.work.multiply_adds << R"(,"entries":)";
  write_list(out, entries, [&](const Entry& entry) { write_entry(out, entry); });
  out << "}\n" << std::flush;
}

}  // namespace bench
