#include "check.h"

static Tensor variable_of(Tensor tensor) {
  OK(tenspan_variable(tensor, kept()));
  return last();
}

static Tensor gradient_of(const TenspanGradients* gradients, Tensor variable) {
  OK(tenspan_gradient(gradients, variable, kept()));
  return last();
}

static void operators_and_views_are_recorded(void) {
  Tensor x = variable_of(floats(NUMBERS(2, 2), FLOATS(1, 2, 3, 4)));
  Tensor unused = variable_of(floats(NUMBERS(1), FLOATS(1)));
  Tensor seed = floats(NUMBERS(2, 2), FLOATS(1, 10, 100, 1000));
  TenspanGradients* gradients = NULL;
  OK(tenspan_permute(x, NUMBERS(1, 0), kept()));
  Tensor turned = last();
  OK(tenspan_detach(x, kept()));
  Tensor constant = last();
  Tensor products = call("Mul", TENSORS(turned, constant));
  CHECK(tenspan_is_variable(products) && !tenspan_is_variable(constant) && !tenspan_is_variable(NULL));

  FAILS(tenspan_differentiate(products, NULL, 0, &gradients), TENSPAN_SHAPE_ERROR, "(2, 2)");
  OK(tenspan_differentiate(products, seed, 1, &gradients));
  CHECK(holds(gradient_of(gradients, x), FLOATS(1, 300, 20, 4000)) && gradient_of(gradients, unused) == NULL);
  OK(tenspan_dense_gradient(gradients, unused, kept()));
  CHECK(holds(last(), FLOATS(0)));
  FAILS(tenspan_gradient(gradients, products, kept()), TENSPAN_VALUE_ERROR, "the result of Mul");
  tenspan_retain_gradients(gradients);
  tenspan_release_gradients(gradients);
  tenspan_release_gradients(gradients);

  OK(tenspan_differentiate(call("ReduceSum", TENSORS(products)), NULL, 0, &gradients));
  CHECK(holds(gradient_of(gradients, x), FLOATS(1, 3, 2, 4)));
  tenspan_release_gradients(gradients);
  FAILS(tenspan_differentiate(products, seed, 0, &gradients), TENSPAN_VALUE_ERROR, "keep_graph");
}

static void lookups_give_rows(void) {
  Tensor table = variable_of(floats(NUMBERS(3, 1), FLOATS(1, 2, 3)));
  TenspanGradients* gradients = NULL;
  OK(tenspan_create(TENSPAN_INT64, NUMBERS(1), (int64_t[]){2}, kept()));
  Tensor index = last();
  OK(tenspan_differentiate(call("Gather", TENSORS(table, index)), NULL, 0, &gradients));
  Tensor rows = gradient_of(gradients, table);
  CHECK(described(rows).layout == TENSPAN_ROW_SPARSE && holds(call("ToDense", TENSORS(rows)), FLOATS(0, 0, 1)));
  tenspan_release_gradients(gradients);
  FAILS(tenspan_variable(index, kept()), TENSPAN_TYPE_ERROR, "int64");
}

static void no_gradient_is_lost_or_spoilt(void) {
  Tensor plain = floats(NUMBERS(1), FLOATS(2));
  Tensor x = variable_of(plain);
  Tensor square = call("Square", TENSORS(x));
  TenspanOperator* negate = NULL;
  TenspanGradients* gradients = NULL;
  OK(tenspan_resolve("Neg", NULL, 0, NULL, &negate));
  FAILS(tenspan_apply_into(negate, TENSORS(x), plain), TENSPAN_TYPE_ERROR, "detach");
  FAILS(tenspan_copy(x, plain), TENSPAN_TYPE_ERROR, "detach");
  tenspan_release_operator(negate);
  OK(tenspan_copy(floats(NUMBERS(1), FLOATS(5)), plain));
  FAILS(tenspan_differentiate(square, NULL, 0, &gradients), TENSPAN_VALUE_ERROR, "written");
}

int main(void) {
  operators_and_views_are_recorded();
  lookups_give_rows();
  no_gradient_is_lost_or_spoilt();
  return finish();
}
