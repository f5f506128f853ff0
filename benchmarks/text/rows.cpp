// Each row gives the value at the top left of its matrix, which is also the first in its file.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <string>
#include <tenspan/io/compression/linked_codecs.hpp>
#include <tenspan/io/text/writer.hpp>
#include <utility>
#include <vector>

#include "support/problem.hpp"

namespace bench {
namespace {

enum class Order : std::uint8_t { by_column, shuffled };

using Places = std::vector<std::pair<std::int64_t, std::int64_t>>;

/// Pairs of a column and a row, counted from 1, with no repeats.
Places random_places(std::int64_t side, std::int64_t count, Order order) {
  std::mt19937_64 engine;
  std::uniform_int_distribution<std::int64_t> index(1, side);
  Places places{{1, 1}};
  while (std::ssize(places) < count) places.push_back({index(engine), index(engine)});
  std::ranges::sort(places);
  places.erase(std::unique(places.begin(), places.end()), places.end());
  if (order == Order::shuffled) std::shuffle(places.begin() + 1, places.end(), engine);
  return places;
}

void write_matrix(const std::filesystem::path& path, std::int64_t side, const Places& places) {
  std::mt19937_64 engine;
  std::normal_distribution<double> value;
  tenspan::detail::TextWriter file("benchmark", path);
  file.write("%%MatrixMarket matrix coordinate real general\n", side, ' ', side, ' ', places.size(), '\n');
  for (const auto& [column, row] : places) file.write(row, ' ', column, ' ', value(engine), '\n');
  file.commit();
}

Work reading(const std::string& what, std::function<void(const Problem&)> write) {
  Work work{"load_matrix_market", "load Matrix Market, " + what, {}, {Extents{1}, Element::float64}};
  work.arrange = std::move(write);
  work.has_limit = false;
  return work;
}

Work generated(std::int64_t side, std::int64_t entries, Order order) {
  return reading(
      std::to_string(entries) + (order == Order::shuffled ? " entries, shuffled" : " entries, by column"),
      [=](const Problem& problem) { write_matrix(problem.file, side, random_places(side, entries, order)); });
}

/// How a table's numbers are spelled: with all their digits, with two decimals, the same with a decimal comma and a
/// tenth of the cells empty, or whole.
enum class Cells : std::uint8_t { full, rounded, spreadsheet, whole };

std::string spelled(double value, Cells cells) {
  const double rounded = cells == Cells::whole ? std::round(value) : std::round(100 * value) / 100;
  std::string cell = tenspan::detail::describe(cells == Cells::full ? value : rounded);
  if (cells == Cells::spreadsheet) std::ranges::replace(cell, '.', ',');
  return cell;
}

void write_table(const std::filesystem::path& path, std::int64_t rows, std::int64_t columns, Cells cells) {
  std::mt19937_64 engine;
  std::normal_distribution<double> value(0, 100);
  const char separator = cells == Cells::spreadsheet ? ';' : ',';
  tenspan::detail::TextWriter file("benchmark", path, tenspan::detail::linked_codecs);
  for (std::int64_t column = 1; column <= columns; ++column)
    file.write('x', column, column < columns ? separator : '\n');
  for (std::int64_t cell = 1; cell <= rows * columns; ++cell) {
    const bool is_empty = cells == Cells::spreadsheet && cell > 1 && engine() % 10 == 0;
    file.write(is_empty ? "" : spelled(value(engine), cells), cell % columns != 0 ? separator : '\n');
  }
  file.commit();
}

Case table(const std::string& name, const std::string& what, Cells cells, bool is_gzip = false) {
  const auto sized = [&](std::int64_t rows, std::int64_t columns) {
    Work work = reading("", [=](const Problem& problem) {
      const std::filesystem::path named = problem.file.string() + (is_gzip ? ".gz" : "");
      write_table(named, rows, columns, cells);
      std::filesystem::rename(named, problem.file);
    });
    work.operation = is_gzip ? "load_csv_gzip" : cells == Cells::spreadsheet ? "load_csv_decimal_comma" : "load_csv";
    work.title = "load CSV, " + text({rows, columns}) + ", " + what;
    // pandas does not round to the nearest double.
    work.tolerance = 1e-12;
    return work;
  };
  return {name, sized(100'000, 10), sized(9'001, 101)};
}

std::vector<Case> cases() {
  std::vector<Case> all{table("csv_full", "17 digits", Cells::full),
                        table("csv_rounded", "two decimals", Cells::rounded),
                        table("csv_spreadsheet", "decimal commas and empty cells", Cells::spreadsheet),
                        table("csv_whole", "whole numbers", Cells::whole),
                        table("csv_gzip", "two decimals, in gzip", Cells::rounded, true)};
  for (const auto& [name, order] : {std::pair{"mtx_by_column", Order::by_column}, {"mtx_shuffled", Order::shuffled}}) {
    all.push_back({name, generated(100'000, 1'000'000, order), generated(30'011, 900'001, order)});
  }
  const char* data = std::getenv("TENSPAN_TEST_DATA");
  if (data == nullptr || *data == '\0') return all;
  const auto real = [&](const std::string& name) {
    return reading(name, [source = std::filesystem::path(data) / "mtx" / (name + ".mtx")](const Problem& problem) {
      std::filesystem::copy_file(source, problem.file);
    });
  };
  all.push_back({"mtx_real", real("Dubcova1"), real("bips98_606")});
  return all;
}

const Group group("text", cases());

}  // namespace
}  // namespace bench
