#include "tenspan/io/csv.hpp"

#include <cmath>
#include <fstream>
#include <limits>
#include <map>

#include "io/text_files.hpp"
#include "support/allocations.hpp"

namespace core_tests {
namespace {

using ts::io::CsvLoadOptions;
using ts::io::CsvReader;
using ts::io::load_csv;
using ts::io::save_csv;

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int copy = 0; copy < count; ++copy) all += text;
  return all;
}

/// A table as "a|b: 1 2, 3 4", with all the digits that tell its numbers from others.
std::string shown(const ts::io::CsvTable<double>& table) {
  std::string text;
  for (const std::string& name : table.names) text.append(&name == table.names.data() ? "" : "|").append(name);
  text += ':';
  for (std::int64_t row = 0; row < table.values.extent(0); ++row) {
    if (row > 0) text += ',';
    for (const double value : table.values.slice(row)) text.append(" ").append(ts::detail::describe(value));
  }
  return text;
}

class Csv : public TextFiles {
 protected:
  std::string read(const std::string& text, const CsvLoadOptions& options = {}) const {
    return shown(load_csv<double>(file_with(text), options));
  }

  void expect_refusals(const Refusals& refusals) const {
    for (const auto& refusal : refusals)
      EXPECT_TRUE(refuses<ts::FileError>([&] { return read(refusal.first); }, refusal.second)) << refusal.first;
  }
};

const std::string readings = "depth,salinity\n2.5,34.5\n-5,\n1000.25,35\n";
const std::string readings_shown = "depth|salinity: 2.5 34.5, -5 nan, 1000.25 35";

TEST_F(Csv, ReadsWhatEditorsSave) {
  const std::string windows = replaced(readings, "\n", "\r\n");
  for (const std::string& text :
       {readings, windows, replaced(readings, "\n", "\r"), "\xef\xbb\xbf" + readings, as_utf16(windows, false),
        as_utf16(replaced(readings, ",", "\t"), true), readings.substr(0, readings.size() - 1),
        replaced(readings, ",", " , "), replaced(readings, ",", ",\t"), "\n" + replaced(readings, "\n", " \n  \n")}) {
    EXPECT_EQ(read(text), readings_shown) << text;
  }
}

TEST_F(Csv, ReadsWhatSpreadsheetsSave) {
  const std::string german = replaced(replaced(readings, ",", ";"), ".", ",");
  for (const std::string& text :
       std::vector<std::string>{german,
                                replaced(german, ";", "\t"),
                                replaced(readings, ",", ";"),
                                replaced(readings, ",", "|"),
                                "sep=;\n" + german,
                                replaced(readings, "\n", ",,\n"),
                                replaced(readings, "\n", "\n,\n\"\",\"\"\n\"\"\n"),
                                "Readings\n" + readings,
                                "Readings,\n,\n" + readings,
                                "Buoy 7, 2024\n\n" + readings,
                                "2024\n" + readings,
                                "Station;7\nBy;Ann\n\n" + german,
                                ",,\n,Readings,\n," + replaced(readings, "\n", "\n,"),
                                "# a, b\n#note\n" + replaced(readings, "\n", "\n# 1,\"2\n"),
                                replaced(german, "1000", "1.000"),
                                replaced(german, "1000",
                                         "1\xc2\xa0"
                                         "000"),
                                replaced(readings, "1000.25", "\"1,000.25\""),
                                replaced(readings, "1000", "1'000"),
                                replaced(readings, "-5",
                                         "\xe2\x88\x92"
                                         "5"),
                                replaced(readings, "1000.25", "+1.00025E+03"),
                                "\"depth\",\"salinity\"\n\"2,5\",\"34,5\"\n\"-5\",\"\"\n\"1000,25\",\"35\"\n",
                                "  depth  salinity\n  2.5 \t34.5\n -5 NA \n1000.25 35\n",
                                "depth salinity\n2,5 34,5\n-5 NA\n1000,25 35\n"}) {
    EXPECT_EQ(read(text), readings_shown) << text;
  }
}

