weft_add_component(WeftIO
  ArrayFile.cpp
  Buffer.cpp
  Checkpoint.cpp
  Image.cpp
  Jpeg.cpp
  Literal.cpp
  Npy.cpp
  Png.cpp
  Safetensors.cpp
  Strides.cpp
  Tensor.cpp
  TensorFile.cpp
  LINK WeftSupport)
target_link_libraries(WeftIO PRIVATE JPEG::JPEG PNG::PNG)

# Built only on request. It has its own, instrumented copy of two readers.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_executable(weft-fuzz-readers EXCLUDE_FROM_ALL
    Checkpoint.cpp Fuzzer.cpp Npy.cpp Safetensors.cpp)
  target_compile_options(weft-fuzz-readers PRIVATE -fsanitize=fuzzer,address)
  target_link_options(weft-fuzz-readers PRIVATE -fsanitize=fuzzer,address)
  weft_configure_target(weft-fuzz-readers PRIVATE WeftIO)
  # clang-tidy checks a file once for each command that compiles it.
  set_target_properties(weft-fuzz-readers PROPERTIES
    DISABLE_PRECOMPILE_HEADERS ON EXPORT_COMPILE_COMMANDS OFF)
endif()
