set(shared FloatMode.c Halves.c Lasting.c Memory.c Threads.c)
set(for_libraries Entries.c Host.c State.c Tensors.c Variants.c Windows.c)
set(gpu Copy.c Device.c Graphs.c Launch.c Library.c Memory.c Module.c Pool.c
  Resident.c Run.c Timer.c)
list(TRANSFORM gpu PREPEND Gpu/)

# A session's code calls this build. The sources for libraries are in it for the
# sake of warnings and the linter.
add_library(WeftRuntime STATIC ${shared} ${for_libraries} ${gpu})
set_target_properties(WeftRuntime PROPERTIES
  C_STANDARD 11 C_VISIBILITY_PRESET hidden)
set(flags -fwrapv -fno-builtin-pthread_create)
target_compile_options(WeftRuntime PRIVATE ${flags}
  -Wall -Wextra -Wno-unused-parameter $<$<BOOL:${WEFT_WERROR}>:-Werror>)
if(WEFT_SANITIZE)
  target_compile_options(WeftRuntime PRIVATE
    -fsanitize=address,undefined -fno-sanitize=function -fno-sanitize-recover=all)
endif()
target_link_libraries(WeftRuntime PRIVATE ${CMAKE_DL_LIBS} -pthread)
weft_export(WeftRuntime Libraries)

find_program(WEFT_CLANG NAMES clang-${LLVM_VERSION_MAJOR} clang
  HINTS ${LLVM_TOOLS_BINARY_DIR} NAMES_PER_DIR REQUIRED)
find_program(WEFT_LLVM_CAT llvm-cat HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
set(include ${PROJECT_SOURCE_DIR}/include)
file(GLOB headers *.h Gpu/*.h ${include}/Runtime/* ${include}/weft-c/*.h)
add_custom_target(WeftRuntimeBytes)
add_dependencies(weft-headers WeftRuntimeBytes)

# Writes the bytes of a file to NAME.inc, for a C++ array.
function(weft_embed name file)
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedFile.cmake)
  add_custom_command(OUTPUT ${name}.inc
    COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${name}.inc -P ${script}
    DEPENDS ${file} ${script}
    VERBATIM)
  target_sources(WeftRuntimeBytes PRIVATE ${name}.inc)
endfunction()

# Libraries take in the runtime as bitcode, so that it stays private to each.
# Each source is a module of its own, and comes in only if something calls it.
function(weft_embed_bitcode name)
  cmake_parse_arguments(ARG "" "" "FLAGS" ${ARGN})
  foreach(source IN LISTS ARG_UNPARSED_ARGUMENTS)
    cmake_path(GET source STEM stem)
    add_custom_command(OUTPUT ${name}${stem}.bc
      COMMAND ${WEFT_CLANG} -std=c11 -Os -fPIC -fvisibility=hidden
        -fno-asynchronous-unwind-tables -fno-stack-protector ${flags} ${ARG_FLAGS}
        -I${include} -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/${source}
        -o ${name}${stem}.bc
      DEPENDS ${source} ${headers}
      VERBATIM)
    list(APPEND parts ${name}${stem}.bc)
  endforeach()
  add_custom_command(OUTPUT ${name}.bc
    COMMAND ${WEFT_LLVM_CAT} -b ${parts} -o ${name}.bc
    DEPENDS ${parts}
    VERBATIM)
  weft_embed(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc)
endfunction()

weft_embed_bitcode(X86 ${shared} ${for_libraries}
  FLAGS -ffreestanding --target=x86_64-linux-gnu)
weft_embed_bitcode(AArch64 ${shared} ${for_libraries}
  FLAGS -ffreestanding --target=aarch64-linux-gnu -mno-outline-atomics)
weft_embed_bitcode(Gpu ${gpu})
weft_embed(Types ${include}/weft-c/Types.h)
weft_embed(Host ${include}/weft-c/Host.h)
