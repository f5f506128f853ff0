#ifndef TENSPAN_TENSPAN_H
#define TENSPAN_TENSPAN_H

// Tenspan for C99, and for any language that can call C. Link the shared library tenspan_c.
//
// A function that can fail returns a status, and `tenspan_last_error` then says why; the handles that it was to give
// are null. Whoever is given a handle releases it. Any threads may use a handle at once, but writes to the same
// elements are the caller's to order. Text is UTF-8, paths too. The element types, statuses and descriptions are those
// of operator libraries.

// NOLINTBEGIN(modernize-use-using)
#include "tenspan/runtime/interface.h"

#if defined(_WIN32) && defined(TENSPAN_BUILDING_C)
#define TENSPAN_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define TENSPAN_API __attribute__((visibility("default")))
#else
#define TENSPAN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

// The library

/// Rises whenever a function is added. None is ever removed or changed.
#define TENSPAN_API_VERSION 5

/// The `TENSPAN_API_VERSION` of the library that is loaded, which a program needs to be no less than its own.
TENSPAN_API int32_t tenspan_api_version(void);
/// The release, such as "0.1.0".
TENSPAN_API const char* tenspan_version(void);
/// That of the kernels which this processor runs: "AVX-512", "AVX2", "SSE2", "NEON" or "scalar". It is "" if
/// the environment variable TENSPAN_INSTRUCTION_SET names none, which `tenspan_last_error` then explains.
TENSPAN_API const char* tenspan_instruction_set(void);
/// Why a function last failed on this thread, or "". It is valid until the thread's next failure.
TENSPAN_API const char* tenspan_last_error(void);

/// The number of threads that parallel work may use.
TENSPAN_API TenspanStatus tenspan_thread_count(int64_t* count);
/// Changes it. Results do not depend on it.
TENSPAN_API TenspanStatus tenspan_set_thread_count(int64_t count);

/// Whether the library was built with CUDA.
TENSPAN_API int32_t tenspan_has_cuda(void);
/// The number of CUDA devices: 0 if there is none, no driver, or no CUDA in this build.
TENSPAN_API TenspanStatus tenspan_device_count(int32_t* count);
/// Waits for the work that is queued on a CUDA device, and reports an error in it.
TENSPAN_API TenspanStatus tenspan_synchronize(int32_t device);

/// Starts the default generator anew from a seed.
TENSPAN_API void tenspan_seed(uint64_t seed);
/// Saves the default generator.
TENSPAN_API TenspanStatus tenspan_default_generator(TenspanGenerator* generator);
/// Restores it.
TENSPAN_API TenspanStatus tenspan_set_default_generator(const TenspanGenerator* generator);
/// Splits an independent generator from `parent`, or from the default one if that is null.
TENSPAN_API TenspanStatus tenspan_split_generator(TenspanGenerator* parent, TenspanGenerator* child);

// Tensors

/// A counted handle to a dense or sparse tensor. Its description never changes, though its elements may.
typedef struct TenspanTensorHandle TenspanTensorHandle;

/// Gives foreign memory back to its owner. It may run on any thread.
typedef void (*TenspanRelease)(void* owner);

/// A dense host tensor with a copy of row-major `values`, or with zeros if that is null.
TENSPAN_API TenspanStatus tenspan_create(int32_t dtype, const int64_t* shape, int64_t rank, const void* values,
                                         TenspanTensorHandle** result);
/// A dense tensor with uninitialised elements. `device` is 0 on the host.
TENSPAN_API TenspanStatus tenspan_empty(int32_t dtype, const int64_t* shape, int64_t rank, int32_t space,
                                        int32_t device, TenspanTensorHandle** result);
/// A dense or sparse tensor over the caller's arrays, with no copy. Sparse indices are checked, and must not change
/// afterwards. `release(owner)`, if given, runs exactly once: when nothing uses the arrays any more, or on failure.
TENSPAN_API TenspanStatus tenspan_wrap(const TenspanTensor* description, TenspanRelease release, void* owner,
                                       TenspanTensorHandle** result);
