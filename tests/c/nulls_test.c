// Each pointer that is needed, as null, and each length as negative.

#include "check.h"

#define NULL_REFUSED(call) FAILS(call, TENSPAN_VALUE_ERROR, "null")
#define LENGTH_REFUSED(call) FAILS(call, TENSPAN_VALUE_ERROR, "negative")

static Tensor tensor;
static Tensor result;
static TenspanTensorList list;

static void tensors_and_views(void) {
  void* address = NULL;
  TenspanPin* pin = NULL;
  NULL_REFUSED(tenspan_create(TENSPAN_BOOL, NULL, 1, NULL, &result));
  NULL_REFUSED(tenspan_create(TENSPAN_BOOL, NULL, 0, NULL, NULL));
  NULL_REFUSED(tenspan_empty(TENSPAN_BOOL, NULL, 1, TENSPAN_HOST, 0, &result));
  NULL_REFUSED(tenspan_describe(tensor, NULL));
  NULL_REFUSED(tenspan_read(NULL, (void*)&address, 4));
  NULL_REFUSED(tenspan_read(tensor, NULL, 4));
  NULL_REFUSED(tenspan_copy(NULL, tensor));
  NULL_REFUSED(tenspan_copy(tensor, NULL));
  NULL_REFUSED(tenspan_slice(NULL, NULL, 0, &result));
  NULL_REFUSED(tenspan_slice(tensor, NULL, 1, &result));
  NULL_REFUSED(tenspan_view(tensor, NULL, 1, &result));
  NULL_REFUSED(tenspan_permute(tensor, NULL, 1, &result));
  NULL_REFUSED(tenspan_broadcast(tensor, NULL, 1, &result));
  NULL_REFUSED(tenspan_read_only(NULL, &result));
  NULL_REFUSED(tenspan_sparse_part(NULL, 0, &result));
  NULL_REFUSED(tenspan_pin(NULL, 0, &address, &pin));
  NULL_REFUSED(tenspan_pin(tensor, 0, NULL, &pin));
  NULL_REFUSED(tenspan_pin(tensor, 0, &address, NULL));
  NULL_REFUSED(tenspan_from_dlpack(NULL, &result));
  NULL_REFUSED(tenspan_from_legacy_dlpack(NULL, &result));
  NULL_REFUSED(tenspan_to_dlpack(tensor, 0, NULL));
  NULL_REFUSED(tenspan_to_legacy_dlpack(tensor, 0, NULL));
  LENGTH_REFUSED(tenspan_slice(tensor, NULL, -1, &result));
  LENGTH_REFUSED(tenspan_permute(tensor, NULL, -1, &result));
  CHECK(tenspan_read(tensor, (void*)&address, -4) == TENSPAN_VALUE_ERROR && tenspan_find_owner(NULL, NULL) == NULL);
}

static void operators(void) {
  TenspanOperator* op = NULL;
  int64_t count = 0;
  NULL_REFUSED(tenspan_resolve(NULL, NULL, 0, NULL, &op));
  NULL_REFUSED(tenspan_resolve("Neg", NULL, 1, NULL, &op));
  LENGTH_REFUSED(tenspan_resolve("Neg", NULL, -1, NULL, &op));
  FAILS(tenspan_resolve("Neg", &(TenspanAttribute){0}, 1, NULL, &op), TENSPAN_VALUE_ERROR, "no name");
  FAILS(tenspan_resolve("Neg", &(TenspanAttribute){.name = "a"}, 1, NULL, &op), TENSPAN_VALUE_ERROR, "no value");
  OK(tenspan_resolve("Add", NULL, 0, NULL, &op));
  NULL_REFUSED(tenspan_run(NULL, NULL, 0, NULL, &list));
  NULL_REFUSED(tenspan_run(op, NULL, 2, NULL, &list));
  NULL_REFUSED(tenspan_apply(op, TENSORS(tensor, NULL), &result));
  NULL_REFUSED(tenspan_apply(op, TENSORS(tensor, tensor), NULL));
  NULL_REFUSED(tenspan_apply_into(op, TENSORS(tensor, tensor), NULL));
  NULL_REFUSED(tenspan_call("Neg", TENSORS(NULL), NULL, 0, &result));
  NULL_REFUSED(tenspan_backward(op, TENSORS(tensor, tensor), NULL, 1, TENSORS(tensor), &list));
  NULL_REFUSED(tenspan_infer(op, NULL, 0, NULL, 1, &count));
  LENGTH_REFUSED(tenspan_apply(op, &tensor, -1, &result));
  NULL_REFUSED(tenspan_list_operators(NULL, NULL));
  NULL_REFUSED(tenspan_load_library(NULL, NULL, NULL));
  tenspan_release_operator(op);
}

