// It writes to the working directory.

#include "check.h"

static void write_text(const char* path, const char* text) {
  FILE* const file = fopen(path, "w");
  CHECK(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int starts_with(const char* path, const char* text) {
  char found[64] = "";
  FILE* const file = fopen(path, "rb");
  CHECK(file != NULL && fread(found, 1, sizeof(found) - 1, file) > 0 && fclose(file) == 0);
  return strncmp(found, text, strlen(text)) == 0;
}

static void note(void* notes, const char* name, const char* text) {
  const size_t used = strlen(notes);
  snprintf((char*)notes + used, 64 - used, "%s=%s;", name, text);
}

static void saves_loads_and_maps_npy(void) {
  OK(tenspan_save_npy("a.npy", call("Transpose", TENSORS(floats(NUMBERS(2, 2), FLOATS(1, 2, 3, 4))))));
  OK(tenspan_load_npy("a.npy", TENSPAN_LOAD, kept()));
  CHECK(holds(last(), FLOATS(1, 3, 2, 4)) && !described(last()).read_only);
  OK(tenspan_load_npy("a.npy", TENSPAN_MAP, kept()));
  CHECK(holds(last(), FLOATS(1, 3, 2, 4)) && described(last()).read_only);
  FAILS(tenspan_load_npy("a.npy", 2, kept()), TENSPAN_VALUE_ERROR, "access");
  FAILS(tenspan_load_npy("missing.npy", TENSPAN_LOAD, kept()), TENSPAN_FILE_ERROR, "missing.npy");
}

static void check_archive(TenspanArchive* archive, int32_t access, const char* expected) {
  char notes[64] = "";
  OK(tenspan_list_members(archive, note, notes));
  OK(tenspan_list_metadata(archive, note, notes));
  CHECK(strcmp(notes, expected) == 0);
  FAILS(tenspan_load_member(archive, "c", access, kept()), TENSPAN_INDEX_ERROR, "no member");
  OK(tenspan_load_member(archive, "b", access, kept()));
  tenspan_retain_archive(archive);
  tenspan_release_archive(archive);
  tenspan_release_archive(archive);
  CHECK(holds(last(), FLOATS(1, 2)));
}

static void saves_and_opens_archives(void) {
  const char* const names[] = {"b", "a"};
  const Tensor tensors[] = {floats(NUMBERS(2), FLOATS(1, 2)), floats(NULL, 0, FLOATS(3))};
  TenspanArchive* archive = NULL;
  OK(tenspan_save_npz("a.npz", names, tensors, 2, 1));
  FAILS(tenspan_save_npz("a.npz", (const char*[]){"a", "a"}, tensors, 2, 0), TENSPAN_VALUE_ERROR, "twice");
  OK(tenspan_open_npz("a.npz", &archive));
  check_archive(archive, TENSPAN_LOAD, "a=;b=;");
  OK(tenspan_save_safetensors("a.safetensors", names, tensors, 2, (const char*[]){"epoch"}, (const char*[]){"3"}, 1));
  OK(tenspan_open_safetensors("a.safetensors", &archive));
  check_archive(archive, TENSPAN_MAP, "a=;b=;epoch=3;");
  FAILS(tenspan_open_safetensors("a.npz", &archive), TENSPAN_FILE_ERROR, "a.npz");
}

static void reads_and_writes_matrix_market(void) {
  write_text("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 4\n2 1 5\n");
  OK(tenspan_load_matrix_market("a.mtx", TENSPAN_FLOAT32, TENSPAN_INT32, kept()));
  CHECK(described(last()).layout == TENSPAN_CSR && described(last()).count == 3);
  OK(tenspan_save_matrix_market("b.mtx", last()));
  OK(tenspan_load_matrix_market("b.mtx", TENSPAN_FLOAT32, TENSPAN_INT64, kept()));
  CHECK(described(last()).index_dtype == TENSPAN_INT64);
  CHECK(holds(call("ToDense", TENSORS(last())), FLOATS(4, 5, 5, 0)));
  FAILS(tenspan_load_matrix_market("a.mtx", TENSPAN_BOOL, TENSPAN_INT32, kept()), TENSPAN_TYPE_ERROR, "not bool");
}

static void reads_and_writes_libsvm(void) {
  TenspanTensorList data;
  write_text("a.txt", "1 qid:7 2:5\n-1 qid:7 1:6\n");
  OK(tenspan_load_libsvm("a.txt", TENSPAN_FLOAT32, TENSPAN_INT32, 1, -1, &data));
  CHECK(data.count == 3 && holds(data.items[1], FLOATS(1, -1)));
  OK(tenspan_save_libsvm("b.txt", data.items[0], data.items[1], NULL, 0));
  tenspan_release_list(&data);
  OK(tenspan_load_libsvm("b.txt", TENSPAN_FLOAT32, TENSPAN_INT32, 0, 3, &data));
  CHECK(data.count == 2 && holds(call("ToDense", data.items, 1), FLOATS(0, 5, 0, 6, 0, 0)));
  tenspan_release_list(&data);
}

static void finds_the_base_and_rounds_no_label(void) {
  TenspanTensorList data;
  int64_t base = -1;
  write_text("a.txt", "1 2:5\n16777217 0:6\n");
  FAILS(tenspan_load_libsvm("a.txt", TENSPAN_FLOAT32, TENSPAN_INT32, -1, -1, &data), TENSPAN_TYPE_ERROR, "double");
  FAILS(tenspan_load_libsvm("a.txt", TENSPAN_FLOAT64, TENSPAN_INT32, 1, -1, &data), TENSPAN_FILE_ERROR, "base");
  write_text("a.txt", "1 2:5\n-1 0:6\n");
  OK(tenspan_load_libsvm_with_base("a.txt", TENSPAN_FLOAT32, TENSPAN_INT32, -1, -1, &data, &base));
  CHECK(base == 0 && holds(call("ToDense", data.items, 1), FLOATS(0, 0, 5, 6, 0, 0)));
  OK(tenspan_save_libsvm("a.txt.gz", data.items[0], data.items[1], NULL, 1));
  tenspan_release_list(&data);
  CHECK(starts_with("a.txt.gz", "\x1f\x8b"));
  OK(tenspan_load_libsvm_with_base("a.txt.gz", TENSPAN_FLOAT32, TENSPAN_INT32, -1, -1, &data, &base));
  CHECK(base == 1 && holds(call("ToDense", data.items, 1), FLOATS(0, 0, 5, 6, 0, 0)));
  tenspan_release_list(&data);
}

static void reads_and_writes_lists_of_labels(void) {
  TenspanTensorList data;
  int64_t base = -1;
  write_text("a.txt", "0,2 1:5\n 0:6\n");
  OK(tenspan_load_libsvm_multilabel("a.txt", TENSPAN_FLOAT32, TENSPAN_INT32, -1, -1, 4, &data, &base));
  CHECK(base == 0 && data.count == 2 && holds(call("ToDense", data.items + 1, 1), FLOATS(1, 0, 1, 0, 0, 0, 0, 0)));
  OK(tenspan_save_libsvm_multilabel("b.txt", data.items[0], data.items[1], NULL, 1));
  CHECK(starts_with("b.txt", "0,2 2:5\n 1:6\n"));
  OK(tenspan_save_libsvm_multilabel("b.txt", data.items[0], floats(NUMBERS(2, 2), FLOATS(0, 1, 1, 1)), NULL, 1));
  CHECK(starts_with("b.txt", "1 2:5\n0,1 1:6\n"));
  tenspan_release_list(&data);
}

static void reads_and_writes_sparse_npz(void) {
  Tensor dense = floats(NUMBERS(2, 3), FLOATS(0, 1, 0, 2, 0, 3));
  const char* const conversions[] = {"ToCsr", "ToCsc", "ToCoo", "ToRowSparse"};
  for (int layout = 0; layout < 4; ++layout) {
    OK(tenspan_save_sparse_npz("a.npz", call(conversions[layout], TENSORS(dense)), layout % 2));
    OK(tenspan_load_sparse_npz("a.npz", TENSPAN_FLOAT32, TENSPAN_INT64, kept()));
    CHECK(described(last()).layout == TENSPAN_CSR && described(last()).index_dtype == TENSPAN_INT64);
    CHECK(holds(call("ToDense", TENSORS(last())), FLOATS(0, 1, 0, 2, 0, 3)));
  }
  FAILS(tenspan_save_sparse_npz("a.npz", dense, 1), TENSPAN_TYPE_ERROR, "not sparse");
}

static void reads_and_writes_csv(void) {
  char notes[64] = "";
  write_text("a.csv", "Stock\nitem;count;price\nnail;?;0,5\nbolt;4;1.250,25\n");
  FAILS(tenspan_load_csv("a.csv", TENSPAN_FLOAT32, NULL, NULL, NULL, kept()), TENSPAN_FILE_ERROR, "line 3, column 1");
  const TenspanCsvOptions chosen = {.columns = (TenspanCsvColumn[]){{.name = "price"}}, .column_count = 1};
  OK(tenspan_load_csv("a.csv", TENSPAN_FLOAT32, &chosen, note, notes, kept()));
  CHECK(holds(last(), FLOATS(0.5F, 1250.25F)) && strcmp(notes, "price=;") == 0);
  OK(tenspan_save_csv("b.csv", last(), (const char*[]){"=cost"}, 1, 0, 0));
  CHECK(starts_with("b.csv", "\"'=cost\"\n0.5\n1250.25\n"));
  FAILS(tenspan_load_csv("a.csv", TENSPAN_INT64, &chosen, NULL, NULL, kept()), TENSPAN_TYPE_ERROR, "cannot hold");
  FAILS(tenspan_load_csv("a.csv", TENSPAN_BOOL, &chosen, NULL, NULL, kept()), TENSPAN_TYPE_ERROR, "not bool");
  const TenspanCsvOptions numbers = {.missing = (const char*[]){"?"},
                                     .missing_count = 1,
                                     .skip_lines = 2,
                                     .max_rows = 1,
                                     .header = TENSPAN_WITHOUT_HEADER,
                                     .numbers_only = 1};
  OK(tenspan_load_csv("a.csv", TENSPAN_FLOAT32, &numbers, NULL, NULL, kept()));
  CHECK(described(last()).shape[0] == 1 && described(last()).shape[1] == 2);
}

static void reads_csv_in_batches(void) {
  TenspanCsvReader* reader = NULL;
  OK(tenspan_save_csv("a.csv.gz", floats(NUMBERS(3, 2), FLOATS(1.5F, 2, 3, 4, 5, 6)), NULL, 0, ';', ','));
  OK(tenspan_open_csv("a.csv.gz", TENSPAN_FLOAT32, NULL, NULL, NULL, &reader));
  tenspan_retain_csv_reader(reader);
  tenspan_release_csv_reader(reader);
  for (int pass = 0; pass < 2; ++pass) {
    OK(tenspan_read_csv(reader, 2, kept()));
    CHECK(holds(last(), FLOATS(1.5F, 2, 3, 4)));
    OK(tenspan_read_csv(reader, 2, kept()));
    CHECK(holds(last(), FLOATS(5, 6)));
    OK(tenspan_read_csv(reader, 2, kept()));
    CHECK(last() == NULL);
    OK(tenspan_rewind_csv(reader));
  }
  tenspan_release_csv_reader(reader);
}

int main(void) {
  saves_loads_and_maps_npy();
  saves_and_opens_archives();
  reads_and_writes_matrix_market();
  reads_and_writes_libsvm();
  finds_the_base_and_rounds_no_label();
  reads_and_writes_lists_of_labels();
  reads_and_writes_sparse_npz();
  reads_and_writes_csv();
  reads_csv_in_batches();
  return finish();
}