/// The same for writable row-major elements on the host.
TENSPAN_API TenspanStatus tenspan_wrap_contiguous(int32_t dtype, const int64_t* shape, int64_t rank, void* data,
                                                  TenspanRelease release, void* owner, TenspanTensorHandle** result);

/// Adds one to a handle's count. It ignores null.
TENSPAN_API void tenspan_retain(TenspanTensorHandle* tensor);
/// Takes one away. The elements go when no handle, view or pin has them. It ignores null.
TENSPAN_API void tenspan_release(TenspanTensorHandle* tensor);

/// Gives the type, layout, shape and arrays. The pointers are valid for as long as the handle is.
TENSPAN_API TenspanStatus tenspan_describe(const TenspanTensorHandle* tensor, TenspanTensor* description);
/// Copies a dense tensor's elements, from any space, in row-major order. `bytes` must be exactly their size.
TENSPAN_API TenspanStatus tenspan_read(const TenspanTensorHandle* tensor, void* buffer, int64_t bytes);
/// Writes a dense tensor's elements, broadcast, over those of another of its type, in any space.
TENSPAN_API TenspanStatus tenspan_copy(const TenspanTensorHandle* source, const TenspanTensorHandle* target);

// Views, each of which shares a tensor's elements and keeps them alive. The operators have more.

/// What to take of one axis.
typedef struct TenspanSubscript {
  /// As in Python: a negative bound counts from the end, and one past either end is clamped.
  int64_t start;
  int64_t stop;
  /// Zero takes the one index `start`, and drops the axis.
  int64_t step;
} TenspanSubscript;

/// Part of a dense tensor, by subscripts for its first axes.
TENSPAN_API TenspanStatus tenspan_slice(const TenspanTensorHandle* tensor, const TenspanSubscript* subscripts,
                                        int64_t count, TenspanTensorHandle** result);
/// The elements under another shape, of which one extent may be -1. It fails where only a copy could have that shape.
TENSPAN_API TenspanStatus tenspan_view(const TenspanTensorHandle* tensor, const int64_t* shape, int64_t rank,
                                       TenspanTensorHandle** result);
/// The axes in the given order.
TENSPAN_API TenspanStatus tenspan_permute(const TenspanTensorHandle* tensor, const int64_t* axes, int64_t count,
                                          TenspanTensorHandle** result);
/// The elements repeated to fill a shape, read-only.
TENSPAN_API TenspanStatus tenspan_broadcast(const TenspanTensorHandle* tensor, const int64_t* shape, int64_t rank,
                                            TenspanTensorHandle** result);
/// The same dense or sparse tensor, read-only.
TENSPAN_API TenspanStatus tenspan_read_only(const TenspanTensorHandle* tensor, TenspanTensorHandle** result);

/// The arrays of a sparse tensor, as `TenspanTensor` names them.
enum { TENSPAN_PART_VALUES, TENSPAN_PART_MAJOR, TENSPAN_PART_MINOR };

/// One of them as a dense tensor. The indices are read-only.
TENSPAN_API TenspanStatus tenspan_sparse_part(const TenspanTensorHandle* tensor, int32_t part,
                                              TenspanTensorHandle** result);

// Memory

/// Keeps an address valid, whatever becomes of the tensor's handles.
typedef struct TenspanPin TenspanPin;

/// Pins a dense tensor, and gives the address of the element at a row-major `offset`. For a contiguous tensor that may
/// be its size.
TENSPAN_API TenspanStatus tenspan_pin(const TenspanTensorHandle* tensor, int64_t offset, void** address,
                                      TenspanPin** pin);
/// Ends a pin. It ignores null.
TENSPAN_API void tenspan_unpin(TenspanPin* pin);

/// A source of host memory. Any thread may call it, the library's own among them.
typedef struct TenspanAllocator {
  /// At least `bytes` bytes, aligned to 16 and for best speed to 64, or null. It sets what `release` is to get.
  void* (*allocate)(void* user, size_t bytes, void** owner);
  /// Runs once for each block, also after the allocator has been replaced.
  TenspanRelease release;
  /// Handed to `allocate`.
  void* user;
} TenspanAllocator;

