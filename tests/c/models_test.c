#include "check.h"

// y = x + x, where x is float32 of shape (?, 2).
static const char doubling[] =
    "\x3a\x28\x0a\x0e\x0a\x01x\x0a\x01x\x12\x01y\x22\x03"
    "Add\x5a\x11\x0a\x01x\x12\x0c\x0a\x0a\x08\x01\x12\x06\x0a\x00\x0a\x02\x08\x02\x62\x03\x0a\x01y\x42\x02\x10\x15";

static const char* const x_name[] = {"x"};
static const char* const y_name[] = {"y"};

static void expect_x(void* count, const char* name, int32_t dtype, const int64_t* shape, int64_t rank) {
  CHECK(strcmp(name, "x") == 0 && dtype == TENSPAN_FLOAT32 && rank == 2 && shape[0] == -1 && shape[1] == 2);
  ++*(int*)count;
}

static void expect_add(void* count, const char* name, const char* type, double seconds) {
  CHECK(strcmp(name, "y") == 0 && strcmp(type, "Add") == 0 && seconds >= 0);
  ++*(int*)count;
}

static TenspanSession* open_session(void) {
  TenspanModel* model = NULL;
  TenspanSession* session = NULL;
  Tensor constant = NULL;
  int count = 0;
  FAILS(tenspan_load_model("absent.onnx", 1, &model), TENSPAN_FILE_ERROR, "absent.onnx");
  FAILS(tenspan_model_from_bytes(doubling, 20, 1, &model), TENSPAN_FILE_ERROR, "cut short");
  FAILS(tenspan_model_from_bytes(NULL, 20, 1, &model), TENSPAN_VALUE_ERROR, "null");
  FAILS(tenspan_create_session(NULL, 0, &session), TENSPAN_VALUE_ERROR, "null");
  OK(tenspan_model_from_bytes(doubling, sizeof(doubling) - 1, 1, &model));
  FAILS(tenspan_list_outputs(model, NULL, NULL), TENSPAN_VALUE_ERROR, "null");
  OK(tenspan_list_inputs(model, expect_x, &count));
  OK(tenspan_constant_output(model, "y", &constant));
  CHECK(count == 1 && constant == NULL);
  FAILS(tenspan_create_session_with(model, NULL, &session), TENSPAN_VALUE_ERROR, "null");
  OK(tenspan_create_session(model, 1, &session));
  tenspan_release_model(model);
  return session;
}

static void check_carried_state(TenspanSession* session) {
  const TenspanStateLink link = {"x", "y", 0, 0, 0};
  const int32_t cancelled = 1;
  TenspanModel* model = NULL;
  TenspanCarriedState* state = NULL;
  TenspanTensorList outputs;
  Tensor kept = NULL;
  Tensor saved = NULL;
  float values[] = {1, 2, 3, 4};
  OK(tenspan_model_from_bytes(doubling, sizeof(doubling) - 1, 1, &model));
  FAILS(tenspan_create_key_value_cache(model, 1, &state), TENSPAN_VALUE_ERROR, "past");
  FAILS(tenspan_create_carried_state(model, NULL, 1, 2, &state), TENSPAN_VALUE_ERROR, "null");
  OK(tenspan_create_carried_state(model, &link, 1, 2, &state));
  tenspan_release_model(model);
  FAILS(tenspan_state_tensor(state, "y", &kept), TENSPAN_INDEX_ERROR, "'y'");
  OK(tenspan_state_tensor(state, "x", &kept));
  OK(tenspan_wrap_contiguous(TENSPAN_FLOAT32, (int64_t[]){2, 2}, 2, values, NULL, NULL, &saved));
  OK(tenspan_copy(saved, kept));
  tenspan_release(saved);
  OK(tenspan_step_state(state, session, NULL, NULL, 0, NULL, &outputs));
  CHECK(outputs.count == 1);
  tenspan_release_list(&outputs);
  OK(tenspan_reset_state_rows(state, (int64_t[]){0}, 1));
  OK(tenspan_step_state_into(state, session, NULL, NULL, 0, NULL, NULL, 0, NULL));
  FAILS(tenspan_step_state(state, session, NULL, NULL, 0, &cancelled, &outputs), TENSPAN_CANCELLED, "cancelled");
  FAILS(tenspan_step_state(state, NULL, NULL, NULL, 0, NULL, &outputs), TENSPAN_VALUE_ERROR, "null");
  FAILS(tenspan_reset_state(NULL), TENSPAN_VALUE_ERROR, "null");
  OK(tenspan_read(kept, values, sizeof(values)));
  CHECK(values[0] == 0 && values[1] == 0 && values[2] == 12 && values[3] == 16);
  OK(tenspan_reset_state(state));
  OK(tenspan_read(kept, values, sizeof(values)));
  CHECK(values[3] == 0);
  tenspan_release(kept);
  tenspan_release_carried_state(state);
}

int main(void) {
  TenspanSession* const session = open_session();
  float values[] = {1, -2};
  float doubled[2];
  Tensor x = NULL;
  TenspanTensorList outputs;
  int count = 0;
  OK(tenspan_wrap_contiguous(TENSPAN_FLOAT32, (int64_t[]){1, 2}, 2, values, NULL, NULL, &x));
  OK(tenspan_run_session(session, x_name, &x, 1, &outputs));
  OK(tenspan_run_session_into(session, x_name, &x, 1, y_name, &x, 1));
  OK(tenspan_run_session_into(session, x_name, &x, 1, y_name, &x, 1));
  OK(tenspan_read(outputs.items[0], doubled, sizeof(doubled)));
  CHECK(doubled[0] == 2 && doubled[1] == -4 && values[0] == 4 && values[1] == -8);
  tenspan_release_list(&outputs);
  FAILS(tenspan_run_session(session, y_name, &x, 1, &outputs), TENSPAN_INDEX_ERROR, "no input 'y'");
  FAILS(tenspan_run_session(session, NULL, &x, 1, &outputs), TENSPAN_VALUE_ERROR, "null");
  FAILS(tenspan_run_session(NULL, x_name, &x, 1, &outputs), TENSPAN_VALUE_ERROR, "null");
  OK(tenspan_take_profile(session, expect_add, &count));
  CHECK(count == 1);
  check_carried_state(session);
  tenspan_release(x);
  tenspan_release_session(session);
  return finish();
}
