set(sources Copy.c Device.c Launch.c Memory.c Pool.c Resident.c Run.c)
set(warnings -Wall -Wextra $<$<BOOL:${WEFT_WERROR}>:-Werror>)

# The JIT's code calls this build.
add_library(WeftRuntime STATIC ${sources})
set_target_properties(WeftRuntime PROPERTIES
  C_STANDARD 11 C_VISIBILITY_PRESET hidden)
target_compile_options(WeftRuntime PRIVATE ${warnings})
target_include_directories(WeftRuntime
  INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(WeftRuntime PRIVATE ${CMAKE_DL_LIBS} -pthread)
weft_export(WeftRuntime Libraries)

# Libraries take in the runtime as bitcode, so that it stays private to each.
find_program(WEFT_CLANG NAMES clang-${LLVM_VERSION_MAJOR} clang
  HINTS ${LLVM_TOOLS_BINARY_DIR} NAMES_PER_DIR REQUIRED)
find_program(WEFT_LLVM_LINK llvm-link HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
list(TRANSFORM sources REPLACE "\\.c$" ".bc" OUTPUT_VARIABLE parts)
foreach(source part IN ZIP_LISTS sources parts)
  add_custom_command(OUTPUT ${part}
    COMMAND ${WEFT_CLANG} -std=c11 -Os -fPIC -emit-llvm
      -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${part}
    DEPENDS ${source} CudaDriver.h Internal.h Runtime.h
    VERBATIM)
endforeach()

set(embed ${PROJECT_SOURCE_DIR}/cmake/EmbedFile.cmake)
set(bytes ${CMAKE_CURRENT_BINARY_DIR}/RuntimeBitcode.inc)
add_custom_command(OUTPUT ${bytes}
  COMMAND ${WEFT_LLVM_LINK} ${parts} -o Runtime.bc
  COMMAND ${CMAKE_COMMAND} -DINPUT=Runtime.bc -DOUTPUT=${bytes} -P ${embed}
  DEPENDS ${parts} ${embed}
  VERBATIM)
add_custom_target(WeftRuntimeBitcode DEPENDS ${bytes})
add_dependencies(weft-headers WeftRuntimeBitcode)
