# tenspan::runtime. This file and the sources are installed too, so it is compiled in the build that links it.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/CompiledTarget.cmake")

option(TENSPAN_RUNTIME_CUDA "Give tenspan::runtime its CUDA kernels, where the language CUDA is enabled" ON)

# _tenspan_add_batch(<list> <file> <sources>...)
#
# Appends to <list> a file that includes all the sources. Apart, each would compile again what they have in common.
function(_tenspan_add_batch list file)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"  // NOLINT\n" OUTPUT_VARIABLE lines)
  string(JOIN "" text ${lines})
  file(CONFIGURE OUTPUT "${file}" CONTENT "${text}" @ONLY)
  set(${list} ${${list}} "${CMAKE_CURRENT_BINARY_DIR}/${file}" PARENT_SCOPE)
endfunction()

# Sets <out> to a few files that hold all the kernels.
function(_tenspan_kernel_batches out sources name extension)
  set(batches "")
  # The slowest come first, so that no core waits for one at the end.
  foreach(batch IN ITEMS "reductions ordering indexing rearranging products random"
      "sparse_arithmetic sparse_products sparse_structure solvers training transfers entry"
      "arithmetic logic transcendental conversions creation"
      "layers sequences layer_gradients"
      "linalg fourier" quantised vision transformers block_weights)
    separate_arguments(batch)
    list(GET batch 0 first)
    list(TRANSFORM batch REPLACE "(.+)" "${sources}/kernels/\\1.cpp")
    _tenspan_add_batch(batches ${name}/${first}.${extension} ${batch})
  endforeach()
  set(${out} "${batches}" PARENT_SCOPE)
endfunction()

# Adds the object library <runtime>_<space>: the operators' kernels for the host or for CUDA.
function(_tenspan_add_kernels runtime sources space extension types kernels)
  set(target ${runtime}_${space})
  _tenspan_kernel_batches(batches "${sources}" ${target} ${extension})
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${batches})
  _tenspan_optimise(${target})
  target_link_libraries(${target} PRIVATE ${kernels})
  target_compile_definitions(${target} PRIVATE TENSPAN_KERNELS_ENTRY=tenspan_kernels_${space} TENSPAN_KERNEL_TYPES=${types})
  target_sources(${runtime} PRIVATE $<TARGET_OBJECTS:${target}>)
  set_property(TARGET ${runtime} APPEND PROPERTY TENSPAN_PARTS ${target})
endfunction()

# _tenspan_add_runtime(<target> <sources> <kernels> [TYPES <names>...] [CUDA <library> <extension>]
#                      [NO_HOST_KERNELS | HOST_KERNELS_OF <another such target>])
#
# <kernels> is tenspan::compiled, or a target for the headers alone. The property TENSPAN_PARTS of <target> lists the
# object libraries that go into it.
function(_tenspan_add_runtime runtime sources kernels)
  cmake_parse_arguments(PARSE_ARGV 3 given NO_HOST_KERNELS HOST_KERNELS_OF "TYPES;CUDA")
  _tenspan_type_set(types ${given_TYPES})
  set(common "")
  foreach(folder IN ITEMS "" /gradients /onnx /onnx/fusion /onnx/rules)
    file(GLOB batch CONFIGURE_DEPENDS "${sources}${folder}/*.cpp")
    _tenspan_add_batch(common ${runtime}_common${folder}/all.cpp ${batch})
  endforeach()
  add_library(${runtime} STATIC EXCLUDE_FROM_ALL ${common})
  _tenspan_optimise(${runtime})
  target_link_libraries(${runtime} PUBLIC ${kernels} PRIVATE ${CMAKE_DL_LIBS})
  set(host_types ${types})
  if(given_NO_HOST_KERNELS)
    set(host_types 0)
  endif()
  if(given_HOST_KERNELS_OF)
    target_sources(${runtime} PRIVATE $<TARGET_OBJECTS:${given_HOST_KERNELS_OF}_host>)
    target_link_libraries(${runtime} PRIVATE tenspan::compiled)
  else()
    _tenspan_add_kernels(${runtime} "${sources}" host cpp ${host_types} ${kernels})
  endif()
  if(given_CUDA)
    list(POP_FRONT given_CUDA library extension)
    _tenspan_add_kernels(${runtime} "${sources}" cuda ${extension} ${types} ${kernels})
    target_link_libraries(${runtime}_cuda PRIVATE ${library})
    target_link_libraries(${runtime} PRIVATE ${library})
    target_compile_definitions(${runtime} PRIVATE TENSPAN_HAS_CUDA)
  endif()
endfunction()

# Adds tenspan::runtime from the folder of its sources. It is built only if something links it.
function(tenspan_add_runtime_target sources)
  if(TARGET tenspan_runtime)
    return()
  endif()
  set(cuda "")
  if(TENSPAN_RUNTIME_CUDA AND CMAKE_CUDA_COMPILER_LOADED AND TARGET tenspan::cuda)
    set(cuda CUDA tenspan::cuda cu)
  endif()
  _tenspan_add_runtime(tenspan_runtime "${sources}" tenspan::compiled TYPES ${TENSPAN_RUNTIME_TYPES} ${cuda})
  add_library(tenspan::runtime ALIAS tenspan_runtime)
endfunction()

# tenspan_add_operator_library(<target> <sources>...)
#
# Adds a library for Registry::load_library, which exports its entry and nothing else.
function(tenspan_add_operator_library target)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE tenspan::tenspan)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden
    CUDA_VISIBILITY_PRESET hidden)
  # The standard library's templates ignore that preset, and one of them could keep the library from being unloaded.
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    target_link_options(${target} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/operator_library.map")
  endif()
endfunction()