/// Sends every later host allocation to a copy of `allocator`, or to the library's pool again if it is null.
TENSPAN_API TenspanStatus tenspan_set_allocator(const TenspanAllocator* allocator);
/// The `owner` of a dense tensor's elements, if they were wrapped or allocated with this very `release`; else null.
TENSPAN_API void* tenspan_find_owner(const TenspanTensorHandle* tensor, TenspanRelease release);
/// The number of blocks in use that were allocated on the host, or wrapped. It serves to find leaks.
TENSPAN_API int64_t tenspan_live_blocks(void);

// DLPack, whose structures are in <dlpack/dlpack.h>

struct DLManagedTensorVersioned;
struct DLManagedTensor;

/// Takes over a tensor with no copy. Its deleter runs exactly once, even on failure. One on a CUDA device must be ready
/// for the default stream.
TENSPAN_API TenspanStatus tenspan_from_dlpack(struct DLManagedTensorVersioned* managed, TenspanTensorHandle** result);
/// The same for the form before version 1.
TENSPAN_API TenspanStatus tenspan_from_legacy_dlpack(struct DLManagedTensor* managed, TenspanTensorHandle** result);
/// Lends a dense tensor until the consumer calls the deleter. On CUDA, `stream` is the consumer's as DLPack numbers it,
/// with 1 for the default one; on the host it is ignored.
TENSPAN_API TenspanStatus tenspan_to_dlpack(const TenspanTensorHandle* tensor, intptr_t stream,
                                            struct DLManagedTensorVersioned** result);
/// The same in the form before version 1, which cannot be read-only.
TENSPAN_API TenspanStatus tenspan_to_legacy_dlpack(const TenspanTensorHandle* tensor, intptr_t stream,
                                                   struct DLManagedTensor** result);

// Operators. Among a call's inputs, null stands for an optional one that is left out.

/// A counted handle to an operator with its attributes settled.
typedef struct TenspanOperator TenspanOperator;

/// Handles that the library gives, in an array of its own.
typedef struct TenspanTensorList {
  /// Retain any that you keep.
  TenspanTensorHandle** items;
  /// How many there are.
  int64_t count;
} TenspanTensorList;

/// Releases the handles and their array, and empties the list. It ignores null.
TENSPAN_API void tenspan_release_list(TenspanTensorList* list);

/// Is told of an operator. The texts last only as long as the call.
typedef void (*TenspanOperatorVisitor)(void* user, const char* name, const char* signature, const char* documentation);

/// Visits every operator, in the order of their names.
TENSPAN_API TenspanStatus tenspan_list_operators(TenspanOperatorVisitor visit, void* user);
/// Adds all the operators of a shared library, or none. `visit`, if given, is told of each new one.
TENSPAN_API TenspanStatus tenspan_load_library(const char* path, TenspanOperatorVisitor visit, void* user);

/// Looks an operator up and checks its attributes, once for any number of calls. A null `engine` is the default.
TENSPAN_API TenspanStatus tenspan_resolve(const char* name, const TenspanAttribute* attributes, int64_t attribute_count,
                                          const char* engine, TenspanOperator** result);
/// Adds one to an operator's count. It ignores null.
TENSPAN_API void tenspan_retain_operator(TenspanOperator* op);
/// Takes one away. It ignores null.
TENSPAN_API void tenspan_release_operator(TenspanOperator* op);

/// Runs an operator, and gives all its outputs. Random numbers are split from `generator`, or if that is null from the
/// default one.
TENSPAN_API TenspanStatus tenspan_run(const TenspanOperator* op, TenspanTensorHandle* const* inputs,
                                      int64_t input_count, TenspanGenerator* generator, TenspanTensorList* outputs);
/// Runs an operator, and gives its first output.
TENSPAN_API TenspanStatus tenspan_apply(const TenspanOperator* op, TenspanTensorHandle* const* inputs,
                                        int64_t input_count, TenspanTensorHandle** result);
/// Runs an operator, and writes its first output over a dense tensor of that shape, type and place.
TENSPAN_API TenspanStatus tenspan_apply_into(const TenspanOperator* op, TenspanTensorHandle* const* inputs,
                                             int64_t input_count, const TenspanTensorHandle* output);
