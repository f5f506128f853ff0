// A library that uses all of the C interface, well and badly. Its entry, version and last operator come from the build.

#include <stdlib.h>
#include <tenspan/runtime/interface.h>

#if !defined(MAJOR)
#define MAJOR TENSPAN_INTERFACE_MAJOR
#endif
#if !defined(ENTRY)
#define ENTRY tenspan_library
#endif
#if !defined(MINOR)
#define MINOR TENSPAN_INTERFACE_MINOR
#endif

static TenspanTensor line_of(int32_t dtype, int64_t length) {
  const TenspanTensor tensor = {.dtype = dtype, .rank = 1, .shape = {length}, .strides = {1}};
  return tensor;
}

static TenspanStatus refuse(TenspanCall* call) {
  const TenspanStatus status = (TenspanStatus)call->attributes[0].integers[0];
  return call->attribute_count > 1 ? call->host->fail(call, status, call->attributes[1].text) : status;
}

typedef struct Drawing {
  const TenspanHost* host;
  TenspanGenerator generator;
  uint32_t* words;
} Drawing;

static void draw_blocks(int64_t block, int64_t end, void* user) {
  const Drawing* const drawing = user;
  for (; block < end; ++block)
    drawing->host->random_block(&drawing->generator, (uint64_t)block, drawing->words + 4 * block);
}

static TenspanStatus draw(TenspanCall* call) {
  TenspanTensor output = line_of(TENSPAN_UINT32, 4000);
  TenspanStatus status = call->host->allocate_tensor(call, &output);
  Drawing drawing = {.host = call->host, .words = output.data};
  if (status == TENSPAN_OK) status = call->host->generator(call, &drawing.generator);
  if (status == TENSPAN_OK) status = call->host->parallel_for(1000, 10, draw_blocks, &drawing);
  return status != TENSPAN_OK ? status : call->host->set_output(call, 0, &output, NULL, NULL);
}

/// Asks for room for three entries and stores two, in the columns that the attribute gives.
static TenspanStatus make_csr(TenspanCall* call) {
  TenspanTensor output = {.dtype = TENSPAN_FLOAT32,
                          .layout = TENSPAN_CSR,
                          .index_dtype = TENSPAN_INT64,
                          .rank = 2,
                          .shape = {1, 3},
                          .count = 3};
  const TenspanStatus status = call->host->allocate_tensor(call, &output);
  if (status != TENSPAN_OK) return status;
  output.count = 2;
  for (int64_t entry = 0; entry < 2; ++entry) {
    ((int64_t*)output.major)[entry] = 2 * entry;
    ((int64_t*)output.minor)[entry] = call->attributes[0].integers[entry];
    ((float*)output.data)[entry] = (float)(5 + entry);
  }
  return call->host->set_output(call, 0, &output, NULL, NULL);
}

static void count_release(void* counter) { ++*(int32_t*)counter; }

/// Gives elements that lie in the library's own image, and counts their release in the input.
static TenspanStatus lend_constant(TenspanCall* call) {
  static const float elements[] = {7, 8};
  TenspanTensor output = line_of(TENSPAN_FLOAT32, 2);
  output.data = (void*)elements;
  output.read_only = 1;
  output.rank = call->attributes[0].integers[0];
  return call->host->set_output(call, 0, &output, count_release, call->inputs[0].data);
}

static TenspanStatus overreach(TenspanCall* call) {
  TenspanTensor output = call->inputs[0];
  output.shape[0] += 1000;
  output.strides[0] = call->attributes[0].integers[0];
  output.read_only = 0;
  return call->host->set_output(call, 0, &output, NULL, NULL);
}

static TenspanStatus delegate(TenspanCall* call) {
  const TenspanTensor* outputs = NULL;
  int64_t count = 0;
  const TenspanRequest request = {.name = call->attributes[0].text,
                                  .inputs = call->inputs,
                                  .input_count = call->input_count,
                                  .attributes = call->attributes + 1,
                                  .attribute_count = call->attribute_count - 1};
  const TenspanStatus status = call->host->call_operator(call, &request, &outputs, &count);
  return status != TENSPAN_OK ? status : call->host->set_output(call, 0, &outputs[count - 1], NULL, NULL);
}

static TenspanStatus add_late(TenspanCall* call) { return call->host->add_operator(call, "Late", NULL, NULL, NULL); }

static TenspanStatus load(TenspanCall* call) {
  static const struct {
    const char* name;
    const char* signature;
    TenspanFunction function;
  } operators[] = {
      {"Refuse", "Refuse(; status: int, message?: string) -> y", refuse},
      {"Draw", "Draw() -> words", draw},
      {"MakeCsr", "MakeCsr(; columns: ints) -> matrix", make_csr},
      {"LendConstant", "LendConstant(releases: int32; rank: int = 1) -> y", lend_constant},
      {"Overreach", "Overreach(x; stride: int = 1) -> y", overreach},
      {"Delegate", "Delegate(inputs...; to: string, axis?: int) -> y", delegate},
      {"AddLate", "AddLate() -> ()", add_late},
#if defined(LAST)
      {"Last", LAST, add_late},
#endif
  };
  TenspanStatus status = TENSPAN_OK;
  for (size_t index = 0; index < sizeof(operators) / sizeof(*operators) && status == TENSPAN_OK; ++index) {
    const TenspanKernel kernel = {.forward = operators[index].function};
    status = call->host->add_operator(call, operators[index].signature, NULL, NULL, NULL);
    if (status == TENSPAN_OK) status = call->host->add_kernel(call, operators[index].name, &kernel);
  }
  return status;
}

#if defined(_WIN32)
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
const TenspanLibrary* ENTRY(void) {
  static const TenspanLibrary library = {MAJOR, MINOR, load};
  return &library;
}