TEST_F(Csv, TellsAHeaderFromARow) {
  for (const auto& [text, table] :
       std::map<std::string, std::string>{{"1,2\n3,4\n", ": 1 2, 3 4"},
                                          {"NA,\n3,4\n", ": nan nan, 3 4"},
                                          {"0,1,2\n3,4,5\n", ": 0 1 2, 3 4 5"},
                                          {"Title\n1,2,3\n", ": 1 2 3"},
                                          {"Title,,\n1,2,3\n", ": 1 2 3"},
                                          {"x\n1\n\"\"\n", "x: 1, nan"},
                                          {"a;b\n", "a|b:"},
                                          {",a\n0,5\n", "|a: 0 5"},
                                          {"#,a\n1,5\n", "#|a: 1 5"},
                                          {"# a,b\n1,2\n", "a|b: 1 2"},
                                          {"a,b,2020\n1,2,3\n", "a|b|2020: 1 2 3"},
                                          {"\"1\",\"2\"\n3,4\n", "1|2: 3 4"},
                                          {"left,,right,\na,b,c,d\n1,2,3,4\n", "a|b|c|d: 1 2 3 4"},
                                          {"\"a\r\n\r\nb\",\"\"\"c\"\", d\"\n1,2\n", "a\r\n\r\nb|\"c\", d: 1 2"}}) {
    EXPECT_EQ(read(text), table) << text;
  }
  EXPECT_EQ(read("2019,2020\n1,2\n", {.header = true}), "2019|2020: 1 2");
  EXPECT_EQ(read("2019,2020\n1,2\n", {.header = false}), ": 2019 2020, 1 2");
  EXPECT_EQ(read("id,2019\n1,2\n", {.header = true}), "id|2019: 1 2");
  EXPECT_EQ(read("land,2019,2020\nPeru,1,2\n", {.columns = {"2020"}}), "2020: 2");
  EXPECT_EQ(read("Rows,1\nname,x\nAnn,5\n", {.columns = {"x"}}), "x: 5");
  EXPECT_EQ(read("Station,7,\n,,\nday,a,b\nMonday,1,2\n", {.numbers_only = true}), "a|b: 1 2");
  const std::string by_year = "Title,,\nland,2019,2020\nPeru,1,2\nChad,3,4\n";
  EXPECT_TRUE(refuses<ts::FileError>([&] { return read(by_year, {.numbers_only = true}); }, "line 2: these numbers"));
  EXPECT_EQ(read(by_year, {.numbers_only = true, .header = true}), "2019|2020: 1 2, 3 4");
  EXPECT_EQ(read("name,,\nAnn,1,2\n", {.numbers_only = true, .header = true}), "|: 1 2");
  EXPECT_EQ(read("Ann,,\nBob,1,2\n", {.columns = {1, 2}}), ": nan nan, 1 2");
  EXPECT_EQ(read("1,\"\na,b\n1,2\n", {.skip_lines = 1}), "a|b: 1 2");
}

TEST_F(Csv, NamesTheOptionThatSettlesADoubt) {
  expect_refusals(
      {{"a;b\n1;1.234\n",
        "line 2, column 2 ('b'): '1.234' may have a decimal mark or a group of thousands; set decimal"},
       {"1,234\t5\n", "line 1, column 1: '1,234' may have"},
       {"\"1,234\",5\n", "set decimal"},
       {"1.234\t5,678\n", "set decimal"},
       {"1,5;2\n2.5;3\n", "line 2, column 1: '2.5' is no number where decimal is ','"},
       {"x\n1,5\n2,5\n", "line 2: '1,5' may be one number or several; set separator"},
       {"x\n1\n2\n3\n2,5\n", "line 5: the row ends at column 2"},
       {"2019,2020\n1,2\n", "line 1: these numbers may be the header or a row; set header"},
       {",0,1,2\n0,.5,.6,.7\n", "set header"},
       {"1,oops\n2,3\n", "line 1, column 2: 'oops' is not a number, but other cells are"},
       {"a,b\nm,kg\n1,2\n", "line 2, column 1: 'm' is not a number, so this line or line 1 may be the header"},
       {"a,b\n1,5,2,5\n", "line 1: it has 2 cells, but the rows below have 4"},
       {"1,2,3\na,b\n1,2\n3,4\n", "line 1: it starts as a row does"}});
  EXPECT_EQ(read("1.234;5\n", {.decimal = '.'}), ": 1.234 5");
  EXPECT_EQ(read("1.234;5\n", {.decimal = ','}), ": 1234 5");
  EXPECT_EQ(read("x\n1,5\n", {.decimal = ','}), "x: 1.5");
  EXPECT_EQ(read("x\n1,5\n", {.separator = ';'}), "x: 1.5");
  EXPECT_EQ(read("x\n1,5\n", {.separator = ','}), ": 1 5");
  EXPECT_EQ(read("1,234;5\n"), ": 1.234 5");
  EXPECT_EQ(read("1.234;0,5\n", {.columns = {0}}), ": 1234");
  EXPECT_TRUE(refuses<ts::FileError>([&] { return read("1,234;1.1\n", {.columns = {0}}); }, "set decimal"));
  EXPECT_EQ(read("1.234\t5\n"), ": 1.234 5");
}