/// Resolves an operator and applies it once.
TENSPAN_API TenspanStatus tenspan_call(const char* name, TenspanTensorHandle* const* inputs, int64_t input_count,
                                       const TenspanAttribute* attributes, int64_t attribute_count,
                                       TenspanTensorHandle** result);

/// A gradient for each input, from a call's inputs and outputs and the gradients for its first outputs. An input that
/// has none gets a tensor of shape (0).
TENSPAN_API TenspanStatus tenspan_backward(const TenspanOperator* op, TenspanTensorHandle* const* inputs,
                                           int64_t input_count, TenspanTensorHandle* const* outputs,
                                           int64_t output_count, TenspanTensorHandle* const* gradients,
                                           int64_t gradient_count, TenspanTensorList* results);
/// Describes the outputs without running the operator, if it can tell. It writes up to `capacity` of them, with no
/// arrays, and sets `output_count` to the number of all.
TENSPAN_API TenspanStatus tenspan_infer(const TenspanOperator* op, const TenspanTensor* inputs, int64_t input_count,
                                        TenspanTensor* outputs, int64_t capacity, int64_t* output_count);

// Gradients. A variable is a tensor handle that also has a record. Where an input of an operator, a view or a session's
// run is one, so are its floating-point results. A call or copy into a given output refuses one; all else reads its
// value.

/// A new variable to find gradients for, which shares a dense floating-point or complex tensor.
TENSPAN_API TenspanStatus tenspan_variable(const TenspanTensorHandle* tensor, TenspanTensorHandle** result);

/// The same elements with no record.
TENSPAN_API TenspanStatus tenspan_detach(const TenspanTensorHandle* tensor, TenspanTensorHandle** result);

/// Whether a handle is a variable. Null is not.
TENSPAN_API int32_t tenspan_is_variable(const TenspanTensorHandle* tensor);

/// A counted handle to what a backward pass found.
typedef struct TenspanGradients TenspanGradients;

/// The gradients of the sum of an output times a seed of its shape, which may be null if it has one element. Unless
/// `keep_graph` is not zero, what the operators saved is freed, and no later pass can go through them.
TENSPAN_API TenspanStatus tenspan_differentiate(const TenspanTensorHandle* output, const TenspanTensorHandle* seed,
                                                int32_t keep_graph, TenspanGradients** result);

/// Adds one to their count. It ignores null.
TENSPAN_API void tenspan_retain_gradients(TenspanGradients* gradients);

/// Takes one away. It ignores null.
TENSPAN_API void tenspan_release_gradients(TenspanGradients* gradients);

/// The gradient for what `tenspan_variable` gave: dense, row-sparse if only lookups of rows read it, or null if the
/// output does not depend on it.
TENSPAN_API TenspanStatus tenspan_gradient(const TenspanGradients* gradients, const TenspanTensorHandle* variable,
                                           TenspanTensorHandle** result);

/// The same, but always dense, with zeros in place of null.
TENSPAN_API TenspanStatus tenspan_dense_gradient(const TenspanGradients* gradients, const TenspanTensorHandle* variable,
                                                 TenspanTensorHandle** result);

// Files. A save takes tensors in any space, and replaces its target only when the new file is complete.

/// How a file's elements are got: as a copy, or as a read-only mapping that the tensor keeps alive.
enum { TENSPAN_LOAD, TENSPAN_MAP };

/// Reads a .npy file.
TENSPAN_API TenspanStatus tenspan_load_npy(const char* path, int32_t access, TenspanTensorHandle** result);
/// Writes one.
TENSPAN_API TenspanStatus tenspan_save_npy(const char* path, const TenspanTensorHandle* tensor);

/// A counted handle to an open file of named tensors.
typedef struct TenspanArchive TenspanArchive;

/// Is told a name, and a text that goes with it. They last only as long as the call.
typedef void (*TenspanTextVisitor)(void* user, const char* name, const char* text);