static void variables(void) {
  TenspanGradients* gradients = NULL;
  NULL_REFUSED(tenspan_variable(NULL, &result));
  NULL_REFUSED(tenspan_variable(tensor, NULL));
  NULL_REFUSED(tenspan_detach(NULL, &result));
  NULL_REFUSED(tenspan_differentiate(NULL, NULL, 0, &gradients));
  NULL_REFUSED(tenspan_differentiate(tensor, NULL, 0, NULL));
  NULL_REFUSED(tenspan_gradient(NULL, tensor, &result));
  NULL_REFUSED(tenspan_dense_gradient(NULL, tensor, &result));
  NULL_REFUSED(tenspan_list_weights(NULL, NULL, NULL));
  NULL_REFUSED(tenspan_session_weights(NULL, &list));
  NULL_REFUSED(tenspan_set_session_weights(NULL, NULL, NULL, 0));
  tenspan_retain_gradients(NULL);
  tenspan_release_gradients(NULL);
}

static void files(void) {
  TenspanArchive* archive = NULL;
  NULL_REFUSED(tenspan_load_npy(NULL, TENSPAN_LOAD, &result));
  NULL_REFUSED(tenspan_save_npy("never", NULL));
  NULL_REFUSED(tenspan_open_npz(NULL, &archive));
  NULL_REFUSED(tenspan_open_safetensors(NULL, &archive));
  NULL_REFUSED(tenspan_list_members(NULL, NULL, NULL));
  NULL_REFUSED(tenspan_list_metadata(NULL, NULL, NULL));
  NULL_REFUSED(tenspan_load_member(NULL, "a", TENSPAN_LOAD, &result));
  NULL_REFUSED(tenspan_save_npz("never", (const char*[]){NULL}, &tensor, 1, 0));
  NULL_REFUSED(tenspan_save_npz("never", (const char*[]){"a"}, TENSORS(NULL), 0));
  NULL_REFUSED(tenspan_save_safetensors("never", NULL, NULL, 0, (const char*[]){"a"}, NULL, 1));
  LENGTH_REFUSED(tenspan_save_npz("never", NULL, NULL, -1, 0));
  NULL_REFUSED(tenspan_load_matrix_market(NULL, TENSPAN_FLOAT32, TENSPAN_INT32, &result));
  NULL_REFUSED(tenspan_save_matrix_market(NULL, tensor));
  NULL_REFUSED(tenspan_load_libsvm(NULL, TENSPAN_FLOAT32, TENSPAN_INT32, 1, -1, &list));
  NULL_REFUSED(tenspan_save_libsvm("never", tensor, NULL, NULL, 1));
  NULL_REFUSED(tenspan_load_libsvm_with_base("never", TENSPAN_FLOAT32, TENSPAN_INT32, -1, -1, NULL, NULL));
  NULL_REFUSED(tenspan_load_libsvm_multilabel(NULL, TENSPAN_FLOAT32, TENSPAN_INT32, -1, -1, -1, &list, NULL));
  NULL_REFUSED(tenspan_save_libsvm_multilabel("never", tensor, NULL, NULL, 1));
  NULL_REFUSED(tenspan_load_sparse_npz(NULL, TENSPAN_FLOAT32, TENSPAN_INT32, &result));
  NULL_REFUSED(tenspan_save_sparse_npz("never", NULL, 1));
  NULL_REFUSED(tenspan_load_csv(NULL, TENSPAN_FLOAT32, NULL, NULL, NULL, &result));
  NULL_REFUSED(tenspan_open_csv("never", TENSPAN_FLOAT32, NULL, NULL, NULL, NULL));
  NULL_REFUSED(tenspan_read_csv(NULL, 1, &result));
  NULL_REFUSED(tenspan_rewind_csv(NULL));
  NULL_REFUSED(tenspan_save_csv("never", NULL, NULL, 0, 0, 0));
  LENGTH_REFUSED(tenspan_save_csv("never", tensor, NULL, -1, 0, 0));
}

static void settings_and_releases(void) {
  NULL_REFUSED(tenspan_thread_count(NULL));
  NULL_REFUSED(tenspan_device_count(NULL));
  NULL_REFUSED(tenspan_default_generator(NULL));
  NULL_REFUSED(tenspan_set_default_generator(NULL));
  NULL_REFUSED(tenspan_split_generator(NULL, NULL));
  tenspan_retain(NULL);
  tenspan_release(NULL);
  tenspan_unpin(NULL);
  tenspan_release_list(NULL);
  tenspan_retain_operator(NULL);
  tenspan_release_operator(NULL);
  tenspan_retain_archive(NULL);
  tenspan_release_archive(NULL);
  tenspan_retain_csv_reader(NULL);
  tenspan_release_csv_reader(NULL);
}

int main(void) {
  tensor = floats(NUMBERS(1), FLOATS(1));
  tensors_and_views();
  operators();
  variables();
  files();
  settings_and_releases();
  return finish();
}