TEST_F(Csv, NeitherLosesARowNorTakesAHeaderForOne) {
  const auto doubts = [&](const std::string& text, const char* words) {
    return refuses<ts::FileError>([&] { return read(text, {.numbers_only = true}); }, words);
  };
  for (const char* text : {",h,w\nAnn,?,?\nBob,1,2\nCy,3,4\n", "h,w,\n?,?,new\n1,2,\n3,4,x\n"})
    EXPECT_TRUE(doubts(text, "list it in missing")) << text;
  EXPECT_EQ(read(",h,w\nAnn,?,?\nBob,1,2\n", {.numbers_only = true, .missing = {"?"}}), "h|w: nan nan, 1 2");
  for (const char* text : {",0,1\n0,1.5,2\n1,2.5,3\n", ",0\n0,1.5\n1,2.5\n", "0,1\n1.5,2.5\n", "0,1,2\n0.0,1.5,2.5\n",
                           "sample,400,410\nA,0.1,0.2\nB,0.3,0.4\n", "land,2010,2000\nPeru,1,2\nChad,3,4\n",
                           "land,2020\nPeru,1\nChad,3\n"}) {
    EXPECT_TRUE(doubts(text, "set header")) << text;
  }
  EXPECT_EQ(read("order,v\n#1001,2\n#1002,\n#ff00aa,NA\n#1003,4\n", {.numbers_only = true}), "v: 2, nan, nan, 4");
}

TEST_F(Csv, LooksThroughTheFileForWhatItsTopDoesNotShow) {
  EXPECT_EQ(load_csv<double>(file_with(repeated("1.234;5\n", 3000) + "0,5;1\n")).values(0, 0), 1234);
  EXPECT_EQ(load_csv<double>(file_with(repeated("1.234;5\n", 3000) + "0.5;1\n")).values(2999, 0), 1.234);
  const auto sparse = load_csv<double>(file_with(repeated("1000,2000,\n", 3000) + "1,2,3\n")).values;
  EXPECT_EQ(sparse.shape(), (ts::Shape{3001, 3}));
  EXPECT_EQ(sparse(3000, 2), 3);
  expect_refusals(
      {{",a\n" + repeated(",1000000\n", 3000) + "7,1\n", "line 3002, column 1: '7' is in a column with no name"}});
}

TEST_F(Csv, RefusesWhatIsNoTableOfNumbers) {
  expect_refusals({{"", "it is empty"},
                   {"# only\n\n", "it is empty"},
                   {"id,name\n1,Ann\n",
                    "line 2, column 2 ('name'): 'Ann' is not a number; leave out a column of text with columns"},
                   {"a,b\nx,y\n", "line 2, column 1 ('a'): 'x' is not a number"},
                   {"a,b\n1,2\n#DIV/0!,\n", "line 3, column 1 ('a'): '#DIV/0!'"},
                   {"a,b\n1,2\n#7,8\n", "line 3, column 1 ('a'): '#7'"},
                   {"a;b\n1;2\n1.23.456;2\n", "'1.23.456' is not a number"},
                   {"a,b\n1,2\n\"1\"2,3\n", "line 3, column 1"},
                   {"a,b\n1,2\nnan(1),3\n", "line 3, column 1"},
                   {"a,b\n1,2\n3\n", "line 3: the row ends at column 1, but the table at column 2"},
                   {"a,b\n1\n2,3\n", "line 2: the row ends at column 1"},
                   {"1,2\n3,4,5\n6,7,8\n", "line 1: the row ends at column 2"},
                   {"a,b\n1,2\n3,4\n5,6,7\n", "line 4: the row ends at column 3"},
                   {"\"a,b\n1,2\n", "line 1, column 1: the quote that opens this cell is not closed"},
                   {"a,b\n1,2\n3,\"4\n5,\"6\"\n", "line 3, column 2: the quote"}});
  EXPECT_TRUE(refuses<ts::FileError>([&] { return read(repeated("1,", 50), {.longest_line = 64}); }, "limit of 64"));
  EXPECT_TRUE(refuses<ts::FileError>([&] { return read("1\n\"" + repeated("a\n", 50), {.longest_line = 64}); },
                                     "longest_line"));
  for (const CsvLoadOptions& options : std::vector<CsvLoadOptions>{
           {.separator = '"'}, {.decimal = ';'}, {.skip_lines = -1}, {.max_rows = -1}, {.longest_line = 0}}) {
    EXPECT_TRUE(refuses<ts::ValueError>([&] { return read(readings, options); }, "load_csv: "));
  }
}

