// CSV tables.

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "handles.hpp"
#include "tenspan/io/csv.hpp"

using namespace tenspan;
using namespace tenspan::detail;
using namespace tenspan::detail::c;

struct TenspanCsvReader : Counted {
  std::mutex turn;
  /// Gives null after the last row.
  std::function<TenspanTensorHandle*(std::int64_t)> next;
  std::function<void()> rewind;
};

namespace {

/// Calls `use(T{})`.
template <class Use>
auto with_cell_type(const char* op, DType dtype, const Use& use) {
  if (dtype == DType::float32) return use(float{});
  if (dtype == DType::float64) return use(double{});
  if (dtype == DType::int32) return use(std::int32_t{});
  if (dtype != DType::int64) fail<TypeError>("{}: the values are float32, float64, int32 or int64, not {}", op, dtype);
  return use(std::int64_t{});
}

std::vector<std::string> texts_from(const char* const* texts, std::int64_t count, const char* name) {
  std::vector<std::string> copies;
  for (const char* const text : items_of(texts, count, name)) copies.emplace_back(required_text(text, name));
  return copies;
}

io::CsvLoadOptions csv_options_from(const TenspanCsvOptions* given) {
  if (given == nullptr) return {};
  if (given->header < TENSPAN_DETECT_HEADER || given->header > TENSPAN_WITHOUT_HEADER)
    fail<ValueError>("{} is no choice of a header", given->header);
  io::CsvLoadOptions options{.numbers_only = given->numbers_only != 0,
                             .skip_lines = given->skip_lines,
                             .missing = texts_from(given->missing, given->missing_count, "missing")};
  for (const TenspanCsvColumn& column : items_of(given->columns, given->column_count, "columns"))
    options.columns.push_back(column.name != nullptr ? io::CsvColumn(column.name) : io::CsvColumn(column.index));
  if (given->separator != 0) options.separator = given->separator;
  if (given->decimal != 0) options.decimal = given->decimal;
  if (given->header != TENSPAN_DETECT_HEADER) options.header = given->header == TENSPAN_WITH_HEADER;
  if (given->max_rows != 0) options.max_rows = given->max_rows;
  return options;
}

void visit_column_names(const std::vector<std::string>& names, TenspanTextVisitor visit, void* user) {
  if (visit == nullptr) return;
  for (const std::string& name : names) visit(user, name.c_str(), "");
}

template <class T>
TenspanCsvReader* handle_for_reader(const std::shared_ptr<io::CsvReader<T>>& reader) {
  auto handle = std::make_unique<TenspanCsvReader>();
  handle->next = [reader](std::int64_t rows) {
    const std::optional<io::CsvTable<T>> batch = reader->next(rows);
    return batch ? new TenspanTensorHandle(batch->values) : nullptr;
  };
  handle->rewind = [reader] { reader->rewind(); };
  return handle.release();
}

}  // namespace

TenspanStatus tenspan_load_csv(const char* path, int32_t dtype, const TenspanCsvOptions* options,
                               TenspanTextVisitor visit, void* user, TenspanTensorHandle** result) {
  return give_tensor(result, [&] {
    return with_cell_type("load_csv", dtype_from(dtype), [&]<class T>(T /*zero*/) {
      const io::CsvTable<T> table = io::load_csv<T>(required_path(path), csv_options_from(options));
      visit_column_names(table.names, visit, user);
      return AnyTensor(table.values);
    });
  });
}

TenspanStatus tenspan_open_csv(const char* path, int32_t dtype, const TenspanCsvOptions* options,
                               TenspanTextVisitor visit, void* user, TenspanCsvReader** result) {
  return give(result, [&] {
    return with_cell_type("open_csv", dtype_from(dtype), [&]<class T>(T /*zero*/) {
      const auto reader = std::make_shared<io::CsvReader<T>>(required_path(path), csv_options_from(options));
      visit_column_names(reader->names(), visit, user);
      return handle_for_reader(reader);
    });
  });
}

void tenspan_retain_csv_reader(TenspanCsvReader* reader) { retain(reader); }

void tenspan_release_csv_reader(TenspanCsvReader* reader) { release(reader); }

TenspanStatus tenspan_read_csv(TenspanCsvReader* reader, int64_t rows, TenspanTensorHandle** result) {
  return give(result, [&] {
    const std::lock_guard lock(required(reader, "reader").turn);
    return reader->next(rows);
  });
}

TenspanStatus tenspan_rewind_csv(TenspanCsvReader* reader) {
  return guarded([&] {
    const std::lock_guard lock(required(reader, "reader").turn);
    reader->rewind();
  });
}

TenspanStatus tenspan_save_csv(const char* path, const TenspanTensorHandle* values, const char* const* names,
                               int64_t name_count, char separator, char decimal) {
  return guarded([&] {
    const io::CsvSaveOptions options{.names = texts_from(names, name_count, "names"),
                                     .separator = separator != 0 ? separator : ',',
                                     .decimal = decimal != 0 ? decimal : '.'};
    const AnyTensor table = on_host(tensor_of(values, "values"));
    with_cell_type("save_csv", table.dtype(),
                   [&]<class T>(T /*zero*/) { io::save_csv(required_path(path), table.as<const T>(), options); });
  });
}
