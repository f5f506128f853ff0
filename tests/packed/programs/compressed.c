// Reads one matrix in each kind of compression, and has the library throw and catch an exception.
#include "require.h"

#if defined(__GLIBC__)
#include <gnu/libc-version.h>
#endif

static void read_matrix(const char* path) {
  TenspanTensorHandle* sparse = NULL;
  TenspanTensorHandle* matrix = NULL;
  float values[4];
  OK(tenspan_load_matrix_market(path, TENSPAN_FLOAT32, TENSPAN_INT32, &sparse));
  OK(tenspan_call("ToDense", &sparse, 1, NULL, 0, &matrix));
  OK(tenspan_read(matrix, values, sizeof(values)));
  REQUIRE(values[0] == 1 && values[1] == 2 && values[2] == 2 && values[3] == 4.5F);
  tenspan_release(matrix);
  tenspan_release(sparse);
}

int main(void) {
  TenspanTensorHandle* missing = NULL;
  REQUIRE(tenspan_api_version() == TENSPAN_API_VERSION);
  read_matrix("matrix.mtx.gz");
  read_matrix("matrix.mtx.bz2");
  read_matrix("matrix.mtx.xz");
  REQUIRE(tenspan_load_matrix_market("missing.mtx", TENSPAN_FLOAT32, TENSPAN_INT32, &missing) != TENSPAN_OK);
  printf("read gzip, bzip2 and xz\n");
#if defined(__GLIBC__)
  printf("on glibc %s\n", gnu_get_libc_version());
#endif
  return EXIT_SUCCESS;
}