TEST_F(Csv, ChoosesColumnsAndRows) {
  const std::string text = "id,name,x,x,y\n1,\"Lee, \"\"A\"\"\",2,3,4\n5,\"two\nlines\",6,7,8\n9,5\" nail,0,1,2\n";
  EXPECT_EQ(read(text, {.columns = {"y", 0}}), "y|id: 4 1, 8 5, 2 9");
  EXPECT_EQ(read(text, {.columns = {-2}, .max_rows = 2}), "x: 3, 7");
  EXPECT_EQ(read(text, {.numbers_only = true, .max_rows = 1}), "id|x|x|y: 1 2 3 4");
  EXPECT_EQ(read(text, {.columns = {0}, .max_rows = 0}), "id:");
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return read(text, {.columns = {"z"}}); }, "has only 'id', 'name'"));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return read(text, {.columns = {"x"}}); }, "several columns"));
  EXPECT_TRUE(refuses<ts::IndexError>([&] { return read(text, {.columns = {5}}); }, "has 5 columns"));
  EXPECT_TRUE(refuses<ts::ValueError>([&] { return read(text, {.columns = {0, "id"}}); }, "twice"));
  const std::string totals = "name,x\nAnn,1\nBob,2\nTotal,3\n,\n";
  EXPECT_TRUE(refuses<ts::FileError>([&] { return read(totals, {.columns = {1}}); },
                                     "line 4: the last row may hold the totals"));
  EXPECT_EQ(read(totals, {.columns = {1}, .max_rows = 3}), "x: 1, 2, 3");
  EXPECT_EQ(read(totals + "Eve,4\n", {.columns = {1}}), "x: 1, 2, 3, 4");
}

TEST_F(Csv, ReadsWordsForValues) {
  EXPECT_EQ(read("1,2,3,4\n#N/A,na,NULL,None\nTRUE,false,-Inf,-0\n"), ": 1 2 3 4, nan nan nan nan, 1 0 -inf -0");
  EXPECT_EQ(read("?,1.5\n-999,2\n", {.missing = {"?", "-999"}}), ": nan 1.5, nan 2");
}

TEST_F(Csv, ReadsAValueExactlyOrSaysThatTheTypeCannotHoldIt) {
  EXPECT_EQ(elements(load_csv<std::int64_t>(file_with("9007199254740993;-9223372036854775808;3,0;1e3;1.000\n")).values),
            (Integers{9007199254740993, std::numeric_limits<std::int64_t>::min(), 3, 1000, 1000}));
  for (const char* cell : {"2.5", "9223372036854775808", "NA", "", "inf"}) {
    EXPECT_TRUE(refuses<ts::TypeError>([&] { return load_csv<std::int64_t>(file_with(std::string("1,2\n3,") + cell)); },
                                       "line 2, column 2"))
        << cell;
  }
  EXPECT_TRUE(refuses<ts::TypeError>([&] { return load_csv<float>(file_with("1.5,1e39\n")); }, "; ask for double"));
  EXPECT_EQ(read("1e-999,100000000000000000000000\n"), ": 0 1e+23");
}

TEST_F(Csv, ReadsALongTableWithDecimalCommas) {
  const std::string rows = "-1,5;+2,5E-1;1.000;\"7,5\"\n;0,000000000000000000000000000000000125;12;NA\n";
  const auto values = load_csv<double>(file_with(repeated(rows, 3000))).values;
  EXPECT_EQ(shown({{}, values}), ":" + repeated(" -1.5 0.25 1000 7.5, nan 1.25e-34 12 nan,", 2999) +
                                     " -1.5 0.25 1000 7.5, nan 1.25e-34 12 nan");
}

