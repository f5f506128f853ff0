#include "check.h"

static TenspanOperator* resolved(const char* name, const TenspanAttribute* attributes, int64_t count) {
  TenspanOperator* op = NULL;
  OK(tenspan_resolve(name, attributes, count, NULL, &op));
  return op;
}

static void says_what_it_is(void) {
  const char* const expected = getenv("TENSPAN_TEST_INSTRUCTION_SET");
  int64_t threads = 0;
  int32_t devices = -1;
  CHECK(tenspan_api_version() == TENSPAN_API_VERSION && strcmp(tenspan_version(), TENSPAN_TEST_VERSION) == 0);
  CHECK(expected == NULL || strcmp(tenspan_instruction_set(), expected) == 0);
  OK(tenspan_set_thread_count(3));
  OK(tenspan_thread_count(&threads));
  OK(tenspan_device_count(&devices));
  CHECK(threads == 3 && devices == 0 && !tenspan_has_cuda());
  FAILS(tenspan_synchronize(0), TENSPAN_DEVICE_ERROR, "no CUDA");
}

/// Large enough for the blocked kernel and for threads.
static void multiplies_as_a_plain_loop_does(void) {
  enum { size = 101 };
  static float values[size][size];
  for (int index = 0; index < size * size; ++index) values[index / size][index % size] = (float)(index % 7 - 3);
  Tensor matrix = floats(NUMBERS(size, size), values[0], 1);
  const float* const product = described(call("MatMul", TENSORS(matrix, matrix))).data;
  int wrong = 0;
  for (int index = 0; index < size * size; ++index) {
    float sum = 0;
    for (int inner = 0; inner < size; ++inner) sum += values[index / size][inner] * values[inner][index % size];
    wrong += product[index] != sum;
  }
  CHECK(wrong == 0);
}

static void runs_in_each_way(void) {
  Tensor row = floats(NUMBERS(3), FLOATS(1, 5, 3));
  TenspanOperator* clip = resolved("Clip", NULL, 0);
  OK(tenspan_apply_into(clip, TENSORS(row, NULL, floats(NULL, 0, FLOATS(4))), row));
  CHECK(holds(row, FLOATS(1, 4, 3)));
  FAILS(tenspan_apply(clip, NULL, 0, kept()), TENSPAN_VALUE_ERROR, "0 inputs");
  tenspan_retain_operator(clip);
  tenspan_release_operator(clip);
  OK(tenspan_apply(clip, TENSORS(row, call("Square", TENSORS(row))), kept()));
  CHECK(holds(last(), FLOATS(1, 16, 9)));
  tenspan_release_operator(clip);

  const TenspanAttribute lengths = {
      .name = "split", .type = TENSPAN_INTEGERS, .count = 2, .integers = (int64_t[]){1, 2}};
  TenspanOperator* split = resolved("Split", &lengths, 1);
  TenspanTensorList parts;
  OK(tenspan_run(split, &row, 1, NULL, &parts));
  CHECK(parts.count == 2 && holds(parts.items[1], FLOATS(4, 3)));
  tenspan_release_list(&parts);
  tenspan_release_list(&parts);
  tenspan_release_operator(split);
  FAILS(tenspan_call("MatMull", NULL, 0, NULL, 0, kept()), TENSPAN_INDEX_ERROR, "did you mean MatMul");
  FAILS(tenspan_resolve("Add", NULL, 0, "steam", &split), TENSPAN_VALUE_ERROR, "'simd'");
}

static float draw(const TenspanOperator* uniform, TenspanGenerator* generator) {
  TenspanTensorList drawn;
  float value = 0;
  OK(tenspan_run(uniform, NULL, 0, generator, &drawn));
  OK(tenspan_read(drawn.items[0], &value, sizeof(value)));
  tenspan_release_list(&drawn);
  return value;
}

