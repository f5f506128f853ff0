#include <tenspan/tenspan.h>

int main(void) { return tenspan_api_version() == TENSPAN_API_VERSION ? 0 : 1; }