/// Opens a .npz file, and reads only its list of members.
TENSPAN_API TenspanStatus tenspan_open_npz(const char* path, TenspanArchive** result);
/// The same for a safetensors file.
TENSPAN_API TenspanStatus tenspan_open_safetensors(const char* path, TenspanArchive** result);
/// Adds one to an archive's count. It ignores null.
TENSPAN_API void tenspan_retain_archive(TenspanArchive* archive);
/// Takes one away. What was loaded or mapped stays valid. It ignores null.
TENSPAN_API void tenspan_release_archive(TenspanArchive* archive);
/// Visits the members' names in order, each with the text "".
TENSPAN_API TenspanStatus tenspan_list_members(const TenspanArchive* archive, TenspanTextVisitor visit, void* user);
/// Visits a safetensors file's metadata.
TENSPAN_API TenspanStatus tenspan_list_metadata(const TenspanArchive* archive, TenspanTextVisitor visit, void* user);
/// Reads one member.
TENSPAN_API TenspanStatus tenspan_load_member(const TenspanArchive* archive, const char* name, int32_t access,
                                              TenspanTensorHandle** result);
/// Writes dense tensors under distinct names, deflated if `compress` is not zero.
TENSPAN_API TenspanStatus tenspan_save_npz(const char* path, const char* const* names,
                                           TenspanTensorHandle* const* tensors, int64_t count, int32_t compress);
/// Writes dense tensors under distinct names, with metadata as keys and their texts.
TENSPAN_API TenspanStatus tenspan_save_safetensors(const char* path, const char* const* names,
                                                   TenspanTensorHandle* const* tensors, int64_t count,
                                                   const char* const* keys, const char* const* texts,
                                                   int64_t metadata_count);

// Sparse matrices. A text file may be compressed with gzip, bzip2 or xz, and is written so if its name ends in .gz,
// .bz2 or .xz.

/// Reads a Matrix Market file as CSR, with float32 or float64 values and int32 or int64 indices.
TENSPAN_API TenspanStatus tenspan_load_matrix_market(const char* path, int32_t dtype, int32_t index_dtype,
                                                     TenspanTensorHandle** result);
/// Writes a dense or sparse matrix of float32 or float64.
TENSPAN_API TenspanStatus tenspan_save_matrix_market(const char* path, const TenspanTensorHandle* matrix);
/// Reads a LIBSVM file, with such types: CSR features, labels, and query ids if it has them. `base` is the index of
/// the first column, 0 or 1; -1 takes 0 if the file has an index 0, and else 1. A `width` of -1 is what the largest
/// index needs.
TENSPAN_API TenspanStatus tenspan_load_libsvm(const char* path, int32_t dtype, int32_t index_dtype, int64_t base,
                                              int64_t width, TenspanTensorList* results);
/// The same, and unless `found_base` is null it is set to the base, which a test set should then be read with.
TENSPAN_API TenspanStatus tenspan_load_libsvm_with_base(const char* path, int32_t dtype, int32_t index_dtype,
                                                        int64_t base, int64_t width, TenspanTensorList* results,
                                                        int64_t* found_base);
/// The same for rows with lists of labels, such as "1,3". The labels are a CSR matrix with a one where a row lists a
/// class. It has `classes` columns, or for -1 as many as the largest label needs.
TENSPAN_API TenspanStatus tenspan_load_libsvm_multilabel(const char* path, int32_t dtype, int32_t index_dtype,
                                                         int64_t base, int64_t width, int64_t classes,
                                                         TenspanTensorList* results, int64_t* found_base);
/// Writes dense or sparse features with labels of their type. The int64 `query_ids` may be null.
TENSPAN_API TenspanStatus tenspan_save_libsvm(const char* path, const TenspanTensorHandle* features,
                                              const TenspanTensorHandle* labels, const TenspanTensorHandle* query_ids,
                                              int64_t base);
/// The same with a list of labels for each row: the columns in which a dense or sparse matrix has ones.
TENSPAN_API TenspanStatus tenspan_save_libsvm_multilabel(const char* path, const TenspanTensorHandle* features,
                                                         const TenspanTensorHandle* labels,
                                                         const TenspanTensorHandle* query_ids, int64_t base);