static void follows_seeds(void) {
  TenspanOperator* uniform =
      resolved("RandomUniform", &(TenspanAttribute){.name = "shape", .type = TENSPAN_INTEGERS}, 1);
  TenspanGenerator own = {5, 0, 0};
  TenspanGenerator saved;
  tenspan_seed(5);
  const float first = draw(uniform, NULL);
  OK(tenspan_default_generator(&saved));
  const float second = draw(uniform, NULL);
  OK(tenspan_set_default_generator(&saved));
  CHECK(first != second && draw(uniform, NULL) == second);
  CHECK(draw(uniform, &own) == first);
  CHECK(draw(uniform, &own) == second);
  // The first block of Philox4x32-10 with a zero key and counter.
  OK(tenspan_split_generator(&(TenspanGenerator){0, 0, 0}, &own));
  CHECK(own.seed == 0xe169c58d6627e8d5 && own.stream == 0x9b00dbd8bc57ac4c);
  tenspan_release_operator(uniform);
}

static void count_examples(void* count, const char* name, const char* signature, const char* documentation) {
  *(int*)count += strncmp(name, "example.", 8) == 0 && strstr(signature, name) == signature && *documentation != '\0';
}

static void loads_a_library(void) {
  int added = 0;
  int listed = 0;
  FAILS(tenspan_load_library("missing.so", NULL, NULL), TENSPAN_FILE_ERROR, "missing.so");
  OK(tenspan_load_library(TENSPAN_TEST_LIBRARIES "/example" TENSPAN_TEST_SUFFIX, count_examples, &added));
  OK(tenspan_list_operators(count_examples, &listed));
  CHECK(added == 2 && listed == 2);

  const TenspanAttribute none_dropped = {.name = "ratio", .type = TENSPAN_REAL, .reals = &(double){0}};
  TenspanOperator* dropout = resolved("example.Dropout", &none_dropped, 1);
  Tensor input = floats(NUMBERS(2), FLOATS(1, 2));
  TenspanTensorList outputs;
  TenspanTensorList gradients;
  OK(tenspan_run(dropout, &input, 1, NULL, &outputs));
  OK(tenspan_backward(dropout, &input, 1, outputs.items, outputs.count, TENSORS(floats(NUMBERS(2), FLOATS(7, 8))),
                      &gradients));
  CHECK(gradients.count == 1 && holds(gradients.items[0], FLOATS(7, 8)));
  const TenspanTensor given = described(input);
  TenspanTensor inferred;
  int64_t count = 0;
  OK(tenspan_infer(dropout, &given, 1, &inferred, 1, &count));
  CHECK(count == outputs.count && inferred.shape[0] == 2 && inferred.dtype == TENSPAN_FLOAT32);
  tenspan_release_list(&outputs);
  tenspan_release_list(&gradients);
  tenspan_release_operator(dropout);
}

static void solves_systems(void) {
  Tensor matrix = floats(NUMBERS(2, 2), FLOATS(4, 2, 2, 2));
  Tensor singular = floats(NUMBERS(2, 2), FLOATS(1, 1, 1, 1));
  Tensor sides = floats(NUMBERS(2), FLOATS(8, 6));
  CHECK(holds(call("LinalgSolve", TENSORS(matrix, sides)), FLOATS(1, 2)));
  FAILS(tenspan_call("LinalgInv", &singular, 1, NULL, 0, kept()), TENSPAN_LINALG_ERROR, "singular");

  const TenspanAttribute keeps = {.name = "keep_factors", .type = TENSPAN_INTEGER, .integers = &(int64_t){1}};
  TenspanOperator* factored = resolved("LinalgFactoredSolve", &keeps, 1);
  FAILS(tenspan_apply(factored, &sides, 1, kept()), TENSPAN_VALUE_ERROR, "needs the matrix");
  OK(tenspan_apply(factored, TENSORS(sides, matrix), kept()));
  FAILS(tenspan_apply(factored, TENSORS(sides, singular), kept()), TENSPAN_LINALG_ERROR, "singular");
  Tensor other_sides = floats(NUMBERS(2), FLOATS(6, 4));
  Tensor twice = floats(NUMBERS(2, 2), FLOATS(2, 0, 0, 2));
  OK(tenspan_apply(factored, &other_sides, 1, kept()));
  CHECK(holds(last(), FLOATS(1, 1)));
  OK(tenspan_apply(factored, TENSORS(sides, twice), kept()));
  CHECK(holds(last(), FLOATS(4, 3)));
  tenspan_release_operator(factored);
}

int main(void) {
  says_what_it_is();
  multiplies_as_a_plain_loop_does();
  runs_in_each_way();
  solves_systems();
  follows_seeds();
  loads_a_library();
  return finish();
}
