find_package(Protobuf REQUIRED)

set(schema TensorFlow/Schema)
add_custom_command(OUTPUT ${schema}.pb.cc ${schema}.pb.h
  COMMAND protobuf::protoc --cpp_out=${CMAKE_CURRENT_BINARY_DIR}
    -I${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${schema}.proto
  DEPENDS ${schema}.proto VERBATIM)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${schema}.pb.cc
  PROPERTIES COMPILE_OPTIONS -w)
add_custom_target(WeftSchemaGen DEPENDS ${schema}.pb.h)
add_dependencies(weft-headers WeftSchemaGen)

weft_add_component(WeftFrontend
  ${CMAKE_CURRENT_BINARY_DIR}/${schema}.pb.cc
  TensorFlow/Bundle.cpp
  TensorFlow/BundleIndex.cpp
  TensorFlow/Computes.cpp
  TensorFlow/Conditions.cpp
  TensorFlow/ConstantFolder.cpp
  TensorFlow/Entries.cpp
  TensorFlow/Evaluator.cpp
  TensorFlow/Frames.cpp
  TensorFlow/Functions.cpp
  TensorFlow/Graph.cpp
  TensorFlow/GraphBuilder.cpp
  TensorFlow/GraphFile.cpp
  TensorFlow/Importer.cpp
  TensorFlow/Loops.cpp
  TensorFlow/Node.cpp
  TensorFlow/NodeTable.cpp
  TensorFlow/OpContext.cpp
  TensorFlow/OpTable.cpp
  TensorFlow/Optimizers.cpp
  TensorFlow/Registry.cpp
  TensorFlow/Signatures.cpp
  TensorFlow/State.cpp
  TensorFlow/Tensors.cpp
  TensorFlow/Unsupported.cpp
  TensorFlow/Variables.cpp
  TensorFlow/Weights.cpp
  LINK WeftGraphDialect WeftSupport)
target_link_libraries(WeftFrontend PRIVATE protobuf::libprotobuf)
target_include_directories(WeftFrontend SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(TensorFlow/Ops)

# Built only on request. It has its own, instrumented copy of the importer.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  get_target_property(sources WeftFrontend SOURCES)
  add_executable(weft-fuzz-import EXCLUDE_FROM_ALL Fuzzer.cpp ${sources})
  # clang-tidy checks a file once for each command that compiles it.
  set_target_properties(weft-fuzz-import PROPERTIES
    POSITION_INDEPENDENT_CODE OFF EXPORT_COMPILE_COMMANDS OFF)
  # `-fsanitize=fuzzer` would not match the precompiled header.
  target_compile_options(weft-fuzz-import PRIVATE -fPIC
    -fsanitize-coverage=inline-8bit-counters,pc-table)
  set_source_files_properties(TensorFlow/BundleIndex.cpp PROPERTIES
    SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS
    $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,weft-fuzz-import>:FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION>)
  target_link_options(weft-fuzz-import PRIVATE -fsanitize=fuzzer)
  target_include_directories(weft-fuzz-import SYSTEM
    PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  weft_configure_target(weft-fuzz-import PRIVATE
    WeftGraphDialect WeftSupport protobuf::libprotobuf)
endif()
