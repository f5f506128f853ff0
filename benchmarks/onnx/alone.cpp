// Registers Tenspan in the program that has only the rows of ONNX models.

#include "libraries/tenspan.hpp"
