// Steps ML-Agents' recurrent Hallway policy, and compares each step with ONNX Runtime's in steps.bin.
#include <math.h>

#include "require.h"

enum { AGENTS = 3, RAYS = 105, FEATURES = 3, ACTIONS = 5, MEMORY = 128 };

typedef struct Step {
  float rays[AGENTS * RAYS];
  float features[AGENTS * FEATURES];
  float masks[AGENTS * ACTIONS];
  float memory[AGENTS * MEMORY];
  float actions[AGENTS];
} Step;

static TenspanTensorHandle* wrap(int32_t dtype, int64_t width, void* values) {
  TenspanTensorHandle* tensor = NULL;
  OK(tenspan_wrap_contiguous(dtype, (int64_t[]){AGENTS, width}, 2, values, NULL, NULL, &tensor));
  return tensor;
}

static void act(TenspanCarriedState* state, TenspanSession* session, Step* step) {
  const char* const input_names[] = {"obs_0", "obs_1", "action_masks"};
  const char* const output_name = "discrete_actions";
  int64_t actions[AGENTS] = {-1, -1, -1};
  TenspanTensorHandle* inputs[] = {wrap(TENSPAN_FLOAT32, RAYS, step->rays),
                                   wrap(TENSPAN_FLOAT32, FEATURES, step->features),
                                   wrap(TENSPAN_FLOAT32, ACTIONS, step->masks)};
  TenspanTensorHandle* output = wrap(TENSPAN_INT64, 1, actions);
  OK(tenspan_step_state_into(state, session, input_names, inputs, 3, &output_name, &output, 1, NULL));
  for (int agent = 0; agent < AGENTS; ++agent) REQUIRE(actions[agent] == (int64_t)step->actions[agent]);
  for (int input = 0; input < 3; ++input) tenspan_release(inputs[input]);
  tenspan_release(output);
}

static void compare_memory(TenspanCarriedState* state, const float* expected) {
  TenspanTensorHandle* tensor = NULL;
  float memory[AGENTS * MEMORY];
  OK(tenspan_state_tensor(state, "recurrent_in", &tensor));
  OK(tenspan_read(tensor, memory, sizeof(memory)));
  for (int index = 0; index < AGENTS * MEMORY; ++index) {
    REQUIRE(fabsf(memory[index] - expected[index]) <= 1e-3F * (1 + fabsf(expected[index])));
  }
  tenspan_release(tensor);
}

int main(void) {
  const TenspanStateLink link = {.input = "recurrent_in", .output = "recurrent_out", .batch_axis = 0};
  TenspanModel* model = NULL;
  TenspanSession* session = NULL;
  TenspanCarriedState* state = NULL;
  FILE* steps = fopen("steps.bin", "rb");
  int count = 0;
  REQUIRE(steps != NULL);
  OK(tenspan_load_model("policy.onnx", 1, &model));
  OK(tenspan_create_session(model, 0, &session));
  OK(tenspan_create_carried_state(model, &link, 1, AGENTS, &state));
  for (Step step; fread(&step, sizeof(step), 1, steps) == 1; ++count) {
    act(state, session, &step);
    compare_memory(state, step.memory);
  }
  printf("%d steps agree, with the kernels for %s\n", count, tenspan_instruction_set());
  fclose(steps);
  tenspan_release_carried_state(state);
  tenspan_release_session(session);
  tenspan_release_model(model);
  return EXIT_SUCCESS;
}