/// Reads a file of `scipy.sparse.save_npz` as CSR, with float32 or float64 values and int32 or int64 indices.
TENSPAN_API TenspanStatus tenspan_load_sparse_npz(const char* path, int32_t dtype, int32_t index_dtype,
                                                  TenspanTensorHandle** result);
/// Writes a sparse matrix as such a file, deflated if `compress` is not zero.
TENSPAN_API TenspanStatus tenspan_save_sparse_npz(const char* path, const TenspanTensorHandle* matrix,
                                                  int32_t compress);

// CSV tables, of float32, float64, int32 or int64. They may be compressed in the same ways.

/// Whether a row of names stands above a table's numbers.
enum { TENSPAN_DETECT_HEADER, TENSPAN_WITH_HEADER, TENSPAN_WITHOUT_HEADER };

/// A column of a CSV file.
typedef struct TenspanCsvColumn {
  /// Its name, or null.
  const char* name;
  /// If there is no name, its index, which counts from 0, or from the end if it is negative.
  int64_t index;
} TenspanCsvColumn;

/// Which part of a CSV file to read, and whatever the file leaves in doubt. Zero is each member's default.
typedef struct TenspanCsvOptions {
  /// The columns to read, in the order that they are to have. Without any, all are read.
  const TenspanCsvColumn* columns;
  /// How many those are.
  int64_t column_count;
  /// More spellings of a missing value, such as "?" or "-999".
  const char* const* missing;
  /// How many those are.
  int64_t missing_count;
  /// How many lines to pass over at the top of the file.
  int64_t skip_lines;
  /// The most rows of numbers to read, or 0 for all.
  int64_t max_rows;
  /// `TENSPAN_DETECT_HEADER`, `TENSPAN_WITH_HEADER` or `TENSPAN_WITHOUT_HEADER`.
  int32_t header;
  /// If it is not zero, and no columns are chosen, those that hold text are left out.
  int32_t numbers_only;
  /// What stands between cells, or 0 to find that out. A space means any run of spaces and tabs.
  char separator;
  /// The decimal mark, '.' or ',', or 0 to find it out.
  char decimal;
} TenspanCsvOptions;

/// A counted handle to a CSV file that is read in batches. Calls on one reader take turns.
typedef struct TenspanCsvReader TenspanCsvReader;

/// Reads a table as a matrix, with NaN where a value is missing. `options` may be null. Unless `visit` is null, it is
/// told the columns' names in order, each with the text "", if the file has a header.
TENSPAN_API TenspanStatus tenspan_load_csv(const char* path, int32_t dtype, const TenspanCsvOptions* options,
                                           TenspanTextVisitor visit, void* user, TenspanTensorHandle** result);
/// The same, but it reads only as far as the first row.
TENSPAN_API TenspanStatus tenspan_open_csv(const char* path, int32_t dtype, const TenspanCsvOptions* options,
                                           TenspanTextVisitor visit, void* user, TenspanCsvReader** result);
/// Adds one to a reader's count. It ignores null.
TENSPAN_API void tenspan_retain_csv_reader(TenspanCsvReader* reader);
/// Takes one away. What was read stays valid. It ignores null.
TENSPAN_API void tenspan_release_csv_reader(TenspanCsvReader* reader);
/// Gives the next `rows` rows, or the fewer that remain, and null after the last. A failure repeats until a rewind.
TENSPAN_API TenspanStatus tenspan_read_csv(TenspanCsvReader* reader, int64_t rows, TenspanTensorHandle** result);
/// Goes back to the first row.
TENSPAN_API TenspanStatus tenspan_rewind_csv(TenspanCsvReader* reader);
/// Writes a dense matrix, or a vector as one column, with a name for each column or with none. A `separator` of 0
/// means ',', and a `decimal` of 0 means '.'.
TENSPAN_API TenspanStatus tenspan_save_csv(const char* path, const TenspanTensorHandle* values,
                                           const char* const* names, int64_t name_count, char separator, char decimal);

// ONNX models

/// A counted handle to a loaded model, which any threads may use.
typedef struct TenspanModel TenspanModel;
/// A counted handle to a session, which keeps its model alive. Any threads may run it at once.
typedef struct TenspanSession TenspanSession;