TEST_F(Csv, GivesBatchesThatAddUpToTheWhole) {
  CsvReader<double> reader(file_with(readings + "oops,1\n"), {.max_rows = 3});
  EXPECT_EQ(reader.names(), (std::vector<std::string>{"depth", "salinity"}));
  for (int pass = 0; pass < 2; ++pass, reader.rewind()) {
    EXPECT_EQ(reader.progress(), 0);
    EXPECT_EQ(shown(reader.next(2).value()), "depth|salinity: 2.5 34.5, -5 nan");
    EXPECT_EQ(shown(reader.next(std::numeric_limits<std::int64_t>::max()).value()), "depth|salinity: 1000.25 35");
    EXPECT_FALSE(reader.next(2));
    EXPECT_EQ(reader.progress(), 1);
  }
  EXPECT_TRUE(refuses<ts::ValueError>([&] { return reader.next(0); }));
}

TEST_F(Csv, RepeatsABatchsErrorUntilItIsRewound) {
  CsvReader<double> reader(file_with(readings + "oops,1\n2,3\n"));
  for (int call = 0; call < 2; ++call) EXPECT_TRUE(refuses<ts::FileError>([&] { return reader.next(9); }, "line 5"));
  reader.rewind();
  EXPECT_EQ(shown(reader.next(1).value()), "depth|salinity: 2.5 34.5");
}

