// A whole program for a linker of Microsoft's kind, which has no C runtime here.
#include <tenspan/tenspan.h>

int start(void) { return tenspan_api_version() == TENSPAN_API_VERSION ? 42 : 1; }
