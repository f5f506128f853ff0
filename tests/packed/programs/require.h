#ifndef TENSPAN_TESTS_PACKED_REQUIRE_H
#define TENSPAN_TESTS_PACKED_REQUIRE_H

#include <stdio.h>
#include <stdlib.h>
#include <tenspan/tenspan.h>

#define REQUIRE(condition) require((condition), #condition, __LINE__)
#define OK(call) REQUIRE((call) == TENSPAN_OK)

static inline void require(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: failed: %s\nlast error: %s\n", line, text, tenspan_last_error());
  exit(EXIT_FAILURE);
}

#endif
