#ifndef TENSPAN_RUNTIME_INTERFACE_H
#define TENSPAN_RUNTIME_INTERFACE_H

// All that passes between a program and an operator library that it loads, in C99. The two share no other symbol.
// Within a major version, fields are only added, and only at the end of TenspanHost and TenspanCall.

// NOLINTBEGIN(modernize-use-using, modernize-deprecated-headers)
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A program loads a library of its own major version, and of its own minor one or an earlier.
#define TENSPAN_INTERFACE_MAJOR 1
#define TENSPAN_INTERFACE_MINOR 0

/// The most axes that a tensor can have.
#define TENSPAN_MAX_RANK 12

/// What a function returns: success, or the kind of exception that the program's caller is to get.
typedef int32_t TenspanStatus;
enum {
  TENSPAN_OK,
  TENSPAN_ERROR,
  TENSPAN_SHAPE_ERROR,
  TENSPAN_INDEX_ERROR,
  TENSPAN_TYPE_ERROR,
  TENSPAN_VALUE_ERROR,
  TENSPAN_ALLOCATION_ERROR,
  TENSPAN_DEVICE_ERROR,
  TENSPAN_FILE_ERROR
};

/// The status for a matrix that linear algebra refuses.
enum { TENSPAN_LINALG_ERROR = 9 };

/// The status for work that was cancelled.
enum { TENSPAN_CANCELLED = 10 };

/// Element types.
enum {
  TENSPAN_BOOL,
  TENSPAN_INT8,
  TENSPAN_INT16,
  TENSPAN_INT32,
  TENSPAN_INT64,
  TENSPAN_UINT8,
  TENSPAN_UINT16,
  TENSPAN_UINT32,
  TENSPAN_UINT64,
  TENSPAN_FLOAT16,
  TENSPAN_BFLOAT16,
  TENSPAN_FLOAT32,
  TENSPAN_FLOAT64,
  TENSPAN_COMPLEX64,
  TENSPAN_COMPLEX128
};

/// Layouts.
enum { TENSPAN_DENSE, TENSPAN_CSR, TENSPAN_CSC, TENSPAN_COO, TENSPAN_ROW_SPARSE };

/// Spaces.
enum { TENSPAN_HOST, TENSPAN_CUDA };

/// Types of attributes.
enum { TENSPAN_INTEGER, TENSPAN_REAL, TENSPAN_TEXT, TENSPAN_INTEGERS, TENSPAN_REALS };

/// A view of a tensor. What the program hands to a library is valid until the call ends.
typedef struct TenspanTensor {
  /// An element type.
  int32_t dtype;
  /// A layout.
  int32_t layout;
  /// For a sparse layout, TENSPAN_INT32 or TENSPAN_INT64.
  int32_t index_dtype;
  /// A space.
  int32_t space;
  /// The device's index; 0 on the host.
  int32_t device;
  /// If not zero, `data` must not be written. Indices that were handed in never may be.
  int32_t read_only;
  /// The number of axes.
  int64_t rank;
  /// The extent of each.
  int64_t shape[TENSPAN_MAX_RANK];
  /// For a dense tensor, in elements. Any may be zero or negative. A sparse tensor's arrays are contiguous.
  int64_t strides[TENSPAN_MAX_RANK];
  /// The entries of a sparse matrix, or the stored rows of a row-sparse tensor.
  int64_t count;
  /// The element whose indices are all zero, or the stored values.
  void* data;
  /// The offsets of CSR or CSC, one more than there are rows or columns; otherwise the `count` rows.
  void* major;
  /// The `count` rows of CSC, or columns of CSR or COO. For CSR and CSC they rise strictly within each line.
  void* minor;
} TenspanTensor;

/// A setting of an operator.
typedef struct TenspanAttribute {
  /// As the signature has it.
  const char* name;
  /// A type of attribute. The caller may have given an integer for a real, or a number for a list.
  int32_t type;
  /// How many numbers there are. A caller sets it only for a list.
  int64_t count;
  /// The numbers, if they are integers; else null.
  const int64_t* integers;
  /// The numbers, if they are reals. A kernel finds integers here too.
  const double* reals;
  /// The text, or null.
  const char* text;
} TenspanAttribute;

/// A place in a stream of Philox4x32-10 blocks.
typedef struct TenspanGenerator {
  /// The key.
  uint64_t seed;
  /// The counter's high half.
  uint64_t stream;
  /// The counter's low half.
  uint64_t position;
} TenspanGenerator;

/// A call of another operator.
typedef struct TenspanRequest {
  /// Its name.
  const char* name;
  /// Its inputs.
  const TenspanTensor* inputs;
  int64_t input_count;
  /// Its attributes.
  const TenspanAttribute* attributes;
  int64_t attribute_count;
  /// For arrays of the library's own, which the operator may keep; as for `set_output`.
  void (*release)(void*);
  void* owner;
} TenspanRequest;

typedef struct TenspanHost TenspanHost;