TEST_F(Csv, AllocatesLittleMoreThanTheResult) {
  file_with("a,b\r\n" + repeated("1.5,2\r\n\r\n", 20'000));
  const tenspan_test::AllocationWatch watch;
  EXPECT_EQ(load_csv<double>(path).values.shape(), (ts::Shape{20'000, 2}));
  EXPECT_LE(watch.block_bytes(), 20'000 * 2 * 8 + 256);
}

TEST_F(Csv, TrustsNoWidthThatTheRowsDoNotHave) {
  file_with(repeated("a,", 2000) + "a\n" + repeated("1,", 2000) + "1\n" + repeated("x\n", 20'000));
  const tenspan_test::AllocationWatch watch;
  EXPECT_TRUE(refuses<ts::FileError>([&] { return load_csv<double>(path); }, "line 3"));
  EXPECT_LT(watch.block_bytes(), 1 << 20);
}

std::vector<std::string> awkward_names() {
  return {"=1+1", "+a", "-b",    "@c",   "\td", " =e",     "'=f", "'g", "2020",
          "NA",   "#h", "sep=;", "BZh9", " i ", "j\"\n,;", "",    "'"};
}

TEST_F(Csv, WritesPlainText) {
  const auto values = ts::adopt(Reals{0.1, -2, std::nan(""), 1e300}, {2, 2});
  save_csv(path, values.transpose(), {.names = {"depth, m", "=A1"}});
  EXPECT_EQ(saved_text(), "\"depth, m\",\"'=A1\"\n0.1,NaN\n-2,1e+300\n");
  save_csv(path, values, {.names = {"a", "b"}, .separator = ';', .decimal = ','});
  EXPECT_EQ(saved_text(), "a;b\n0,1;-2\nNaN;1e+300\n");
  save_csv(path, numbered({3}));
  EXPECT_EQ(saved_text(), "0\n1\n2\n");
}

TEST_F(Csv, ReadsBackEveryName) {
  for (const std::string& name : awkward_names()) {
    for (const std::vector<std::string>& names : {std::vector{name}, {name, name}, {"x", name}}) {
      for (const std::int64_t rows : {0, 2}) {
        save_csv(path, numbered({rows, std::ssize(names)}), {.names = names});
        const auto table = load_csv<double>(path);
        EXPECT_EQ(table.names, names) << saved_text();
        EXPECT_EQ(table.values.extent(0), rows) << saved_text();
      }
    }
  }
}

TEST_F(Csv, ReadsBackNamesThatLookLikeQuotedCells) {
  for (const std::string inside : {"\t\"\"\t", ";\"\";\"\";", "|\"\"|\"\"|"}) {
    const std::vector<std::string> names{"a\"" + repeated(inside, 2) + "b", "c" + repeated(inside, 1) + "d"};
    save_csv(path, numbered({0, 2}), {.names = names});
    EXPECT_EQ(load_csv<double>(path).names, names) << saved_text();
  }
}

TEST_F(Csv, ReadsBackEveryNumberWithNoOption) {
  using Limits = std::numeric_limits<double>;
  const Reals extremes{Limits::max(), Limits::denorm_min(), -0.0, -Limits::infinity(), 0.1 + 0.2, std::nan("")};
  for (const auto& values : {ts::adopt(Reals(extremes), {3, 2}), ts::adopt(Reals{1.234, 5.678}, {1, 2}),
                             ts::adopt(Reals{1.234, 5.678}, {2, 1}), ts::adopt(Reals{2019, 2020, 1, 2}, {2, 2}),
                             ts::adopt(Reals{0, 1, 2, 0.5, 0.5, 0.5}, {2, 3})}) {
    for (const char* marks : {",.", ";.", ";,", "\t.", "\t,", " .", " ,"}) {
      save_csv(path, values, {.separator = marks[0], .decimal = marks[1]});
      EXPECT_EQ(shown(load_csv<double>(path)), shown({{}, values})) << saved_text();
    }
  }
}

TEST_F(Csv, ReadsBackACompressedFile) {
  const auto values = ts::adopt(Reals(4000, 1), {2000, 2});
  const std::string packed = folder.path("table.csv.gz");
  save_csv(packed, values);
  EXPECT_LT(std::filesystem::file_size(packed), 200);
  EXPECT_EQ(elements(load_csv<double>(packed).values), elements(values));
  EXPECT_EQ(elements(CsvReader<double>(packed).next(5000).value().values), elements(values));
  EXPECT_TRUE(refuses<ts::FileError>([&] { return load_csv<double>(packed, {.inflated_bytes = 1000}); }));
}

TEST_F(Csv, ReadsALongCompressedFileIntoOneBlockOfItsSize) {
  const std::string packed = folder.path("table.csv.gz");
  for (const ts::Shape& shape : {ts::Shape{30'001, 3}, ts::Shape{1 << 15, 1}, ts::Shape{3, 40'000}}) {
    const auto values = numbered(shape);
    save_csv(packed, values);
    const tenspan_test::AllocationWatch watch;
    const auto loaded = load_csv<std::int64_t>(packed, {.header = false}).values;
    EXPECT_LE(watch.block_bytes(), values.size() * 8 + 256);
    EXPECT_EQ(loaded.shape(), shape);
    EXPECT_EQ(elements(loaded), elements(values));
  }
  EXPECT_EQ(shown(load_csv<double>(packed, {.columns = {1, 0}, .header = false, .max_rows = 2})), ": 1 0, 40001 40000");
  EXPECT_EQ(load_csv<double>(packed, {.header = false, .max_rows = 0}).values.shape(), (ts::Shape{0, 40'000}));
}

TEST_F(Csv, BlamesDamageBeforeTheTextThatItMade) {
  const std::string packed = folder.path("table.csv.gz");
  ts::detail::TextWriter file("test", packed, ts::detail::linked_codecs);
  for (int row = 0; row < 100'000; ++row) file.write(row, row == 50'000 ? ",?\n" : ",1\n");
  file.commit();
  EXPECT_TRUE(refuses<ts::FileError>([&] { return load_csv<double>(packed); }, "line 50001"));
  EXPECT_TRUE(refuses<ts::TypeError>([&] { return load_csv<std::int16_t>(packed); }, "line 32769"));
  std::fstream(packed, std::ios::in | std::ios::out | std::ios::binary).seekp(-8, std::ios::end) << "torn";
  EXPECT_TRUE(refuses<ts::FileError>([&] { return load_csv<double>(packed); }, "damaged"));
  EXPECT_TRUE(refuses<ts::FileError>([&] { return load_csv<std::int16_t>(packed); }, "damaged"));
}

TEST_F(Csv, KeepsTheOldFileIfASaveIsRefused) {
  file_with("old");
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { save_csv(path, numbered({2, 2}), {.names = {"a"}}); }, "2 columns"));
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { save_csv(path, numbered({2, 2, 2})); }, "matrix"));
  EXPECT_TRUE(refuses<ts::ShapeError>([&] { save_csv(path, numbered({0, 2})); }, "empty"));
  EXPECT_TRUE(refuses<ts::ValueError>([&] { save_csv(path, numbered({2}), {.decimal = ','}); }, "separator"));
  EXPECT_EQ(saved_text(), "old");
}

}  // namespace
}  // namespace core_tests
