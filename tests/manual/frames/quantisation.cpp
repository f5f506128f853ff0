// sample docs/quantisation.md 1

void blocks() {
  // sample docs/quantisation.md 2
}