/// A call into the library. Only the thread that was called may pass it to the program's functions.
typedef struct TenspanCall {
  /// The program's functions.
  const TenspanHost* host;
  /// The `user` of the kernel or operator that is called.
  void* user;
  /// The operator's name.
  const char* name;
  /// The inputs. An optional one that was left out is missing from the end, or has one axis of extent 0. For
  /// inference, they have no arrays.
  const TenspanTensor* inputs;
  int64_t input_count;
  /// For a backward function, what the forward one gave.
  const TenspanTensor* forward_outputs;
  int64_t forward_output_count;
  /// For a backward function, the gradients for the first outputs.
  const TenspanTensor* output_gradients;
  int64_t output_gradient_count;
  /// Those of the signature that have a value, in its order.
  const TenspanAttribute* attributes;
  int64_t attribute_count;
  /// The element type and the space that chose the kernel, and the device.
  int32_t dtype;
  int32_t space;
  int32_t device;
  /// On CUDA, the `cudaStream_t` on which to queue all work. Its device is the current one.
  void* stream;
  /// Why one of the program's functions last failed.
  const char* message;
} TenspanCall;

/// A function of the library. It sets its outputs with `set_output`, and fails by returning a status from the program.
typedef TenspanStatus (*TenspanFunction)(TenspanCall* call);

/// A way to compute an operator, and the calls that it serves.
typedef struct TenspanKernel {
  /// The bit `1 << dtype` for each element type that it takes; 0 for all.
  uint32_t types;
  /// Each input's layout by name, such as "csr dense", where the last serves for any further ones; null for all.
  const char* layouts;
  /// "host" or "cuda"; null for both.
  const char* space;
  /// Null for the default.
  const char* engine;
  /// Sets every output. Several threads may be in it at once.
  TenspanFunction forward;
  /// Null, or sets as its outputs the gradients for those inputs that have one.
  TenspanFunction backward;
  /// Handed to both.
  void* user;
} TenspanKernel;

/// The program's functions. It outlives the library. None throws.
struct TenspanHost {
  /// The program's version of this interface.
  uint32_t major_version;
  uint32_t minor_version;

  /// While loading: adds an operator. `infer`, which may be null, sets outputs that have no arrays.
  TenspanStatus (*add_operator)(TenspanCall* call, const char* signature, const char* documentation,
                                TenspanFunction infer, void* user);
  /// While loading: adds a kernel to an operator, the library's or any other.
  TenspanStatus (*add_kernel)(TenspanCall* call, const char* name, const TenspanKernel* kernel);

  /// Records why the call fails, and returns `status`.
  TenspanStatus (*fail)(TenspanCall* call, TenspanStatus status, const char* message);

  /// Gives a tensor uninitialised arrays and row-major strides, from its other fields. They are freed when the call
  /// ends, unless they are in an output or retained. A sparse tensor's `count` may be lowered afterwards.
  TenspanStatus (*allocate_tensor)(TenspanCall* call, TenspanTensor* tensor);
  /// Sets an output; sparse indices are checked. Arrays that the program handed in or allocated are shared. Others must
  /// last until `release(owner)`, which may be null, and otherwise runs exactly once, on any thread, even on failure.
  TenspanStatus (*set_output)(TenspanCall* call, int64_t index, const TenspanTensor* tensor, void (*release)(void*),
                              void* owner);
  /// Calls another operator. `*outputs` then points to `*output_count` tensors.
  TenspanStatus (*call_operator)(TenspanCall* call, const TenspanRequest* request, const TenspanTensor** outputs,
                                 int64_t* output_count);

  /// Takes over from the call the program's memory in which an address lies: it then lasts until the handle is
  /// released, be that before the call ends or after. Null if the program does not own it.
  void* (*retain)(TenspanCall* call, const void* address);
  /// Host memory that belongs to no call, aligned for any type; null if there is none. Sets a handle to release.
  void* (*allocate)(size_t bytes, void** handle);
  /// Lets go of what `retain` or `allocate` gave, on any thread.
  void (*release)(void* handle);

  /// What the resolved operator keeps between calls, from `create` when first asked for. Null if that fails, or if
  /// another function made it. Other calls that ask for it wait until this one ends.
  void* (*state)(TenspanCall* call, void* (*create)(void), void (*destroy)(void*));

  /// Gives the generator that this call alone has, from the caller's seed.
  TenspanStatus (*generator)(TenspanCall* call, TenspanGenerator* generator);
  /// Writes the four words of the block that lies `ahead` blocks on. Any thread may call it.
  void (*random_block)(const TenspanGenerator* generator, uint64_t ahead, uint32_t words[4]);

  /// The number of threads that parallel work may use.
  int64_t (*thread_count)(void);
  /// Calls `body(begin, end, user)` on the program's threads, for ranges of `grain` indices that cover `[0, count)`.
  TenspanStatus (*parallel_for)(int64_t count, int64_t grain, void (*body)(int64_t, int64_t, void*), void* user);
};

/// What a library says of itself.
typedef struct TenspanLibrary {
  /// TENSPAN_INTERFACE_MAJOR and TENSPAN_INTERFACE_MINOR. These come first in every version.
  uint32_t major_version;
  uint32_t minor_version;
  /// Adds the operators and kernels. It runs each time that the library is loaded into a registry.
  TenspanFunction load;
} TenspanLibrary;

/// The one function that a library defines and exports.
#if defined(_WIN32)
__declspec(dllexport)
#elif defined(__GNUC__)
__attribute__((visibility("default")))
#endif
const TenspanLibrary* tenspan_library(void);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-use-using, modernize-deprecated-headers)

#endif
