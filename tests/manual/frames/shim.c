#include <stdio.h>
#include <tenspan/tenspan.h>

void tensors(void) {
  // sample docs/c.md 1
  // sample docs/c.md 2
}

void models(TenspanTensorHandle* observations) {
  // sample docs/onnx.md 8
}