/// Is told of an input or an output, as the file declares it. A rank or an extent that is left open is -1.
typedef void (*TenspanPortVisitor)(void* user, const char* name, int32_t dtype, const int64_t* shape, int64_t rank);
/// Is told the time that a node took.
typedef void (*TenspanProfileVisitor)(void* user, const char* name, const char* type, double seconds);

/// Reads a model, and any external data in its folder. A failure lists all that it needs and the library lacks.
TENSPAN_API TenspanStatus tenspan_load_model(const char* path, int32_t optimize, TenspanModel** result);
/// The same from memory, which it does not keep.
TENSPAN_API TenspanStatus tenspan_model_from_bytes(const void* bytes, int64_t count, int32_t optimize,
                                                   TenspanModel** result);
/// Adds one to a model's count. It ignores null.
TENSPAN_API void tenspan_retain_model(TenspanModel* model);
/// Takes one away. It ignores null.
TENSPAN_API void tenspan_release_model(TenspanModel* model);
/// Visits what a run must be given, in the file's order.
TENSPAN_API TenspanStatus tenspan_list_inputs(const TenspanModel* model, TenspanPortVisitor visit, void* user);
/// Visits what a run gives, in the file's order.
TENSPAN_API TenspanStatus tenspan_list_outputs(const TenspanModel* model, TenspanPortVisitor visit, void* user);
/// Visits a model's metadata.
TENSPAN_API TenspanStatus tenspan_list_model_metadata(const TenspanModel* model, TenspanTextVisitor visit, void* user);
/// Gives the read-only value of an output if that depends on no input, and else null.
TENSPAN_API TenspanStatus tenspan_constant_output(const TenspanModel* model, const char* name,
                                                  TenspanTensorHandle** result);

/// A session, which times each node if `profile` is not zero. Its random numbers are split from the default generator.
TENSPAN_API TenspanStatus tenspan_create_session(const TenspanModel* model, int32_t profile, TenspanSession** result);

/// The settings of a session. All zeros give the defaults.
typedef struct TenspanSessionOptions {
  /// Whether to time each node.
  int32_t profile;
  /// Whether to run on the CUDA device `device`.
  int32_t on_cuda;
  int32_t device;
  /// Whether new outputs stay on that device, and are not copied to the host.
  int32_t outputs_on_device;
  /// The most bytes that the tensors of one run may take at once; 0 for 32 GiB.
  int64_t memory_limit;
} TenspanSessionOptions;

/// A session with those settings.
TENSPAN_API TenspanStatus tenspan_create_session_with(const TenspanModel* model, const TenspanSessionOptions* options,
                                                      TenspanSession** result);
/// Adds one to a session's count. It ignores null.
TENSPAN_API void tenspan_retain_session(TenspanSession* session);
/// Takes one away. It ignores null.
TENSPAN_API void tenspan_release_session(TenspanSession* session);
/// Starts a session's random nodes anew.
TENSPAN_API TenspanStatus tenspan_seed_session(TenspanSession* session, uint64_t seed);
/// Runs a model on dense tensors, and gives all its outputs as new tensors, in the file's order. If any is a
/// variable, the run is recorded, and a name may then also be that of a weight.
TENSPAN_API TenspanStatus tenspan_run_session(TenspanSession* session, const char* const* names,
                                              TenspanTensorHandle* const* inputs, int64_t count,
                                              TenspanTensorList* outputs);
/// Writes the named outputs over given tensors, which may be inputs too; calls that carry a state in that way take
/// turns. A failure leaves them as they were.
TENSPAN_API TenspanStatus tenspan_run_session_into(TenspanSession* session, const char* const* names,
                                                   TenspanTensorHandle* const* inputs, int64_t count,
                                                   const char* const* output_names, TenspanTensorHandle* const* outputs,
                                                   int64_t output_count);
/// `tenspan_run_session`, which gives TENSPAN_CANCELLED if any thread sets `*cancelled` to other than zero while it
/// lasts. The flag may be null, and a recorded run ignores it.
TENSPAN_API TenspanStatus tenspan_run_session_unless(TenspanSession* session, const char* const* names,
                                                     TenspanTensorHandle* const* inputs, int64_t count,
                                                     const int32_t* cancelled, TenspanTensorList* outputs);
/// `tenspan_run_session_into` with such a flag.
TENSPAN_API TenspanStatus tenspan_run_session_into_unless(TenspanSession* session, const char* const* names,
                                                          TenspanTensorHandle* const* inputs, int64_t count,
                                                          const char* const* output_names,
                                                          TenspanTensorHandle* const* outputs, int64_t output_count,
                                                          const int32_t* cancelled);
/// Visits the names of a session's weights in order, each with the text "".
TENSPAN_API TenspanStatus tenspan_list_weights(TenspanSession* session, TenspanTextVisitor visit, void* user);

/// Gives those weights, read-only, in the same order.
TENSPAN_API TenspanStatus tenspan_session_weights(TenspanSession* session, TenspanTensorList* weights);

/// Takes copies of some new weights, for this session alone. A failure changes nothing.
TENSPAN_API TenspanStatus tenspan_set_session_weights(TenspanSession* session, const char* const* names,
                                                      TenspanTensorHandle* const* weights, int64_t count);

/// Visits the nodes that ran a kernel since the last call of this, the slowest first.
TENSPAN_API TenspanStatus tenspan_take_profile(TenspanSession* session, TenspanProfileVisitor visit, void* user);

/// A counted handle to a recurrent model's state, or to a decoder's cache. Calls on one take turns.
typedef struct TenspanCarriedState TenspanCarriedState;

/// An output that is the next step's input.
typedef struct TenspanStateLink {
  const char* input;
  const char* output;
  /// The axis that has a row for each member of the batch.
  int64_t batch_axis;
  /// Whether the state starts empty, and grows along `growing_axis`.
  int32_t grows;
  int64_t growing_axis;
} TenspanStateLink;

/// A state of zeros, in the shapes that the model declares.
TENSPAN_API TenspanStatus tenspan_create_carried_state(const TenspanModel* model, const TenspanStateLink* links,
                                                       int64_t count, int64_t batch, TenspanCarriedState** result);
/// An empty cache for a decoder whose inputs `past...` have outputs `present...`.
TENSPAN_API TenspanStatus tenspan_create_key_value_cache(const TenspanModel* model, int64_t batch,
                                                         TenspanCarriedState** result);
/// Adds one to a state's count. It ignores null.
TENSPAN_API void tenspan_retain_carried_state(TenspanCarriedState* state);
/// Takes one away. It ignores null.
TENSPAN_API void tenspan_release_carried_state(TenspanCarriedState* state);
/// Runs a session on the state and the other inputs, and keeps the new state. It gives the outputs in the file's order,
/// with null for those that grow. The flag is as for `tenspan_run_session_unless`. A failure changes nothing.
TENSPAN_API TenspanStatus tenspan_step_state(TenspanCarriedState* state, TenspanSession* session,
                                             const char* const* names, TenspanTensorHandle* const* inputs,
                                             int64_t count, const int32_t* cancelled, TenspanTensorList* outputs);
/// The same, but writes the named outputs over given tensors.
TENSPAN_API TenspanStatus tenspan_step_state_into(TenspanCarriedState* state, TenspanSession* session,
                                                  const char* const* names, TenspanTensorHandle* const* inputs,
                                                  int64_t count, const char* const* output_names,
                                                  TenspanTensorHandle* const* outputs, int64_t output_count,
                                                  const int32_t* cancelled);
/// Zeroes a state, and empties what grows.
TENSPAN_API TenspanStatus tenspan_reset_state(TenspanCarriedState* state);
/// Zeroes some members of its batch.
TENSPAN_API TenspanStatus tenspan_reset_state_rows(TenspanCarriedState* state, const int64_t* rows, int64_t count);
/// A view of the state that an input gets at the next step. It may be read, to save it, or written, to restore it. One
/// of a state that grows holds only until that step.
TENSPAN_API TenspanStatus tenspan_state_tensor(TenspanCarriedState* state, const char* input,
                                               TenspanTensorHandle** result);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-use-using)

#endif
